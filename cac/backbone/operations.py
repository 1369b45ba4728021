"""A transformer's operations on a block: 16 tokens, one to a lane, as (features, 16) float32.

Every product is of bytes. Attention's are too, for a head's keys and values are rounded into two
matrices like the learned ones. Each token is rounded to a range of its own.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from cac.arrays import Array, Floats
from cac.backbone.parameters import FEATURES, HEADS, Linear
from cac.kernels import kernel
from cac.kernels.byte_products import LARGEST_WEIGHT, level_offset, multiply
from cac.kernels.fours import WHOLE, as_bytes, load_four, transposed
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    from_bit_patterns,
    greater,
    lane_numbers,
    largest,
    lesser,
    load,
    prefetch,
    repeat,
    root,
    store,
    summed,
    to_float,
    truncate,
    where,
)

HEAD = FEATURES // HEADS
Range: TypeAlias = tuple[Lanes, Lanes]
"""What level 0 stands for in each lane, and what each further level adds."""

_ONE = 2.0**23  # added to the bits of a float32, it doubles it
_BITS_OF_255 = float(np.float32(255).view(np.int32))
_BITS_PER_LOGIT = _ONE * math.log2(math.e) / math.sqrt(HEAD)
_NEVER = -1e20  # the logit of a token that only fills up the last block


class Scratch(NamedTuple):
    """Room for one thread's work."""

    floats: Floats
    levels: Array
    sums: Array


@kernel(inline=True)
def _extremes(floats: Floats, count: int) -> tuple[Lanes, Lanes]:
    low = high = load(floats, 0)
    for quad in range(count // 4):
        a, b, c, d = load_four(floats, 4 * WIDTH * quad)
        low = lesser(low, lesser(lesser(a, b), lesser(c, d)))
        high = greater(high, greater(greater(a, b), greater(c, d)))
    return low, high


@kernel
def to_levels(floats: Floats, count: int, levels: Array) -> Range:
    """Round the first features to bytes."""
    low, high = _extremes(floats, count)
    step = (high - low) * (1 / 255) + 1e-9
    gain, offset = 1.0 / step, low / step
    for quad in range(count // 4):
        a, b, c, d = load_four(floats, 4 * WIDTH * quad)
        a, b, c, d = a * gain - offset, b * gain - offset, c * gain - offset, d * gain - offset
        store(levels, WIDTH * quad, as_bytes(a, b, c, d))
    return low, step


@kernel
def apply(linear: Linear, layer: int, scratch: Scratch, given: Range, made: Floats) -> None:
    """Map the scratch's levels to floats."""
    (weights, terms, in_runs), (_, levels, sums), step = linear, scratch, given[1]
    _, groups, depth, _ = weights.shape
    low, own = given[0] + step * level_offset(), np.uint64(layer)
    for group in range(groups):
        multiply(weights, layer * groups + group, levels, depth, sums, in_runs)
        for row in range(WIDTH):
            k = np.uint64(group * WIDTH + row)
            product = to_float(load(sums, row * WIDTH)) * step * terms[own, 0, k]
            store(made, np.int64(k) * WIDTH, product + (low * terms[own, 1, k] + terms[own, 2, k]))


@kernel
def add_applied(linear: Linear, layer: int, scratch: Scratch, given: Range, block: Floats) -> None:
    """Add what `apply` makes to a block."""
    apply(linear, layer, scratch, given, scratch.floats)
    for at in range(0, FEATURES * WIDTH, WIDTH):
        store(block, at, load(block, at) + load(scratch.floats, at))


@kernel
def normalise(block: Floats, norm: Floats, made: Floats) -> None:
    """Layer normalisation, with (384, 2) gains and biases."""
    total = squares = repeat(0.0)
    for quad in range(FEATURES // 4):
        a, b, c, d = load_four(block, 4 * WIDTH * quad)
        total = total + ((a + b) + (c + d))
        squares = squares + ((a * a + b * b) + (c * c + d * d))
    mean = total * (1 / FEATURES)
    gain = 1.0 / root(greater(squares * (1 / FEATURES) - mean * mean, 0.0) + 1e-6)
    for k in range(FEATURES):
        store(made, k * WIDTH, (load(block, k * WIDTH) - mean) * gain * norm[k, 0] + norm[k, 1])


@kernel(inline=True)
def activate(floats: Floats, count: int) -> None:
    """GELU, within 0.001: the positive part, less a dip that is the same on both sides."""
    for at in range(0, count * WIDTH, WIDTH):
        x = load(floats, at)
        a = lesser(greater(x, 0.0 - x), 3.5)
        dip = ((0.00217879 * a - 0.02106633) * a + 0.05520994) * a + 0.0569022
        store(floats, at, greater(x, 0.0) - ((dip * a - 0.44488424) * a + 0.51027205) * a)


@kernel(inline=True)
def _share(logit: Lanes, offset: Lanes) -> Lanes:
    """An exponential that is straight between powers of two (Schraudolph 1999)."""
    return from_bit_patterns(truncate(greater(logit * _BITS_PER_LOGIT + offset, 30 * _ONE)))


@kernel(inline=True)
def to_shares(logits: Floats, count: int, levels: Array) -> Range:
    """Round the softmax to bytes. What is rounded away goes to the mean of the values."""
    offset = _BITS_OF_255 - _extremes(logits, count)[1] * _BITS_PER_LOGIT
    total = zero = repeat(0.0)
    for quad in range(count // 4):
        a, b, c, d = load_four(logits, 4 * WIDTH * quad)
        a, b, c, d = _share(a, offset), _share(b, offset), _share(c, offset), _share(d, offset)
        total = total + ((a + b) + (c + d))
        store(levels, WIDTH * quad, as_bytes(a, b, c, d))
    return zero, 1.0 / total


@kernel
def _round_in_place(read: Floats, first: int, terms: Floats) -> None:
    """Make a head's features whole weights about their means, and fill their (3, 64) terms."""
    stride = read.shape[1] * WIDTH
    for k in range(HEAD):
        start, total = (first + k) * WIDTH, repeat(0.0)
        low = high = load(read, start)
        for at in range(start, read.size, stride):
            prefetch(read, at + 2 * WIDTH)
            x = load(read, at)
            total, low, high = total + x, lesser(low, x), greater(high, x)
        mean, total = summed(total) / (len(read) * WIDTH), repeat(0.0)
        step = largest(greater(high - mean, mean - low)) / LARGEST_WEIGHT + 1e-9
        for at in range(start, read.size, stride):
            x = ((load(read, at) - mean) * (1 / step) + WHOLE) - WHOLE
            total = total + x
            store(read, at, x)
        terms[0, k], terms[1, k], terms[2, k] = step, step * summed(total), mean


@kernel(inline=True)
def offer(read: Floats, head: int, count: int, keys: Linear, values: Linear) -> None:
    """Make a head's matrices from (blocks, 3 * 384, 16) queries, keys and values, which it spoils.

    The keys' means are the same for every key, and their steps go into the queries.
    """
    blocks, stride, terms = len(read), read.shape[1] * WIDTH, values.terms[head]
    one, zero, queries = repeat(1.0), repeat(0.0), head * HEAD * WIDTH
    _round_in_place(read, FEATURES + head * HEAD, terms)
    for block in range(blocks):
        start, total = block * stride + queries, zero
        for k in range(HEAD):
            store(read, start + k * WIDTH, load(read, start + k * WIDTH) * terms[0, k])
        for quad in range(HEAD // 4):
            four = load_four(read, start + (FEATURES + 4 * quad) * WIDTH)
            total = total + four[0] + four[1] + four[2] + four[3]
            at = ((head * blocks + block) * HEAD // 4 + quad) * WIDTH
            store(keys.weights, at, as_bytes(*four))
        at, is_token = (3 * head * blocks + block) * WIDTH, lane_numbers() < count - block * WIDTH
        store(keys.terms, at, one)
        store(keys.terms, at + blocks * WIDTH, total)
        store(keys.terms, at + 2 * blocks * WIDTH, where(is_token, zero, _NEVER))
    _round_in_place(read, 2 * FEATURES + head * HEAD, terms)
    for group in range(head * HEAD // WIDTH, (head + 1) * HEAD // WIDTH):
        for quad in range(4 * blocks):
            at = quad // 4 * stride + (2 * FEATURES + group * WIDTH) * WIDTH + quad % 4 * 4
            four = transposed(read, at)
            store(values.weights, (4 * blocks * group + quad) * WIDTH, as_bytes(*four))
