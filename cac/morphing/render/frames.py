"""The frame kernel: warp both images and mix them, row by row, within the cache."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Indices, Pixels, Size
from cac.kernels import kernel
from cac.morphing.render.blending import Mixture, blend, dissolve
from cac.morphing.render.lanes import WIDTH, borrowed, copy_bytes, load, mix, repeat, scratch, store
from cac.morphing.render.painting import (
    SIDE_PLANES,
    clear,
    find_matte,
    queue_background,
    queue_object,
    share_unmatched,
)
from cac.morphing.render.raster import BAND, Band, crossing, draw_band, new_band
from cac.morphing.render.sampling import Queue, new_queue, serve
from cac.morphing.render.textures import Texture, whole_lanes
from cac.morphing.render.triangles import MOST_TAPS, ONLY, Triangles
from cac.threads import parallel_ranges

_BLOCKS_AT_ONCE = 24  # both sides and the queue then fit a level 1 cache of 32 kB
_PIXELS_PER_TASK = 200_000
_STILL, _MOVING, _OBJECT = range(3)  # what a column of blocks shows


class Side(NamedTuple):
    """What one image brings to a frame."""

    object: Texture
    collar: float
    """The opacity of the object's collar, or `NO_COLLAR`."""
    background: Texture
    solidity: int
    """The background's alpha if that is 0 or 255 all over, or else -1."""
    sharpness: float


class FrameScene(NamedTuple):
    """All that a frame is drawn from."""

    sides: tuple[Side, Side]
    triangles: Triangles
    drift: Array
    """(rows, 4, columns) float32: the backgrounds' maps less the identity, every 16 pixels."""
    mixture: Mixture


class _Workspace(NamedTuple):
    band: Band
    spans: Array
    queue: Queue
    sides: tuple[Array, Array]
    drift: Array
    kinds: Array
    row: Array


def drift_shape(size: Size) -> tuple[int, int, int]:
    """The shape of a scene's `drift` on this canvas."""
    return size[1] // BAND + 2, 4, whole_lanes(size[0] // WIDTH + 2)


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
            spaces[thread] = _new_workspace(size)
        if fill_band:
            fill_band(spaces[thread].band, start)
        chosen = crossing(scene.triangles, start, stop)
        _draw_rows(scene, chosen, bool(fill_band), unmatched, spaces[thread], start, stop, frame)

    bands = 1 if fill_band else max(1, _PIXELS_PER_TASK // (width * BAND))
    parallel_ranges(draw_rows, height, bands * BAND)
    return frame


def _new_workspace(size: Size) -> _Workspace:
    band, sides = new_band(size[0]), scratch((2, _BLOCKS_AT_ONCE, SIDE_PLANES, WIDTH))
    return _Workspace(
        band,
        np.empty(2 * BAND, np.float32),
        new_queue(_BLOCKS_AT_ONCE * MOST_TAPS**2),
        (sides[0], sides[1]),
        np.empty(drift_shape(size)[1:], np.float32),
        np.empty(len(band.drawn), np.uint8),
        np.empty((len(band.drawn) + 1) * WIDTH * 4, np.uint8),
    )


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
    scene, chosen, space = borrowed((scene, chosen, space))
    band, spans, queue, sides, drift, kinds, row = space
    traits, how = scene.triangles.traits, scene.mixture
    a, b = scene.sides
    blocks, channels = len(kinds), frame.shape[2]
    for y in range(start, stop):
        node = y // BAND
        if y % BAND == 0:
            if not maps_given:
                draw_band(scene.triangles, chosen, y, spans, band)
            for block in range(blocks):
                moving = not a.solidity == b.solidity >= 0
                for corner in range(16):
                    moving |= (
                        scene.drift[node + corner // 8, corner % 4, block + corner // 4 % 2] != 0
                    )
                kinds[block] = _OBJECT if band.drawn[block] else _MOVING if moving else _STILL
        above, down = node * drift.size, repeat(y % BAND / BAND)
        for at in range(0, drift.size, WIDTH):
            upper, lower = load(scene.drift, above + at), load(scene.drift, above + drift.size + at)
            store(drift, at, mix(upper, lower, down))
        first = int(np.intp(0))  # a literal would compile the callees twice
        while first < blocks:
            kind, count = kinds[first], 1
            while (
                count < _BLOCKS_AT_ONCE and first + count < blocks and kinds[first + count] == kind
            ):
                count += 1
            if kind == _STILL:
                dissolve(a.background, b.background, y, first, count, how, channels, row)
            else:
                in_band = y % BAND * blocks + first
                for which in range(2):
                    source, side = scene.sides[which], sides[which]
                    clear(side, count)
                    if kind == _OBJECT:
                        reads = queue_object(
                            queue, source.object, band, in_band, count, traits, which
                        )
                        serve(queue, reads, source.object.pixels, source.sharpness, side)
                        find_matte(side, count, source.collar)
                if unmatched and kind == _OBJECT:
                    share_unmatched(
                        band.maps, in_band, count, traits, queue.indices, sides[0], sides[1]
                    )
                for which in range(2):
                    source, side = scene.sides[which], sides[which]
                    behind = source.background
                    reads = queue_background(queue, behind, drift, y, first, count, which, side)
                    serve(queue, reads, behind.pixels, source.sharpness, side)
                blend(sides[0], sides[1], first, count, how, channels, row)
            first += count
        copy_bytes(frame, y * frame.shape[1] * channels, row, frame.shape[1] * channels)
