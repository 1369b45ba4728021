"""Corrections made in the notebooks, stored under `edits/` in the user's folder.

Each holds the SHA-256 of the images that it was made on, so it is never applied to others.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from cac.io.records import Coordinate, Point, Record

_REMEDY = "Delete the file, or save the edit again from the notebook."


class Stroke(BaseModel):
    """One scribble, in pixels of the upright image."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    on_object: bool
    radius: float = Field(gt=0, le=1e5)
    points: tuple[Point, ...] = Field(min_length=1)


class OutlineEdit(Record):
    """Corrections to one image's outline. What is None stays as the folder and config have it."""

    FORMAT = "cac outline edit"
    REMEDY = _REMEDY

    checksums: tuple[str, ...] = ()
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    circle: tuple[Coordinate, Coordinate, Coordinate] | None = None
    strokes: tuple[Stroke, ...] = ()
    energy: str | None = None
    vertices: int | None = None
    cage: tuple[Point, ...] | None = None

    def settings(self) -> dict[str, Any]:
        """The settings that this edit overrides."""
        return self.model_dump(include={"energy", "vertices"}, exclude_none=True)


class PairEdit(Record):
    """Corrections to one pair's match. Each pin is a point in the source and one in the target."""

    FORMAT = "cac pair edit"
    VERSION, EARLIER_VERSIONS = 2, (1,)
    REMEDY = _REMEDY

    checksums: tuple[str, ...] = ()
    pins: tuple[tuple[Point, Point], ...] = ()
    shift: int | None = None
    vertices: int | None = Field(default=None, gt=0)
    """How many the second cage had when `shift` was chosen. Version 1 did not say."""
    rotation: str | None = None

    def counted(self, vertices: int) -> "PairEdit":
        """The edit with a shift that does not say what it is out of taken as out of `vertices`."""
        count = None if self.shift is None else self.vertices or vertices
        return self.model_copy(update={"vertices": count})

    def settings(self, vertices: int | None = None) -> dict[str, Any]:
        """The settings that this edit overrides, for a second cage of so many vertices."""
        chosen = self.model_dump(include={"shift", "rotation"}, exclude_none=True)
        if self.shift and self.vertices and vertices:
            chosen["shift"] = round(self.shift * vertices / self.vertices)
        return chosen

    def reversed(self) -> "PairEdit":
        """The same corrections, for the morph that runs the other way."""
        return self.model_copy(
            update={
                "checksums": self.checksums[::-1],
                "pins": tuple((target, source) for source, target in self.pins),
                "shift": self.shift and -self.shift,
            }
        )
