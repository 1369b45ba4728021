"""The two small networks that read the backbone's features. They ship as ONNX graphs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cac.segmentation.finder.planes import CELLS
from training.looks import COMPONENTS

SEED_PLANES = (
    *("outside", "on_object", "on_background", "by_colour", "rim", "frame", "circle"),
    *("across", "down", "off_centre", "has_box", "has_circle", "has_strokes", "close"),
)
EDGE_PLANES = (
    *("odds", "by_colour", "lightness", "redness", "yellowness", "shade", "histogram"),
    *("near", "far", "guided", "reached"),
)
HIDDEN = 32
_SHARPNESS = 8.0  # of the affinities: a patch's weight falls by e for each eighth of a cosine
_ROUNDS = 3
_DROPOUT, _JITTER = 0.25, 0.4


def _conv(given: int, made: int, side: int = 3, **options: int) -> nn.Conv2d:
    return nn.Conv2d(given, made, side, padding=side // 2 * options.get("dilation", 1), **options)


class Affinities:
    """How alike each two patches of one look are, in meaning and in appearance."""

    def __init__(self, components: Tensor) -> None:
        low, middle, high, top = components.split(list(COMPONENTS.values()), dim=1)
        self.units = [
            functional.normalize(part - 0.5 * part[1:].mean(dim=0, keepdim=True), dim=1)
            for part in (top, torch.cat([low, middle, high], dim=1))
        ]
        self.like_whole = self.units[0][:1] @ self.units[0][1:].T
        self.units = [unit[1:] for unit in self.units]
        # A patch's likeness to itself would drown the rest, so likeness levels off.
        self.ties = [(_SHARPNESS * (unit @ unit.T)).clamp(max=6.4).exp() for unit in self.units]

    def cues(self, sets: Tensor) -> tuple[Tensor, Tensor]:
        """Twice (B, 2k, N): each patch's log density among k weighted sets of patches, (B, k, N),
        and its cosine with their means."""
        shares = sets / (sets.sum(dim=2, keepdim=True) + 1e-3)
        densities = [(shares @ ties + 0.3).log() / 2 for ties in self.ties]
        cosines = [
            2 * functional.normalize(shares @ unit, dim=2, eps=1e-3) @ unit.T for unit in self.units
        ]
        return torch.cat(densities, dim=1), torch.cat(cosines, dim=1)


class Head(nn.Module):
    """From one look's patch features and B sets of seeds, to the log odds of object.

    Each round compares every patch with what is so far believed to be object and background, so
    the head learns from the photo in hand what its few training photos cannot teach.
    """

    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Linear(sum(COMPONENTS.values()), HIDDEN)
        self.detail = nn.Linear(sum(COMPONENTS.values()), HIDDEN)
        self.first = _conv(len(SEED_PLANES) + 7 + 4 * 7, HIDDEN, 1)
        self.read = nn.ModuleList(_conv(HIDDEN, 1, 1) for _ in range(_ROUNDS))
        self.merge = nn.ModuleList(_conv(HIDDEN + 4 * 2 + 4, HIDDEN, 1) for _ in range(_ROUNDS))
        self.mix = nn.ModuleList(_conv(HIDDEN, HIDDEN, dilation=d) for d in (1, 3, 1))
        self.last = _conv(HIDDEN, HIDDEN)
        self.cells = _conv(HIDDEN, CELLS**2, 1)

    def _jittered(self, components: Tensor) -> Tensor:
        """While fitting, a whole look's components change alike, so no photo is learnt by heart."""
        if not self.training:
            return components
        kept = functional.dropout(torch.ones_like(components[0]), _DROPOUT)
        return (components + _JITTER * torch.randn_like(kept)) * kept

    def forward(
        self, components: Tensor, attention: Tensor, planes: Tensor
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The odds at `CELLS` to a patch, the hidden units, and each round's odds by patch."""
        count, _, rows, columns = planes.shape

        def on_grid(values: Tensor) -> Tensor:
            return values.reshape(count, -1, rows, columns)

        def shared(values: Tensor) -> Tensor:
            return values.reshape(1, -1, rows, columns).expand(count, -1, -1, -1)

        affinities = Affinities(components)
        named = dict(zip(SEED_PLANES, planes.flatten(2).unbind(1), strict=True))
        sets = [named[name] for name in ("outside", "on_object", "on_background", "by_colour")]
        sets += [named["circle"], named["rim"] + named["frame"], torch.ones_like(named["rim"])]
        attention = attention.flatten(0, 1).T
        attention = (attention - attention.exp().mean(dim=1, keepdim=True).log()) / 2
        known = [shared(attention.clamp(min=-3)), shared(3 * affinities.like_whole), planes]
        known += [on_grid(cue) for cue in affinities.cues(torch.stack(sets, dim=1))]
        hidden = self.first(torch.cat(known, dim=1))
        hidden = hidden + shared(self.meaning(self._jittered(components[1:])).T)
        rounds = []
        for read, merge, mix in zip(self.read, self.merge, self.mix, strict=True):
            rounds.append(read(hidden.relu()))
            belief = rounds[-1].detach().sigmoid()
            sides = torch.cat([belief, 1 - belief], dim=1).flatten(2) ** 2
            extents = [belief.amax(dim=d, keepdim=True).expand_as(belief) for d in (2, 3, (2, 3))]
            area = belief.mean(dim=(2, 3), keepdim=True).sqrt().expand_as(belief)
            cues = [hidden.relu(), *map(on_grid, affinities.cues(sides)), *extents, area]
            hidden = hidden + mix(merge(torch.cat(cues, dim=1)).relu())
        rounds.append(self.read[-1](hidden.relu()))
        detail = shared(self.detail(self._jittered(components[1:])).T)
        hidden = (self.last(hidden.relu()) + detail).relu()
        odds = functional.pixel_shuffle(self.cells(hidden), CELLS) + _enlarged(rounds[-1], CELLS)
        return odds, hidden, rounds


def _enlarged(planes: Tensor, factor: int) -> Tensor:
    return functional.interpolate(planes, scale_factor=factor, mode="bilinear")


class EdgeNetwork(nn.Module):
    """A U-Net that moves the head's outline onto the object's edge, pixel by pixel."""

    def __init__(self) -> None:
        super().__init__()
        given, (fine, middle, coarse) = len(EDGE_PLANES), (16, 32, 48)
        self.down1 = _conv(given, fine)
        self.down2 = nn.Sequential(
            _conv(fine, middle, stride=2), nn.ReLU(), _conv(middle, middle), nn.ReLU()
        )
        self.down4 = _conv(middle, coarse, stride=2)
        self.patches = _conv(HIDDEN, coarse, 1)
        self.bottom = nn.Sequential(
            *(nn.ReLU(), _conv(coarse, coarse), nn.ReLU()),
            *(_conv(coarse, coarse, dilation=2), nn.ReLU(), _conv(coarse, middle, 1)),
        )
        self.up2 = nn.Sequential(
            nn.ReLU(), _conv(middle, middle), nn.ReLU(), _conv(middle, fine, 1)
        )
        self.up1 = nn.Sequential(nn.ReLU(), _conv(fine, fine), nn.ReLU(), _conv(fine, 1, 1))

    def forward(self, planes: Tensor, hidden: Tensor) -> Tensor:
        odds = planes[:, :1].clamp(-8, 8)
        one = self.down1(torch.cat([odds / 4, planes[:, 1:]], dim=1)).relu()
        two = self.down2(one)
        four = self.bottom(self.down4(two) + _enlarged(self.patches(hidden), 2))
        two = self.up2(two + _enlarged(four, 2))
        return 0.5 * odds + 3 * self.up1(one + _enlarged(two, 2))
