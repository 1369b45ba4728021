"""The frame kernel: warp both images and mix them, tile by tile, within the level 1 cache."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Pixels, Size, aligned_empty
from cac.kernels import kernel
from cac.kernels.lanes import WIDTH, copy_bytes, take
from cac.morphing.render.blending import Mixture, Output, blend, blend_opaque, dissolve, erase
from cac.morphing.render.painting import (
    PAINT_PLANES,
    Side,
    add_background,
    clear,
    find_matte,
    queue_object,
    share_unmatched,
)
from cac.morphing.render.raster import (
    BAND,
    UNMATCHED,
    Band,
    MapTile,
    cut_band,
    draw_tile,
    new_band,
    new_tile,
)
from cac.morphing.render.sampling import Queue, new_queue, serve
from cac.morphing.render.surfaces import PLAIN, DetailGuide, share_detail
from cac.morphing.render.triangles import DRAWN, MOST_TAPS, SHOWS_FIRST, Triangles
from cac.threads import core_count, parallel_map, parallel_ranges

_PIXELS_PER_THREAD = 100_000  # at least, or waking it is not worth while
_NO_MAPS = np.empty((0, BAND, 4, WIDTH), np.float32)


class FrameScene(NamedTuple):
    """All that a frame is drawn from."""

    sides: tuple[Side, Side]
    triangles: Triangles
    mixture: Mixture
    guide: DetailGuide = PLAIN


class _Workspace(NamedTuple):
    band: Band
    tile: MapTile
    queue: Queue
    paints: Array
    spare: Array
    """(16, 64) uint8: for a tile whose lines would run over the frame's right edge."""


def draw(
    scene: FrameScene, size: Size, channels: int, band_maps: Callable[[int], Array] | None = None
) -> Pixels:
    """A frame. In place of the scene's triangles, `band_maps(top)` may give each tile's maps."""
    width, height = size
    frame = np.empty((height, width, channels), np.uint8)

    def draw_rows(next_row: Array, stop: int) -> None:
        if next_row[0] < stop:
            given = band_maps(int(next_row[0])) if band_maps else _NO_MAPS
            _draw_rows(scene, given, _new_workspace(scene.triangles), next_row, stop, frame)

    if band_maps:
        parallel_ranges(lambda top, stop: draw_rows(np.array([top]), stop), height, BAND)
    else:  # each thread takes band after band, so that all finish together
        threads = min(core_count(), 1 + width * height // _PIXELS_PER_THREAD)
        parallel_map(partial(draw_rows, stop=height), [np.array([0])] * threads)
    return frame


def _new_workspace(triangles: Triangles) -> _Workspace:
    queue, paints = new_queue(BAND * MOST_TAPS**2), aligned_empty((2, BAND, PAINT_PLANES, WIDTH))
    spare = np.empty((BAND, 4 * WIDTH), np.uint8)
    return _Workspace(new_band(triangles), new_tile(), queue, paints, spare)


@kernel
def _draw_rows(
    scene: FrameScene, given: Array, space: _Workspace, next_row: Array, stop: int, frame: Pixels
) -> None:
    (band, tile, _, _, spare), (_, width, channels) = space, frame.shape
    while True:
        top = take(next_row, BAND)
        if top >= stop:
            return
        pieces, lines = cut_band(scene.triangles, top, width, band), min(BAND, stop - top)
        for left in range(0, width, WIDTH):
            if len(given):
                holds = DRAWN
                copy_bytes(tile.maps, 0, given[left // WIDTH], tile.maps.nbytes)
            else:
                holds = draw_tile(band, pieces, left, tile)
            at, room = (top * width + left) * channels, (width - left) * channels
            fits = room >= spare.shape[1]
            if fits:
                output = Output(frame[top], left * channels, width * channels, lines, channels)
            else:
                output = Output(spare, 0, spare.shape[1], lines, channels)
            _colour_tile(scene, space, holds, left, top, output)
            for line in range(0 if fits else lines):
                size = min(room, WIDTH * channels)
                copy_bytes(frame, at + line * width * channels, spare[line], size)


@kernel(inline=True)
def _colour_tile(
    scene: FrameScene, space: _Workspace, holds: int, left: int, top: int, output: Output
) -> None:
    (sides, triangles, how, guide), (_, tile, queue, paints, _) = scene, space
    opaque = sides[0].solidity == sides[1].solidity == 255
    if not holds and opaque:
        return dissolve(sides[0].background, sides[1].background, left, top, how, output)
    if not holds and sides[0].solidity == sides[1].solidity == 0:
        return erase(output)
    # A side that has no share is not painted.
    both = 0 < how.share < 1 or how.excess != 0 or holds & UNMATCHED != 0
    first, last = (0, 1) if both else (int(how.share), int(how.share))
    solid = True
    for which in range(first, last + 1):
        side = sides[which]
        if holds & SHOWS_FIRST << which:
            reads = queue_object(queue, side, which, tile, holds, triangles.traits)
            serve(queue, reads, side.object.pixels, side.sharpness, paints[which])
            solid &= find_matte(paints[which], side.collar)
        else:
            clear(paints[which])
            solid = False
    if holds & DRAWN == DRAWN and guide.strength:
        share_detail(guide, tile.maps, queue.indices, paints[0], paints[1])
    if holds & UNMATCHED:
        share_unmatched(tile, triangles.traits, queue.indices, paints[0], paints[1])
    if not solid:
        for which in range(first, last + 1):
            add_background(paints[which], sides[which].background, left, top, output.lines)
    if (solid or opaque) and not how.excess:
        return blend_opaque(paints[first], paints[last], how, output)
    return blend(paints[first], paints[last], how, output)
