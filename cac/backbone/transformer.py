"""DINOv2-small, run block by block. A block goes through a whole layer within the cache.

ONNX Runtime keeps attention in floats, and takes nearly twice as long.
"""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Pixels, aligned_empty
from cac.backbone.operations import (
    HEAD,
    Scratch,
    activate,
    add_applied,
    apply,
    normalise,
    offer,
    to_levels,
    to_shares,
)
from cac.backbone.parameters import (
    DEPTH,
    FEATURES,
    HEADS,
    PATCH,
    TRAINED_GRID,
    Linear,
    Parameters,
    load_parameters,
)
from cac.backbone.weights import Weights
from cac.kernels import kernel
from cac.kernels.byte_products import in_blocks
from cac.kernels.fours import transposed
from cac.kernels.lanes import WIDTH, load, repeat, store, take
from cac.threads import core_count, idle_cores, parallel_map

LAYERS = (3, 6, 8, 9, 12)
"""Those whose tokens are given."""
_READ, _UNITS = 3 * FEATURES, 4 * FEATURES
_PLACES = np.array([LAYERS.index(n) if n in LAYERS else -1 for n in range(DEPTH + 1)])
_BLOCKS_PER_THREAD = 4


class _Tokens(NamedTuple):
    """All the blocks of one picture, on their way through the layers."""

    length: int
    pixels: Array
    """(blocks, 147, 16) int32: the bytes of each patch."""
    stream: Floats
    """(blocks, 384, 16)"""
    read: Floats
    """(blocks, 3 * 384 + 1, 16): the next layer's queries, keys and values."""
    shown: Floats
    """(layers, 16 * blocks, 384): the normalised tokens of each of `LAYERS` that is run."""
    keys: Linear
    values: Linear
    """These two have a head in place of a layer."""


@kernel(inline=True)
def _through_layer(
    model: Parameters, tokens: _Tokens, layer: int, block: int, room: Scratch
) -> None:
    (floats, levels, _), stream, read = room, tokens.stream[block], tokens.read[block]
    for head in range(HEADS):  # what it gathers takes the place of its queries
        queries = read[head * HEAD :]
        apply(tokens.keys, head, room, to_levels(queries, HEAD, levels), floats)
        shares = to_shares(floats, len(tokens.stream) * WIDTH, levels)
        apply(tokens.values, head, room, shares, queries)
    add_applied(model.mixing, layer, room, to_levels(read, FEATURES, levels), stream)
    normalise(stream, model.norms[2 * layer + 1], floats)
    apply(model.widening, layer, room, to_levels(floats, FEATURES, levels), floats)
    activate(floats, _UNITS)
    add_applied(model.narrowing, layer, room, to_levels(floats, _UNITS, levels), stream)


@kernel
def _advance(
    model: Parameters, tokens: _Tokens, start: int, stop: int, taken: Array, room: Scratch
) -> None:
    """Do some steps, of which `taken` counts the tasks that threads have begun.

    Step 0 embeds each block. Then each layer has a step for its heads, and one for its blocks.
    """
    floats, levels, _ = room
    for step in range(start, stop):
        layer = step // 2
        while True:
            task = take(taken[step:], 1)
            if task >= (HEADS if step % 2 else len(tokens.stream)):
                break
            if step % 2:
                offer(tokens.read, task, tokens.length, tokens.keys, tokens.values)
                continue
            stream, pixels = tokens.stream[task], tokens.pixels[task]
            if layer:
                _through_layer(model, tokens, layer - 1, task, room)
            else:
                for at in range(0, pixels.size, WIDTH):
                    store(levels, at, load(pixels, at))
                for part in range(2):
                    add_applied(model.embedding, part, room, (repeat(0.0), repeat(1.0)), stream)
            if step + 1 < len(taken):
                normalise(stream, model.norms[2 * layer], floats)
                read = tokens.read[task]
                apply(model.reading, layer, room, to_levels(floats, FEATURES, levels), read)
            if _PLACES[layer] >= 0:
                normalise(stream, model.norms[-1], floats)
                _write_rows(floats, tokens.shown[_PLACES[layer], task * WIDTH :])


@kernel(inline=True)
def _write_rows(block: Floats, rows: Floats) -> None:
    for first in range(0, FEATURES, WIDTH):
        for lane in range(0, WIDTH, 4):
            four = transposed(block, first * WIDTH + lane)
            for k in range(4):
                store(rows, (lane + k) * FEATURES + first, four[k])


def _resampled(values: Floats, count: int) -> Floats:
    """The trained positions along the first axis, as PyTorch's bicubic with Keys' a = -0.75."""
    places = (np.arange(count)[:, None] + 0.5) * TRAINED_GRID / count - 0.5
    taps = np.floor(places).astype(int) + np.arange(-1, 3)
    far = np.abs(taps - places)
    shares = np.where(far < 1, (1.25 * far - 2.25) * far**2 + 1, -0.75 * (far - 1) * (far - 2) ** 2)
    return np.einsum("nt,nt...->n...", np.float32(shares), values.take(taps, axis=0, mode="clip"))


def _new_matrices(outputs: int, inputs: int) -> Linear:
    weights = aligned_empty((HEADS, outputs // WIDTH, inputs // 4, WIDTH), np.int32)
    return Linear(weights, aligned_empty((HEADS, 3, outputs)))


def _new_scratch(tokens: int) -> Scratch:
    rows = max(_UNITS, tokens)
    levels, sums = (aligned_empty((count, WIDTH), np.int32) for count in (rows // 4, WIDTH))
    return Scratch(aligned_empty((rows, WIDTH)), levels, sums)


class Transformer:
    """The model. It borrows idle cores, and its results do not depend on them."""

    def __init__(self, weights: Weights) -> None:
        self._parameters = load_parameters(weights)
        self._positions = lru_cache(8)(self._placed)

    def _placed(self, rows: int, columns: int) -> Floats:
        first, trained = np.split(self._parameters.positions, [1])
        grid = _resampled(trained.reshape(TRAINED_GRID, TRAINED_GRID, -1), rows)
        grid = _resampled(grid.swapaxes(0, 1), columns).swapaxes(0, 1)
        return in_blocks(np.vstack([first, grid.reshape(-1, FEATURES)]))

    def _embedded(self, rgb: Pixels, depth: int) -> _Tokens:
        rows, columns = rgb.shape[0] // PATCH, rgb.shape[1] // PATCH
        patches = rgb.reshape(rows, PATCH, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
        pixels = in_blocks(np.pad(patches, [(1, 0), (0, 0)]).view(np.int32))
        # The spare row keeps one feature's blocks from falling on the same set of the cache.
        stream, read = (aligned_empty((len(pixels), n, WIDTH)) for n in (FEATURES, _READ + 1))
        stream[:] = self._positions(rows, columns)
        filled = len(pixels) * WIDTH
        matrices = _new_matrices(filled, HEAD), _new_matrices(HEAD, filled)
        shown = aligned_empty((_PLACES[depth] + 1, filled, FEATURES))
        return _Tokens(1 + len(patches), pixels, stream, read, shown, *matrices)

    def run(self, rgb: Pixels, depth: int) -> tuple[dict[int, Floats], Floats]:
        """The tokens and the attention of `PatchFeatures`, up to one of `LAYERS`. The picture's
        sides are multiples of `PATCH`."""
        tokens, taken = self._embedded(rgb, depth), np.zeros(2 * depth + 1, np.int64)
        threads = min(core_count(), math.ceil(len(tokens.stream) / _BLOCKS_PER_THREAD))
        rooms = [_new_scratch(len(tokens.stream) * WIDTH) for _ in range(threads)]

        def advance(start: int, stop: int) -> None:
            """Step by step while there are cores to share them, and else without the GIL."""
            while start < stop and idle_cores() > 0:
                work = partial(_advance, self._parameters, tokens, start, start + 1, taken)
                parallel_map(work, rooms)
                start += 1
            _advance(self._parameters, tokens, start, stop, taken, rooms[0])

        advance(0, 2 * depth - 1)
        attention = _attention(tokens).reshape(rgb.shape[0] // PATCH, -1, HEADS)
        advance(2 * depth - 1, 2 * depth + 1)
        return dict(zip(LAYERS, tokens.shown[:, : tokens.length], strict=False)), attention


def _attention(tokens: _Tokens) -> Floats:
    """(patches, heads): the log of each patch's share of the class token's attention."""
    query = tokens.read[0, :FEATURES, 0].reshape(HEADS, HEAD) / math.sqrt(HEAD)
    keys = tokens.read[:, FEATURES : 2 * FEATURES].reshape(-1, HEADS, HEAD, WIDTH)
    logits = np.einsum("hf,bhfl->bhl", query, keys).swapaxes(1, 2).reshape(-1, HEADS)
    logits = logits[1 : tokens.length] - logits[1 : tokens.length].max(axis=0)
    return logits - np.log(np.exp(logits).sum(axis=0))
