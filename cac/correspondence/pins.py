"""Pairs of points that the user wants to correspond."""

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Floats, Indices, Size
from cac.errors import CacError

MOST_PINS = 500
TEMPLATE = 24
"""So many pins lead the match as landmarks do, and outlines give way to them instead of bending."""
_REACH = 0.5  # in radii of the object


def as_pins(pins: ArrayLike | None, sizes: tuple[Size, Size]) -> Floats:
    """Checked (K, 2, 2) pins, without repeats, for images of these sizes."""
    wanted = "Give each pin as ((x, y) in the first image, (x, y) in the second)."
    try:
        given = np.array(() if pins is None else pins, np.float64)
    except (TypeError, ValueError):
        raise CacError(f"The pins are not an array of numbers. {wanted}") from None
    if given.size and given.shape[1:] not in ((2, 2), (4,)):
        raise CacError(f"The pins have shape {given.shape}. {wanted}")
    given = given.reshape(-1, 2, 2)
    if len(given) > MOST_PINS:
        raise CacError(f"There are {len(given)} pins, but the limit is {MOST_PINS}. Remove some.")
    for side, (name, size) in enumerate(zip(("first", "second"), sizes, strict=True)):
        within = ((given[:, side] >= -1) & (given[:, side] <= size)).all(axis=1)
        for number in np.flatnonzero(~within):
            x, y = given[number, side]
            raise CacError(
                f"Pin {number + 1} is at ({x:g}, {y:g}), outside the {name} image of "
                f"{size[0]}×{size[1]} pixels. Move or remove it."
            )
    repeats = np.tril((given[:, None] == given).all(axis=(2, 3)), -1)
    return given[~repeats.any(axis=1)]


def drawn_by_pins(points: Array, pins: Array) -> Array:
    """Complex points of the first object, moved as the (K, 2) complex pins near them move."""
    weights = np.exp(-((abs(points[:, None] - pins[:, 0]) / _REACH) ** 2))
    return points + (weights * (pins[:, 1] - pins[:, 0])).sum(axis=1) / (weights.sum(axis=1) + 0.2)


def anchors_of(first: Array, second: Array, pins: Array, reaches: Floats) -> tuple[Indices, Floats]:
    """The pins within reach of two evenly spaced outlines, and how far along each they are.

    They come in the outlines' order. Of pins that disagree on it, the nearest to the edge win.
    """
    gaps = [abs(outline[:, None] - pins[:, side]) for side, outline in enumerate((first, second))]
    fractions = np.column_stack([gap.argmin(axis=0) / len(gap) for gap in gaps])
    distances = np.maximum(gaps[0].min(axis=0), gaps[1].min(axis=0))
    kept: list[int] = []
    for pin in np.argsort(distances / reaches, kind="stable")[: np.sum(distances < reaches)]:
        trial = sorted([*kept, int(pin)], key=lambda number: fractions[number, 0])
        spans = (np.roll(fractions[trial], -1, axis=0) - fractions[trial]) % 1
        if not kept or (spans.min() > 0 and spans[:, 1].sum() < 1.5):
            kept = trial
    return np.array(kept, int), fractions[kept]
