"""The experiments of Lecumberry, Pardo and Sapiro, drawn as figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import cac
from benchmarks.datasets import DATA
from benchmarks.priors import SPLITS, framed, hide, split
from cac.arrays import Mask, Pixels, Points
from cac.geometry.regions import trace_outlines
from cac.priors.alignment import TrainingShape, align
from cac.priors.clusters import diffusion_map
from cac.priors.examples import SIDE, ellipse, ellipses, photograph
from cac.priors.result import RecognitionStep
from cac.settings.models import FitSettings

FISH = ("fish", "flatfish", "lmfish")


def occluded_ellipse() -> tuple[Pixels, Mask]:
    """A vertical ellipse that is not in the training set, hidden until it looks wide."""
    whole, hidden = ellipse(32, 44), np.zeros((SIDE, SIDE), bool)
    hidden[:42] = hidden[86:, :86] = True
    return photograph(whole, hidden), whole


def ellipse_models(vertical_order: int) -> cac.ShapeModels:
    """The horizontal model of order 1, and the vertical one of this order."""
    horizontal = cac.ShapeModels.fit(*ellipses(), order=1, align=False)["horizontal"]
    vertical = cac.ShapeModels.fit(*ellipses(), order=vertical_order, align=False)["vertical"]
    return cac.ShapeModels([horizontal, vertical], aligned=False)


def fish_and_models(folder: Path) -> tuple[dict[str, list[Mask]], cac.ShapeModels]:
    """Every fourth fish of MPEG-7, and models of the others."""
    shapes = {
        kind: [framed(cac.read_mask(path)) for path in sorted(folder.glob(f"{kind}-*.png"))]
        for kind in FISH
    }
    training = [(mask, kind) for kind in FISH for i, mask in enumerate(shapes[kind]) if i % 4 != 1]
    models = cac.ShapeModels.fit(*zip(*training, strict=True), mirror_models=True)
    return {kind: masks[1::4] for kind, masks in shapes.items()}, models


def school(fish: Sequence[Mask], seed: int) -> tuple[Pixels, list[Mask]]:
    """Four fish at any angle, each behind a pole, in one noisy image; and their whole shapes."""
    random, wholes = np.random.default_rng(seed), []
    for index, mask in enumerate(fish):
        turned = np.asarray(Image.fromarray(mask).rotate(random.uniform(-40, 40)))
        top, left = SIDE * (index // 2), SIDE * (index % 2)
        wholes.append(np.pad(turned, [(top, SIDE - top), (left, SIDE - left)]))
    hidden = np.zeros_like(wholes[0])
    hidden[:, 60:72] = hidden[:, 180:192] = True
    return photograph(np.any(wholes, axis=0), hidden, seed=seed), wholes


def _sheet(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    figure = Figure((2.6 * columns, 2.6 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def _show(axes: Axes, image: np.ndarray, title: str) -> None:
    axes.imshow(image, cmap="gray")
    axes.set(title=title, xticks=[], yticks=[])
    axes.autoscale(False)


def _draw(axes: Axes, rings: Iterable[Points], colour: str, style: str = "-") -> None:
    for ring in rings:
        axes.plot(*np.vstack([ring, ring[:1]]).T, style, color=colour, linewidth=1.3)


def _descent(row: Sequence[Axes], models: cac.ShapeModels, image: Pixels) -> None:
    """The step at which the shape term is added, the next, the last, and each Υ."""
    steps: list[RecognitionStep] = []
    models.segment(image, callback=steps.append)
    steps = [step for step in steps if step.weight]
    for axes, step in zip(row, (steps[0], steps[1], steps[-1]), strict=False):
        _show(axes, image, f"step {step.iteration}: {step.label}")
        for index, rings in enumerate(step.projections.values()):
            _draw(axes, rings, f"C{index}", "--")
        _draw(axes, step.contour, "yellow")
    for label in models.labels:
        values = [step.dissimilarities[label] for step in steps]
        row[3].plot([step.iteration for step in steps], values, "o-", label=str(label))
    row[3].set(xlabel="step", ylabel="Υ, pixels", xticks=[step.iteration for step in steps])
    row[3].legend(fontsize="small")


def _ellipse_figure() -> Figure:
    figure, axes = _sheet(2, 4)
    for order, row in enumerate(axes):
        _descent(row, ellipse_models(order), occluded_ellipse()[0])
        row[0].set_ylabel(f"vertical model with d = {order}")
    return figure


def _walking_figures() -> tuple[Figure, Figure]:
    data = split(SPLITS[1])
    models = cac.ShapeModels.fit(data.training, order=21)
    figure, axes = _sheet(2, 5)
    aligned = align([TrainingShape(mask) for mask in data.training], FitSettings())
    colours = [f"C{label}" for label in models.training_labels]
    axes[0, 0].scatter(*diffusion_map(aligned.distances, 2).T, s=4, c=colours)
    axes[0, 0].set(title="diffusion map", xticks=[], yticks=[])
    for mode, cell in enumerate(axes[0, 1:]):
        _show(cell, models[0].mask(), f"class 0, mode {mode + 1}")
        for amount, colour in ((-2, "C0"), (2, "C3")):
            _draw(cell, models[0].outlines([0] * mode + [amount]), colour)
    for model, cell in zip(models, axes[1], strict=True):
        _show(cell, model.mask(), f"class {model.label}: {model.count} shapes")

    results, axes = _sheet(3, 4)
    random = np.random.default_rng(0)
    images = [hide(mask, random)[0] for mask in random.choice(data.tests, 8, replace=False)]
    for image, cell in zip(images, axes[:2].flat, strict=True):
        found = models.segment(image)
        _show(cell, image, f"class {found.label}, {'accepted' if found.accepted else 'refused'}")
        _draw(cell, trace_outlines(found.mask), f"C{found.label}")
    _descent(axes[2], models, images[0])
    return figure, results


def _fish_figure() -> Figure:
    fish, models = fish_and_models(DATA / "mpeg7")
    figure, axes = _sheet(2, 4)
    for seed, cell in enumerate(axes.flat):
        kinds = [FISH[(seed + place) % len(FISH)] for place in range(4)]
        image, _ = school([fish[k][(seed + place) % 5] for place, k in enumerate(kinds)], seed)
        _show(cell, image, "{}, {}\n{}, {}".format(*kinds))
        for found in models.segment_all(image, mirror_models=True):
            colour = f"C{FISH.index(found.label)}" if found.accepted else "red"
            _draw(cell, trace_outlines(found.mask), colour)
    figure.suptitle("Blue: fish. Orange: flatfish. Green: lmfish. Red: refused.")
    return figure


def draw_all(folder: Path) -> None:
    """Write one PNG for each experiment."""
    folder.mkdir(parents=True, exist_ok=True)
    figures = (_ellipse_figure(), *_walking_figures(), _fish_figure())
    for name, figure in zip(("ellipse", "walking-models", "walkers", "fish"), figures, strict=True):
        figure.savefig(folder / f"{name}.png", dpi=100)
    print(f"The figures are in {folder.absolute()}")
