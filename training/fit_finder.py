"""Fit the colour finder's weights, on the tuning half of three sets and on drawn studio shots.

`python -m training.fit_finder` rewrites the package's `weights.npz` in a few minutes. Each step
learns from what the steps before it hand on, so the fit goes in rounds: small ones that each add a
step, and then larger ones that refit them all.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cac.arrays import Floats, Indices
from cac.segmentation.finder.patch_cues import Candidates
from cac.segmentation.finder.patches import Patches
from cac.segmentation.finder.perceptron import (
    WEIGHTS_FILE,
    Cues,
    Perceptron,
    probability,
    save_perceptrons,
)
from cac.segmentation.finder.pixel_cues import UnsureBand
from cac.segmentation.finder.search import search
from cac.segmentation.finder.views import View, resample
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
}
ROUNDS = (*[30] * (len(RECIPES) + 1), 300, 1600)  # the number of examples in each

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


_TEACHERS: dict[str, Any] = {
    "borders": _borders,
    "regions": _regions,
    "patches": _patches,
    "pixels": _pixels,
}


class _Unfitted(Exception):
    """Ends a search at the first step that has no weights yet."""


def record(
    fitted: dict[str, Perceptron], count: int
) -> dict[str, list[tuple[Cues, Floats, Floats]]]:
    """For each step that is reached, each of `count` examples' cues, answers and weights."""
    random = np.random.default_rng(0)
    lessons: dict[str, list[Any]] = defaultdict(list)

    def judge(step: str, cues: Cues, subject: object) -> Floats:
        kept, *lesson = _TEACHERS[step.split()[-1]](subject, example, random)
        chosen = {name: np.atleast_2d(cue)[:, kept].astype("f") for name, cue in cues.items()}
        lessons[step].append((chosen, *lesson))
        if step not in fitted:
            raise _Unfitted
        return fitted[step](cues)

    for number in range(count):
        example = make_example(number)
        with suppress(_Unfitted):
            search(example.image, example.seeds, judge)
    return lessons


def fit(lessons: list[tuple[Cues, Floats, Floats]], recipe: Recipe, updates: int) -> Perceptron:
    """A perceptron, by Adam on the weighted cross-entropy."""
    random = np.random.default_rng(0)
    named, *taught = zip(*lessons, strict=True)
    sizes = {name: len(cue) for name, cue in named[0].items()}
    cues = np.hstack([np.vstack([each[name] for name in sizes]) for each in named]).T
    answers, weights = (np.concatenate(part, dtype=np.float32) for part in taught)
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
        gradients = (
            ((units > 0) * errors[:, None]).T @ batch * output[:-1, None],
            np.append(errors @ units, errors.sum()),
        )
        rate = _RATE * min(update / 100, 1 - update / updates)
        for array, gradient, (first, second) in zip(
            (hidden, output), gradients, moments, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += max(0.01, 1 / update) * (gradient**2 - second)
            array -= rate * (first / (np.sqrt(second) + 1e-7) + recipe.decay * array)
    hidden[:, :-1] /= spread
    by_cue = np.split(hidden, np.cumsum(list(sizes.values())), axis=1)[:-1]
    bias = (hidden[:, -1] - hidden[:, :-1] @ mean).astype(np.float32)
    return Perceptron(dict(zip(sizes, by_cue, strict=True)), bias, output)


def main() -> None:
    """Fit every step from nothing."""
    fitted: dict[str, Perceptron] = {}
    for count in ROUNDS:
        for step, lessons in record(fitted, count).items():
            fitted[step] = fit(lessons, RECIPES[step], _UPDATES_AN_EXAMPLE * count)
        print(f"Fitted {len(fitted)} steps on {count} examples.", flush=True)
    save_perceptrons(WEIGHTS_FILE, fitted)


if __name__ == "__main__":
    main()
