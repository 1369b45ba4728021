"""The moving parts of a morph between flat objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cac.arrays import Floats
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.paths import Polyline


@dataclass(frozen=True, eq=False)
class Layer:
    """A `Patch` in both objects. Each array's first axis is the object."""

    lines: list[Polyline]
    colours: Floats
    widths: Floats | None = None
    details: Sequence["Layer"] = ()
    hidden_at: int | None = None
    """The object in which its strokes are dots under other ink."""


@dataclass(frozen=True, eq=False)
class Motion:
    """A whole morph, in each image's own pixels."""

    layers: list[Layer]
    """From the bottom up."""
    turn: float
    """Radians, clockwise on screen."""
    pivots: Polyline
    """(2, 1): what it turns about."""


def merged(layers: Sequence[Layer]) -> list[Layer]:
    """Like layers as one, in which no seam shows where two pieces touch."""
    kinds: dict[object, Layer] = {}
    for layer in layers:
        widths = () if layer.widths is None else tuple(layer.widths)
        kind = layer if layer.details else (widths, layer.hidden_at, tuple(layer.colours.flat))
        kinds.setdefault(kind, replace(layer, lines=[])).lines.extend(layer.lines)
    return list(kinds.values())


def cover_at(
    layers: Sequence[Layer], t: float, to_grid: Callable[[Polyline], Polyline], shape: Sequence[int]
) -> Floats:
    """The ink at level `t`, on a grid."""
    cover, scale = np.zeros(shape, np.float32), abs(np.diff(to_grid(np.array([0j, 1])))[0])
    for layer in layers:
        lines = [to_grid((1 - t) * a + t * b) for a, b in layer.lines]
        width = None if layer.widths is None else scale * np.interp(t, (0, 1), layer.widths)
        np.maximum(cover, coverage(lines, width, cover.shape), out=cover)
    return cover
