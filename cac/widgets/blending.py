"""The tool that shows how a frame is made, and exports morphs."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from cac.arrays import Floats, Mask
from cac.imaging.resize import fit_within
from cac.io.files import PathLike
from cac.lazy import once
from cac.morphing.morph import Morph
from cac.project.listing import file_stem
from cac.project.project import Project
from cac.settings.output import AnimationSettings
from cac.widgets.folder_tool import FolderTool, Names, open_project, pairs_of
from cac.widgets.miniature import focus_on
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
        }

    def warped(self, t: float, side: int) -> list[Picture]:
        return list(map(Picture, self._sized[side].warped(t)))


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    return (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))


class BlendingTool(FolderTool):
    """Scrub a morph and see its cage, grid, folds and both warped images, by either method.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "blending.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        project = open_project(folder, settings)
        super().__init__(project, pairs_of(project))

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
        """
        folder, stem = self.project.path / "exports", file_stem(*self.names)
        names = _numbered(stem, "/" if kind == "steps" else f".{kind}")
        name = next(name for name in names if not Path(folder, name).exists())
        settings = self.project.config.given(AnimationSettings) | {
            "frames": frames,
            "duration": None,
            "levels": [t] if kind == "png" else [],
            "appearance_levels": [] if appearance is None else [appearance],
        }
        self._methods[method].morph.save(f"{folder}/{name}", name=stem, **settings)
        return str(folder / name)
