"""Changing where a warp reads, so that the objects' insides meet as their outlines do."""

import numpy as np

from cac.arrays import Floats, Mask, Points
from cac.correspondence.interior import CELL, interior_flow
from cac.geometry.regions import distance_to, fill_outlines
from cac.imaging.bilinear import read_at
from cac.imaging.resize import resize, size_of
from cac.morphing.canvas import place
from cac.morphing.layers.image_layers import in_colour
from cac.morphing.mesh.warp import Warp
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.triangles import set_up
from cac.segmentation.grid import Grid
from cac.segmentation.result import Segmentation
from cac.threads import parallel_map

_CELLS_ACROSS = 42  # a square of the area of the object's box, about as many as the mesh has
_MOST_CELLS_ALONG = 96
_RIM = 2.5  # pixels inside the outline, where the old background may show
_NOMINAL_CANVAS = (1000, 1000)  # so that the result does not depend on the real one


def _picture(source: Segmentation, places: Floats, inside: Mask) -> tuple[Floats, Mask]:
    """The image's colours at (2, H, W) places, without aliasing, and which are the object's."""
    wanted, limit = places[:, inside], size_of(source.matte)
    x0, y0 = np.clip(wanted.min(axis=1) - 1, 0, np.subtract(limit, 1)).astype(int)
    x1, y1 = np.clip(wanted.max(axis=1) + 2, (x0 + 1, y0 + 1), limit).astype(int)
    grid = Grid.over((x0, y0, x1, y1), max(inside.shape))
    skip = max(1, int(grid.cell.min() / 2))  # four samples a pixel are enough
    rows, columns = np.arange(y0 + skip // 2, y1, skip), np.arange(x0 + skip // 2, x1, skip)
    sparse = in_colour(source.image[rows].take(columns, axis=1))
    small = resize(sparse[..., :3], grid.size)
    planes = np.pad(small.transpose(2, 0, 1), [(0, 0), (0, 1), (0, 1)], "edge")
    x, y = (
        np.rint(axis).clip(0, side - 1).astype(int)
        for axis, side in zip(places, limit, strict=True)
    )
    return read_at(planes, grid.to_cells(places.T).T), source.mask[y, x]


def interior_moves(warp: Warp, a: Segmentation, b: Segmentation) -> tuple[Points, Points] | None:
    """Where each vertex should read each image instead, or None to leave the warp as it is."""
    places = (place(size_of(source.matte), _NOMINAL_CANVAS) for source in (a, b))
    warp = warp.placed(next(places), next(places), _NOMINAL_CANVAS)
    mesh, outlines = warp.mesh(0.5), warp.outlines(0.5)
    corner, extent = np.vstack(outlines).min(axis=0), np.ptp(np.vstack(outlines), axis=0)
    cell = max(np.sqrt(extent.prod()) / _CELLS_ACROSS, extent.max() / _MOST_CELLS_ALONG)
    width, height = (CELL * (int(side / cell) + 3) for side in extent)

    def to_pixels(points: Points) -> Points:
        return ((points - corner) / cell + 1) * CELL

    inside = distance_to(~fill_outlines(list(map(to_pixels, outlines)), (height, width))) > _RIM
    if not inside.any():
        return None
    points, sources = to_pixels(mesh.points), np.hstack([mesh.in_a, mesh.in_b])
    drawn = draw_maps(set_up(mesh.triangles, points, sources, mesh.only), (width, height))
    maps = [np.ascontiguousarray(plane.transpose(2, 0, 1)) for plane in drawn]
    (first, in_first), (second, in_second) = parallel_map(
        lambda side: _picture((a, b)[side], maps[side], inside), range(2)
    )
    flow = interior_flow(np.array([first, second]), inside & in_first & in_second)
    if flow is None:
        return None
    moves = CELL * read_at(flow, (points.T + 0.5) / CELL - 0.5)
    moves[:, np.concatenate(warp.outline_vertices)] = 0
    in_a, in_b = (
        old + (read_at(planes, points.T + sign * moves) - read_at(planes, points.T)).T
        for old, planes, sign in zip((mesh.in_a, mesh.in_b), maps, (-1, 1), strict=True)
    )
    return in_a, in_b


def align_interiors(warp: Warp, a: Segmentation, b: Segmentation) -> Warp:
    """The warp with like contents brought together. Outlines and pins stay where they are."""
    moved = interior_moves(warp, a, b)
    return warp if moved is None else warp.realigned(*moved)
