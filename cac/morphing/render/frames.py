"""The frame kernel: warp both images and mix them, row by row, within the cache."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Indices, Pixels, Size, aligned_empty
from cac.kernels import kernel
from cac.morphing.render.blending import Mixture, blend, dissolve
from cac.morphing.render.lanes import WIDTH, borrowed, copy_bytes
from cac.morphing.render.painting import (
    PAINT_PLANES,
    Side,
    add_background,
    clear,
    find_matte,
    queue_object,
    share_unmatched,
)
from cac.morphing.render.raster import BAND, Band, crossing, draw_band, new_band
from cac.morphing.render.sampling import Queue, new_queue, serve
from cac.morphing.render.surfaces import PLAIN, DetailGuide, new_knots, share_detail
from cac.morphing.render.triangles import MOST_TAPS, ONLY, Triangles
from cac.threads import parallel_ranges

_BLOCKS_AT_ONCE = 24  # both sides and the queue then fit a level 1 cache of 32 kB
_PIXELS_PER_TASK = 200_000


class FrameScene(NamedTuple):
    """All that a frame is drawn from."""

    sides: tuple[Side, Side]
    triangles: Triangles
    mixture: Mixture
    guide: DetailGuide = PLAIN


class _Workspace(NamedTuple):
    band: Band
    queue: Queue
    paints: tuple[Array, Array]
    knots: Array
    row: Array
    """The finished bytes of one row, with room for the last block to run over."""


def draw(
    scene: FrameScene,
    size: Size,
    channels: int,
    fill_band: Callable[[Band, int], None] | None = None,
) -> Pixels:
    """A frame. `fill_band(band, top)` may give the maps, in place of the scene's triangles."""
    width, height = size
    frame = np.empty((height, width, channels), np.uint8)
    unmatched = bool(scene.triangles.traits[:, ONLY].any())
    spaces: dict[int, _Workspace] = {}

    def draw_rows(start: int, stop: int) -> None:
        thread = threading.get_ident()
        if thread not in spaces:
            spaces[thread] = _new_workspace(width)
        if fill_band:
            fill_band(spaces[thread].band, start)
        chosen = crossing(scene.triangles, start, stop)
        _draw_rows(scene, chosen, bool(fill_band), unmatched, spaces[thread], start, stop, frame)

    bands = 1 if fill_band else max(1, _PIXELS_PER_TASK // (width * BAND))
    parallel_ranges(draw_rows, height, bands * BAND)
    return frame


def _new_workspace(width: int) -> _Workspace:
    band, paints = new_band(width), aligned_empty((2, _BLOCKS_AT_ONCE, PAINT_PLANES, WIDTH))
    row = np.empty((len(band.drawn) + 1) * WIDTH * 4, np.uint8)
    queue = new_queue(_BLOCKS_AT_ONCE * MOST_TAPS**2)
    return _Workspace(band, queue, (paints[0], paints[1]), new_knots(_BLOCKS_AT_ONCE), row)


@kernel
def _draw_rows(
    scene: FrameScene,
    chosen: Indices,
    maps_given: bool,
    unmatched: bool,
    space: _Workspace,
    start: int,
    stop: int,
    frame: Pixels,
) -> None:
    """Draw each row in stretches of blocks that all hold something of an object, or nothing."""
    scene, chosen, space = borrowed((scene, chosen, space))
    band, _, paints, _, row = space
    (a, b), how, (_, width, channels) = scene.sides, scene.mixture, frame.shape
    for y in range(start, stop):
        if y % BAND == 0 and not maps_given:
            draw_band(scene.triangles, chosen, y, band)
        first = int(np.intp(0))  # a literal would compile the callees twice
        while first < len(band.drawn):
            count = _stretch_length(band.drawn, first)
            if band.drawn[first] or not a.solidity == b.solidity >= 0:
                _paint_objects(scene, unmatched, space, y, first, count)
                add_background(paints[0], a.background, y, first, count)
                add_background(paints[1], b.background, y, first, count)
                blend(paints[0], paints[1], first, count, how, channels, row)
            else:
                dissolve(a.background, b.background, y, first, count, how, channels, row)
            first += count
        copy_bytes(frame, y * width * channels, row, width * channels)


@kernel(inline=True)
def _stretch_length(drawn: Array, first: int) -> int:
    most = min(_BLOCKS_AT_ONCE, len(drawn) - first)
    for count in range(1, most):
        if drawn[first + count] != drawn[first]:
            return count
    return most


@kernel(inline=True)
def _paint_objects(
    scene: FrameScene, unmatched: bool, space: _Workspace, y: int, first: int, count: int
) -> None:
    """Paint both warped objects on a stretch of the row, and nothing else."""
    band, queue, paints, knots, _ = space
    clear(paints[0], count)
    clear(paints[1], count)
    if not band.drawn[first]:
        return
    in_band, traits = y % BAND * len(band.drawn) + first, scene.triangles.traits
    for which in range(2):
        side = scene.sides[which]
        reads = queue_object(queue, side, which, band, in_band, count, traits)
        serve(queue, reads, side.object.pixels, side.sharpness, paints[which])
        find_matte(paints[which], count, side.collar)
    if scene.guide.strength:
        share_detail(scene.guide, band.maps, in_band, count, queue.indices, knots, *paints)
    if unmatched:
        share_unmatched(band.maps, in_band, count, traits, queue.indices, *paints)
