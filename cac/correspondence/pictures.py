"""An object as matching sees it."""

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.correspondence.rings import Pose
from cac.geometry.regions import bounding_box, distance_to
from cac.imaging.bilinear import read_at
from cac.imaging.planes import BILINEAR, resampled
from cac.imaging.resize import size_of
from cac.kernels import kernel
from cac.segmentation.channels import split_alpha
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.grid import Grid
from cac.segmentation.result import Segmentation

_GREY = 128  # behind a cut-out, as the backbone sees it
_GLANCE = 128  # pixels
_RIM = 3
_SHARP_ENOUGH = 1.3  # pixels to a place, up to which bilinear reads hardly alias
_PLAIN_LEVELS, _EVEN_LEVELS, _PLAIN_SHARE = 20, 1.5, 0.995
_COPY_SHARE = 0.97


def _colours(image: Pixels, grid: Grid) -> Floats:
    if image.shape[2:] == (3,):
        return resampled(image, grid.window, grid.size, BILINEAR)
    x0, y0, x1, y1 = grid.window
    skip = max(1, int(grid.cell.min() / 2))  # four samples a pixel are enough
    rows, columns = np.arange(y0 + skip // 2, y1, skip), np.arange(x0 + skip // 2, x1, skip)
    colour, alpha = split_alpha(image[rows].take(columns, axis=1), "auto")
    colour = as_rgb(colour)
    if alpha is not None:
        colour = np.rint(_GREY + (colour - np.float32(_GREY)) * (alpha[..., None] / 255))
    return resampled(colour.astype(np.uint8), (0, 0, *size_of(colour)), grid.size, BILINEAR)


@kernel
def _look_up(mask: Mask, places: Floats, found: Mask) -> None:
    """The mask's nearest pixel to each of (2, N) places, and nothing beyond it."""
    xs, ys, half = places[0], places[1], np.float32(0.5)
    height, width = np.float32(mask.shape[0]), np.float32(mask.shape[1])
    for i in range(len(found)):
        x, y = xs[i] + half, ys[i] + half
        found[i] = False
        if (min(x, y) >= 0) & (x < width) & (y < height):
            found[i] = mask[np.uint64(np.int64(y)), np.uint64(np.int64(x))]


def picture_at(
    source: Segmentation, places: Floats, wanted: Mask | None = None
) -> tuple[Floats, Mask]:
    """The (3, H, W) colours at (2, H, W) places, without aliasing, and which are the object's.

    If some pixels are `wanted`, only those are sure to be right.
    """
    places, limit = np.ascontiguousarray(places, np.float32), size_of(source.matte)
    needed = [axis if wanted is None else axis[wanted] for axis in places]
    x0, y0 = np.clip([axis.min() - 1 for axis in needed], 0, np.subtract(limit, 1)).astype(int)
    x1, y1 = np.clip([axis.max() + 2 for axis in needed], (x0 + 1, y0 + 1), limit).astype(int)
    grid = Grid.over((x0, y0, x1, y1), max(places.shape[1:]))
    if grid.cell.max() < _SHARP_ENOUGH:
        grid = Grid.over(grid.window, max(limit))
    planes = _colours(source.image, grid)
    if min(grid.size) < 2:
        planes = np.pad(planes, [(0, 0), (0, 1), (0, 1)], "edge")
    inside = np.empty(places.shape[1:], bool)
    _look_up(np.require(source.mask, bool, ["C", "W"]), places.reshape(2, -1), inside.reshape(-1))
    origin, cell = np.array([grid.to_image(np.zeros(2)), grid.cell], np.float32)[..., None, None]
    return read_at(planes, (places - origin) / cell), inside


def _glance(source: Segmentation, side: int) -> Floats:
    """(2, H, W) places over the object's box."""
    grid = Grid.over(bounding_box(source.mask), side)
    return grid.to_image(np.indices(grid.size, float).T).transpose(2, 0, 1)


def is_copy(a: Segmentation, b: Segmentation, poses: tuple[Pose, Pose]) -> bool:
    """Whether the second object is the first, only moved, scaled and turned by these poses."""
    here = _glance(a, _GLANCE // 2)
    there = poses[1].pixels(poses[0].units(here.transpose(1, 2, 0))).transpose(2, 0, 1)
    first, in_first = picture_at(a, here)
    second, in_second = picture_at(b, there)
    same = in_first & in_second & (abs(first - second).max(axis=0) < 2 * _PLAIN_LEVELS)
    return bool(same.sum() > _COPY_SHARE * np.sum(in_first | in_second))


def is_plain(source: Segmentation) -> bool:
    """Whether the object shows no detail: one colour, as in a silhouette, or an even gradient."""
    colours, inside = picture_at(source, _glance(source, _GLANCE))
    core = distance_to(np.pad(~inside, 1, constant_values=True))[1:-1, 1:-1] > _RIM
    if not core.any():
        return True
    cells, flat, width = np.flatnonzero(core), colours.reshape(3, -1), core.shape[1]
    own = flat.take(cells, axis=1)
    around = sum(flat.take(cells + step, axis=1) for step in (-1, 1, -width, width)) / 4
    departures = abs(own - np.median(own[:, :: 1 + len(cells) // 1000], axis=1, keepdims=True))
    faults = departures / _PLAIN_LEVELS, abs(own - around) / _EVEN_LEVELS
    return any(np.mean(fault.max(axis=0) < 1) > _PLAIN_SHARE for fault in faults)
