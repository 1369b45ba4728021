"""The tool that inspects and corrects outlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from cac.arrays import Pixels
from cac.files import PathLike
from cac.geometry.cages import contour_matrix
from cac.imaging.holding import Hold
from cac.imaging.resize import size_of
from cac.lazy import once
from cac.project.edits import OutlineEdit, Stroke
from cac.project.project import Project
from cac.segmentation.editing import check_cage
from cac.segmentation.result import Segmentation, Step
from cac.settings.base import choices
from cac.settings.segment import SegmentSettings
from cac.widgets.editor import RecordEditor
from cac.widgets.folder_tool import SurveyingTool
from cac.widgets.miniature import focus_on, outlines_of, shrunk
from cac.widgets.names import Names, stubs
from cac.widgets.survey import Glance, glance_at
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SHOWN_SIDE = 1400
_GLANCE_SIDE = 480
_CAPTION_LETTERS = 11


@dataclass(frozen=True, eq=False)
class _Traced:
    found: Segmentation
    steps: list[Step]

    @classmethod
    def of(cls, project: Project, name: str, edit: OutlineEdit) -> "_Traced":
        steps: list[Step] = []
        return cls(project.segmentation(name, edit, callback=steps.append), steps)

    def reply(self) -> Reply:
        """What is drawn."""
        found = self.found
        keys = [step.likelihood.tobytes() for step in self.steps]  # most steps share their map
        maps = {key: step.likelihood for key, step in zip(keys, self.steps, strict=True)}
        return {
            "outlines": outlines_of(found),
            "cage": found.cage.tolist(),
            "weights": contour_matrix(len(found.cage), found.cage_ratio),
            "confidence": found.confidence,
            "doubtful": found.doubtful,
            "doubt": found.doubt,
            "maps": [{"values": each, "width": each.shape[1]} for each in maps.values()],
            "steps": [
                {
                    "cage": step.cage,
                    "contour": step.contour,
                    "energy": step.energy,
                    "map": list(maps).index(key),
                    "window": list(map(float, step.window)),
                }
                for key, step in zip(keys, self.steps, strict=True)
            ],
        }


class _OpenImage:
    """One image, and the last results on it."""

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name = project, name
        self.traced = lru_cache(2)(self._trace)

    def _trace(self, edit: OutlineEdit) -> _Traced:
        _ = self._hold
        return _Traced.of(self.project, self.name, edit)

    @once
    def _hold(self) -> Hold:
        return Hold(self.pixels)

    @once
    def pixels(self) -> Pixels:
        return self.project.image(self.name)

    @once
    def small(self) -> Pixels:
        return shrunk(self.pixels, _GLANCE_SIDE)


class SegmentationTool(SurveyingTool, RecordEditor[OutlineEdit]):
    """Step through a folder's outlines, doubtful ones first, and correct them.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "segmentation.js"
    KIND = OutlineEdit

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self._glances: dict[str, tuple[OutlineEdit, Glance]] = {}
        super().__init__(folder, settings)

    def _take(self, project: Project) -> None:
        _ = project.folder.seeds  # refuses a bad table
        super()._take(project)
        self._captions = stubs(project.names, _CAPTION_LETTERS)
        unsaved = [each.value for each in self._histories.values() if each.unsaved]
        self._glances = {name: seen for name, seen in self._glances.items() if seen[0] in unsaved}

    @property
    def segmentation(self) -> Segmentation:
        """The open image's outline with the present edit: what a run makes once that is saved."""
        return self._image.traced(self.draft).found

    def _load(self) -> None:
        self._seeds = self.project.folder.seeds[self.names[0]]
        self._image = _OpenImage(self.project, *self.names)

    def _stored(self, *names: str) -> OutlineEdit:
        return self.project.outline_edit(*names)

    def _write(self, names: Names, draft: OutlineEdit) -> None:
        if draft != OutlineEdit():  # a run must not meet an error that is known now
            (self._image if names == self.names else _OpenImage(self.project, *names)).traced(draft)
        super()._write(names, draft)

    def describe(self) -> Reply:
        chosen = self.project.config.model_dump(include={"energy", "vertices"})
        seeds = self._seeds
        return (
            super().describe()
            | chosen
            | self.draft.settings()
            | {
                "box": self.draft.box or seeds.box,
                "circle": self.draft.circle or seeds.circle,
                "energies": choices(SegmentSettings.model_fields["energy"].annotation),
            }
        )

    @action
    def set_box(self, box: Sequence[float]) -> None:
        """Say that the object lies within (x0, y0, x1, y1). Like any seed, it refits the cage."""
        self._change(box=box, cage=None)

    @action
    def set_circle(self, circle: Sequence[float]) -> None:
        """Say that (x, y, radius) lies on the object."""
        self._change(circle=circle, cage=None)

    @action
    def add_stroke(self, points: Sequence[Sequence[float]], radius: float, on_object: bool) -> None:
        """Scribble on the object or on the background."""
        stroke = Stroke.model_validate({"points": points, "radius": radius, "on_object": on_object})
        self._change(strokes=(*self.draft.strokes, stroke), cage=None)

    @action
    def set_settings(self, /, **settings: Any) -> None:
        """Choose this image's own `energy` or number of `vertices`."""
        self._change(**SegmentSettings.parse(settings).given(), cage=None)

    @action
    def set_cage(self, cage: Sequence[Sequence[float]]) -> None:
        """Put the cage's vertices at exactly these points."""
        self._change(cage=check_cage(cage, self.project.config.cage_ratio).tolist())

    @view
    def photo(self) -> Reply:
        """The image, as large as a screen shows it."""
        image = self._image
        size, box, files = size_of(image.pixels), self._seeds.box, self.project.images
        is_one_of_several = box and list(files.values()).count(files[image.name]) > 1
        return {
            "focus": focus_on([np.reshape(box or (), (-1, 2))], size)
            if is_one_of_several
            else [0, 0, *size],
            "picture": Picture(shrunk(image.pixels, _SHOWN_SIDE)),
            "size": size,
        }

    @view
    def detail(self, window: Sequence[int]) -> Reply:
        """A part of the image, for a stage that is zoomed in."""
        x0, y0, x1, y1 = window
        return {"picture": Picture(shrunk(self._image.pixels[y0:y1, x0:x1], _SHOWN_SIDE))}

    @view
    def exact(self) -> Reply:
        """The outline that a run makes with the present edit."""
        image, edit = self._image, self.draft
        traced = image.traced(edit)
        self._glances[image.name] = edit, glance_at(traced.found, image.small)
        return traced.reply() | {"glance": self._rated(self.subjects.index((image.name,)))}

    def _glance(self, index: int) -> Reply:
        (name,) = self.subjects[index]
        seen = self._glances.get(name)
        confidence, picture = seen[1] if seen else self._survey.glance(name)
        return {
            "name": name,
            "caption": self._captions[name],
            "confidence": confidence,
            "picture": None if picture is None else Picture(picture),
        }
