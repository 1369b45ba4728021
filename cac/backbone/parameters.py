"""The published weights of DINOv2-small (Oquab et al. 2024), rounded to bytes for the kernels."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file

from cac.arrays import Array, Floats
from cac.backbone.weights import Weights
from cac.errors import CacError
from cac.kernels.byte_products import LARGEST_TOTAL, LARGEST_WEIGHT, RUN
from cac.kernels.cache import keep
from cac.kernels.lanes import WIDTH

PATCH, FEATURES, HEADS, DEPTH = 14, 384, 6, 12
TRAINED_GRID = 37
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_LINEAR_MAPS = "reading", "mixing", "widening", "narrowing"


class Linear(NamedTuple):
    """A matrix and a bias for each layer."""

    weights: Array
    """(layers, outputs / 16, inputs / 4, 16) int32, as `multiply` takes them."""
    terms: Floats
    """(layers, 3, outputs): the size of a weight of 1, the sum of the weights, and the bias."""
    in_runs: bool = False
    """Whether the weights are rounded for `multiply` to take in runs."""


class Parameters(NamedTuple):
    """All that the transformer has learned."""

    embedding: Linear
    """Its two layers are added: the second has what rounding took from the first."""
    reading: Linear
    """Gives the queries, keys and values."""
    mixing: Linear
    widening: Linear
    narrowing: Linear
    norms: Floats
    """(25, 384, 2): the gain and the bias of the two in each layer, and of the last."""
    positions: Floats
    """(1 + 37 * 37, 384): the class token, and what is added to each patch."""


def _fills_runs(inputs: int) -> bool:
    return inputs % (4 * RUN) == 0


def _rounded(matrix: Floats) -> tuple[Floats, Floats]:
    """Whole weights, and the (outputs, 1) size of each row's."""
    if _fills_runs(matrix.shape[1]):
        terms = matrix.reshape(len(matrix), -1, RUN, 2, 2).transpose(2, 4, 0, 1, 3)
        terms = terms.reshape(2 * RUN, len(matrix), -1)
        totals = (abs(terms).sum(axis=0) + abs(terms.sum(axis=0))) / 2  # of the heavier sign
        step = totals.max(axis=1, keepdims=True) / (LARGEST_TOTAL - RUN)  # rounding adds to them
    else:
        step = abs(matrix).max(axis=1, keepdims=True) / LARGEST_WEIGHT
    step += 1e-12
    return np.rint(matrix / step), step


def _linear(name: str, layers: list[tuple[Floats, Floats]]) -> dict[str, Array]:
    weights, terms = [], []
    for matrix, bias in layers:
        whole, step = _rounded(matrix)
        fours = whole.astype(np.int8, order="C").view(np.int32)
        weights.append(fours.reshape(-1, WIDTH, fours.shape[1]).swapaxes(1, 2).copy())
        terms.append([step[:, 0], step[:, 0] * whole.sum(axis=1), bias])
    return {f"{name}.weights": np.array(weights), f"{name}.terms": np.array(terms, np.float32)}


def _prepared(published: dict[str, Floats]) -> dict[str, Array]:
    def pair(name: str, gain: Floats | float = 1) -> tuple[Floats, Floats]:
        return (published[f"{name}.weight"].T * gain).T, published[f"{name}.bias"] * gain

    def balanced(norm: str, *readers: str) -> tuple[Floats, Floats]:
        """Move half of a norm's range into the matrix that reads it (SmoothQuant, Xiao et al.
        2023). The products are the same, and a few loud channels no longer drown the rest."""
        gain, bias = pair(norm)
        scale = np.sqrt(np.abs(gain) + np.abs(bias) / 3 + 1e-3)
        norms.append((gain / scale, bias / scale))
        matrix, bias = map(np.concatenate, zip(*map(pair, readers), strict=True))
        return matrix * scale, bias

    norms: list[tuple[Floats, Floats]] = []
    layers = []
    for name in (f"encoder.layer.{number}" for number in range(DEPTH)):
        gains = [published[f"{name}.layer_scale{k}.lambda1"] for k in (1, 2)]
        readers = (f"{name}.attention.attention.{part}" for part in ("query", "key", "value"))
        reading = balanced(f"{name}.norm1", *readers)
        mixing = pair(f"{name}.attention.output.dense", gains[0])
        widening = balanced(f"{name}.norm2", f"{name}.mlp.fc1")
        layers.append((reading, mixing, widening, pair(f"{name}.mlp.fc2", gains[1])))
    norms.append(pair("layernorm"))

    kernel, bias = pair("embeddings.patch_embeddings.projection")
    kernel = kernel.transpose(0, 2, 3, 1) / _DEVIATION
    positions = published["embeddings.position_embeddings"][0].copy()
    positions[0] += published["embeddings.cls_token"][0, 0]
    positions[1:] += bias - (kernel * _MEAN).sum(axis=(1, 2, 3))
    matrix = kernel.reshape(FEATURES, -1) / 255
    rest = matrix - np.multiply(*_rounded(matrix))
    arrays = _linear("embedding", [(matrix, 0 * bias), (rest, 0 * bias)])
    for name, each in zip(_LINEAR_MAPS, zip(*layers, strict=True), strict=True):
        arrays |= _linear(name, list(each))
    return arrays | {"norms": np.array(norms).swapaxes(1, 2).copy(), "positions": positions}


def _stored(weights: Weights) -> dict[str, Array]:
    """The arrays, made once for these weights and this code and kept in the user's cache."""
    given = weights.sha256, LARGEST_WEIGHT, RUN, LARGEST_TOTAL
    recipe = Path(__file__).read_bytes() + repr(given).encode()
    path = user_cache_path("cac") / f"backbone-{hashlib.sha256(recipe).hexdigest()[:16]}.npz"
    # A zip file has checksums, and zipfile reports damage with many kinds of exception.
    with suppress(Exception), path.open("rb") as file:
        return dict(np.load(file))
    try:
        arrays: dict[str, Any] = _prepared(
            {k: v.astype(np.float32) for k, v in load_file(weights.path).items()}
        )
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise CacError(
            f"{weights.path}: is damaged, or is not DINOv2-small ({error}). Delete it, and run "
            "'cac fetch'."
        ) from None
    np.savez(content := io.BytesIO(), **arrays)
    keep(path, content.getvalue())
    return arrays


def load_parameters(weights: Weights) -> Parameters:
    """The parameters in a file of weights."""
    arrays = _stored(weights)
    maps = {}
    for name in "embedding", *_LINEAR_MAPS:
        whole = arrays[f"{name}.weights"]
        maps[name] = Linear(whole, arrays[f"{name}.terms"], _fills_runs(4 * whole.shape[2]))
    return Parameters(**maps, norms=arrays["norms"], positions=arrays["positions"])
