"""One image's side of a frame: its warped object over its background, a tile at a time.

It is painted on (16, 5, 16) float32: premultiplied sRGB, alpha, and the object's share of each
pixel, all 0..255. Edges are composited on sRGB values, as viewers and matting models do.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.kernels.fours import load_four, store_four
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    clamp,
    gather_four,
    gather_two,
    load,
    mix,
    repeat,
    store,
    truncate,
    where,
)
from cac.morphing.render.collar import NO_COLLAR, cover_and_matte
from cac.morphing.render.raster import BAND, HAS_TRAITS, MapTile, is_covered, map_at
from cac.morphing.render.sampling import Queue, enqueue
from cac.morphing.render.textures import Texture, add_scaled, scaled, still_pixels, unpack
from cac.morphing.render.triangles import FAR, FIRST_ALONE, ONLY, SECOND_ALONE, tap_counts

PAINT_PLANES = 5
LINE_OF_PAINT = PAINT_PLANES * WIDTH
ALPHA, MATTE = 3 * WIDTH, 4 * WIDTH
OPAQUE_FROM, OPAQUE_TO = 254.9, 255.1  # an alpha of 255, after a read's rounding
UNLIMITED = -FAR, -FAR, FAR, FAR


class Side(NamedTuple):
    """What one image brings to a frame."""

    object: Texture
    collar: float
    """The opacity of the object's collar, or `NO_COLLAR`."""
    background: Texture
    solidity: int
    """The background's alpha if that is 0 or 255 all over, or else -1."""
    sharpness: float
    limits: tuple[float, float, float, float] = UNLIMITED
    """The lowest and highest x and y read, which continues an object where the frame cuts it."""


@kernel(inline=True)
def clear(paint: Array) -> None:
    """Make a tile transparent."""
    for at in range(0, BAND * LINE_OF_PAINT, WIDTH):
        store(paint, at, repeat(0.0))


@kernel(inline=True)
def _bounds(low: float, high: float, origin: int, length: int) -> tuple[Lanes, Lanes, Lanes]:
    """Along one axis, a texture's origin and the range in it that may be read."""
    last = length - 3.0
    return (
        repeat(origin),
        clamp(repeat(low - origin), 1.0, last),
        clamp(repeat(high - origin), 1.0, last),
    )


@kernel(inline=True)
def _in_texture(place: Lanes, bounds: tuple[Lanes, Lanes, Lanes], covered: Lanes) -> Lanes:
    """Canvas places in the texture. Pixels that no triangle covers read its rim."""
    return where(covered, clamp(place - bounds[0], bounds[1], bounds[2]), 1.0)


@kernel(inline=True)
def queue_object(
    queue: Queue, side: Side, which: int, tile: MapTile, holds: int, traits: Array
) -> int:
    """Queue the reads of an object for a tile, and count them."""
    (x0, y0, x1, y1), (pixels, left, top) = side.limits, side.object
    height, width = pixels.shape
    in_x, in_y, count = _bounds(x0, x1, left, width), _bounds(y0, y1, top, height), BAND
    for line in range(BAND):
        (x, y), covered = map_at(tile.maps, line, which), is_covered(tile.maps, line)
        x, y = _in_texture(x, in_x, covered), _in_texture(y, in_y, covered)
        enqueue(queue, line, width, x, y, 1.0, line * LINE_OF_PAINT)
    # Where the warp shrinks, average over the footprint. The taps there are about as many as the
    # source's pixels, so this costs little more than the source's area.
    for line in range(BAND if holds & HAS_TRAITS else 0):
        major, minor = tap_counts(tile.taps[np.uint64(line)], which)
        if major == 1:
            continue
        (x, y), covered = map_at(tile.maps, line, which), is_covered(tile.maps, line)
        store(queue.indices, line * WIDTH, truncate(load(tile.traits, line * WIDTH)))
        major_x, major_y, minor_x, minor_y = gather_four(
            traits, 4 * which, queue.indices, line * WIDTH
        )
        along, across, slot = 1.0 / major, 1.0 / minor, line
        for i in range(major):
            for j in range(minor):
                u, v = (i + 0.5) * along - 0.5, (j + 0.5) * across - 0.5
                tap_x = _in_texture(x + major_x * u + minor_x * v, in_x, covered)
                tap_y = _in_texture(y + major_y * u + minor_y * v, in_y, covered)
                enqueue(queue, slot, width, tap_x, tap_y, along * across, line * LINE_OF_PAINT)
                slot, count = count, count + 1
        count -= 1
    return count


@kernel(inline=True)
def find_matte(paint: Array, collar: float) -> bool:
    """Fill in the object's share of each pixel, and show a collar with this opacity.

    Returns whether the object covers the whole tile.
    """
    solid = True
    for at in range(0, BAND * LINE_OF_PAINT, LINE_OF_PAINT):
        red, green, blue, fourth = load_four(paint, at)
        if not any_lane((fourth < OPAQUE_FROM) | (fourth > OPAQUE_TO)):
            store(paint, at + MATTE, fourth)
            continue
        solid = False
        if collar == NO_COLLAR:
            alpha = clamp(fourth, 0.0, 255.0)
            if any_lane((fourth < 0.0) | (fourth > OPAQUE_TO)):  # bicubic reads ring at an edge
                back = where(fourth > 0.0, alpha / fourth, 0.0)
                store_four(paint, at, scaled((red, green, blue, fourth), back))
            store(paint, at + MATTE, alpha)
        else:
            cover, matte = cover_and_matte(fourth)
            shown = mix(cover * collar, repeat(1.0), matte)
            store_four(paint, at, scaled((red, green, blue, repeat(255.0)), shown))
            store(paint, at + MATTE, matte * 255.0)
    return solid


@kernel(inline=True)
def share_unmatched(tile: MapTile, traits: Array, indices: Array, a: Array, b: Array) -> None:
    """Give both sides the holes and parts that one image alone has, so that they do not fade."""
    for line in range(BAND):
        store(indices, 0, truncate(load(tile.traits, line * WIDTH)))
        only = gather_two(traits, ONLY, indices, 0)[0]
        for at in range(line * LINE_OF_PAINT, (line + 1) * LINE_OF_PAINT, WIDTH):
            in_a = where(only >= SECOND_ALONE, load(b, at), load(a, at))
            store(b, at, where(only >= FIRST_ALONE, in_a, load(b, at)))
            store(a, at, in_a)


@kernel(inline=True)
def add_background(paint: Array, texture: Texture, left: int, top: int, lines: int) -> None:
    """Put the background under the first lines of the tile at (left, top)."""
    for line in range(lines):
        at = line * LINE_OF_PAINT
        showing = (255.0 - load(paint, at + ALPHA)) * (1 / 255)
        if any_lane(showing > 1e-3):
            behind = unpack(still_pixels(texture, left, top + line))
            store_four(paint, at, add_scaled(load_four(paint, at), behind, showing))
