"""One image's side of a frame: its warped object over its background, a stretch of row at a time.

It is painted on (blocks, 5, 16) float32: premultiplied sRGB, alpha, and the object's share of each
pixel, all 0..255. Edges are composited on sRGB values, as viewers and matting models do.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.morphing.render.collar import NO_COLLAR, cover_and_matte
from cac.morphing.render.lanes import (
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
from cac.morphing.render.raster import BLOCK_OF_MAPS, TRAITS_PLANE, Band, map_at
from cac.morphing.render.sampling import Queue, enqueue
from cac.morphing.render.textures import (
    Texture,
    add_scaled,
    load_colours,
    scaled,
    still_pixels,
    store_colours,
    unpack,
)
from cac.morphing.render.triangles import FAR, FIRST_ALONE, ONLY, SECOND_ALONE, tap_counts

PAINT_PLANES = 5
BLOCK_OF_PAINT = PAINT_PLANES * WIDTH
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
def clear(paint: Array, count: int) -> None:
    """Make `count` blocks transparent."""
    for at in range(0, count * BLOCK_OF_PAINT, WIDTH):
        store(paint, at, repeat(0.0))


@kernel(inline=True)
def _in_texture(side: Side, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Canvas points in the object's texture. Pixels that no triangle covers stay far away."""
    x0, y0, x1, y1 = side.limits
    held = where(x > -FAR / 2, clamp(x, x0, x1), x)
    return held - side.object.left, clamp(y, y0, y1) - side.object.top


@kernel
def queue_object(
    queue: Queue, side: Side, which: int, band: Band, first: int, count: int, traits: Array
) -> int:
    """Queue the reads of an object for `count` blocks of a band, from the flat block `first`."""
    pixels = side.object.pixels
    height, width = pixels.shape
    slot = int(np.intp(0))  # a literal would compile the callees twice
    for block in range(count):
        at, target = (first + block) * BLOCK_OF_MAPS, block * BLOCK_OF_PAINT
        centre_x, centre_y = map_at(band.maps, at, which)
        x, y = _in_texture(side, centre_x, centre_y)
        if not any_lane((x > 0.0) & (x < width) & (y > 0.0) & (y < height)):
            continue
        major, minor = tap_counts(band.taps[np.uint64(first + block)], which)
        if major == 1:
            enqueue(queue, slot, pixels, x, y, 1.0, target)
            slot += 1
            continue
        # Where the warp shrinks, average over the footprint. The taps there are about as many as
        # the source's pixels, so this costs little more than the source's area.
        store(queue.indices, slot * WIDTH, truncate(load(band.maps, at + TRAITS_PLANE)))
        major_x, major_y, minor_x, minor_y = gather_four(
            traits, 4 * which, queue.indices, slot * WIDTH
        )
        along, across = 1.0 / major, 1.0 / minor
        for i in range(major):
            for j in range(minor):
                u, v = (i + 0.5) * along - 0.5, (j + 0.5) * across - 0.5
                tap_x, tap_y = x + major_x * u + minor_x * v, y + major_y * u + minor_y * v
                enqueue(queue, slot, pixels, tap_x, tap_y, along * across, target)
                slot += 1
    return slot


@kernel
def find_matte(paint: Array, count: int, collar: float) -> None:
    """Fill in the object's share of each pixel, and show a collar with this opacity."""
    for block in range(count):
        at = block * BLOCK_OF_PAINT
        red, green, blue, fourth = load_colours(paint, at)
        if not any_lane((fourth < OPAQUE_FROM) | (fourth > OPAQUE_TO)):
            store(paint, at + MATTE, fourth)
        elif collar == NO_COLLAR:
            alpha = clamp(fourth, 0.0, 255.0)
            if any_lane((fourth < 0.0) | (fourth > OPAQUE_TO)):  # bicubic reads ring at an edge
                back = where(fourth > 0.0, alpha / fourth, 0.0)
                store_colours(paint, at, scaled((red, green, blue, fourth), back))
            store(paint, at + MATTE, alpha)
        else:
            cover, matte = cover_and_matte(fourth)
            shown = mix(cover * collar, repeat(1.0), matte)
            store_colours(paint, at, scaled((red, green, blue, repeat(255.0)), shown))
            store(paint, at + MATTE, matte * 255.0)


@kernel
def share_unmatched(
    maps: Array, first: int, count: int, traits: Array, indices: Array, a: Array, b: Array
) -> None:
    """Give both sides the holes and parts that one image alone has, so that they do not fade."""
    for block in range(count):
        offsets = load(maps, (first + block) * BLOCK_OF_MAPS + TRAITS_PLANE)
        if any_lane(offsets > 0.0):
            store(indices, 0, truncate(offsets))
            only = gather_two(traits, ONLY, indices, 0)[0]
            for at in range(block * BLOCK_OF_PAINT, (block + 1) * BLOCK_OF_PAINT, WIDTH):
                in_a = where(only >= SECOND_ALONE, load(b, at), load(a, at))
                store(b, at, where(only >= FIRST_ALONE, in_a, load(b, at)))
                store(a, at, in_a)


@kernel
def add_background(paint: Array, texture: Texture, y: int, first: int, count: int) -> None:
    """Put the background under `count` blocks of a row, from its block `first`."""
    for block in range(count):
        at = block * BLOCK_OF_PAINT
        showing = (255.0 - load(paint, at + ALPHA)) * (1 / 255)
        if any_lane(showing > 1e-3):
            behind = unpack(still_pixels(texture, (first + block) * WIDTH, y))
            store_colours(paint, at, add_scaled(load_colours(paint, at), behind, showing))
