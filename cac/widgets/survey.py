"""The confidence and a thumbnail of each outline of a folder."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from cac.arrays import Pixels
from cac.errors import CacError
from cac.io.images import read_image
from cac.outputs.figures.previews import overlay
from cac.project.folder import Folder
from cac.project.project import Project
from cac.project.run.plan import Plan
from cac.segmentation.result import Segmentation
from cac.widgets.miniature import shrunk

_THUMBNAIL_SIDE = 160


class Glance(NamedTuple):
    """One outline. An image that cannot be outlined has no picture and no confidence."""

    confidence: float
    picture: Pixels | None


def glance_at(found: Segmentation) -> Glance:
    """A glance at an outline that is at hand."""
    return Glance(found.confidence, overlay(found, _THUMBNAIL_SIDE))


class Survey:
    """Looks at a folder's outlines, taking from the last run those that are up to date."""

    def __init__(self, project: Project) -> None:
        # A project of its own, or the survey would push the open image out of the cache.
        self._project = Project(project.path, **project.config.given())

    @cached_property
    def _plan(self) -> Plan:
        return Plan(Folder(self._project.path, **self._project.config.given()))

    def glance(self, name: str) -> Glance:
        """A glance at one image's saved outline."""
        with suppress(CacError, OSError):
            plan = self._plan
            if plan.is_made(job := plan.image_job("segment", name)):
                stored = read_image(plan.output / "segments" / job.stem / "overlay.jpg")
                confidence = plan.ledger.receipt(job).data["confidence"]
                return Glance(confidence, shrunk(stored, _THUMBNAIL_SIDE))
        try:
            return glance_at(self._project.segmentation(name))
        except (CacError, OSError):  # opening the image shows the error
            return Glance(0.0, None)
