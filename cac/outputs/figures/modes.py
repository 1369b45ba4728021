"""Pictures of the mean shape and the principal modes, and a morph along each mode."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from cac.arrays import Pixels, Points
from cac.geometry.regions import fill_outlines
from cac.outputs.figures.common import FAINT, INK, new_figure, page, scatter_shapes, write
from cac.outputs.streaming import encoding
from cac.settings.output import AnimationSettings
from cac.shapes.comparison import Comparison
from cac.shapes.modes import ShapeModes

_REACH = 2  # standard deviations
_MOST_UNDER_THE_MEAN = 300
_SIDE, _SUBPIXELS, _FRAMES, _FPS = 400, 3, 50, 25
_DARK = np.array([36, 48, 60])


def _along(modes: ShapeModes, mode: int, amount: float) -> Points:
    return modes.outline([0] * mode + [amount])


def _mode_name(modes: ShapeModes, mode: int) -> str:
    share = modes.shares[mode] if mode < len(modes.shares) else 0
    return f"Mode {mode + 1}: {share:.1%}"


def _fit(outlines: Points, side: float) -> Points:
    """Outlines moved and scaled together, to fill a square about the origin."""
    low, high = outlines.reshape(-1, 2).min(axis=0), outlines.reshape(-1, 2).max(axis=0)
    return (outlines - (low + high) / 2) * (side / (high - low).max())


def mean_figure(comparison: Comparison) -> Figure:
    """The mean over the aligned outlines, with a dot on its first point."""
    modes, figure = comparison.modes, new_figure(7, 7.5)
    sheet = page(figure, f"The mean of {len(modes.points):,} aligned outlines")
    sample = modes.points[:: -(-len(modes.points) // _MOST_UNDER_THE_MEAN)]
    *others, mean = _fit(np.concatenate([sample, [modes.mean]]), 6.4) + np.array([3.5, 4])
    faint = float(np.clip(6 / len(others), 0.12, 0.7))
    sheet.add_collection(PolyCollection(others, fc="none", ec="tab:blue", lw=0.7, alpha=faint))
    sheet.add_collection(PolyCollection([mean], fc="none", ec=INK, lw=2.5))
    sheet.plot(*mean[0], "o", color="tab:red")
    return figure


def modes_figure(modes: ShapeModes, count: int) -> Figure:
    """A row for each of the first modes, from two deviations below the mean to two above."""
    amounts, cell, left, top = range(-_REACH, _REACH + 1), 1.6, 1.6, 0.9
    figure = new_figure(left + len(amounts) * cell + 0.2, top + count * cell + 0.2)
    sheet = page(figure, "Principal modes, with their share of the variance")
    if not count:
        write(sheet, 0.25, 0.7, "There are none to show.")
        return figure
    outlines = np.array([[_along(modes, mode, x) for x in amounts] for mode in range(count)])
    outlines = _fit(outlines, 0.9 * cell)
    for column, amount in enumerate(amounts):
        x = left + (column + 0.5) * cell
        write(sheet, x, top - 0.15, f"{amount:+} SD" if amount else "mean", ha="center")
        for mode in range(count):
            centre = np.array([x, top + (mode + 0.5) * cell])
            sheet.fill(*(outlines[mode, column] + centre).T, color=INK, lw=0)
            sheet.fill(*(outlines[mode, _REACH] + centre).T, fill=False, ec="tab:orange", lw=0.8)
    for mode in range(count):
        write(sheet, 0.25, top + (mode + 0.5) * cell, _mode_name(modes, mode), size=10)
    return figure


def scores_figure(comparison: Comparison) -> Figure:
    """The silhouettes at their scores on the first two modes."""
    modes = comparison.modes
    scores = np.pad(modes.scores, ((0, 0), (0, 2)))[:, :2]
    title = "Scores on the first two modes. Colours are clusters; crowded shapes are moved apart."
    figure, axes = scatter_shapes(comparison, scores, title)
    for mode, axis in enumerate((axes.xaxis, axes.yaxis)):
        axis.set_major_locator(AutoLocator())
        axis.set_label_text(_mode_name(modes, mode), color=INK)
    axes.spines[["left", "bottom"]].set(visible=True, color=FAINT)
    axes.grid(color="#eceff1")
    return figure


@dataclass(frozen=True)
class _Silhouette:
    outlines: list[Points]

    @property
    def pixels(self) -> Pixels:
        fine = fill_outlines([self.outlines[0] * _SUBPIXELS], (_SIDE * _SUBPIXELS,) * 2)
        phases = range(_SUBPIXELS)
        covered = sum(
            fine[y::_SUBPIXELS, x::_SUBPIXELS].view(np.uint8) for y in phases for x in phases
        )
        return np.linspace(255, _DARK, _SUBPIXELS**2 + 1).round().astype(np.uint8)[covered]


def write_mode_morph(modes: ShapeModes, mode: int, path: Path) -> None:
    """A looping animation of the mean swinging along one mode. The suffix picks the format."""
    amounts = _REACH * np.sin(2 * np.pi * np.arange(_FRAMES) / _FRAMES)
    outlines = _fit(np.array([_along(modes, mode, amount) for amount in amounts]), 0.9 * _SIDE)
    pictures = [_Silhouette([outline + _SIDE / 2]) for outline in outlines]
    settings = AnimationSettings(fps=_FPS)
    with encoding(path, path.suffix[1:], (_SIDE, _SIDE), False, settings) as encoder:
        encoder.preview(pictures[:1])
        for index, picture in enumerate(pictures):
            encoder.write(encoder.pack(picture), 1, index == 0)
