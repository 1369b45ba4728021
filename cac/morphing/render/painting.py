"""One image's side of a frame: its warped object over its background, a stretch of row at a time.

A side is (blocks, 5, 16) float32: premultiplied sRGB, alpha, and the object's share of each
pixel, all 0..255. Edges are composited on sRGB values, as viewers and matting models do.
"""

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    any_lane,
    clamp,
    gather_four,
    gather_two,
    lane_numbers,
    load,
    mix,
    repeat,
    store,
    truncate,
    where,
)
from cac.morphing.render.raster import BLOCK_OF_MAPS, TRAITS_PLANE, Band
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
from cac.morphing.render.triangles import ONLY

SIDE_PLANES = 5
BLOCK_OF_SIDE = SIDE_PLANES * WIDTH
ALPHA, MATTE = 3 * WIDTH, 4 * WIDTH
# A collared texture has straight colours. Its fourth byte rises to FULL_COLLAR across the collar
# of old background round the object, and from NO_MATTE to 255 with the object's matte.
FULL_COLLAR, NO_MATTE = 96, 128
NO_COLLAR = -1.0
_READS = np.array([1 + byte.bit_count() for byte in range(256)], np.uint8)


@kernel
def clear(side: Array, count: int) -> None:
    """Make a side transparent."""
    zero = repeat(0.0)
    for block in range(count):
        store_colours(side, block * BLOCK_OF_SIDE, (zero, zero, zero, zero))
        store(side, block * BLOCK_OF_SIDE + MATTE, zero)


@kernel
def queue_object(
    queue: Queue, texture: Texture, band: Band, first: int, count: int, traits: Array, which: int
) -> int:
    """Queue the reads of an object for `count` blocks of a band, from the flat block `first`."""
    pixels, left, top = texture
    height, width = pixels.shape
    maps, taps = band.maps, band.taps
    slot = int(np.intp(0))  # a literal would compile the callees twice
    for block in range(count):
        at = (first + block) * BLOCK_OF_MAPS
        x = load(maps, at + 2 * which * WIDTH) - left
        y = load(maps, at + (2 * which + 1) * WIDTH) - top
        if not any_lane((x > 0.0) & (x < width) & (y > 0.0) & (y < height)):
            continue
        reads = taps[np.uint64(first + block)] >> 16 * which
        major, minor = _READS[np.uint8(reads)], _READS[np.uint8(reads >> 8)]
        if major == 1:
            enqueue(queue, slot, pixels, x, y, repeat(1.0), block * BLOCK_OF_SIDE)
            slot += 1
            continue
        # Where the warp shrinks, average over the footprint. The taps there are about as many as
        # the source's pixels, so this costs little more than the source's area.
        store(queue.indices, slot * WIDTH, truncate(load(maps, at + TRAITS_PLANE)))
        axes = gather_four(traits, 4 * which, queue.indices, slot * WIDTH)
        along, across = 1.0 / major, 1.0 / minor
        for i in range(major):
            for j in range(minor):
                u, v = (i + 0.5) * along - 0.5, (j + 0.5) * across - 0.5
                tap_x, tap_y = x + axes[0] * u + axes[2] * v, y + axes[1] * u + axes[3] * v
                enqueue(
                    queue, slot, pixels, tap_x, tap_y, repeat(along * across), block * BLOCK_OF_SIDE
                )
                slot += 1
    return slot


@kernel
def find_matte(side: Array, count: int, collar: float) -> None:
    """Fill in the object's share of each pixel, and show a collar with this opacity."""
    for block in range(count):
        at = block * BLOCK_OF_SIDE
        red, green, blue, code = load_colours(side, at)
        if not any_lane((code < 254.9) | (code > 255.1)):
            store(side, at + MATTE, code)
            continue
        if collar == NO_COLLAR:
            alpha = clamp(code, 0.0, 255.0)
            if any_lane((code < 0.0) | (code > 255.1)):  # bicubic reads ring at an edge
                back = where(code > 0.0, alpha / code, 0.0)
                store_colours(side, at, scaled((red, green, blue, code), back))
            store(side, at + MATTE, alpha)
            continue
        matte = clamp((code - NO_MATTE) * (1 / (255 - NO_MATTE)), 0.0, 1.0)
        cover = mix(clamp(code * (1 / FULL_COLLAR), 0.0, 1.0) * collar, repeat(1.0), matte)
        store_colours(side, at, scaled((red, green, blue, repeat(255.0)), cover))
        store(side, at + MATTE, matte * 255.0)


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
            for at in range(block * BLOCK_OF_SIDE, (block + 1) * BLOCK_OF_SIDE, WIDTH):
                in_a = where(only > 1.5, load(b, at), load(a, at))
                store(b, at, where(only > 0.5, in_a, load(b, at)))
                store(a, at, in_a)


@kernel
def queue_background(
    queue: Queue,
    texture: Texture,
    drift: Array,
    y: int,
    first: int,
    count: int,
    which: int,
    side: Array,
) -> int:
    """Put the background under a side where it stands still, and queue the reads where it moves.

    `drift` is (4, blocks + 1): how far each map is from the identity at the ends of the blocks.
    """
    pixels, left, top = texture
    in_x, in_y = np.uint64(2 * which), np.uint64(2 * which + 1)
    ways = lane_numbers() * (1 / WIDTH)
    slot = int(np.intp(0))  # a literal would compile the callees twice
    for block in range(count):
        target = block * BLOCK_OF_SIDE
        showing = (255.0 - load(side, target + ALPHA)) * (1 / 255)
        if not any_lane(showing > 1e-3):
            continue
        start, end = np.uint64(first + block), np.uint64(first + block + 1)
        x = (first + block) * WIDTH
        dx, next_dx = drift[in_x, start], drift[in_x, end]
        dy, next_dy = drift[in_y, start], drift[in_y, end]
        if len(pixels) > 1 and abs(dx) + abs(next_dx) + abs(dy) + abs(next_dy) > 0.0:
            xs = lane_numbers() + (x - left) + (ways * (next_dx - dx) + dx)
            ys = ways * (next_dy - dy) + dy + (y - top)
            enqueue(queue, slot, pixels, xs, ys, showing, target)
            slot += 1
        else:
            behind = unpack(still_pixels(texture, x, y))
            store_colours(side, target, add_scaled(load_colours(side, target), behind, showing))
    return slot
