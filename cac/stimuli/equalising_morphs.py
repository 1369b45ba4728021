"""Keeping every frame between two equalised objects equalised.

Left alone, the shapes in between would differ in area, and mixed pictures would lose contrast.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from cac.arrays import Floats, Pixels, Size
from cac.imaging.colour import flatten
from cac.lazy import once
from cac.morphing.canvas import Placement
from cac.morphing.renderer import Shape
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.looks import TONES, oval_cover, silhouette, through, with_tone
from cac.stimuli.measures import Moments, Targets, moments, similarity, turn_towards

_LEVELS_KEPT = 256


@dataclass(frozen=True, eq=False)
class FrameEqualiser:
    """The `Equaliser` of two stimuli of one set."""

    targets: Targets
    settings: StimulusSettings
    aligned: bool
    """Whether both objects' long axes were laid along the set's."""
    size: Size
    placement: Placement
    background: str
    _measured: dict[float, Moments] = field(default_factory=dict)
    """Recent results of `_measure`, which a step's frame, mask and outline all need."""

    @once
    def _cover(self) -> Floats:
        x, y, *sides = self.targets["oval"]
        oval = [*self.placement.to_canvas((x, y)), *(self.placement.scale * np.array(sides))]
        return oval_cover(self.size, oval)

    def masked(self, matte: Pixels) -> Pixels:
        return np.rint(matte * self._cover).astype(np.uint8) if "oval" in self.targets else matte

    def finish(self, frame: Callable[[], Pixels], matte: Callable[[], Pixels]) -> Pixels:
        if self.settings.look == "silhouette":
            flat = silhouette(self.masked(matte()), self.settings.silhouette_colour)
            clear = self.background in ("transparent", "blend", "first")
            return flat if clear else flatten(flat, self.background)
        picture = frame()
        if "oval" in self.targets:
            picture = through(picture, self._cover, self.background)
        if self.targets.keys() & TONES:
            return with_tone(picture, self.masked(matte()), self.targets, self.placement.scale)
        return picture

    def pose(self, t: float, matte: Callable[[Shape], Pixels]) -> Floats | None:
        """The move that brings the object at level `t` back to its set's size, place and axis."""
        moves = self.aligned or "area" in self.targets or self.targets.get("centred")
        if not moves or t in (0, 1):
            return None
        if len(self._measured) > _LEVELS_KEPT:
            self._measured.clear()
        found = self._measured.get(t) or self._measure(t, matte)
        if found is None:
            return None
        self._measured[t] = found
        targets = self.targets
        scale, turn, to = 1.0, 0.0, (found.x, found.y)
        if "area" in targets:
            scale = self.placement.scale * math.sqrt(targets["area"] / found.area)
        if self.aligned:
            turn = turn_towards(targets["angle"], found.angle, found.elongation)
        if targets["centred"]:
            to = self.placement.to_canvas((np.array(targets["canvas"]) - 1) / 2).tolist()
        return similarity(scale, turn, (found.x, found.y), to)

    def _measure(self, t: float, matte: Callable[[Shape], Pixels]) -> Moments | None:
        """Where the object lies at level `t` if it is left alone."""
        mask = matte(Shape(t)) >= 128
        if not (mask[[0, -1]].any() or mask[:, [0, -1]].any()):
            return moments(mask) if mask.any() else None
        # Part of it is off the canvas, so it is measured at half its size.
        x, y = (np.array(self.size) - 1) / 2
        mask = matte(Shape(t, similarity(0.5, 0, (x, y), (x, y)))) >= 128
        if not mask.any():
            return None
        half = moments(mask)
        return half._replace(area=4 * half.area, x=2 * half.x - x, y=2 * half.y - y)
