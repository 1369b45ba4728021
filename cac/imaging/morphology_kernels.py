"""The loops of `morphology`, apart so that reading an image need not import numba."""

from cac.arrays import Array, Indices
from cac.kernels import kernel


@kernel(inline=True)
def _pick(a: Array, b: Array, c: Array, largest: bool, out: Array) -> None:
    for i in range(len(out)):
        out[i] = max(a[i], b[i], c[i]) if largest else min(a[i], b[i], c[i])


@kernel
def extreme_of_nine(
    rows: Array, channels: int, step: int, largest: bool, line: Array, out: Array
) -> None:
    """The extreme of each cell and the eight that lie `step` away, or at the frame if nearer."""
    height, width = rows.shape
    pad = step * channels
    middle = line[pad : pad + width]
    for y in range(height):
        _pick(rows[max(y - step, 0)], rows[y], rows[min(y + step, height - 1)], largest, middle)
        for i in range(pad):
            line[pad - 1 - i] = line[pad - 1 - i + channels]
            line[pad + width + i] = line[pad + width + i - channels]
        _pick(line, middle, line[2 * pad :], largest, out[y])


@kernel
def number_runs(starts: Indices, stops: Indices, width: int, slack: int, pieces: Indices) -> int:
    """Give touching runs one number, from 1 in reading order, and return the count.

    Runs are spans of a flattened grid whose rows each end in an empty cell. `pieces` starts as
    each run's own index. A `slack` of 1 joins diagonal neighbours.
    """
    first = 0
    for run in range(len(starts)):
        while stops[first] + slack <= starts[run] - width:
            first += 1
        above, own = first, run
        while starts[above] < stops[run] + slack - width and above < run:
            other = above
            while pieces[other] != other:
                pieces[other] = pieces[pieces[other]]
                other = pieces[other]
            pieces[max(own, other)] = own = min(own, other)
            above += 1
    count = 0
    for run in range(len(starts)):
        if pieces[run] == run:
            count += 1
            pieces[run] = count
        else:
            pieces[run] = pieces[pieces[run]]
    return count
