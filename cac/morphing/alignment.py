"""Changing where a warp reads, so that the objects' insides meet as their outlines do."""

from dataclasses import replace

import numpy as np

from cac.correspondence.interior import CELL, interior_flow, polishing_flow
from cac.correspondence.stance import TRUSTED
from cac.imaging.bilinear import read_at
from cac.morphing.halfway_view import HalfwayView, on_nominal_canvas
from cac.morphing.mesh.warp import Warp
from cac.segmentation.result import Segmentation

_NEGLIGIBLE = 0.05  # cells


def align_interiors(warp: Warp, a: Segmentation, b: Segmentation) -> Warp:
    """The warp with like contents brought together. Outlines and pins stay where they are."""
    nominal, led = on_nominal_canvas(warp, a, b), warp.likeness >= TRUSTED
    # After the parts there is no search to pay for, and only fine detail is left to align.
    view = HalfwayView.over(nominal.outlines(0.5), zoom=2 if led else 1)
    mesh, maps = nominal.mesh(0.5), view.maps(nominal)
    points = view.to_pixels(mesh.points)
    pictures, inside = view.pictures(a, b, maps)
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
