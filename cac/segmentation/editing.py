"""Corrections by hand: a moved cage, and strokes that must hold."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageFilter

from cac.arrays import Floats, Mask, Pixels, Points
from cac.errors import CacError, NoObjectError
from cac.geometry.cages import contour_of
from cac.geometry.contours import as_points, crosses_itself, edges, signed_area
from cac.geometry.regions import distance_to
from cac.imaging.resize import resize, size_of
from cac.segmentation.grid import Grid, grown
from cac.segmentation.result import Segmentation
from cac.segmentation.seeds import Scribbles
from cac.settings.segment import MAX_VERTICES

_CELLS = 256
# As shares of the object's size: the least move that counts, and how far from a moved stretch
# the old mask gives way, outside the contour (stray bits) and inside it (notches, but not holes).
_STILL, _OUTER_REACH, _INNER_REACH = 0.005, 0.12, 0.03
_ECHO = 0.03  # a dragged vertex moves even the far side by up to this share of its drag
_FARTHEST = 1e7


def check_cage(cage: ArrayLike, ratio: float) -> Points:
    """A copy of a user's cage, whose contour must be a simple curve."""
    cage = as_points(cage, "The cage", at_least=3).copy()
    if len(cage) > MAX_VERTICES:
        raise CacError(f"The cage has {len(cage)} vertices. Give at most {MAX_VERTICES}.")
    if np.abs(cage).max() > _FARTHEST:
        raise CacError("The cage lies far outside the image. Give its vertices in pixels.")
    contour = contour_of(cage, ratio)
    if crosses_itself(contour):
        raise CacError("The cage's contour crosses itself. Move the vertices at the crossing back.")
    if signed_area(contour) <= 0:
        raise CacError("The cage is flat or inside out. List its vertices clockwise on screen.")
    return cage


def with_cage(segmentation: Segmentation, cage: ArrayLike) -> Segmentation:
    """The segmentation with exactly this (N, 2) cage, whose contour must not cross itself.

    The mask follows the contour where that has moved, and keeps its detail elsewhere. While
    dragging, call this on the first segmentation each time, so that a drag can be taken back.

    >>> cage = apple.cage.copy()
    >>> cage[5] += (20, 10)
    >>> corrected = cac.with_cage(apple, cage)
    """
    cage = check_cage(cage, segmentation.cage_ratio)
    old, new = segmentation.contour, contour_of(cage, segmentation.cage_ratio)
    mask, matte = segmentation.mask.copy(), segmentation.matte.copy()
    extent = float(np.ptp(old, axis=0).max())
    points = np.concatenate([old, new])
    moves = _distances(old, new), _distances(new, old)
    least = max(_STILL * extent, _ECHO * min(np.concatenate(moves).max(), 3 * extent), 0.5)
    moved = np.concatenate([_stretches(along, least) for along in moves])
    if moved.any():
        size = size_of(mask)
        low, high = np.clip([points.min(axis=0), points.max(axis=0)], 0, np.subtract(size, 1))
        box = math.floor(low[0]), math.floor(low[1]), math.ceil(high[0]), math.ceil(high[1])
        coarse = Grid.over(grown(box, _OUTER_REACH, size), _CELLS)
        fine = Grid.over(coarse.window, max(size))
        to_moved, to_still = (_distance_map(coarse, points[part]) for part in (moved, ~moved))
        reach = extent * np.where(coarse.fill(old), _INNER_REACH, _OUTER_REACH)
        beside = _enlarged(to_moved < np.minimum(to_still, reach), fine)
        free = _enlarged(to_still > np.minimum(to_moved, least + _INNER_REACH * extent), fine)
        inside = fine.fill(new)
        if not inside.any():
            raise NoObjectError("The cage holds no pixel of the image. Move it onto the object.")
        changed = beside | (free & (inside != fine.fill(old)))
        np.copyto(mask[fine.slices], inside, where=changed)
        np.copyto(matte[fine.slices], soft_edge(inside), where=changed)
    # The user vouches only for the stretches that they have moved.
    confidence = segmentation.confidence + (1 - segmentation.confidence) * float(moved.mean())
    return replace(
        segmentation, mask=mask, matte=matte, cage=cage, contour=new, confidence=confidence
    )


def soft_edge(mask: Mask) -> Pixels:
    """A matte that smooths the mask's steps and is at least half exactly on the mask."""
    smooth = np.asarray(Image.fromarray(mask * np.uint8(255)).filter(ImageFilter.SMOOTH))
    return np.where(mask, np.maximum(smooth, 128), np.minimum(smooth, 127))


def paint_strokes(mask: Mask, matte: Pixels, scribbles: Scribbles | None) -> None:
    """Put the object's strokes into `mask` and `matte`, and take the background's out."""
    if scribbles:
        green, red = map(np.flatnonzero, scribbles)
        matte.flat[green[~mask.flat[green]]], matte.flat[red] = 255, 0
        mask.flat[green], mask.flat[red] = True, False


def _stretches(moves: Floats, least: float) -> Mask:
    """The stretches of a contour that are further than `least` from the other one."""
    moved = moves > least
    # Follow each stretch to where the contours nearly meet, or the mask would have a step there.
    for _ in range(len(moves) // 32):
        moved |= (np.roll(moved, 1) | np.roll(moved, -1)) & (moves > least / 4)
    return moved


def _distances(points: Points, polygon: Points) -> Floats:
    """From each point to the nearest edge."""
    (x, y), (dx, dy) = points.T[:, :, None] - polygon.T[:, None], edges(polygon).T
    along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0, 1)
    return np.sqrt(((x - along * dx) ** 2 + (y - along * dy) ** 2).min(axis=1))


def _distance_map(grid: Grid, points: Points) -> Floats:
    """From each cell to the nearest point, in pixels."""
    columns, rows = np.rint(grid.to_cells(points)).clip(0, np.subtract(grid.size, 1)).astype(int).T
    marked = np.zeros(grid.size[::-1], bool)
    marked[rows, columns] = True
    return distance_to(marked) * grid.cell.max()


def _enlarged(cells: Mask, grid: Grid) -> Mask:
    return resize(cells.view(np.uint8), grid.size, Image.Resampling.NEAREST).view(bool)
