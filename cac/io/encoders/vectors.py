"""What SVG and Lottie share: the drawings of all frames, as fitted curves with few keyframes."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.io.encoders.beziers import fit_beziers
from cac.io.encoders.encoder import AnimationFrame, Encoder
from cac.io.encoders.keyframes import Keyframe, keyframes
from cac.morphing.artwork.painting import Patch

_TOLERANCE = {"draft": 1 / 250, "standard": 1 / 800, "best": 1 / 3000}  # of the longer side
_COLOUR_TOLERANCE = 2


class Figure(NamedTuple):
    """A `Patch` over time. Lengths are in pixels from the canvas's corner."""

    curves: list[Keyframe]
    """Each value holds the points of all its Bézier curves."""
    starts: list[int]
    """Where each curve but the first starts among them."""
    colour: list[Keyframe]
    width: list[Keyframe] | None
    details: list["Figure"]


class VectorScene(NamedTuple):
    """One morph."""

    frames: range
    figures: list[Figure]


class VectorEncoder(Encoder):
    """Keeps one morph's drawings at a time, and leaves `scenes` for `finish` to write."""

    def open(self, resources: ExitStack) -> None:
        self.scenes: list[VectorScene] = []
        self.frames = 0
        self.tolerance = _TOLERANCE[self.settings.quality] * max(self.size)
        self._shown: dict[int, list[Patch]] = {}
        self._stops: set[int] = set()

    def preview(self, pictures: Iterable[AnimationFrame]) -> None:
        self.end_scene()

    def pack(self, picture: AnimationFrame) -> list[Patch]:
        return picture.drawing

    def write(self, packed: list[Patch], repeats: int, key: bool) -> None:
        for frame in self.frames, self.frames + repeats - 1:
            self._shown[frame] = packed
            if key or repeats > 1:
                self._stops.add(len(self._shown) - 1)
        self.frames += repeats

    def end_scene(self) -> None:
        """Fit the drawings that have arrived since the last scene."""
        if self._shown:
            self._stops |= {0, len(self._shown) - 1}
            figures = self._figures(list(self._shown.values()))
            self.scenes.append(VectorScene(range(min(self._shown), self.frames), figures))
        self._shown, self._stops = {}, set()

    def _track(self, values: Sequence[Array | float | None], tolerance: float) -> list[Keyframe]:
        return keyframes(list(self._shown), np.array(values), sorted(self._stops), tolerance)

    def _figures(self, drawings: Sequence[Sequence[Patch]]) -> list[Figure]:
        figures = []
        for patches in zip(*drawings, strict=True):
            points = [np.concatenate(patch.lines) + (0.5 + 0.5j) for patch in patches]
            keys = self._track(points, self.tolerance)
            starts = np.cumsum([len(line) for line in patches[0].lines])[:-1]
            lines = np.split(np.array([key.value for key in keys]), starts, axis=1)
            fitted = [fit_beziers(line, self.tolerance) for line in lines]
            is_filled = patches[0].width is None
            figures.append(
                Figure(
                    [key._replace(value=z) for key, z in zip(keys, np.hstack(fitted), strict=True)],
                    np.cumsum([curve.shape[1] for curve in fitted])[:-1].tolist(),
                    self._track([patch.colour for patch in patches], _COLOUR_TOLERANCE),
                    None if is_filled else self._track([p.width for p in patches], self.tolerance),
                    self._figures([patch.details for patch in patches]),
                )
            )
        return figures
