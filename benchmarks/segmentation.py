"""The default segmentation beside OpenCV's GrabCut: Dice, speed and the worth of `confidence`."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image
from scipy.stats import spearmanr

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table, seconds
from benchmarks.object_sets import SEEDS, Case, read_cases
from cac.arrays import Floats, Mask, Pixels
from cac.backbone.features import load_backbone
from cac.errors import NoObjectError
from cac.imaging.resize import resize
from cac.segmentation.result import DOUBTFUL_BELOW

TARGETS = {
    "weizmann": {"none": 92.2, "box": 95.2},
    "grabcut": {"none": 92, "box": 96, "scribbles": 96},
    "berkeley": {"none": 82, "box": 92},
    "ecssd": {"none": 94, "box": 96},
}
_WRONG_DICE, _GOOD_DICE = 75, 90
_GRABCUT_ITERATIONS = 5
_FRAME_INSET = 0.05

Method = Callable[..., tuple[Mask, float]]  # (image, **seed) -> mask and confidence


def _grabcut_start(image: Pixels, seed: dict[str, Any]) -> Pixels:
    height, width = image.shape[:2]
    if "scribbles" in seed:
        on_object, on_background = seed["scribbles"]
        basins = cv2.watershed(image, (2 * on_object + on_background).astype(np.int32))
        start = np.where(basins == 2, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
        start[on_object], start[on_background] = cv2.GC_FGD, cv2.GC_BGD
        return start
    if "circle" in seed:
        x, y, radius = map(round, seed["circle"])
        start = np.full((height, width), cv2.GC_PR_BGD, np.uint8)
        return cv2.circle(start, (x, y), radius, cv2.GC_PR_FGD, -1)
    dx, dy = round(_FRAME_INSET * width), round(_FRAME_INSET * height)
    x0, y0, x1, y1 = seed.get("box", (dx, dy, width - dx, height - dy))
    if (x1 - x0, y1 - y0) == (width, height):  # GrabCut needs some background
        x0, y0, x1, y1 = 1, 1, width - 1, height - 1
    start = np.full((height, width), cv2.GC_BGD, np.uint8)
    start[y0:y1, x0:x1] = cv2.GC_PR_FGD
    return start


def grabcut(image: Pixels, **seed: Any) -> tuple[Mask, float]:
    """GrabCut from a box, a circle, a watershed of the scribbles, or a box inside the frame."""
    cv2.setRNGSeed(0)
    labels = _grabcut_start(image, seed)
    cv2.grabCut(image, labels, None, None, None, _GRABCUT_ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)), 1.0


def ours(image: Pixels, **arguments: Any) -> tuple[Mask, float]:
    """The whole of `cac.segment`, with the fit of its cage."""
    try:
        found = cac.segment(image, **arguments)
    except NoObjectError:
        return np.zeros(image.shape[:2], bool), 0.0
    return found.mask, found.confidence


def measure(method: Method, cases: list[Case], kind: str) -> Floats:
    """(n, 3): the Dice score, the confidence and the seconds for each case."""
    results = []
    for case in cases:
        load_backbone("dinov2").forget()  # else a photo's features would serve its next seed
        seed, start = case.seed(kind), time.perf_counter()
        mask, confidence = method(case.image, **seed)
        elapsed = time.perf_counter() - start
        results.append((case.dice(mask), confidence, elapsed))
    return np.array(results)


def dice_and_time(results: Floats) -> list[str]:
    """The mean Dice and milliseconds."""
    return [f"{results[:, 0].mean():.1f}", f"{1000 * results[:, 2].mean():.0f}"]


def _trust(results: list[Floats]) -> list[object]:
    dice, confidence, _ = np.vstack(results).T
    doubtful = confidence < DOUBTFUL_BELOW
    return [
        len(dice),
        f"{100 * np.mean((dice < _WRONG_DICE) & ~doubtful):.1f}",
        f"{100 * doubtful[dice > _GOOD_DICE].mean():.1f}",
        f"{spearmanr(confidence, dice).statistic:.2f}",
    ]


def _print_large_photo() -> None:
    photo = cac.read_image(DATA / "photos" / "bear_plushie_02.jpg")
    photo = resize(photo, (4000, 3000), Image.Resampling.BICUBIC)

    def afresh(backbone: str) -> None:
        load_backbone("dinov2").forget()
        ours(photo, backbone=backbone)

    rows = [[name, f"{seconds(partial(afresh, name)):.2f}"] for name in ("dinov2", "none")]
    print_table("A 12-megapixel photo", ["Backbone", "Seconds"], rows)


def main(alone: bool = False, every: int = 1) -> None:
    """Print the Dice table, and the figures for confidence and for a large photo."""
    methods: dict[str, Method] = {name: partial(ours, backbone=name) for name in ("dinov2", "none")}
    methods |= {} if alone else {"GrabCut": grabcut}
    methods["dinov2"](read_cases("weizmann", "held out")[0].image)  # loads the kernels
    rows, results = [], defaultdict(list)
    for name, kinds in SEEDS.items():
        cases = read_cases(name, "held out")[::every]
        for kind in kinds:
            rows.append([name, kind, len(cases), TARGETS[name].get(kind, "")])
            for method, find in methods.items():
                results[method].append(measure(find, cases, kind))
                rows[-1] += dice_and_time(results[method][-1])
    header = ["Set", "Seed", "Photos", "Target"]
    header += [column for method in methods for column in (method, "ms")]
    print_table("Mean Dice on the held-out photos", header, rows)
    if not alone:
        peer, own = (np.vstack(results[method])[:, 2].sum() for method in ("GrabCut", "dinov2"))
        print(f"\nThe default is {peer / own:.1f}× as fast as GrabCut (target 4×).")
    if every == 1:  # the others helped to choose among designs
        means = ([each[1::2, 0].mean().round(1) for each in results[m]] for m in methods)
        untuned = [[*row[:2], row[2] // 2, *dice] for row, *dice in zip(rows, *means, strict=True)]
        print_table("Those that nothing was tuned on", [*header[:3], *methods], untuned)
    # The confidence is fitted on every other held-out photo, from the first.
    rows = [
        [method, photos, *_trust([each[part] for each in results[method]])]
        for method in ("dinov2", "none")
        for photos, part in (("all held out", np.s_[:]), ("not calibrated on", np.s_[1::2]))
        if every == 1 or part == np.s_[:]
    ]
    header = ["Backbone", "Photos", "Outlines", "% under 75 and unflagged (target ≤ 2)"]
    header += ["% flagged of those over 90 (target ≤ 10)", "Spearman against Dice"]
    print_table("Confidence", header, rows)
    _print_large_photo()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alone", action="store_true", help="skip GrabCut, which takes minutes")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth photo")
    main(**vars(parser.parse_args()))
