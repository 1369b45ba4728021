"""Splitting a photo into its object and a background from which the object is gone.

The object keeps its shadow and a collar of its surroundings, which fades beyond the filled hole.
So the two layers add up to the photo exactly, and a mask that is a little off leaves no ghost.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from cac.arrays import Array, Box, Floats, Pixels
from cac.geometry.regions import bounding_box, distance_to
from cac.imaging.resize import resize, size_of
from cac.kernels import kernel
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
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
    whole_lanes,
)
from cac.morphing.layers.fill import fill_smoothly
from cac.morphing.layers.grain import Grain, choose_grain, grain_at
from cac.morphing.layers.lines import continue_lines, line_directions
from cac.morphing.layers.padding import padded
from cac.morphing.layers.shadows import find_shadow
from cac.morphing.render.collar import collar_code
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
)

_CELLS = 80_000  # at most, in the grid on which the hole is filled
_SPARSE = 3
_MARGIN = 0.018  # of the object's size: how far past its mask the hole reaches
# A cell's stage is its distance from the hole, in widths of the seam between fill and photo.
_SEAM_END, _COLLAR_END, _DISTANT = 1.0, 2.0, 4.0
_LINED_SHARE = 0.05  # of the collar
_OPAQUE = np.int32(-1 << 24)


class Parts(NamedTuple):
    """An object and a background that add up to an image."""

    object: Texture
    background: Texture
    lined: bool = False
    """Whether lines of the background cross the collar, which would bend them as it moves."""


def split(image: Pixels, matte: Pixels, box: Box, extent: Box) -> Parts:
    """The object and the background of an image that lies on `box`, continued over `extent`.

    The object is collared if the image is RGB. With alpha, its collar is premultiplied into it.
    """
    opaque, (height, width) = image.shape[2] == 3, matte.shape
    background = new_texture(box)
    copy_in(background, image, matte if opaque else image[..., 3], box[:2], not opaque)
    repeat_edges(background, width)
    pixels, inner = background.pixels, (RIM, RIM, RIM + width, RIM + height)

    step = math.ceil(math.sqrt(pixels.size / _CELLS))
    colours, covered = _reduced(background, matte, inner, step, opaque)
    halved = resize(colours[..., :3], size_of(covered[::2, ::2]))
    stages, seam = _stages(halved, covered, step, opaque)
    fill, clear, lined = _fill(colours, stages, seam), stages > _SEAM_END, False
    if opaque and clear.any():
        directions = line_directions(halved, clear[::2, ::2])
        continue_lines(fill, stages > 0, directions)
        crossed = directions[(clear & (stages < _DISTANT))[::2, ::2]]
        lined = np.hypot(*crossed.T).sum() > _LINED_SHARE * len(crossed)
    if opaque:
        fill[..., 3] = 255
    usable = np.zeros_like(clear)
    within = np.s_[-(-RIM // step) : inner[3] // step, -(-RIM // step) : inner[2] // step]
    usable[within] = clear[within] & opaque
    grain = choose_grain(colours, fill, usable, ~clear, step, pixels.shape)

    near = bounding_box(stages <= max(_COLLAR_END, stages.min()), 1)
    x0, y0, x1, y1 = (step * side for side in near)
    window = x0 - x0 % WIDTH, y0, min(x1, pixels.shape[1]), min(y1, len(pixels))
    x0, y0, x1, y1 = (side + corner - RIM for side, corner in zip(window, box[:2] * 2, strict=True))
    collared = new_texture((x0, y0, x1, y1))
    fill, stages = np.pad(fill, ((0, 1), (0, 1), (0, 0)), "edge"), np.pad(stages, (0, 1), "edge")
    indices = np.empty(2 * WIDTH, np.int32)
    _split(pixels, inner, opaque, fill, grain, stages, step, window, indices, collared.pixels)
    if opaque:  # straight colours must not fall to black where the collar ends
        repeat_edges(collared, whole_lanes(x1 - x0), kept=int(~_OPAQUE))
        pixels |= _OPAQUE
    return Parts(collared, padded(background, box, (x0, y0, x1, y1), extent, opaque), bool(lined))


def _stages(halved: Pixels, covered: Pixels, step: int, shaded: bool) -> tuple[Floats, float]:
    """Each cell's stage, with any shadow in the hole, and the seam's width in cells."""
    hole = covered > min(4, covered.max() - 1) if covered.any() else covered > 0
    margin = max(1.5 / step, _MARGIN * math.sqrt(np.count_nonzero(hole)))
    distances = distance_to(hole)
    clear = distances[::2, ::2] > margin / 2 + 1
    if shaded and clear.any() and not clear.all():
        shadow = find_shadow(halved, clear)
        if shadow.any():
            hole[::2, ::2] |= shadow
            distances = distance_to(hole)
    return (distances - np.float32(0.75 + margin)) / np.float32(1 + margin), 1 + margin


def _fill(colours: Pixels, stages: Floats, seam: float) -> Floats:
    """Smooth colours for the hole."""
    known = stages > 0
    if not known.any():  # the object is the whole picture
        return colours.astype(np.float32)
    # Shadows and missed bits of the object lie next to the hole. Its depths take their colour
    # from further out, or these would spread into the object's ghost.
    sparse = np.s_[::_SPARSE, ::_SPARSE]
    distant = stages[sparse] > _DISTANT
    if distant.sum() > 0.25 * known[sparse].sum():
        deep = distance_to(known[sparse]) * _SPARSE > _DISTANT * seam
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
    (x0, y0, x1, y1), width, (rows, columns) = window, pixels.shape[1], stages.shape
    for y in range(y0, y1):
        cell_y = min(max((y + 0.5) / step - 0.5, 0.0), rows - 2.0)
        above, down = int(cell_y) * columns, repeat(cell_y - int(cell_y))
        for x in range(x0, x1, WIDTH):
            xs, ys = lane_numbers() + x, repeat(y)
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
            whole = unpack(load(pixels, y * width + x))
            beyond = (xs < inner[0]) | (xs >= inner[2]) | (ys < inner[1]) | (ys >= inner[3])
            cover = where(beyond, 0.0, clamp(_COLLAR_END - stage, 0.0, 1.0))
            filled = clamp(_SEAM_END - stage, 0.0, 1.0)
            if opaque:
                front, rest = (whole[0], whole[1], whole[2], collar_code(cover, whole[3])), whole
            else:
                # What must lie behind the object for the two to add up to the image.
                front, solid = scaled(whole, cover), whole[3] > 254.5
                left = (1.0 - cover) / (1.0 - front[3] * (1 / 255))
                rest, filled = scaled(whole, where(solid, 1.0, left)), where(solid, filled, 0.0)
            store(collared, (y - y0 + RIM) * collared.shape[1] + x - x0 + RIM, pack(front))
            rest = add_scaled(_between(rest, smooth, filled), grain_at(grain, pixels, x, y), filled)
            store(pixels, y * width + x, pack(rest))
