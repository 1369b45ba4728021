"""Fit the finder's weights, on the tuning half of the real sets and on drawn studio shots.

`python -m training.fit_finder` rewrites the package's `weights.npz` in a few minutes. Each step
learns from what the steps before it hand on, so the fit goes in rounds: small ones that each add a
step, and then larger ones that refit them all.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cac.arrays import Floats, Indices, Mask
from cac.segmentation.finder.find import find_in_rgb
from cac.segmentation.finder.patch_cues import Candidates
from cac.segmentation.finder.patches import Patches
from cac.segmentation.finder.pixel_cues import UnsureBand
from cac.segmentation.finder.views import View, resample
from cac.segmentation.finder.weighing import WEIGHTS_FILE, Cues, probability, stack_cues, weigh
from training.finder_examples import Example, make_example

_BATCH, _RATE, _UPDATES_AN_EXAMPLE = 512, 0.008, 8
_PIXELS_AN_EXAMPLE = 400


class Recipe(NamedTuple):
    units: int
    noise: float  # added to each standardised cue: with so few photos, no one cue may be relied on
    decay: float


RECIPES = {
    "scene borders": Recipe(16, 0.2, 0.15),
    "scene regions": Recipe(16, 0.2, 0.1),
    "scene patches": Recipe(24, 0.55, 0.2),
    "close borders": Recipe(24, 0.1, 0.05),
    "close regions": Recipe(16, 0.2, 0.1),
    "close patches": Recipe(32, 0.28, 0.08),
    "review patches": Recipe(48, 0.1, 0.03),
    "pixels": Recipe(16, 0.05, 0.02),
    "outline": Recipe(4, 0.4, 1.0),
}
ROUNDS = (*[30] * len(RECIPES), 300, 1600)  # the number of examples in each

Lesson = tuple[Indices, Floats, Floats]  # which things to learn from, their answers and weights


def _truth_in(view: View, example: Example) -> tuple[Floats, float]:
    """The truth on the view's pixels, and the whole object's area as a share of the view."""
    truth = example.truth / np.float32(255)
    seen = resample(truth, (0, 0, *view.image_size), view.window, view.size)
    return seen, float(truth.sum() / view.pixel_size.prod() / seen.size)


def _borders(patches: Patches, example: Example, random: np.random.Generator) -> Lesson:
    inside = patches.graph.means(_truth_in(patches.view, example)[0])[0]
    answers = ((np.ptp(inside[patches.links], axis=1) - 0.2) / 0.5).clip(0, 1)
    chances = np.where(answers > 0, 0.8, 0.2)
    kept = np.flatnonzero(random.random(len(answers)) < chances)
    return kept, answers[kept], (np.where(answers > 0, 2, 1) / chances)[kept]


def _regions(candidates: Candidates, example: Example, random: np.random.Generator) -> Lesson:
    truth, size = _truth_in(candidates.patches.view, example)
    inside = candidates.means(candidates.patches.graph.means(truth))[0]
    dice = (2 * inside * candidates.areas / (candidates.areas + size)).clip(0, 1)
    chances = (25 * candidates.areas).clip(0.1, 1)
    kept = np.flatnonzero(random.random(len(dice)) < chances)
    return kept, dice[kept], ((np.sqrt(candidates.tree.lifetimes) + 0.03) / np.sqrt(chances))[kept]


def _patches(patches: Patches, example: Example, random: np.random.Generator) -> Lesson:
    truth, size = _truth_in(patches.view, example)
    kept = np.flatnonzero(patches.outside <= 0.9)
    return (
        kept,
        patches.graph.means(truth)[0, kept],
        patches.shares[kept] / np.sqrt(max(size, 0.05)),
    )


def _pixels(band: UnsureBand, example: Example, random: np.random.Generator) -> Lesson:
    kept = random.permutation(len(band.pixels))[:_PIXELS_AN_EXAMPLE]
    answers = _truth_in(band.view, example)[0].take(band.pixels[kept])
    return kept, answers, np.full(len(kept), 3 if example.exact else 1)


def _outline(mask: Mask, example: Example, random: np.random.Generator) -> Lesson:
    """A Dice score of 0.85 is a confidence of 0.5."""
    truth = example.truth > 127
    dice = 2 * (mask & truth).sum() / (mask.sum() + truth.sum())
    return np.zeros(1, int), np.clip([0.5 + (dice - 0.85) / 0.28], 0, 1), np.ones(1)


_TEACHERS: dict[str, Any] = {
    "borders": _borders,
    "regions": _regions,
    "patches": _patches,
    "pixels": _pixels,
    "outline": _outline,
}


class _Unfitted(Exception):
    """Ends a search at the first step that has no weights yet."""


def record(weights: dict[str, Floats], count: int) -> dict[str, list[Floats]]:
    """For each step that is reached in `count` examples: its cues (n, F), answers and weights."""
    random, lessons = np.random.default_rng(0), defaultdict(list)

    def judge(step: str, cues: Cues, subject: object) -> Floats:
        stacked = stack_cues(cues)
        kept, *lesson = _TEACHERS[step.split()[-1]](subject, example, random)
        lessons[step].append((stacked.T[kept], *lesson))
        if f"{step}.hidden" not in weights:
            raise _Unfitted
        return weigh(stacked, weights[f"{step}.hidden"], weights[f"{step}.output"])

    for number in range(count):
        example = make_example(number)
        with suppress(_Unfitted):
            find_in_rgb(example.image, example.seeds, judge)
    return {
        step: [np.concatenate(part, dtype=np.float32) for part in zip(*taught, strict=True)]
        for step, taught in lessons.items()
    }


def fit(lessons: list[Floats], recipe: Recipe, updates: int) -> tuple[Floats, Floats]:
    """The two arrays that `weigh` takes, by Adam on the weighted cross-entropy."""
    random = np.random.default_rng(0)
    cues, answers, weights = lessons
    mean, spread = cues.mean(axis=0, dtype=float), cues.std(axis=0, dtype=float) + 1e-3
    inputs = np.ones((len(cues), len(mean) + 1), np.float32)
    inputs[:, :-1] = (cues - mean) / spread
    is_flag = np.append(np.isin(cues[::11], (0, 1)).all(axis=0), True)
    noise = (recipe.noise * random.normal(size=(16 * _BATCH, len(is_flag))) * ~is_flag).astype("f")
    weights = weights / (weights.mean() * _BATCH)
    hidden = random.normal(0, len(is_flag) ** -0.5, (recipe.units, len(is_flag))).astype("f")
    output = random.normal(0, 0.2, recipe.units + 1).astype("f")
    moments = [np.zeros((2, *array.shape), np.float32) for array in (hidden, output)]
    for update in range(1, updates + 1):
        rows = random.integers(len(inputs), size=_BATCH)
        batch = inputs.take(rows, axis=0) + noise[random.integers(15 * _BATCH) :][:_BATCH]
        units = np.maximum(batch @ hidden.T, 0)
        errors = (probability(units @ output[:-1] + output[-1]) - answers[rows]) * weights[rows]
        slopes = (
            ((units > 0) * errors[:, None]).T @ batch * output[:-1, None],
            np.append(errors @ units, errors.sum()),
        )
        rate = _RATE * min(update / 100, 1 - update / updates)
        for array, slope, (first, second) in zip((hidden, output), slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += max(0.01, 1 / update) * (slope**2 - second)
            array -= rate * (first / (np.sqrt(second) + 1e-7) + recipe.decay * array)
    hidden[:, :-1] /= spread
    hidden[:, -1] -= hidden[:, :-1] @ mean
    return hidden, output


def main() -> None:
    """Fit every step from nothing."""
    weights: dict[str, Floats] = {}
    for count in ROUNDS:
        for step, lessons in record(weights, count).items():
            fitted = fit(lessons, RECIPES[step], _UPDATES_AN_EXAMPLE * count)
            weights[f"{step}.hidden"], weights[f"{step}.output"] = fitted
        print(f"Fitted {len(weights) // 2} steps on {count} examples.", flush=True)
    np.savez(WEIGHTS_FILE, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
