"""A project whose earlier stages come from a run's files instead of being computed again."""

from functools import cached_property
from pathlib import Path
from typing import Any

from cac.io.stages import load_correspondence, load_segmentation
from cac.morphing.morph import Morph
from cac.pipeline.job import Job
from cac.pipeline.plan import Plan
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.pairs import AVERAGE
from cac.project.project import Project
from cac.segmentation.result import Segmentation


class StoredProject(Project):
    """What the jobs of one plan work with."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.path, **plan.config.given())
        self.plan = plan
        # The folder may change while a run goes on; every job keeps to the plan's view of it.
        self.images, self.names, self.seeds = plan.images, plan.names, plan.seeds

    def checksum(self, path: Path) -> str:
        return self.plan.checksum(path)

    def _segment(self, name: str, edit: OutlineEdit, _modified: int) -> Segmentation:
        folder = self.plan.output / "segments" / self.plan.segment_jobs[name].stem
        return load_segmentation(folder, self.image(name))

    def usable_names(self) -> list[str]:
        jobs = self.plan.segment_jobs
        return [name for name in self.names if self.plan.ledger.succeeded(jobs[name])]

    @cached_property
    def targets(self) -> dict[str, Any]:
        (job,) = self.plan.jobs("equalise")
        return self.plan.ledger.receipt(job).data

    @cached_property
    def average(self) -> Segmentation:
        return load_segmentation(self.plan.output / AVERAGE)

    def matched_morph(self, job: Job, **settings: Any) -> Morph:
        """The morph of a job's pair, from its stored correspondence."""
        match = load_correspondence(self.plan.output / "pairs" / job.stem / "correspondence.json")
        source, target = job.names
        return self.morph(source, target, PairEdit(), correspondence=match, **settings)
