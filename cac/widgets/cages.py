"""The tool that shows what a cage does to an image."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from cac.arrays import Floats, Points
from cac.files import PathLike
from cac.geometry.cages import contour_of, shifted
from cac.geometry.contours import as_points, centroid, resample
from cac.geometry.coordinates import mean_value_coordinates
from cac.imaging.resize import fit_within, size_of
from cac.io.stages import CageRecord, load_edited_cage
from cac.io.stills import write_png
from cac.lazy import once
from cac.morphing.bending import warp
from cac.morphing.canvas import Placement
from cac.project.listing import file_stem
from cac.project.project import Project
from cac.segmentation.result import Segmentation
from cac.settings.segment import SegmentSettings
from cac.widgets.editor import Drafter
from cac.widgets.exports import Exporter, free_paths
from cac.widgets.miniature import shrinking, shrunk_segmentation
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SIDE = 512
_WEIGHTS_SIDE, _DRAGGED_WEIGHTS_SIDE = 200, 128
# A convex cage that stands clear of the object is easier to read and to take hold of.
_ROOM = 1.15

Cage = Sequence[Sequence[float]]


class Bend(NamedTuple):
    """How many vertices a cage has, and where they are on the small copy if they have moved."""

    vertices: int
    cage: Cage | None = None


class _Caged:
    """A small copy of one image, with a cage round its object."""

    def __init__(self, project: Project, name: str, vertices: int) -> None:
        self._project, self.name, self._vertices = project, name, vertices

    @once
    def rest(self) -> Segmentation:
        found = shrunk_segmentation(self._project.segmentation(self.name), _SIDE)
        hull = found.contour[ConvexHull(found.contour).vertices]
        centre = centroid(hull)
        hull = shifted(hull, int(hull[:, 0].argmax()))
        cage = centre + _ROOM * (resample(hull, self._vertices) - centre)
        return replace(found, cage=cage)

    def moved(self, cage: Cage | None) -> Points:
        rest = self.rest.cage
        return rest if cage is None else as_points(cage, "The cage", exactly=len(rest))

    def weights(self, cage: Points, vertex: int, side: int, margin: int = 0) -> Reply:
        """One vertex's coordinate, on a grid of at most `side` over the image and a margin."""
        right, bottom = (length + margin for length in size_of(self.rest.image))
        size = right + margin, bottom + margin
        width, height = fit_within(size, side)
        cells = np.indices((height, width))[::-1].reshape(2, -1).T
        points = Placement(size, (0, 0, width, height)).to_image(cells) - margin
        values = mean_value_coordinates(points, cage)[:, vertex % len(cage)]
        return {"values": values, "width": width, "window": (-margin, -margin, right, bottom)}

    def bent(self, cage: Points) -> Picture:
        return Picture(warp(self.rest, cage))

    def save(
        self, cage: Points, picture_path: Path, cage_path: Path, advance: Callable[[int, int], None]
    ) -> None:
        """The picture is made from the cage's file, as `cac warp` makes it. Both stay, or none."""
        photo, ratio = self._project.image(self.name), self.rest.cage_ratio
        place = shrinking(photo, _SIDE)
        CageRecord(
            size=size_of(photo),
            confidence=1,
            cage_ratio=ratio,
            cage=place.to_image(cage).tolist(),
            contour=contour_of(place.to_image(self.rest.cage), ratio).tolist(),
        ).save(cage_path)
        try:
            advance(1, 4)
            picture = warp(*load_edited_cage(cage_path, photo))
            advance(3, 4)
            write_png(picture_path, picture)
            advance(4, 4)
        except BaseException:
            for path in picture_path, cage_path:
                path.unlink(missing_ok=True)
            raise


class CageTool(Drafter[Bend], Exporter):
    """Drag a cage's vertices, watch the image bend, and export the picture and the cage.

    With no folder it shows the demo's images.
    """

    SCRIPT = "cages.js"

    def __init__(self, folder: PathLike | None = None, vertices: int = 10, **settings: Any) -> None:
        self._usual = SegmentSettings.parse({"vertices": vertices}).vertices
        super().__init__(folder, settings)

    def _blank(self) -> Bend:
        return Bend(self._usual)

    def _load(self) -> None:
        self._with_vertices = cache(partial(_Caged, self.project, self.names[0]))

    @property
    def vertices(self) -> int:
        """How many the open image's cage has."""
        return self.draft.vertices

    @property
    def _caged(self) -> _Caged:
        return self._with_vertices(self.vertices)

    def describe(self) -> Reply:
        return super().describe() | self.draft._asdict()

    @action
    def set_vertices(self, vertices: int) -> None:
        """Start again with a cage of this many vertices."""
        self._history.push(Bend(SegmentSettings.parse({"vertices": vertices}).vertices))

    @action
    def set_cage(self, cage: Cage | None) -> None:
        """Move the vertices to these points, or with None back to where they were."""
        moved = cage if cage is None else self._caged.moved(cage).tolist()
        self._history.push(Bend(self.vertices, moved))

    @view
    def export(self) -> str:
        """Save the bent picture at full size, and the cage for `cac warp`. Returns the paths."""
        caged, cage = self._caged, self.draft.cage
        paths = free_paths(self._begin_export(), f"{file_stem(caged.name)}-bent", ".png", ".json")
        caged.save(caged.moved(cage), paths[0], paths[1], self._advance)
        return " and ".join(map(str, paths))

    @view
    def bent(self, cage: Cage | None = None, vertex: int | None = None) -> Reply:
        """The image as the cage being dragged bends it, or else as the present one does."""
        caged = self._caged
        moved = caged.moved(cage or self.draft.cage)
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
        beyond = np.max([-rest.cage, rest.cage - size_of(rest.image)], initial=0)
        return caged.weights(rest.cage, vertex, _WEIGHTS_SIDE, int(1.2 * beyond)) | {
            "picture": Picture(rest.image),
            "cage": rest.cage.tolist(),
        }

    @view
    def probe(self, point: Sequence[float]) -> Floats:
        """The coordinates of one point of the image at rest."""
        return mean_value_coordinates([point], self._caged.rest.cage)[0]
