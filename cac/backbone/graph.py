"""DINOv2-small (Oquab et al. 2024) as an ONNX graph, built from its published weights.

The transformer's matrix products run on 8-bit integers, which halves the time.
"""

from pathlib import Path
from typing import Any

import numpy as np

from cac.arrays import Array, Floats
from cac.errors import CacError

PATCH, WIDTH, HEADS, DEPTH = 14, 384, 6, 12
_TRAINED_GRID = 37
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# Seven bits: without VNNI, x86 sums two products in 16 bits, and eight would saturate them.
_LARGEST_WEIGHT = 63
_RUNTIME = "com.microsoft"


class _Builder:
    """Collects nodes. Each method adds some and returns the name of their result."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str | Array, to_name: str = "", **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        result = to_name or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, tokens: str, name: str, to_name: str = "") -> str:
        return self.node(
            "LayerNormalization", tokens, *self.pair(name), to_name=to_name, epsilon=1e-6
        )

    def linear(self, tokens: str, name: str, gain: Floats | float = 1, to_name: str = "") -> str:
        matrix, bias = self.pair(name)
        step = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT + 1e-12
        rounded = np.rint(matrix.T / step).astype(np.int8)
        inputs = tokens, rounded, step * gain, "", bias * gain
        return self.node("DynamicQuantizeMatMul", *inputs, to_name=to_name, domain=_RUNTIME)

    def embedding(self) -> str:
        """Pixels become a class token and one token a patch, each with its position added."""
        kernel, bias = self.pair("embeddings.patch_embeddings.projection")
        kernel = kernel.transpose(2, 3, 1, 0) / _DEVIATION[:, None]
        bias = bias - np.einsum("yxcf,c->f", kernel, _MEAN)
        matrix = (kernel.reshape(-1, WIDTH) / 255).astype(np.float32)
        positions = self.weights["embeddings.position_embeddings"]
        trained = (positions[0, 1:] + bias).astype(np.float32).reshape(_TRAINED_GRID, -1)
        rows = self.node("MatMul", "down", trained)
        rows = self.node("Reshape", rows, np.array([-1, _TRAINED_GRID, WIDTH]))
        places = self.node("Reshape", self.node("MatMul", "across", rows), np.array([1, -1, WIDTH]))
        patches = self.node("Add", self.node("MatMul", "patches", matrix), places)
        first = self.weights["embeddings.cls_token"] + positions[:, :1]
        return self.node("Concat", first, patches, axis=1)

    def balance(self, norm: str, *readers: str) -> None:
        """Move half of a norm's range into the matrices that read it (SmoothQuant, Xiao et al.
        2023). The products are the same, and a few loud channels no longer drown the rest."""
        gain, bias = self.pair(norm)
        scale = np.sqrt(np.abs(gain) + np.abs(bias) / 3 + 1e-3)
        gain /= scale
        bias /= scale
        for reader in readers:
            self.weights[f"{reader}.weight"] *= scale

    def block(self, tokens: str, layer: int) -> str:
        name = f"encoder.layer.{layer - 1}"
        gains = [self.weights[f"{name}.layer_scale{k}.lambda1"] for k in (1, 2)]
        readers = {part: f"{name}.attention.attention.{part}" for part in ("query", "key", "value")}
        self.balance(f"{name}.norm1", *readers.values())
        self.balance(f"{name}.norm2", f"{name}.mlp.fc1")
        normed = self.norm(tokens, f"{name}.norm1")
        parts = [self.linear(normed, readers[part], to_name=f"{part}{layer}") for part in readers]
        mixed = self.node("MultiHeadAttention", *parts, num_heads=HEADS, domain=_RUNTIME)
        mixed = self.linear(mixed, f"{name}.attention.output.dense", gains[0])
        tokens = self.node("Add", tokens, mixed)
        units = self.linear(self.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        units = self.node("Gelu", units, domain=_RUNTIME)
        return self.node("Add", tokens, self.linear(units, f"{name}.mlp.fc2", gains[1]))


def build_graph(path: Path, layers: tuple[int, ...]) -> bytes:
    """The serialised graph. It gives the normalised tokens of `layers`, then the last layer's
    queries and keys, each (1, 1 + patches, WIDTH). `graph_inputs` makes what it takes."""
    from onnx import TensorProto, helper
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        builder = _Builder({k: v.astype(np.float32) for k, v in load_file(path).items()})
        tokens = builder.embedding()
        for layer in range(1, DEPTH + 1):
            tokens = builder.block(tokens, layer)
            if layer in layers:
                builder.norm(tokens, "layernorm", f"layer{layer}")
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise CacError(
            f"{path}: is damaged, or is not DINOv2-small ({error}). Delete it, and run 'cac fetch'."
        ) from None
    given = ["patches", "down", "across"]
    returned = [*(f"layer{layer}" for layer in layers), f"query{DEPTH}", f"key{DEPTH}"]
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        for names in (given, returned)
    )
    graph = helper.make_graph(builder.nodes, "dinov2", inputs, outputs, builder.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def _bicubic(count: int) -> Floats:
    """(count, 37): resamples the trained positions as PyTorch does, with Keys' a = -0.75."""
    places = (np.arange(count)[:, None] + 0.5) * _TRAINED_GRID / count - 0.5
    taps = np.floor(places).astype(int) + np.arange(-1, 3)
    far = np.abs(taps - places)
    shares = np.where(far < 1, (1.25 * far - 2.25) * far**2 + 1, -0.75 * (far - 1) * (far - 2) ** 2)
    matrix = np.zeros((count, _TRAINED_GRID), np.float32)
    np.add.at(matrix, (np.arange(count)[:, None], taps.clip(0, _TRAINED_GRID - 1)), shares)
    return matrix


def graph_inputs(rgb: Array) -> dict[str, Floats]:
    """The graph's inputs for an RGB image whose sides are multiples of `PATCH`."""
    rows, columns = rgb.shape[0] // PATCH, rgb.shape[1] // PATCH
    patches = rgb.reshape(rows, PATCH, columns, -1).swapaxes(1, 2).reshape(1, rows * columns, -1)
    return {
        "patches": patches.astype(np.float32),
        "down": _bicubic(rows),
        "across": _bicubic(columns),
    }
