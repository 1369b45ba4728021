"""The moving outline as an animated SVG, which needs no script and so plays in an `<img>`."""

from contextlib import ExitStack

import numpy as np

from cac.arrays import Points
from cac.geometry.contours import arc_lengths, resample
from cac.io.encoders.encoder import AnimationFrame, Encoder

_POINTS_ACROSS = {"draft": 60, "standard": 180, "best": 720}  # along the canvas's longer side
_SUBPIXELS = 10  # whole numbers in tenths of a pixel are shorter than decimals


def _path(outline: Points, spacing: float) -> str:
    """A closed path through about one point for each `spacing` pixels of the outline."""
    perimeter = arc_lengths(outline)[-1]
    count = min(len(outline), max(12, round(perimeter / spacing)))
    # SVG puts pixel corners on integers, not centres.
    points = np.rint((resample(outline, count) + 0.5) * _SUBPIXELS).astype(int)
    steps = " ".join(map(str, np.diff(points, axis=0).ravel().tolist())).replace(" -", "-")
    return f"M{points[0, 0]} {points[0, 1]}l{steps}z"


class SvgEncoder(Encoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("w", encoding="ascii", newline=""))
        self._frames = 0

    def pack(self, picture: AnimationFrame) -> str:
        spacing = max(self.size) / _POINTS_ACROSS[self.settings.quality]
        return "".join(_path(outline, spacing) for outline in picture.outlines) or "M0 0"

    def write(self, packed: str, repeats: int, key: bool) -> None:
        if not self._frames:
            width, height = self.size
            self._file.write(
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                f'viewBox="0 0 {width * _SUBPIXELS} {height * _SUBPIXELS}">\n'
                f'<path fill="none" fill-rule="evenodd" stroke="currentColor" '
                f'stroke-width="{max(self.size) * _SUBPIXELS / 200:g}" stroke-linejoin="round" '
                f'd="{packed}">\n<animate attributeName="d" values="'
            )
        for _ in range(repeats):
            self._file.write((";\n" if self._frames else "") + packed)
            self._frames += 1

    def finish(self) -> None:
        self._file.write(
            f'"\ncalcMode="discrete" dur="{self._frames / self.settings.fps:.4f}s" '
            'repeatCount="indefinite"/>\n</path>\n</svg>\n'
        )
