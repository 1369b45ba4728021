"""The morph as users have it: one that can be saved, and that keeps equalised objects so."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from cac.arrays import Floats, Pixels, Size
from cac.errors import CacError
from cac.io.files import PathLike
from cac.io.stills import flatten, write_picture
from cac.lazy import once
from cac.morphing import morph as morphing
from cac.morphing.renderer import Shape
from cac.outputs.formats import STILLS, format_of
from cac.outputs.pairs import write_files
from cac.outputs.streaming import Progress
from cac.settings.output import SaveSettings
from cac.stimuli.equalise import Stimulus
from cac.stimuli.looks import silhouette, with_tone
from cac.stimuli.measures import Moments, moments, similarity, turn_towards

_JPEG_QUALITY = {"draft": 75, "standard": 92, "best": 98}
_LEVELS_KEPT = 256


class Morph(morphing.Morph):
    """The morph from one object into another.

    Between two objects of one `equalise_set`, every frame is equalised too: left alone, the shapes
    in between would differ in area, and mixed pictures would lose contrast.
    """

    def save(
        self,
        path: PathLike,
        *,
        name: str = "frame",
        progress: Progress | None = None,
        **settings: Any,
    ) -> list[Path]:
        """Write the morph, whole or not at all, and return the files.

        The suffix picks the format: .mp4, .webm, .mov, .gif, .webp, .apng or .svg; .png or .jpg for
        a still at `levels` (0.5 by default). A folder gets numbered PNGs that start with `name`.
        `progress(done, total)` follows the frames. The rest are `SaveSettings`.
        """
        kind, path, parsed = format_of(path), Path(path), SaveSettings.parse(settings)
        if kind == "folder":
            if Path(name).name != name:
                raise CacError(f"'name' cannot be {name!r}: it starts file names, so use no '/'.")
            _, rows = write_files(self, {}, parsed, steps=(path, name), progress=progress)
            return [path / row["path"] for row in rows]
        if parsed.steps or parsed.save_masks or parsed.save_outlines:
            raise CacError(
                f"{path}: 'steps', 'save_masks' and 'save_outlines' need a folder. Leave out the "
                "suffix, or use 'frames' for an animation."
            )
        if kind in STILLS:
            self._save_still(path, parsed)
        else:
            write_files(self, {kind: path}, parsed, progress=progress)
        return [path]

    def _save_still(self, path: Path, settings: SaveSettings) -> None:
        if max(len(settings.levels), len(settings.appearance_levels)) > 1:
            raise CacError(f"{path}: a still shows one level. Save several into a folder.")
        frame = self.frame(*(settings.levels or [0.5]), *settings.appearance_levels)
        write_picture(path, frame, _JPEG_QUALITY[settings.quality], settings.flatten_onto)

    @property
    def _stimulus(self) -> Stimulus | None:
        """The first object, if both come from one equalised set."""
        a, b = self.a, self.b
        if isinstance(a, Stimulus) and isinstance(b, Stimulus) and a.targets == b.targets:
            return a if a.settings.look == b.settings.look else None
        return None

    def frame(self, t: float, appearance: float | None = None) -> Pixels:
        """The uint8 picture with the shape at `t` and the colours at `appearance`, or also `t`."""
        stimulus = self._stimulus
        if stimulus and stimulus.settings.look == "silhouette":
            flat = silhouette(self.matte(t), stimulus.settings.silhouette_colour)
            return flat if self.channels == 4 else flatten(flat, self.settings.background)
        frame = super().frame(t, appearance)
        if stimulus and stimulus.targets.keys() & {"luminance", "contrast"}:
            return with_tone(frame, self.matte(t), stimulus.targets)
        return frame

    def _pose(self, t: float) -> Floats | None:
        """The move that brings the object at level `t` back to its set's size, place and axis."""
        stimulus = self._stimulus
        if not (stimulus and stimulus.settings.moves_objects) or t in (0, 1):
            return None
        if len(self._measured) > _LEVELS_KEPT:
            self._measured.clear()
        found = self._measured.get((self.size, t)) or self._measure(t)
        if found is None:
            return None
        self._measured[self.size, t] = found
        targets, canvas = stimulus.targets, self.placements[0]
        scale, turn, to = 1.0, 0.0, (found.x, found.y)
        if "area" in targets:
            scale = canvas.scale * math.sqrt(targets["area"] / found.area)
        if all(isinstance(end, Stimulus) and end.aligned for end in (self.a, self.b)):
            turn = turn_towards(targets["angle"], found.angle, found.elongation)
        if targets["centred"]:
            to = canvas.to_canvas((np.array(targets["canvas"]) - 1) / 2).tolist()
        return similarity(scale, turn, (found.x, found.y), to)

    @once
    def _measured(self) -> dict[tuple[Size, float], Moments]:
        """Recent results of `_measure`, which a step's frame, mask and outline all need."""
        return {}

    def _measure(self, t: float) -> Moments | None:
        """Where the object lies at level `t` if it is left alone."""
        mask = self._matte(Shape(t)) >= 128
        if not (mask[[0, -1]].any() or mask[:, [0, -1]].any()):
            return moments(mask) if mask.any() else None
        # Part of it is off the canvas, so it is measured at half its size.
        x, y = (np.array(self.size) - 1) / 2
        mask = self._matte(Shape(t, similarity(0.5, 0, (x, y), (x, y)))) >= 128
        if not mask.any():
            return None
        half = moments(mask)
        return half._replace(area=4 * half.area, x=2 * half.x - x, y=2 * half.y - y)
