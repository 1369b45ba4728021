"""The tool that shows what a cage does to an image."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from cac.arrays import Floats, Points
from cac.geometry.cages import shifted
from cac.geometry.contours import as_points, centroid, resample
from cac.geometry.coordinates import mean_value_coordinates
from cac.imaging.resize import size_of
from cac.io.files import PathLike
from cac.lazy import once
from cac.morphing.bending import warp
from cac.project.project import Project
from cac.segmentation.result import Segmentation
from cac.settings.segment import SegmentSettings
from cac.widgets.folder_tool import FolderTool, open_project
from cac.widgets.history import History
from cac.widgets.miniature import shrinking, shrunk_segmentation
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SIDE = 512
_WEIGHTS_SIDE, _DRAGGED_WEIGHTS_SIDE = 200, 128
# A convex cage that stands clear of the object is easier to read and to take hold of.
_ROOM = 1.15

Cage = Sequence[Sequence[float]]


class _Caged:
    """A small copy of one image, with a cage round its object."""

    def __init__(self, project: Project, name: str, vertices: int) -> None:
        self._project, self._name, self._vertices = project, name, vertices

    @once
    def rest(self) -> Segmentation:
        found = shrunk_segmentation(self._project.segmentation(self._name), _SIDE)
        hull = found.contour[ConvexHull(found.contour).vertices]
        centre = centroid(hull)
        hull = shifted(hull, int(hull[:, 0].argmax()))
        cage = centre + _ROOM * (resample(hull, self._vertices) - centre)
        return replace(found, cage=cage)

    def moved(self, cage: Cage | None) -> Points:
        rest = self.rest.cage
        return rest if cage is None else as_points(cage, "The cage", exactly=len(rest))

    def weights(self, cage: Points, vertex: int, side: int) -> Reply:
        """One vertex's coordinate, on a grid over the image with sides of at most `side`."""
        place = shrinking(self.rest.image, side)
        width, height = place.box[2:]
        points = place.to_image(np.indices((height, width))[::-1].reshape(2, -1).T)
        values = mean_value_coordinates(points, cage)[:, vertex % len(cage)]
        return {"values": values, "width": width}

    def bent(self, cage: Points) -> Picture:
        return Picture(warp(self.rest, cage))


class CageTool(FolderTool):
    """Drag a cage's vertices and watch the image bend. Nothing is saved.

    With no folder it shows the demo's images.
    """

    SCRIPT = "cages.js"

    def __init__(self, folder: PathLike | None = None, vertices: int = 10, **settings: Any) -> None:
        self.vertices = SegmentSettings.parse({"vertices": vertices}).vertices
        project = open_project(folder, settings)
        super().__init__(project, list(zip(project.names)))

    def _load(self) -> None:
        self._caged = _Caged(self.project, self.names[0], self.vertices)
        self._history: History[Cage | None] = History(None)

    def describe(self) -> Reply:
        return super().describe() | {
            "vertices": self.vertices,
            "edited": self._history.unsaved,
            "history": self._history.describe(),
        }

    @action
    def set_vertices(self, vertices: int) -> None:
        """Start again with a cage of this many vertices."""
        self.vertices = SegmentSettings.parse({"vertices": vertices}).vertices
        self._load()

    @action
    def set_cage(self, cage: Cage | None) -> None:
        """Move the vertices to these points, or with None back to where they were."""
        self._history.push(cage if cage is None else self._caged.moved(cage).tolist())

    @action
    def undo(self) -> None:
        """Take back the last move."""
        self._history.undo()

    @action
    def redo(self) -> None:
        """Make an undone move again."""
        self._history.redo()

    @view
    def bent(self, cage: Cage | None = None, vertex: int | None = None) -> Reply:
        """The image as the cage being dragged bends it, or else as the present one does."""
        caged = self._caged
        moved = caged.moved(cage or self._history.value)
        weights = None if vertex is None else caged.weights(moved, vertex, _DRAGGED_WEIGHTS_SIDE)
        return {
            "picture": caged.bent(moved),
            "weights": weights,
            "cage": moved.tolist(),
            "rest": caged.rest.cage.tolist(),
        }

    @view
    def weights(self, vertex: int) -> Reply:
        """The image at rest, and one vertex's coordinate at each point of it."""
        caged = self._caged
        rest = caged.rest
        return caged.weights(rest.cage, vertex, _WEIGHTS_SIDE) | {
            "picture": Picture(rest.image),
            "size": size_of(rest.image),
            "cage": rest.cage.tolist(),
        }

    @view
    def probe(self, point: Sequence[float]) -> Floats:
        """The coordinates of one point of the image at rest."""
        return mean_value_coordinates([point], self._caged.rest.cage)[0]
