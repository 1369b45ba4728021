"""Splitting a photo into its object and a background from which the object is gone.

The object keeps a collar of its surroundings, which fades out beyond the filled hole. So the two
layers add up to the photo exactly, and a mask that is a little off leaves no fringe or ghost.
"""

import math

import numpy as np
from PIL import Image

from cac.arrays import Array, Box, Floats, Mask, Pixels
from cac.geometry.regions import bounding_box, distance_to
from cac.kernels import kernel
from cac.morphing.layers.fill import fill_smoothly
from cac.morphing.layers.grain import Grain, choose_grain, grain_at
from cac.morphing.render.collar import collar_code
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    borrowed,
    clamp,
    gather_four,
    gather_two,
    lane_numbers,
    load,
    mix,
    repeat,
    store,
    to_float,
    truncate,
    where,
)
from cac.morphing.render.textures import (
    RIM,
    Colours,
    Texture,
    add_scaled,
    channels_of,
    copy_in,
    new_texture,
    pack,
    repeat_edges,
    scaled,
    unpack,
    whole_lanes,
)

_CELLS = 80_000  # at most, in the grid on which the hole is filled
_SPARSE = 3
_MARGIN = 0.018  # of the object's size: how far past its mask the hole reaches


def split(image: Pixels, matte: Pixels, box: Box, extent: Box) -> tuple[Texture, Texture]:
    """The object and the background of an image that lies on `box`, continued over `extent`.

    The object is collared if the image is RGB. With alpha, its collar is premultiplied into it.
    """
    opaque = image.shape[2] == 3
    background = new_texture(extent)
    copy_in(background, image, matte if opaque else image[..., 3], box[:2], not opaque)
    left, top = box[0] - background.left, box[1] - background.top
    inner = left, top, left + matte.shape[1], top + matte.shape[0]

    step = math.ceil(math.sqrt(background.pixels.size / _CELLS))
    colours, covered = _reduced(background, matte, inner, step, opaque)
    hole = covered > min(4, covered.max() - 1) if covered.any() else covered > 0
    margin = max(1.5 / step, _MARGIN * math.sqrt(np.count_nonzero(hole)))
    # Below 0 is filled, 0 to 1 is the seam of the fill, and the collar fades from 1 to 2.
    seam = 1 + margin
    stages = (distance_to(hole) - np.float32(0.75 + margin)) / np.float32(seam)
    known = np.zeros(hole.shape, bool)
    known[-(-top // step) : inner[3] // step, -(-left // step) : inner[2] // step] = True
    fill = _fill(colours, known, stages, seam)
    if opaque:
        fill[..., 3] = 255
    usable = known & (stages > 1) & opaque
    grain = choose_grain(colours, fill, usable, stages < 1, step, background.pixels.shape)

    x0, y0, x1, y1 = (step * side for side in bounding_box(stages <= max(2, stages.min()), 1))
    x0 -= x0 % WIDTH
    x1, y1 = min(x1, background.pixels.shape[1]), min(y1, background.pixels.shape[0])
    collared = new_texture(
        (x0 + background.left, y0 + background.top, x1 + background.left, y1 + background.top)
    )
    fill, stages = np.pad(fill, ((0, 1), (0, 1), (0, 0)), "edge"), np.pad(stages, (0, 1), "edge")
    indices = np.empty(2 * WIDTH, np.int32)
    window = x0, y0, x1, y1
    _split(
        background.pixels,
        inner,
        opaque,
        fill,
        grain,
        stages,
        step,
        window,
        indices,
        collared.pixels,
    )
    if opaque:  # straight colours must not fall to black where the collar ends
        repeat_edges(collared, whole_lanes(x1 - x0), kept=0x00FFFFFF)
    repeat_edges(background, extent[2] - extent[0])
    return collared, background


def _fill(colours: Pixels, inside: Mask, stages: Floats, seam: float) -> Floats:
    """Smooth colours for the hole and for the cells that are not `inside` the image."""
    known = inside & (stages > 0)
    if not known.any():  # the object is the whole picture
        return fill_smoothly(colours, inside)
    # Shadows and missed bits of the object lie next to the hole. Its depths take their colour
    # from further out, or these would spread into the object's ghost.
    sparse = np.s_[::_SPARSE, ::_SPARSE]
    distant = (inside & (stages > 4))[sparse]
    if distant.sum() > 0.25 * known[sparse].sum():
        deep = distance_to(stages[sparse] > 0) * _SPARSE > 4 * seam
        colours = colours.astype(np.float32)
        colours[sparse][deep] = fill_smoothly(colours[sparse], distant)[deep]
        known[sparse] |= deep
    return fill_smoothly(colours, known)


def _reduced(
    texture: Texture, matte: Pixels, inner: Box, step: int, opaque: bool
) -> tuple[Pixels, Pixels]:
    """The mean colour and the mean matte of each cell."""
    height, width = texture.pixels.shape
    # As CMYK, Pillow averages four channels without taking one for alpha.
    picture = Image.frombuffer("CMYK", (width, height), channels_of(texture), "raw", "CMYK", 0, 1)
    colours = np.asarray(picture.reduce(step))
    if opaque:
        return colours, colours[..., 3]
    padded = np.pad(matte, ((inner[1], height - inner[3]), (inner[0], width - inner[2])))
    return colours, np.asarray(Image.fromarray(padded).reduce(step))


@kernel(inline=True)
def _between(first: Colours, second: Colours, share: Lanes) -> Colours:
    return add_scaled(scaled(first, 1.0 - share), second, share)


@kernel
def _split(
    pixels: Array,
    inner: Box,
    opaque: bool,
    fill: Floats,
    grain: Grain,
    stages: Floats,
    step: int,
    window: Box,
    indices: Array,
    collared: Array,
) -> None:
    """Turn `pixels` into the background in place, and copy the object out of `window`."""
    pixels, grain = borrowed((pixels, grain))
    height, width = pixels.shape
    rows, columns = stages.shape
    for y in range(height):
        cell_y = min(max((y + 0.5) / step - 0.5, 0.0), rows - 2.0)
        above, down = int(cell_y) * columns, repeat(cell_y - int(cell_y))
        for x in range(0, width, WIDTH):
            xs = lane_numbers() + x
            pixel = load(pixels, y * width + x)
            in_window = window[0] <= x < window[2] and window[1] <= y < window[3]
            padding = (
                (xs < inner[0])
                | (xs >= inner[2])
                | (repeat(y) < inner[1])
                | (repeat(y) >= inner[3])
            )
            if not in_window and not any_lane(padding):
                if opaque:
                    store(pixels, y * width + x, pixel | (255 << 24))
                continue
            cell_x = clamp((xs + 0.5) * (1 / step) - 0.5, 0.0, columns - 2.0)
            cell = truncate(cell_x)
            across = cell_x - to_float(cell)
            store(indices, 0, cell + above)
            store(indices, WIDTH, (cell + above) << 2)
            upper, lower = (
                gather_two(stages, 0, indices, 0),
                gather_two(stages, columns, indices, 0),
            )
            stage = mix(mix(upper[0], upper[1], across), mix(lower[0], lower[1], across), down)
            smooth = _between(
                _between(
                    gather_four(fill, 0, indices, WIDTH),
                    gather_four(fill, 4, indices, WIDTH),
                    across,
                ),
                _between(
                    gather_four(fill, 4 * columns, indices, WIDTH),
                    gather_four(fill, 4 * columns + 4, indices, WIDTH),
                    across,
                ),
                down,
            )
            red, green, blue, fourth = unpack(pixel)
            alpha = repeat(255.0) if opaque else fourth
            whole = _between((red, green, blue, alpha), smooth, where(padding, repeat(1.0), 0.0))
            cover = clamp(2.0 - stage, 0.0, 1.0)
            if opaque:
                front, rest = (whole[0], whole[1], whole[2], collar_code(cover, fourth)), whole
            else:
                # What must lie behind the object for the two to add up to the image.
                front = scaled(whole, cover)
                left = (1.0 - cover) / (1.0 - front[3] * (1 / 255))
                rest = scaled(whole, where(whole[3] > 254.5, 1.0, left))
            if in_window:
                at = (y - window[1] + RIM) * collared.shape[1] + x - window[0] + RIM
                store(collared, at, pack(front))
            filled = where(padding | (whole[3] < 254.5), 0.0, clamp(1.0 - stage, 0.0, 1.0))
            rest = add_scaled(_between(rest, smooth, filled), grain_at(grain, pixels, x, y), filled)
            store(pixels, y * width + x, pack(rest))
