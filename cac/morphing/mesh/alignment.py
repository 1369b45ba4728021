"""Changing where a warp reads, so that the objects' insides meet as their outlines do."""

from dataclasses import replace

import numpy as np

from cac.arrays import Points
from cac.correspondence.interior import CELL, interior_flow, polishing_flow
from cac.correspondence.pictures import picture_at
from cac.correspondence.stance import TRUSTED
from cac.geometry.regions import distance_to, fill_outlines
from cac.imaging.bilinear import read_at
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
_NEGLIGIBLE = 0.05  # cells
_NOMINAL_CANVAS = (1000, 1000)  # so that the result does not depend on the real one


def align_interiors(warp: Warp, a: Segmentation, b: Segmentation) -> Warp:
    """The warp with like contents brought together. Outlines and pins stay where they are."""
    places = (place(size_of(source.matte), _NOMINAL_CANVAS) for source in (a, b))
    nominal = warp.placed(next(places), next(places), _NOMINAL_CANVAS)
    mesh, outlines = nominal.mesh(0.5), nominal.outlines(0.5)
    corner, extent = np.vstack(outlines).min(axis=0), np.ptp(np.vstack(outlines), axis=0)
    cell = max(np.sqrt(extent.prod()) / _CELLS_ACROSS, extent.max() / _MOST_CELLS_ALONG)
    led = warp.likeness >= TRUSTED
    cell /= 1 + led  # there is no search to pay for, and only fine detail is left to align
    width, height = (CELL * (int(side / cell) + 3) for side in extent)

    def to_pixels(points: Points) -> Points:
        return ((points - corner) / cell + 1) * CELL

    inside = distance_to(~fill_outlines(list(map(to_pixels, outlines)), (height, width))) > _RIM
    if not inside.any():
        return warp
    points, sources = to_pixels(mesh.points), np.hstack([mesh.in_a, mesh.in_b])
    drawn = draw_maps(set_up(mesh.triangles, points, sources, mesh.only), (width, height))
    maps = [np.ascontiguousarray(plane.transpose(2, 0, 1)) for plane in drawn]
    (first, in_first), (second, in_second) = parallel_map(
        lambda side: picture_at((a, b)[side], maps[side], inside), range(2)
    )
    pictures, inside = np.array([first, second]), inside & in_first & in_second
    if led:
        flow = polishing_flow(pictures, inside)
    else:
        flow, related = interior_flow(pictures, inside)
        warp = replace(warp, likeness=max(warp.likeness, related))
    if np.abs(flow).max() < _NEGLIGIBLE:
        return warp
    moves = CELL * read_at(flow, (points.T + 0.5) / CELL - 0.5)
    moves[:, np.concatenate(warp.outline_vertices)] = 0
    in_a, in_b = (
        old + (read_at(planes, points.T + sign * moves) - read_at(planes, points.T)).T
        for old, planes, sign in zip((mesh.in_a, mesh.in_b), maps, (-1, 1), strict=True)
    )
    return warp.realigned(in_a, in_b)
