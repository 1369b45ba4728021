"""Animated SVG, which needs no script and so plays in an `<img>`."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from cac.arrays import Array
from cac.geometry.complex_plane import as_real
from cac.io.encoders.keyframes import LINEAR, Keyframe
from cac.io.encoders.vectors import Figure, VectorEncoder, VectorScene


def _numbers(values: Array) -> str:
    return " ".join(map(str, as_real(values).astype(int).ravel().tolist())).replace(" -", "-")


def _hex(colour: Array) -> str:
    return "#" + bytes(np.rint(colour[:3]).astype(np.uint8)).hex()


class SvgEncoder(VectorEncoder):
    def finish(self) -> None:
        self.end_scene()
        self._units = math.ceil(2 / self.tolerance)  # to a pixel: whole numbers are shortest
        self._names = count()
        width, height = self.size
        body = "".join(part for scene in self.scenes for part in self._scene(scene))
        # Files that are inlined in one page share its ids.
        body = body.replace("@", f"c{zlib.crc32(body.encode()):x}-")
        self.path.write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width * self._units} {height * self._units}" '
            f'stroke-linecap="round" stroke-linejoin="round">\n{body}</svg>\n',
            encoding="ascii",
            newline="",
        )

    def _scene(self, scene: VectorScene) -> Iterator[str]:
        yield "<g>"
        if len(self.scenes) > 1:
            # Just before each frame's time, which a clock that is rounded may otherwise miss.
            frames = [max(frame - 0.01, 0) for frame in (0, scene.frames.start, scene.frames.stop)]
            yield self._animate(
                "display", frames, ["none", "inline", "none"], 'calcMode="discrete"'
            )
        for figure in scene.figures:
            yield from self._figure(figure)
        yield "</g>\n"

    def _figure(self, figure: Figure) -> Iterator[str]:
        def path(points: Array) -> str:
            curves = np.split(np.round(points * self._units), figure.starts)
            return "".join(
                f"M{_numbers(z[:1])}c{_numbers(z[1:] - z[:-1:3].repeat(3))}" for z in curves
            )

        paint = "fill" if figure.width is None else "stroke"
        shape = [self._attribute("d", figure.curves, path)]
        ink = [self._attribute(paint, figure.colour, _hex)]
        if any(key.value[3] < 255 for key in figure.colour):
            ink.append(self._attribute("opacity", figure.colour, lambda c: f"{c[3] / 255:.3f}"))
        if figure.width:
            width = self._attribute(
                "stroke-width", figure.width, lambda w: f"{w * self._units:.1f}"
            )
            ink += [width, ('fill="none"', "")]
        if not figure.details:
            yield _element("path", ink + shape)
            return
        name = f"@{next(self._names)}"
        yield f'<clipPath id="{name}">{_element("path", shape)}</clipPath>'
        yield f'<g clip-path="url(#{name})">'
        yield _element("rect", [('width="100%" height="100%"', ""), *ink])
        for detail in figure.details:
            yield from self._figure(detail)
        yield "</g>"

    def _attribute(
        self, name: str, keys: Sequence[Keyframe], written: Callable[[Array], str]
    ) -> tuple[str, str]:
        """An attribute as it starts, for viewers that show a still, and what animates it."""
        still = f'{name}="{written(keys[0].value)}"'
        if len(keys) == 1:
            return still, ""
        if keys[0].frame:
            keys = [Keyframe(0, keys[0].value), *keys]
        if np.array_equal(keys[-1].value, keys[-2].value):
            keys = keys[:-1]
        keys = [*keys, Keyframe(self.frames, keys[-1].value)]
        pace = ""
        if any(key.easing != LINEAR for key in keys):
            curves = ";".join(" ".join(f"{x:g}" for x in key.easing) for key in keys[:-1])
            pace = f'calcMode="spline" keySplines="{curves}"'
        values = [written(key.value) for key in keys]
        return still, self._animate(name, [key.frame for key in keys], values, pace)

    def _animate(self, name: str, frames: Sequence[float], values: Sequence[str], pace: str) -> str:
        times = ";".join(f"{frame / self.frames:.6f}".rstrip("0").rstrip(".") for frame in frames)
        return (
            f'<animate attributeName="{name}" dur="{self.frames / self.settings.fps:.4f}s" '
            f'repeatCount="indefinite" keyTimes="{times}" {pace} values="{";".join(values)}"/>'
        )


def _element(tag: str, attributes: Sequence[tuple[str, str]]) -> str:
    stills, animations = zip(*attributes, strict=True)
    return f"<{tag} {' '.join(stills)}>{''.join(animations)}</{tag}>\n"
