"""Fit the head and the edge network, which find objects with the backbone.

`python -m training.fit_networks` needs the extra `learned`, and rewrites the package's two ONNX
graphs in about twenty minutes of one core. The colour finder's belief is among their inputs, so
run it again after `training.fit_finder`, with the folder `looks` of cac's cache deleted.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, softplus

from cac.arrays import Floats
from cac.imaging.resize import size_of
from cac.segmentation.finder.looks import combined_odds
from cac.segmentation.finder.planes import CELLS, PIXELS, edge_planes
from cac.segmentation.finder.views import View
from training.export import export
from training.looks import Look, Looks, looks_at_object, looks_at_part, looks_at_tight_crop
from training.networks import EDGE_PLANES, SEED_PLANES, EdgeNetwork, Head

EXAMPLES, _PARTS_EVERY, _TIGHT_CROPS = 1500, 2, 110
_CROP, _CROPS_A_STEP = 8, 12  # patches along a crop's side, and crops
_WITHOUT_COLOUR = 0.15  # the share of lessons that must do without the colour finder's belief


class HeadLesson(NamedTuple):
    components: Tensor
    attention: Tensor
    planes: Tensor
    truth: Tensor

    @classmethod
    def of(cls, look: Look) -> "HeadLesson":
        planes = np.array([[each[name] for name in SEED_PLANES] for each in look.seeds])
        truth = avg_pool2d(torch.tensor(look.truth)[None, None] / 255, PIXELS // CELLS)
        components, attention = torch.tensor(look.components), torch.tensor(look.attention)
        return cls(components, attention.half(), torch.tensor(planes).half(), truth)


class EdgeLesson(NamedTuple):
    planes: Tensor
    hidden: Tensor
    truth: Tensor
    chances: Floats
    """Cumulative, by patch: crops are drawn along the outline, and where the head errs."""


def all_looks() -> Iterator[Looks]:
    """Every example, in a fixed order."""
    for number in range(EXAMPLES):
        yield looks_at_object(number)
        if number % _PARTS_EVERY == 0:
            yield looks_at_part(number + number // _PARTS_EVERY % _PARTS_EVERY)


def _descend(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, decay: float, rate: float = 0.003
) -> None:
    network.train().requires_grad_(True)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=decay, fused=True
    )
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1 - step / steps)
        with torch.autocast("cpu", torch.bfloat16):
            value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.5, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        if step % 500 == 0:
            print(f"{type(network).__name__}: step {step} of {steps}", flush=True)
    network.eval()


def _region_loss(odds: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy, and the Dice score's shortfall, by which a small object counts in full."""
    odds, truth, axes = odds.float(), truth.expand_as(odds), (1, 2, 3)
    belief = odds.sigmoid()
    dice = (2 * torch.minimum(belief, truth).sum(axes) + 1) / ((belief + truth).sum(axes) + 1)
    return binary_cross_entropy_with_logits(odds, truth) + 1 - dice.mean()


def _stroke_loss(odds: Tensor, planes: Tensor) -> Tensor:
    """How far the patches' odds go against the strokes. Short ones count as much as long."""
    green, red = (planes[:, SEED_PLANES.index(name)] for name in ("on_object", "on_background"))
    sides = torch.stack([green > red, red > green])
    against = (sides * softplus(torch.stack([-odds, odds]))).sum((2, 3))
    return (against / (sides.sum((2, 3)) + 1)).sum(0).mean()


def _drawn(examples: Iterable[Looks]) -> Iterator[HeadLesson]:
    lessons = [HeadLesson.of(look) for both in examples for look in (both.scene, both.close)]
    return (lessons[index] for _ in count() for index in torch.randperm(len(lessons)))


def _head_loss(head: Head, lesson: HeadLesson) -> Tensor:
    components, attention, planes, truth = (part.float() for part in lesson)
    planes[:, SEED_PLANES.index("by_colour")] *= torch.rand(len(planes), 1, 1) > _WITHOUT_COLOUR
    odds, _, rounds = head(components, attention, planes)
    earlier = _region_loss(torch.cat(rounds[:-1]), avg_pool2d(truth, CELLS))
    defied = _stroke_loss(avg_pool2d(odds.float(), CELLS)[:, 0], planes)
    return _region_loss(odds, truth) + 0.5 * earlier + 0.3 * defied


def fit_head(steps: int = 8000) -> Head:
    """The head, from two looks a step."""
    torch.manual_seed(0)
    drawn, head = _drawn(all_looks()), Head()
    _descend(head, lambda: sum(_head_loss(head, next(drawn)) for _ in range(2)), steps, decay=0.1)
    return head


def adapt_to_tight_crops(head: Head, steps: int = 600) -> None:
    """Few photos of the sets are cropped as stimuli are. This ends the fit with many that are."""
    torch.manual_seed(0)
    usual, tight = _drawn(all_looks()), _drawn(map(looks_at_tight_crop, range(_TIGHT_CROPS)))

    def loss() -> Tensor:
        return sum(_head_loss(head, next(each)) for each in (usual, usual, usual, tight))

    _descend(head, loss, steps, decay=0.1, rate=0.0007)


def edge_lesson(head: Head, looks: Looks, variant: int) -> EdgeLesson:
    """What the edge network is given for one example, and what it should make of it."""
    (scene_odds, _, _), (close_odds, hidden, _) = (
        head(components.float(), attention.float(), planes[[variant]].float())
        for components, attention, planes, _ in map(HeadLesson.of, (looks.scene, looks.close))
    )
    close = looks.close
    view = View(looks.example.image, close.window, size_of(close.truth))
    both = scene_odds[0, 0].numpy(), close_odds[0, 0].numpy()
    odds = combined_odds(view, looks.scene.window, *both)
    named = edge_planes(view, odds, close.by_colour[variant] / np.float32(255))
    planes = torch.tensor(np.array([named[name] for name in EDGE_PLANES]))
    masks = np.array([close.truth > 127, (close.truth > 127) != (odds > 0)], np.float32)
    inside, wrong = avg_pool2d(torch.tensor(masks), PIXELS).numpy()
    chances = np.cumsum(np.sqrt(inside * (1 - inside)) + wrong + 0.003)
    return EdgeLesson(
        planes.bfloat16(), hidden[0].bfloat16(), torch.tensor(close.truth)[None], chances
    )


def fit_edge(head: Head, steps: int = 7000) -> EdgeNetwork:
    """The edge network, from crops of what the head makes of the examples."""
    torch.manual_seed(0)
    head.requires_grad_(False)
    random, lessons = np.random.default_rng(0), []
    for looks in all_looks():
        # The head knows these photos too well; its jitter makes it err as on new ones.
        head.train(random.random() < 0.7)
        if min(size_of(looks.close.attention)) >= _CROP and len(looks.close.seeds) > 1:
            lesson = edge_lesson(head, looks, int(random.integers(len(looks.close.seeds))))
            lessons += [lesson] * (2 if looks.example.exact else 1)  # these teach shadows
    head.eval()
    network = EdgeNetwork().to(memory_format=torch.channels_last)

    def crop(lesson: EdgeLesson) -> list[Tensor]:
        grid = np.array(lesson.hidden.shape[1:])
        patch = np.searchsorted(lesson.chances, random.random() * lesson.chances[-1])
        corner = np.clip(divmod(patch, grid[1]) - random.integers(2, _CROP - 2, 2), 0, grid - _CROP)
        return [
            part.narrow(1, side * corner[0], side * _CROP).narrow(2, side * corner[1], side * _CROP)
            for part, side in zip(lesson[:3], (PIXELS, 1, PIXELS), strict=True)
        ]

    def loss() -> Tensor:
        crops = (
            crop(lessons[index]) for index in random.integers(len(lessons), size=_CROPS_A_STEP)
        )
        planes, hidden, truth = (
            torch.stack(parts).contiguous(memory_format=torch.channels_last)
            for parts in zip(*crops, strict=True)
        )
        odds, truth = network(planes, hidden).float(), truth / 255
        return binary_cross_entropy_with_logits(odds, truth) + (odds.sigmoid() - truth).abs().mean()

    _descend(network, loss, steps, decay=0.05)
    return network


def main() -> None:
    """Fit both networks from nothing."""
    torch.set_flush_denormal(True)
    head = fit_head()
    edge = fit_edge(head)
    adapt_to_tight_crops(head)
    export(head, edge)


if __name__ == "__main__":
    main()
