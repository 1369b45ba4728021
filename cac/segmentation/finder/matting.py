"""Enlarging a matte to full resolution, with its edge fitted to the image at each step."""

from functools import partial

import numpy as np

from cac.arrays import Box, Indices, Pixels
from cac.imaging.holding import kept
from cac.imaging.resize import resize, size_of
from cac.imaging.windows import enlarged, reduced
from cac.kernels import kernel
from cac.threads import parallel_ranges

_LARGEST_STEP = 2.3
_REACH = 4
_STRETCH = 128  # pixels that are passed over at once
_ROWS_PER_TASK = 256
_NOISE = 60.0  # squared levels: a contrast below this says little


@kernel
def _find_edge(levels: Pixels, places: Indices) -> int:
    """List the places that are neither 0 nor 255, and count them."""
    count = 0
    for first in range(0, len(levels), _STRETCH):
        stretch, mixed = levels[first : first + _STRETCH], 0
        for i in range(len(stretch)):
            mixed |= (stretch[i] + 1) & 254
        for i in range(len(stretch) if mixed else 0):
            places[count] = first + i
            count += 0 < stretch[i] < 255
    return count


@kernel(reorder=True)
def _fit_edge(
    image: Pixels, left: int, rough: Pixels, matte: Pixels, edge: Indices, start: int, stop: int
) -> None:
    """Place each pixel of the rough edge on the line between the mean colours of its two sides.

    The line counts for less where the sides differ little for how much each of them varies.
    """
    height, width = rough.shape
    for y in range(start, stop):
        for i in range(_find_edge(rough[y], edge)):
            x = edge[i]
            inner = ir = ig = ib = outer = er = eg = eb = inner_square = outer_square = 0.0
            red, green, blue = (
                float(image[y, left + x, 0]),
                float(image[y, left + x, 1]),
                float(image[y, left + x, 2]),
            )
            for v in range(max(y - _REACH, 0), min(y + _REACH + 1, height)):
                for u in range(max(x - _REACH, 0) + (v & 1), min(x + _REACH + 1, width), 2):
                    row, column = np.uint64(v), np.uint64(left + u)  # no test for negative ones
                    share = rough[row, np.uint64(u)] * (1 / 255)
                    a, b = share * share * share * share, (1 - share) ** 2 * (1 - share) ** 2
                    dr, dg, db = (
                        image[row, column, 0] - red,
                        image[row, column, 1] - green,
                        image[row, column, 2] - blue,
                    )
                    square = dr * dr + dg * dg + db * db
                    inner, ir, ig, ib = inner + a, ir + a * dr, ig + a * dg, ib + a * db
                    outer, er, eg, eb = outer + b, er + b * dr, eg + b * dg, eb + b * db
                    inner_square, outer_square = (
                        inner_square + a * square,
                        outer_square + b * square,
                    )
            inner, outer = 1 / (inner + 1e-9), 1 / (outer + 1e-9)
            ir, ig, ib, er, eg, eb = (
                ir * inner,
                ig * inner,
                ib * inner,
                er * outer,
                eg * outer,
                eb * outer,
            )
            to_inner, to_outer = ir * ir + ig * ig + ib * ib, er * er + eg * eg + eb * eb
            contrast = (ir - er) ** 2 + (ig - eg) ** 2 + (ib - eb) ** 2
            variance = inner_square * inner - to_inner + outer_square * outer - to_outer
            trust = contrast / (contrast + variance + _NOISE)
            on_line = min(max((to_outer - to_inner) / (2 * contrast + 1e-9), -0.5), 0.5)
            share = 0.5 + 1.1 * trust * on_line + (2 - 1.8 * trust) * (rough[y, x] / 255 - 0.5)
            matte[y, x] = int(min(max(share, 0.0), 1.0) * 255 + 0.5)


def _fitted(image: Pixels, window: Box, coarser: Pixels) -> Pixels:
    x0, y0, x1, y1 = window
    rough = enlarged(coarser, (x1 - x0, y1 - y0))
    matte, rows = rough.copy(), image[y0:y1].view()
    rows.flags.writeable = False  # as Pillow's arrays are, so that the kernel compiles once
    fit = partial(_fit_edge, rows, x0, rough, matte)
    parallel_ranges(lambda *span: fit(np.empty(x1 - x0, int), *span), len(rough), _ROWS_PER_TASK)
    return matte


def enlarge_matte(rgb: Pixels, window: Box, matte: Pixels) -> Pixels:
    """The matte of a `window` at full resolution, from one of any size."""
    size = window[2] - window[0], window[3] - window[1]
    matte = resize(matte, (min(size[0], matte.shape[1]), min(size[1], matte.shape[0])))
    growth = np.max(np.divide(size, size_of(matte)))
    halves: list[Pixels] = []
    while growth / 2 ** len(halves) > _LARGEST_STEP:
        halves.append(reduced(halves[-1], 2) if halves else kept(reduced, rgb, 2, window))
    for half in reversed(halves):
        matte = _fitted(half, (0, 0, *size_of(half)), matte)
    return _fitted(rgb, window, matte)
