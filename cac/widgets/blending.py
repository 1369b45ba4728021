"""The tool that shows how a frame is made, and exports morphs."""

from functools import partial
from typing import Any

import numpy as np

from cac.arrays import Floats, Mask
from cac.files import PathLike
from cac.imaging.resize import fit_within
from cac.lazy import once
from cac.morphing.morph import Morph
from cac.project.listing import file_stem
from cac.project.project import Project
from cac.settings.output import AnimationSettings
from cac.widgets.exports import Exporter, free_paths
from cac.widgets.folder_tool import PairTool
from cac.widgets.miniature import focus_on
from cac.widgets.names import Names
from cac.widgets.tool import Reply, view
from cac.widgets.wire import Picture

# The sides of the frame and of the warped images: at rest, and while a slider moves.
_STILL_SIDES, _MOVING_SIDES = (1024, 400), (512, 224)
_GRID_SIDE = 160
_GRID_CELLS = 24


def folded(where: Floats) -> Mask:
    """The (H - 1, W - 1) cells that an (H, W, 2) map turns over."""
    # A cell's area, from its diagonals: two of its sides alone would call a sharp bend a fold.
    falling, rising = where[1:, 1:] - where[:-1, :-1], where[1:, :-1] - where[:-1, 1:]
    return falling[..., 0] * rising[..., 1] - falling[..., 1] * rising[..., 0] < 0


class _Method:
    """One pair's morph by one method, at each size that is shown."""

    def __init__(self, project: Project, names: Names, method: str) -> None:
        self._project, self._names, self._method = project, names, method

    @once
    def morph(self) -> Morph:
        source, target = self._names
        return self._project.morph(source, target, method=self._method)

    @once
    def _sized(self) -> dict[int, Morph]:
        sides = *_STILL_SIDES, *_MOVING_SIDES, _GRID_SIDE
        return {side: self.morph.resized(fit_within(self.morph.size, side)) for side in sides}

    @once
    def _focus(self) -> list[float]:
        shown = self._sized[_MOVING_SIDES[0]]
        return focus_on([ring for t in (0, 0.5, 1) for ring in shown.outlines(t)], shown.size)

    def frame(self, t: float, appearance: float | None, side: int) -> Reply:
        """The frame with sides of at most `side`. What is drawn over it has its own `size`."""
        shown, coarse = self._sized[_MOVING_SIDES[0]], self._sized[_GRID_SIDE]
        in_a, in_b = coarse.maps(t)
        inside = coarse.mask(t)[:-1, :-1]
        folds = (folded(in_a) | folded(in_b)) & inside
        return {
            "picture": Picture(self._sized[side].frame(t, appearance)),
            "size": shown.size,
            "focus": self._focus,
            "cage": shown.cage(t),
            "outlines": shown.outlines(t),
            "grid": {
                "size": coarse.size,
                # The grid's lines are where these pass whole numbers.
                "levels": list(np.moveaxis(in_a, 2, 0) * (_GRID_CELLS / max(shown.a.image.shape))),
                "folds": np.argwhere(folds)[:, ::-1],
            },
            "folded": folds.sum() / max(1, inside.sum()),
            "pins_idle": self._method == "cage" and len(shown.correspondence.pins) > 0,
        }

    def warped(self, t: float, side: int) -> list[Picture]:
        return list(map(Picture, self._sized[side].warped(t)))


class BlendingTool(PairTool, Exporter):
    """Scrub a morph and see its cage, grid, folds and both warped images, by either method.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "blending.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        super().__init__(folder, settings)

    def _load(self) -> None:
        self._methods = {name: _Method(self.project, self.names, name) for name in ("mesh", "cage")}

    @property
    def morph(self) -> Morph:
        """The open pair's morph, as a run makes it."""
        return self._methods[self.project.config.method].morph

    def describe(self) -> Reply:
        config = self.project.config
        return super().describe() | {"method": config.method, "frames": config.frame_count}

    @view
    def frame(
        self, t: float, methods: list[str], appearance: float | None = None, moving: bool = False
    ) -> Reply:
        """The frame by each of `methods`, and the two warped images of the first."""
        chosen = [self._methods[name] for name in methods]
        large, small = _MOVING_SIDES if moving else _STILL_SIDES
        return {
            "frames": [method.frame(t, appearance, large) for method in chosen],
            "warped": chosen[0].warped(t, small),
        }

    @view
    def export(
        self, kind: str, method: str, frames: int, t: float = 0.5, appearance: float | None = None
    ) -> str:
        """Save at full size under a new name in the folder's `exports`, and return the path.

        `kind` is an animation format, "png" for the frame at `t`, or "steps" for numbered PNGs.
        The `method` "both" makes a file by each.
        """
        folder, stem, is_folder = self._begin_export(), file_stem(*self.names), kind == "steps"
        ends = {"mesh": "-default", "cage": "-paper"} if method == "both" else {method: ""}
        chosen = [self._methods[name] for name in ends]
        paths = free_paths(
            folder, stem, *(end + f".{kind}" * (not is_folder) for end in ends.values())
        )
        settings = self.project.config.given(AnimationSettings) | {
            "frames": frames,
            "duration": None,
            "levels": [t] if kind == "png" else [],
            "appearance_levels": [] if appearance is None else [appearance],
        }

        def advance(earlier: int, done: int, total: int) -> None:
            self._advance(earlier + done / total, len(paths))

        for earlier, (each, path) in enumerate(zip(chosen, paths, strict=True)):
            progress = partial(advance, earlier)
            each.morph.save(f"{path}{'/' * is_folder}", name=stem, progress=progress, **settings)
        return " and ".join(map(str, paths))
