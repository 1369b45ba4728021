"""Lottie, as JSON or zipped as dotLottie."""

import json
import math
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from cac.arrays import Array
from cac.geometry.complex_plane import as_real
from cac.io.encoders.keyframes import Keyframe
from cac.io.encoders.vectors import Figure, VectorEncoder

Json: TypeAlias = dict[str, Any]

_COMPOSITION, _SHAPES = 0, 4  # kinds of layer
_ROUND = 2


def _property(keys: Sequence[Keyframe], written: Callable[[Array], Any]) -> Json:
    if len(keys) == 1:
        return {"a": 0, "k": written(keys[0].value)}
    listed = []
    for key in keys:
        value, (x1, y1, x2, y2) = written(key.value), key.easing
        start = value if isinstance(value, list) else [value]
        listed.append(
            {"t": key.frame, "s": start, "o": {"x": x1, "y": y1}, "i": {"x": x2, "y": y2}}
        )
    return {"a": 1, "k": listed}


def _still(value: object) -> Json:
    return {"a": 0, "k": value}


class LottieEncoder(VectorEncoder):
    def finish(self) -> None:
        self.path.write_bytes(self._document())

    def _document(self) -> bytes:
        self.end_scene()
        self._assets: list[Json] = []
        layers = [x for scene in self.scenes for x in self._layers(scene.figures, scene.frames)]
        timing = {"fr": self.settings.fps, "ip": 0, "op": self.frames}
        content = {"w": self.size[0], "h": self.size[1], "assets": self._assets, "layers": layers}
        return json.dumps({"v": "5.7.0"} | timing | content, separators=(",", ":")).encode()

    def _layers(self, figures: Sequence[Figure], frames: range) -> list[Json]:
        """From the top down. Details are a composition, with their figure as its matte."""
        placed = {"a": _still([0, 0]), "p": _still([0, 0]), "s": _still([100, 100])}
        placed |= {"r": _still(0), "o": _still(100)}
        common = {"ip": frames.start, "op": frames.stop, "st": 0, "ks": placed}
        layers: list[Json] = []
        for figure in reversed(figures):
            layers.append({"ty": _SHAPES, "shapes": self._shapes(figure)} | common)
            if figure.details:
                whole = {"ty": "rc", "p": _still([side / 2 for side in self.size])}
                whole |= {"s": _still(self.size), "r": _still(0)}
                under = {"ty": _SHAPES, "shapes": [whole, layers[-1]["shapes"][-1]]} | common
                inside = [*self._layers(figure.details, frames), under]
                self._assets.append({"id": (name := f"c{len(self._assets)}"), "layers": inside})
                layers[-1]["td"] = 1
                matted = {"ty": _COMPOSITION, "refId": name, "tt": 1}
                layers.append(matted | {"w": self.size[0], "h": self.size[1]} | common)
        return layers

    def _shapes(self, figure: Figure) -> list[Json]:
        shapes = [
            {"ty": "sh", "ks": _property(figure.curves, partial(self._curve, figure, index))}
            for index in range(len(figure.starts) + 1)
        ]
        is_opaque = all(key.value[3] == 255 for key in figure.colour)
        ink = {
            "c": _property(figure.colour, lambda c: [*(c[:3] / 255).round(3).tolist(), 1]),
            "o": _property(figure.colour[: 1 if is_opaque else None], lambda c: round(c[3] / 2.55)),
        }
        if figure.width is None:
            return [*shapes, {"ty": "fl", "r": 1} | ink]
        width = _property(figure.width, lambda w: round(float(w), 2))
        return [*shapes, {"ty": "st", "w": width, "lc": _ROUND, "lj": _ROUND} | ink]

    def _curve(self, figure: Figure, index: int, points: Array) -> Json:
        digits = max(0, math.ceil(-math.log10(self.tolerance / 2)))

        def listed(values: Array) -> list[list[float]]:
            pairs = as_real(values).round(digits).tolist()
            return [[int(x) if x.is_integer() else x for x in pair] for pair in pairs]

        z = np.split(points, figure.starts)[index]
        before, after = np.append(0, z[2::3] - z[3::3]), np.append(z[1::3] - z[:-1:3], 0)
        return {
            "c": figure.width is None,
            "v": listed(z[::3]),
            "i": listed(before),
            "o": listed(after),
        }


class DotLottieEncoder(LottieEncoder):
    def finish(self) -> None:
        manifest = {"version": "1.0", "animations": [{"id": "morph", "loop": True}]}
        with zipfile.ZipFile(self.path, "w") as archive:
            # A bare ZipInfo has a fixed date, so the bytes are the same on every run.
            for name, content in (
                ("manifest.json", json.dumps(manifest).encode()),
                ("animations/morph.json", self._document()),
            ):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
