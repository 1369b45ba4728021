"""Ghosts, folds, area, turning and contrast halfway, beside a dissolve and the paper's method."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

import cac
from benchmarks.datasets import DATA
from benchmarks.frames import kept_contrast
from benchmarks.measure import print_table, seconds
from cac.arrays import Array, Pixels
from cac.correspondence.match import correspond
from cac.morphing.mesh.warp import build_warp
from cac.segmentation.result import Segmentation

ASYMMETRIC = ("banana", "car", "dolphin", "duck", "eggplant", "fish", "lemon", "suv")


class Dissolve:
    """A cross-dissolve of two cut-outs of one size."""

    def __init__(self, a: Segmentation, b: Segmentation) -> None:
        self.a, self.b = a, b

    def maps(self, t: float) -> tuple[Array, Array]:
        grid = np.dstack(np.indices(self.a.mask.shape, np.float32)[::-1])
        return grid, grid

    def frame(self, t: float) -> Pixels:
        return cv2.addWeighted(self.a.image, 1 - t, self.b.image, t, 0)

    def matte(self, t: float) -> Pixels:
        return self.frame(t)[..., 3].copy()


METHODS: dict[str, Callable] = {
    "default": cac.Morph,
    'method="cage"': partial(cac.Morph, method="cage"),
    "dissolve": Dissolve,
}


def halfway(morph: cac.Morph) -> tuple[float, float, float]:
    """The silhouettes' IoU, the share of their pixels that fold, and their area over the least."""
    silhouettes, folded = [], np.zeros(morph.a.mask.shape, bool)
    turns = isinstance(morph, cac.Morph) and bool(morph.warp and morph.warp.mirrored)
    for side, places, sign in zip(
        (morph.a, morph.b), morph.maps(0.5), (1, (-1) ** turns), strict=True
    ):
        silhouettes.append(cv2.remap(side.matte, places, None, cv2.INTER_LINEAR) >= 128)
        down, across = np.gradient(places, axis=(0, 1))
        folded |= sign * (across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]) < 0
    both, either = np.logical_and(*silhouettes), np.logical_or(*silhouettes)
    area = np.sum(silhouettes) / 2 / min(morph.a.mask.sum(), morph.b.mask.sum())
    return both.sum() / either.sum(), folded[either].mean(), area


def turning(method: Callable, image: Pixels) -> tuple[float, float]:
    """Into itself turned by 90°: the area halfway, and the worst miss over the image's size."""
    a, b = cac.segment(image), cac.segment(np.rot90(image).copy())
    morph = method(a, b)
    y, x = np.nonzero(a.mask)
    misses = morph.maps(0)[1][y, x] - np.column_stack([y, image.shape[1] - 1 - x])
    return halfway(morph)[2], np.hypot(*misses.T).max() / max(a.mask.shape)


def column(method: Callable, cutouts: dict[str, Segmentation]) -> list[str]:
    objects = list(cutouts.values())
    scores = []
    for a, b in zip(objects, objects[1:] + objects[:1], strict=True):
        morph = method(a, b)
        scores.append([*halfway(morph), kept_contrast(morph, lambda grey: grey)])
    overlap, folded, area, contrast = np.transpose(scores)
    turned_area, miss = np.transpose([turning(method, cutouts[name].image) for name in ASYMMETRIC])
    return [
        f"{overlap.mean():.3f}",
        f"{overlap.min():.3f}",
        f"{folded.mean():.3%}",
        f"{area.min():.2f}",
        f"{np.median(turned_area):.3f}, {turned_area.min():.3f}",
        f"{miss.max():.2%}",
        f"{contrast.mean():.2f}",
    ]


def once_per_pair(a: Segmentation, b: Segmentation) -> list[float]:
    """Milliseconds to match, to build the mesh, and to place it for one frame."""
    morph = cac.Morph(a, b)
    build = partial(build_warp, a, b, morph.correspondence, *morph.placements, morph.size)
    works = partial(correspond, a, b), build, partial(build().mesh, 0.3)
    return [1000 * seconds(work) for work in works]


def main() -> None:
    paths = sorted((DATA / "cutouts").glob("*.png"))
    cutouts = {path.stem: cac.segment(cac.read_image(path)) for path in paths}
    tests = {
        "IoU of the two alphas, mean": "≥ 0.99",
        "the same, worst": "≥ 0.96",
        "object pixels with a negative Jacobian": "≤ 0.05%",
        "area over the smaller input's, worst": "≥ 0.8",
        f"{len(ASYMMETRIC)} turned by 90°: area on the canvas, median and worst": "≥ 0.95",
        "the same: worst miss of any point, over the image's size": "≤ 1%",
        "contrast inside the object, over the mean of the ends": "≥ 0.9",
    }
    columns = [column(method, cutouts) for method in METHODS.values()]
    print_table(
        f"Halfway between {len(cutouts)} cut-outs, each with the next",
        ["Test", "Target", *METHODS],
        list(zip(tests, tests.values(), *columns, strict=True)),
    )
    objects = list(cutouts.values())
    times = np.array(list(map(once_per_pair, objects, objects[1:])))
    print_table(
        "The geometry of a pair of cut-outs, in milliseconds",
        ["", "Match", "Build the mesh", "Place it for a frame"],
        [[f.__name__, *(f"{ms:.2f}" for ms in f(times, axis=0))] for f in (np.median, np.max)],
    )


if __name__ == "__main__":
    main()
