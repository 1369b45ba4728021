"""Small pictures of both objects in their halfway shape, for aligning and judging them."""

from typing import NamedTuple, Self

import numpy as np

from cac.arrays import Floats, Mask, Points, Size
from cac.correspondence.interior import CELL
from cac.correspondence.pictures import picture_at
from cac.geometry.coordinates import deform
from cac.geometry.regions import distance_to, fill_outlines
from cac.imaging.resize import size_of
from cac.morphing.canvas import place
from cac.morphing.mesh.warp import Warp
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.triangles import set_up
from cac.segmentation.result import Segmentation
from cac.threads import parallel_map

_CELLS_ACROSS = 42  # a square of the area of the object's box, about as many as the mesh has
_MOST_CELLS_ALONG = 96
_RIM = 2.5  # pixels inside the outline, where the old background may show
_NOMINAL_CANVAS = (1000, 1000)  # so that the result does not depend on the real one


class HalfwayView(NamedTuple):
    """A grid of pixels over the halfway outlines."""

    origin: Floats
    step: float
    inside: Mask

    @classmethod
    def over(cls, outlines: list[Points], zoom: int = 1) -> Self:
        """With whole cells of the interior flow, and a margin."""
        corner, extent = np.vstack(outlines).min(axis=0), np.ptp(np.vstack(outlines), axis=0)
        cell = max(np.sqrt(extent.prod()) / _CELLS_ACROSS, extent.max() / _MOST_CELLS_ALONG)
        width, height = (zoom * CELL * (int(side / cell) + 3) for side in extent)
        view = cls(corner - cell, cell / (zoom * CELL), np.zeros((height, width), bool))
        filled = fill_outlines(list(map(view.to_pixels, outlines)), (height, width))
        return view._replace(inside=distance_to(~filled) > _RIM)

    @property
    def size(self) -> Size:
        """Its (width, height)."""
        return size_of(self.inside)

    def to_pixels(self, points: Points) -> Points:
        """Points of the canvas, on the grid."""
        return (points - self.origin) / self.step

    def maps(self, warp: Warp) -> list[Floats]:
        """(2, H, W) for each image: where the warp reads it."""
        mesh = warp.mesh(0.5)
        sources = np.hstack([mesh.in_a, mesh.in_b])
        triangles = set_up(mesh.triangles, self.to_pixels(mesh.points), sources, mesh.only)
        return [np.ascontiguousarray(m.transpose(2, 0, 1)) for m in draw_maps(triangles, self.size)]

    def cage_maps(self, cage: Points, ends: tuple[Points, Points]) -> list[Floats]:
        """The same for the paper's method, from the halfway cage and the cage in each image."""
        pixels = np.indices(self.size).T.reshape(-1, 2)
        maps = (deform(pixels, self.to_pixels(cage), end) for end in ends)
        return [np.nan_to_num(places).T.reshape(2, *self.inside.shape) for places in maps]

    def pictures(self, a: Segmentation, b: Segmentation, maps: list[Floats]) -> tuple[Floats, Mask]:
        """The (2, 3, H, W) colours that the maps read, and where both are of the object."""
        if not self.inside.any():
            return np.zeros((2, 3, *self.inside.shape), np.float32), self.inside
        (first, in_first), (second, in_second) = parallel_map(
            lambda side: picture_at((a, b)[side], maps[side], self.inside), range(2)
        )
        return np.array([first, second]), self.inside & in_first & in_second


def on_nominal_canvas(warp: Warp, a: Segmentation, b: Segmentation) -> Warp:
    """The warp on a canvas that is always the same."""
    first, second = (place(size_of(source.matte), _NOMINAL_CANVAS) for source in (a, b))
    return warp.placed(first, second, _NOMINAL_CANVAS)
