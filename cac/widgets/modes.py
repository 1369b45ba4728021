"""Sliding along principal modes: those of a comparison, or of each shape model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cac.arrays import Floats, Points
from cac.priors.models import ShapeModels
from cac.shapes.modes import ShapeModes
from cac.widgets.tool import Follower, Reply, view

if TYPE_CHECKING:
    from cac.widgets.comparison import ComparisonTool

_MOST_MODES = 6
_END_DEVIATIONS = 2


class _Family(NamedTuple):
    """A mean shape and its modes."""

    name: str
    shapes: int
    shares: Floats | Sequence[float]
    outlines: Callable[[Sequence[float]], list[Points]]


class ModeTool(Follower):
    """Slide along the first modes of a `ComparisonTool`'s shapes, or of each shape model."""

    SCRIPT = "modes.js"

    def __init__(self, source: "ComparisonTool | ShapeModes | ShapeModels") -> None:
        self._source = source
        super().__init__(None if isinstance(source, ShapeModes | ShapeModels) else source)

    @property
    def _families(self) -> list[_Family]:
        source = self._source
        if isinstance(source, ShapeModels):
            return [_Family(str(m.label), m.count, m.explained, m.outlines) for m in source]
        modes = source if isinstance(source, ShapeModes) else source.comparison.modes
        return [_Family("", len(modes.points), modes.shares, lambda by: [modes.outline(by)])]

    def describe(self) -> Reply:
        names = [""] if self._leader else [family.name for family in self._families]
        return super().describe() | {"families": names}

    @view
    def family(self, index: int) -> Reply:
        """One family's mean, and the shape at both ends of each mode."""
        family = self._families[index]
        shares = family.shares[:_MOST_MODES]
        ends = [
            [family.outlines([0] * mode + [way * _END_DEVIATIONS]) for way in (-1, 1)]
            for mode in range(len(shares))
        ]
        mean = family.outlines([])
        rings = [*mean, *(ring for pair in ends for end in pair for ring in end)]
        points = np.vstack(rings) if rings else np.eye(2)
        return {
            "mean": mean,
            "ends": ends,
            "shares": list(shares),
            "shapes": family.shapes,
            "modes": len(family.shares),
            "bounds": [*points.min(axis=0), *points.max(axis=0)],
        }

    @view
    def shape(self, index: int, amounts: Sequence[float]) -> list[Points]:
        """The outlines that lie so many standard deviations along each mode."""
        return self._families[index].outlines(amounts)
