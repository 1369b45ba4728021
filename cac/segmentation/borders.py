"""Finding the picture inside a flat or clear border, upright or turned."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from cac.arrays import Array, Box, Floats, Mask, Pixels
from cac.imaging.morphology import dilate, rim_of
from cac.imaging.resize import resize, size_of
from cac.segmentation.plain.backdrop import in_main_colours
from cac.segmentation.plain.parts import tightest_rectangle

_PROBES = 160  # along a side
_ROWS_AT_ONCE = 128
_LEAST_SIDE = 24  # pixels of picture
_RINGING = 17  # pixels: how far before an edge JPEG may disturb a border
_STRAIGHT = 0.6  # of a side must show the step from border to picture
_SOME_PROOF, _FIRM_PROOF = 0.35, 0.88
_LEAST_TURN = np.radians(0.7)


@dataclass(frozen=True, eq=False)
class Inset:
    """A rectangle of an image that may be a picture in a border, or else an object."""

    box: Box
    inside: Mask | None
    """Within the box, if the rectangle is turned."""
    pixels: Pixels
    """The box's RGB. Where the picture is turned, its edges are drawn out into the corners."""
    border: Floats | None
    """The border's colour, unless it is clear."""
    proof: float
    """It is a picture if an object is found in it with this confidence."""

    @property
    def certain(self) -> bool:
        """Whether it can only be a picture."""
        return not self.proof

    def is_border(self, mask: Mask) -> bool:
        """Whether a region of the picture is only more of the border, so that it is a backdrop."""
        probes = _probes(0, len(mask))[:, None], _probes(0, mask.shape[1])
        colours = self.pixels[probes][mask[probes]]
        return self.border is not None and 2 * (_apart(colours, self.border) < 4).sum() > len(
            colours
        )


def _probes(start: int, stop: int) -> Array:
    return np.linspace(start, stop - 1, min(_PROBES, stop - start)).astype(int)


def _apart(pixels: Pixels, colour: Array) -> Array:
    """The mean difference of the channels from a colour."""
    channels, colour = range(pixels.shape[-1]), colour.astype(np.int16)
    gaps = [np.abs(pixels[..., c].astype(np.int16) - colour[..., c]) for c in channels]
    return reduce(np.add, gaps) // len(gaps)


class _Side:
    """One side of an image, turned to be its top."""

    def __init__(self, image: Pixels) -> None:
        self.image, self.start = image, 0
        columns = _probes(0, image.shape[1])
        self.colour = np.median(image[0, columns], axis=0)
        first = np.sort(_apart(image[0, columns], self.colour))
        usual, high = np.interp(np.multiply((0.5, 0.9), len(first) - 1), range(len(first)), first)
        self.flat, self.tolerance = bool(usual <= 6 and high <= 20), 3 + 4 * float(usual)
        for top in range(0, len(image) * self.flat, _ROWS_AT_ONCE):
            apart = _apart(image[top : top + _ROWS_AT_ONCE, columns], self.colour)
            if (busy := (apart > self.tolerance).mean(axis=1) > 0.03).any():
                self.start = top + int(busy.argmax())
                break

    def edge(self, left: int, right: int, reach: int = _RINGING) -> tuple[int, float]:
        """The row where the picture starts, and the share of these columns that step there."""
        first = max(self.start - 2, 0)
        rows = self.image[first : min(self.start + reach, len(self.image) - _LEAST_SIDE)]
        if not self.flat or len(rows) < 3 or right - left < _LEAST_SIDE:
            return 0, 0.0
        apart = _apart(rows[:, _probes(left, right)], self.colour)
        before = apart[np.maximum(np.arange(len(apart) - 1) - 1, 0)]
        after = np.maximum(apart[1:], np.roll(apart, -2, axis=0)[:-1] * 3 // 4)
        steps = ((after > 3 * before + 4) & (before < 30)).mean(axis=1)
        steps[np.median(before, axis=1) > 10] = 0
        if steps.max() < _STRAIGHT:
            return 0, float(steps.max())
        near = int((steps >= _STRAIGHT).argmax())
        levels = np.median(apart[near : near + 5], axis=1)
        # A row that is part border would pass for the picture's background.
        row = near + max(int((levels >= 0.8 * levels.max()).argmax()), 1)
        row = min(row, near + int(np.diff(levels).argmax()) + 2)
        return first + row, float(steps.max())


def _upright(image: Pixels) -> Box | None:
    height, width = image.shape[:2]
    across = image.transpose(1, 0, 2)
    sides = [_Side(view) for view in (across, image, across[::-1], image[::-1])]
    left, top, right, bottom = (side.start for side in sides)
    spans = [(top, height - bottom), (left, width - right)] * 2
    edges = [side.edge(*span) for side, span in zip(sides, spans, strict=True)]
    margins = [margin for margin, _ in edges]
    if not any(margins):
        return None
    found = np.count_nonzero(margins)
    for i, side in enumerate(sides):
        if margins[i] or not side.flat:
            continue
        opposite = margins[i - 2]
        if found == 3 and side.start < opposite - _RINGING:  # a caption in the border
            margins[i] = side.edge(*spans[i], len(side.image) // 3)[0]
            if not margins[i] and side.start > _RINGING:
                return None
        elif found == 3 or (opposite and abs(side.start - opposite) < _RINGING):
            margins[i] = min(side.start + _RINGING, opposite)  # the picture is as pale there
        elif (
            side.start > _RINGING and found < 3 and _apart(side.colour, _first(sides, margins)) < 8
        ):
            if not opposite or found == 1:
                return None  # the backdrop goes on round an object with a straight side
            margins[i] = min(side.start, opposite)
    return margins[0], margins[1], width - margins[2], height - margins[3]


def _first(sides: list[_Side], margins: list[int]) -> Array:
    return next(side.colour for side, margin in zip(sides, margins, strict=True) if margin)


def _turned(image: Pixels) -> tuple[Floats, Floats, Floats] | None:
    """The axes and the bounds of a turned rectangle with flat corners round it."""
    corners = image[[0, 0, -1, -1], [0, -1, 0, -1]]
    colour = np.median(corners, axis=0)
    if _apart(corners, colour).max() > 10:
        return None
    step = -(-max(image.shape[:2]) // (3 * _PROBES))
    apart = _apart(image[::step, ::step], colour)
    busy = apart > 10
    inner = busy & np.roll(busy, 1, 0) & np.roll(busy, 1, 1) & np.roll(busy, -1, 0)
    if inner.mean() < 0.3 or not all(
        dilate(inner, 4 + len(inner) // 12)[side].any() for side in _SIDES
    ):
        return None
    rows, columns = np.flatnonzero(inner.any(axis=1)), np.flatnonzero(inner.any(axis=0))
    x = np.r_[inner.argmax(1)[rows], inner.shape[1] - 1 - inner[:, ::-1].argmax(1)[rows]]
    y = np.r_[inner.argmax(0)[columns], len(inner) - 1 - inner[::-1].argmax(0)[columns]]
    points = np.column_stack([np.r_[x, columns, columns], np.r_[rows, rows, y]])
    points = points[((points > 1) & (points < np.subtract(size_of(inner), 2))).all(axis=1)]
    if len(points) < _LEAST_SIDE:
        return None
    axes, low, high = tightest_rectangle(points, by_support=True)
    if min(abs(axes[0])) < np.sin(_LEAST_TURN):
        return None
    for axis, places in enumerate(np.einsum("ac,nc->an", axes, points)):  # past stray points
        for bound in (low, high):
            bound[axis] = np.median(places[abs(places - bound[axis]) < 6])
    y, x = np.indices(inner.shape)
    places = axes[:, :1, None] * x + axes[:, 1:, None] * y
    depths = np.concatenate([places - low[:, None, None], high[:, None, None] - places])
    depth = depths.min(axis=0)
    shown = [busy[(depth == each) & (depth > 2) & (depth < 4)] for each in depths]
    straight = [side.mean() > _STRAIGHT for side in shown if side.size > 8]
    if sum(straight) < 3 or np.concatenate(shown).mean() < 0.65:
        return None
    beyond = apart[depth < -2]
    if (
        not beyond.size
        or np.median(beyond) > 2
        or (beyond > 30).mean() > 0.01
        or np.median(apart[abs(depth - 3) < 1]) < 16
    ):
        return None
    return axes, (low + 1) * step, (high - 1) * step


_SIDES = np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]


def _drawn_out(rgb: Pixels, axes: Floats, low: Floats, high: Floats) -> tuple[Pixels, Mask]:
    """The image with each pixel beyond the rectangle taken from its edge, and the rectangle."""
    y, x = (np.arange(side, dtype=np.float32) for side in rgb.shape[:2])
    inside = np.ones(rgb.shape[:2], bool)
    for (dx, dy), least, most in zip(axes.tolist(), low.tolist(), high.tolist(), strict=True):
        places = dx * x + dy * y[:, None]
        inside &= (places >= least) & (places <= most)
    rows, columns = np.nonzero(~inside)
    places = axes[:, :1] * columns + axes[:, 1:] * rows
    places = places.clip(low[:, None] + 1, high[:, None] - 1)
    sources = np.rint(np.einsum("ac,an->cn", axes, places)).astype(int)
    sources = sources.clip(0, np.subtract(size_of(rgb), 1)[:, None])
    pixels = rgb.copy()
    pixels[rows, columns] = rgb[sources[1], sources[0]]
    return pixels, inside


def _is_photo(rgb: Pixels, noise: float) -> bool:
    """Whether it is shaded, unlike a drawing."""
    sample = rgb[_probes(0, len(rgb))[:, None], _probes(0, rgb.shape[1])]
    steps = np.maximum(
        _apart(sample[1:, 1:], sample[1:, :-1]), _apart(sample[1:, 1:], sample[:-1, 1:])
    )
    shaded = ~in_main_colours(sample[1:, 1:], 4, 9 + 2 * noise) & (steps < 12)
    grainy = (steps > 1 + 3 * noise).mean() > 0.7
    # JPEG leaves some shading in a drawing, and most of all on a strong flat colour.
    main = sample[in_main_colours(sample, 1, 4 + 3 * noise)]
    flat = main.size > 0.4 * sample.size and np.ptp(main.mean(axis=0)) > 60
    return bool(grainy or shaded.mean() > (0.08 if flat else 0.025))


def _is_texture(sample: Pixels) -> bool:
    """Whether it has one hue and little contrast at large, as wood or cloth has."""
    broad = resize(sample, (12, 12)).reshape(-1, 3) + 10.0
    hues = (broad / broad.sum(axis=1, keepdims=True)).std(axis=0).max()
    return bool(hues < 0.02 and broad.std(axis=0).max() < 24)


def _border_of(image: Pixels, box: Box) -> tuple[Floats, float]:
    """The colour and the noise of the border round a box."""
    corner = (-1 if (box[0], box[1]) == (0, 0) and box[2:] != size_of(image) else 0,) * 2
    rim = rim_of(image)
    rim = rim[_apart(rim, image[corner]) < 16]
    colour = np.median(rim, axis=0)
    clipped = colour.min() > 252 or colour.max() < 3  # which hides half of the noise
    return colour, float(np.median(_apart(rim, colour))) * (2 if clipped else 1)


def _is_seen_through(same: Mask, photo: bool) -> bool:
    """Whether the border's colour within a rectangle makes it a frame, an icon or a cut-out."""
    if not photo:
        return bool(same.mean() > 0.02 or same[[0, -1], [0, -1]].any())
    window = (same & same[::-1] & same[:, ::-1]).sum() > 0.85 * same.sum() > 0.017 * same.size
    sides = np.array([same[side].mean() for side in _SIDES]).reshape(2, 2)
    gappy = same.mean() > 0.15 and sides.min(axis=1).max() > 0.2  # as a word is
    return bool(same.mean() > 0.5 or gappy or (window and rim_of(same).mean() < 0.5))


def find_picture(rgb: Pixels, alpha: Pixels | None) -> Inset | None:
    """The rectangle inside the image's border, if it has a border and that is no backdrop.

    With `alpha`, the border is what is clear.
    """
    width, height = size_of(rgb)
    if min(width, height) < _LEAST_SIDE + 2:
        return None
    image = rgb if alpha is None else alpha[..., None]
    turned = _turned(image)
    if (box := (0, 0, width, height) if turned else _upright(image)) is None:
        return None
    x0, y0, x1, y1 = box
    if min(x1 - x0, y1 - y0) < _LEAST_SIDE:
        return None
    pixels, inside = _drawn_out(rgb, *turned) if turned else (rgb[y0:y1, x0:x1].copy(), None)
    border, noise = _border_of(image, box)
    probes = _probes(y0, y1)[:, None], _probes(x0, x1)
    apart = _apart(image[probes], border)
    if inside is not None:
        apart[~inside[probes]] = 255
    alike = (apart < 16).mean() * (in_main_colours(rgb[probes], 2, 30).mean() > 0.85)
    photo = alike < 0.1 and _is_photo(pixels, noise)
    if (alike > 0.02 and not photo) or _is_seen_through(
        apart <= 5 + 2 * noise, photo and alpha is None
    ):
        return None

    margins = np.array([x0, y0, width - x1, height - y1])
    if not turned and not (margins[::2].any() and margins[1::2].any()):
        return Inset(box, None, pixels, None, 0)  # it spans the image
    share = np.mean(inside) if inside is not None else (x1 - x0) * (y1 - y0) / (width * height)
    regular = np.ptp(margins) <= 3
    colour = border if alpha is None else None
    if photo:
        likely = share > 0.6 or regular
        proofs = (_SOME_PROOF, _FIRM_PROOF) if _is_texture(rgb[probes]) else (0, _SOME_PROOF)
        return Inset(box, inside, pixels, colour, proofs[0] if likely else proofs[1])
    # A drawing must have a regular border, and not be a coloured plate such as a flag or a sign.
    plate = share < 0.77 and np.ptp(np.median(rim_of(pixels), axis=0)) > 40
    if share > 0.5 and not plate and (regular or not margins.all()):
        return Inset(box, inside, pixels, colour, _SOME_PROOF)
    return None
