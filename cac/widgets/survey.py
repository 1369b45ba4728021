"""The confidence of each outline and pair of a folder, and a thumbnail of each outline."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from cac.arrays import Pixels
from cac.errors import CacError
from cac.io.images import read_image
from cac.lazy import once
from cac.outputs.figures.previews import overlay
from cac.project.folder import Folder
from cac.project.project import Project
from cac.project.run.plan import Plan
from cac.project.sources import digest
from cac.segmentation.result import Segmentation
from cac.widgets.miniature import shrunk

_THUMBNAIL_SIDE = 160


class Glance(NamedTuple):
    """One outline. An image that cannot be outlined has no picture and no confidence."""

    confidence: float
    picture: Pixels | None


def glance_at(found: Segmentation, photo: Pixels | None = None) -> Glance:
    """A glance at an outline that is at hand, and is quicker with a small copy of its `photo`."""
    if photo is not None:
        step = max(len(found.matte) // len(photo), 1)
        found = replace(found, image=photo, matte=found.matte[step // 2 :: step, step // 2 :: step])
    return Glance(found.confidence, overlay(found, _THUMBNAIL_SIDE))


def inputs_of(project: Project, *names: str) -> str:
    """A hash of all that the saved outline of one image, or the match of a pair, depends on."""
    folder = project.folder
    outlines = [folder.outline_inputs(name) for name in names if name in folder.images]
    return digest(names, outlines, folder.edit_digest(*names), str(project.config))


class _Sources:
    def __init__(self, project: Project) -> None:
        # A project of its own, or the survey would push the open image out of the cache.
        self.project = Project(project.folder)

    @once
    def plan(self) -> Plan | None:
        with suppress(CacError, OSError):
            return Plan(Folder(self.project.path, **self.project.config.given()))
        return None


class Survey:
    """Takes from the last run what is up to date, and works out each of the rest once."""

    def __init__(self) -> None:
        self._known: dict[str, Any] = {}

    def follow(self, project: Project) -> None:
        """Go on with the folder as it now is."""
        self._sources = _Sources(project)

    def _worked_out(self, work: Callable[[Project], Any], *names: str) -> Any:
        project = self._sources.project
        if (key := inputs_of(project, *names)) not in self._known:
            self._known[key] = work(project)
        return self._known[key]

    def glance(self, name: str) -> Glance:
        """A glance at one image's saved outline."""
        with suppress(CacError, OSError):
            if (plan := self._sources.plan) and plan.is_made(
                job := plan.image_job("segment", name)
            ):
                stored = read_image(plan.output / "segments" / job.stem / "overlay.jpg")
                confidence = plan.ledger.receipt(job).data["confidence"]
                return Glance(confidence, shrunk(stored, _THUMBNAIL_SIDE))
        try:
            return self._worked_out(lambda project: glance_at(project.segmentation(name)), name)
        except (CacError, OSError):  # opening the image shows the error
            return Glance(0.0, None)

    def confidence(self, source: str, target: str, work_out: bool) -> float:
        """That of a pair with its saved edit: 0 if it fails, and 1 if it is not known."""
        pair, plan = (source, target), self._sources.plan
        try:
            if (
                plan
                and pair in plan.pairs
                and plan.is_made(job := plan.pair_job("interpolate", pair))
            ):
                return plan.ledger.receipt(job).data["confidence"]
            return self._worked_out(lambda p: p.morph(*pair).confidence, *pair) if work_out else 1.0
        except (CacError, OSError):
            return 0.0
