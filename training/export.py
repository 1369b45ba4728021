"""Writes the fitted networks into the package as ONNX graphs, whose inputs are named planes."""

import torch
from torch import Tensor, nn

from cac.backbone.parameters import FEATURES, HEADS
from cac.segmentation.finder.looks import network_file
from cac.segmentation.finder.planes import PIXELS
from training.looks import principal_axes
from training.networks import EDGE_PLANES, HIDDEN, SEED_PLANES, EdgeNetwork, Head


class _ShippedHead(nn.Module):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head
        self.axes = [[torch.tensor(part) for part in pair] for pair in principal_axes().values()]

    def forward(self, attention: Tensor, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        layers, planes = inputs[: len(self.axes)], inputs[len(self.axes) :]
        parts = [(x - mean) @ matrix for x, (mean, matrix) in zip(layers, self.axes, strict=True)]
        odds, hidden, _ = self.head(torch.cat(parts, dim=1), attention, torch.stack(planes)[None])
        return odds[0, 0], hidden[0]


class _ShippedEdge(nn.Module):
    def __init__(self, edge: EdgeNetwork) -> None:
        super().__init__()
        self.edge = edge

    def forward(self, hidden: Tensor, *planes: Tensor) -> Tensor:
        return self.edge(torch.stack(planes)[None], hidden[None])[0, 0]


def _write(name: str, network: nn.Module, shapes: dict[str, dict[str, int]]) -> None:
    """`shapes` names the axes of each input; those of `rows`, `columns` and the like may vary."""
    fixed = ("features", "heads", "units")
    torch.onnx.export(
        network.eval(),
        tuple(torch.rand(*shape.values()) for shape in shapes.values()),
        network_file(name),
        input_names=list(shapes),
        dynamic_axes={
            given: {n: axis for n, axis in enumerate(shape) if axis not in fixed}
            for given, shape in shapes.items()
        },
        opset_version=17,
        dynamo=False,
    )


def export(head: Head, edge: EdgeNetwork) -> None:
    """Replace the package's two graphs."""
    grid, pixels = {"rows": 5, "columns": 7}, {"height": 5 * PIXELS, "width": 7 * PIXELS}
    layers = {f"layer{n}": {"tokens": 1 + 5 * 7, "features": FEATURES} for n in principal_axes()}
    planes = dict.fromkeys(SEED_PLANES, grid)
    _write("head", _ShippedHead(head), {"attention": grid | {"heads": HEADS}} | layers | planes)
    planes = dict.fromkeys(EDGE_PLANES, pixels)
    _write("edge", _ShippedEdge(edge), {"hidden": {"units": HIDDEN} | grid} | planes)
