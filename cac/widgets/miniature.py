"""Small copies of large photos, for results that must follow the pointer.

They only ever give a first sketch. What is saved, and what a tool shows in the end, comes from
the photo itself.
"""

import math
import shutil
import weakref
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from PIL import Image

from cac.arrays import Pixels, Points, Size
from cac.geometry.regions import bounding_box, trace_outlines
from cac.imaging.resize import fit_within, resize, size_of
from cac.io.stills import write_png
from cac.morphing.canvas import Placement
from cac.project.edits import OutlineEdit
from cac.project.project import Project
from cac.project.seeds import SeedFiles
from cac.segmentation.result import Segmentation

_TRACED_SIDE = 1200
_ROOM = 0.1


def shrinking(image: Pixels, longest: int) -> Placement:
    """How points of `image` lie on a copy with sides of at most `longest`."""
    return Placement(size_of(image), (0, 0, *fit_within(size_of(image), longest)))


def shrunk(image: Pixels, longest: int) -> Pixels:
    """`image`, with sides of at most `longest`."""
    return resize(image, fit_within(size_of(image), longest))


def shrunk_segmentation(found: Segmentation, longest: int) -> Segmentation:
    """The same object, in an image with sides of at most `longest`."""
    place, matte = shrinking(found.image, longest), shrunk(found.matte, longest)
    return replace(
        found,
        image=shrunk(found.image, longest),
        mask=matte >= max(1, matte.max() // 2),
        matte=matte,
        cage=place.to_canvas(found.cage),
        contour=place.to_canvas(found.contour),
    )


def outlines_of(found: Segmentation) -> list[Points]:
    """The edges of the object's pixels, with no more points than a screen can show."""
    x0, y0, x1, y1 = bounding_box(found.mask, margin=2)
    factor = math.ceil(max(x1 - x0, y1 - y0) / _TRACED_SIDE)
    least = found.mask[y0:y1, x0:x1] * np.uint8(128)
    coverage = np.maximum(np.minimum(found.matte[y0:y1, x0:x1], least | 127), least)
    rings = trace_outlines(np.asarray(Image.fromarray(coverage).reduce(factor)))
    return [(ring + 0.5) * factor - 0.5 + (x0, y0) for ring in rings]


def focus_on(outlines: list[Points], size: Size) -> list[float]:
    """The part of an image for a small stage to show: these outlines, with room round them."""
    points = np.vstack(outlines)
    room = _ROOM * np.ptp(points, axis=0).max()
    corners = np.array([points.min(axis=0) - room, points.max(axis=0) + room])
    return corners.clip(0, size).round().ravel().tolist()


class Miniature(Project):
    """A project in which one image is small, and has its seeds scaled to match."""

    def __init__(self, project: Project, name: str, image: Pixels, longest: int) -> None:
        super().__init__(project.path, **project.config.given())
        self.place = shrinking(image, longest)
        self._image = shrunk(image, longest)
        self._files = mkdtemp(prefix="cac-")
        weakref.finalize(self, shutil.rmtree, self._files, ignore_errors=True)
        self.folder.seeds = {name: self._scaled_seeds(project, name)}
        self.folder.landmarks = {}

    def image(self, name: str) -> Pixels:
        return self._image

    def _scaled_seeds(self, project: Project, name: str) -> SeedFiles:
        given = project.segment_arguments(name, OutlineEdit())
        files: dict[str, Any] = {}
        for kind in given.keys() & {"mask", "scribbles"}:
            files[kind] = Path(self._files, f"{kind}.png")
            # As alpha, a mask reads back the same however much of the frame it covers.
            layer = (
                given[kind][..., None] * np.full(4, 255, np.uint8)
                if kind == "mask"
                else given[kind]
            )
            write_png(files[kind], resize(layer, size_of(self._image), Image.Resampling.BOX))
        return SeedFiles(**self._scaled_shapes(project.folder.seeds[name]), **files)

    def _scaled_shapes(self, seeds: SeedFiles | OutlineEdit) -> dict[str, Any]:
        scale, circle = self.place.scale, seeds.circle
        return {
            "box": seeds.box and tuple(side * scale for side in seeds.box),
            "circle": circle and (*self.place.to_canvas(circle[:2]).tolist(), circle[2] * scale),
        }

    def scaled(self, edit: OutlineEdit) -> OutlineEdit:
        """An edit of the photo, as one of the small copy."""
        strokes = [
            {
                "on_object": stroke.on_object,
                "radius": stroke.radius * self.place.scale,
                "points": self.place.to_canvas(stroke.points).tolist(),
            }
            for stroke in edit.strokes
        ]
        cage = edit.cage and self.place.to_canvas(edit.cage).tolist()
        changes = self._scaled_shapes(edit) | {"strokes": strokes, "cage": cage}
        return OutlineEdit.model_validate(dict(edit) | changes)
