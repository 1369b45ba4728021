"""Pictures of the mean shape and the principal modes, and morphs of them."""

from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator
from PIL import Image

from cac.arrays import Floats, Points
from cac.files import replacing
from cac.geometry.regions import fill_outlines
from cac.imaging.windows import reduced
from cac.outputs.figures.common import (
    FAINT,
    INK,
    add_key,
    colouring,
    label,
    new_figure,
    page,
    palette,
    scatter_shapes,
    shape_colours,
    write,
)
from cac.shapes.comparison import Comparison
from cac.shapes.groups import Groups
from cac.shapes.modes import ShapeModes
from cac.threads import parallel_map

_REACH = 2  # standard deviations
_MOST_UNDER_THE_MEAN, _MOST_GROUPS = 300, 20
_VISIBLE = 0.1  # a Procrustes distance that the eye takes in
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
    step = -(-len(modes.points) // _MOST_UNDER_THE_MEAN)
    sample = modes.points[::step]
    colours = shape_colours(comparison)[::step] if comparison.groups else "tab:blue"
    *others, mean = _fit(np.concatenate([sample, [modes.mean]]), 6.4) + np.array([3.5, 4])
    faint = float(np.clip(6 / len(others), 0.12, 0.7))
    sheet.add_collection(PolyCollection(others, fc="none", ec=colours, lw=0.7, alpha=faint))
    sheet.add_collection(PolyCollection([mean], fc="none", ec=INK, lw=2.5))
    sheet.plot(*mean[0], "o", color="tab:red")
    return add_key(figure, comparison)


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
        centres = np.array([[[x, top + (mode + 0.5) * cell]] for mode in range(count)])
        own, mean = (list(outlines[:, each] + centres) for each in (column, _REACH))
        sheet.add_collection(PolyCollection(own, fc=INK, lw=0), autolim=False)
        sheet.add_collection(
            PolyCollection(mean, fc="none", ec="tab:orange", lw=0.8), autolim=False
        )
    for mode in range(count):
        write(sheet, 0.25, top + (mode + 0.5) * cell, _mode_name(modes, mode), size=10)
    return figure


def scores_figure(comparison: Comparison) -> Figure:
    """The silhouettes at their scores on the first two modes."""
    modes = comparison.modes
    scores = np.pad(modes.scores, ((0, 0), (0, 2)))[:, :2]
    title = (
        f"Scores on the first two modes. {colouring(comparison)}; crowded shapes are moved apart."
    )
    figure, axes = scatter_shapes(comparison, scores, title)
    for mode, axis in enumerate((axes.xaxis, axes.yaxis)):
        axis.set_major_locator(AutoLocator())
        axis.set_label_text(_mode_name(modes, mode), color=INK)
    axes.spines[["left", "bottom"]].set(visible=True, color=FAINT)
    axes.grid(color="#eceff1")
    return figure


def _coverage(outline: Points) -> Image.Image:
    """How many of each pixel's subpixels the outline holds."""
    fine = fill_outlines([outline * _SUBPIXELS], (_SIDE * _SUBPIXELS,) * 2)
    return Image.fromarray(reduced(fine.view(np.uint8) * np.uint8(_SUBPIXELS**2), _SUBPIXELS))


def _write_morph(outlines: Points, colours: Floats, path: Path) -> None:
    """A looping GIF of filled outlines."""
    placed = (_fit(outlines, 0.9 * _SIDE) + _SIDE / 2).round(6)
    distinct = {outline.tobytes(): outline for outline in placed}  # a swing comes back the same way
    drawn = dict(zip(distinct, parallel_map(_coverage, distinct.values()), strict=True))
    frames = [drawn[outline.tobytes()].copy() for outline in placed]
    for frame, colour in zip(frames, colours, strict=True):
        shades = np.linspace(255, colour, _SUBPIXELS**2 + 1).round().astype(np.uint8)
        frame.putpalette(shades.tobytes())
    with replacing(path) as partial:
        timing = {"duration": 1000 // _FPS, "loop": 0}
        frames[0].save(
            partial, "GIF", append_images=frames[1:], save_all=True, optimize=False, **timing
        )


def write_mode_morph(modes: ShapeModes, mode: int, path: Path) -> None:
    """The mean, swinging along one mode."""
    amounts = _REACH * np.sin(2 * np.pi * np.arange(_FRAMES) / _FRAMES)
    outlines = np.array([_along(modes, mode, amount) for amount in amounts])
    _write_morph(outlines, np.tile(_DARK, (_FRAMES, 1)), path)


def write_group_morph(groups: Groups, path: Path) -> None:
    """Each group's mean, in its colour, morphing into the next."""
    count = min(len(groups.names), _MOST_GROUPS)
    first, frame = np.divmod(np.arange(count * _FPS), _FPS)
    second, share = (first + 1) % count, (1 - np.cos(np.pi * frame / _FPS)) / 2

    def mixed(values: Floats) -> Floats:
        return (values[first].T * (1 - share) + values[second].T * share).T

    _write_morph(mixed(groups.means), mixed(255 * palette(np.arange(count))[:, :3]), path)


def groups_figure(comparison: Comparison, groups: Groups) -> Figure:
    """The groups' means over one another, and each with its difference from the rest enlarged."""
    count, columns, cell = min(len(groups.names), _MOST_GROUPS), 4, 2.2
    means, overall = groups.means[:count], comparison.modes.mean
    large, top = _fit(means, 5.4), 0.6
    height = float(np.ptp(large[..., 1])) + 0.4
    figure = new_figure(columns * cell, top + height + 0.4 + -(-count // columns) * (cell + 0.3))
    sheet = page(figure, "The mean shape of each group")
    apart = np.linalg.norm(means - overall, axis=(1, 2)).max()
    gain = int(np.clip(_VISIBLE / (apart or 1), 1, 5))
    *small, centre = _fit(
        np.concatenate([overall + gain * (means - overall), [overall]]), 0.9 * cell
    )
    enlarged = f", with differences enlarged {gain} times" * (gain > 1)
    write(sheet, 0.25, top + height + 0.1, f"Each against the mean of all{enlarged}", size=12)
    for index, colour in enumerate(palette(np.arange(count))):
        middle = np.array([columns * cell / 2, top + height / 2])
        sheet.fill(*(large[index] + middle).T, fill=False, ec=colour, lw=1.6)
        row, column = divmod(index, columns)
        x, y = (column + 0.5) * cell, top + height + 0.4 + row * (cell + 0.3) + cell / 2
        sheet.fill(*(small[index] + (x, y)).T, color=colour, lw=0, alpha=0.8)
        sheet.fill(*(centre + np.array([x, y])).T, fill=False, ec=INK, lw=0.8)
        caption = f"{label(groups.names[index])} ({groups.counts[index]})"
        write(sheet, x, y + np.ptp(small, axis=(0, 1))[1] / 2 + 0.2, caption, ha="center")
    return add_key(figure, comparison)
