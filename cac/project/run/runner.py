"""Doing a plan's jobs as Snakemake hands them out, under the folder's lock and guard."""

import errno
import json
import re
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from cac.backbone.weights import REPOSITORY, backbone_identity
from cac.errors import OUT_OF_SPACE, CacError, explain
from cac.files import write_file
from cac.progress import ProgressBar
from cac.project.config import anchor_paths
from cac.project.folder import Folder
from cac.project.run.ledger import Job, Receipt
from cac.project.run.lock import lock_output
from cac.project.run.plan import DEMO, Plan
from cac.project.run.results import without_folders, write_results
from cac.project.run.stored import StoredStages
from cac.project.sources import code_version
from cac.settings.config import Config
from cac.threads import occupying_core

if TYPE_CHECKING:
    from cac.project.project import Project

# Every later result depends on these, so their failure ends the run and changes nothing.
_VITAL_RULES = ("order", "equalise", "report")


class Runner:
    """One run. `config` is a workflow's; with no `images`, the demo's are used.

    The main process locks the output folder. A cluster's jobs work under its lock.
    """

    of_command: ClassVar["Runner | None"] = None
    """The run that `cac run` has opened in this process."""

    def __init__(self, config: Mapping[str, Any], *, main: bool = True) -> None:
        self.settings = Config.parse(anchor_paths(config, Path.cwd())).given()
        given = dict(self.settings)
        if (images := given.pop("images", None)) is None:
            from cac.project.demo import write_demo

            images = write_demo(Path(Config.parse(given).output, DEMO).absolute())

        def make_plan() -> None:
            self.plan = Plan(Folder(images, **given))

        make_plan()
        self.lock = lock_output(self.plan.output, after_waiting=make_plan) if main else None
        plan = self.plan
        if main:
            plan.ledger.begin()
            if not plan.follows_other_folder:  # else only once its results are all dealt with
                self.remember_sources()
        plan.recall_failures()
        self.started = False
        """Whether Snakemake has begun to hand out jobs, as opposed to only looking."""
        self.done = 0
        """How many jobs this process has finished."""
        self.progress: ProgressBar | None = None
        self._project: Project | None = None
        self._loading = threading.Lock()
        self._disk_full: str | None = None

    def can_go_on(self) -> bool:
        """After a failed pass: whether another, without what has failed, would get further."""
        known = len(self.plan.failures)
        self.plan.recall_failures()
        vital = any(Job(rule).id in self.plan.failures for rule in _VITAL_RULES)
        return len(self.plan.failures) > known and not (vital or self._disk_full)

    def failures(self) -> list[str]:
        """Why each failed job failed."""
        if self.started or self.plan.ledger.failures():  # else the plan's params still hold
            self.plan.recall_failures()
        return [self._disk_full] if self._disk_full else sorted(self.plan.failures.values())

    def start(self, jobs: int, *, show_progress: bool) -> None:
        """Note that Snakemake is about to hand out this many jobs."""
        self.started = True
        self._end_progress()
        self.progress = ProgressBar("jobs", total=jobs) if show_progress else None

    def _end_progress(self) -> None:
        if self.progress:
            self.progress.close()

    def remember_sources(self) -> None:
        """Keep the inputs' checksums, and which folder they are from, for the next run."""
        folder = self.plan.folder
        with suppress(OSError):
            folder.sources.save(self.plan.ledger.state / "sources.json", folder.path)

    def close(self) -> None:
        """End the run, and let the next one in."""
        self._end_progress()
        if self.lock:
            self.lock.release()

    def _work(self, job: Job, staged: Path, also_wanted: list[Job]) -> dict[str, Any]:
        plan = self.plan
        if job.rule == "report":
            plan.ledger.forget()
            plan.ledger.prune(plan.all_jobs(spoilt=True) + also_wanted)
            write_results(plan, staged)
            self.remember_sources()
            return {}
        if plan.backbone(job) not in ("none", backbone_identity(plan.config.backbone)):
            raise CacError(
                f"{job.stem or job.rule}: its results were made with {REPOSITORY}, which is out of "
                "reach, so they stay. Run 'cac fetch' with a network, or set 'backbone' to 'none'."
            )
        with self._loading:  # numba is loaded only once there is something to compute
            from cac.kernels import announce_compiling, compile_ahead
            from cac.project.project import Project
            from cac.project.run import rules

            if self._project is None:
                announce_compiling()
                compile_ahead("cac.outputs.rehearsal")
                self._project = Project(plan.folder, stored=StoredStages(plan))
        task = rules.Task(job, plan, self._project, staged, partial(self._show_frames, job))
        return getattr(rules, job.rule)(task) or {}

    def _keeps_replaced(self, job: Job) -> bool:
        """Whether what the job replaces belongs with results that are set aside."""
        plan = self.plan
        if plan.follows_other_folder or job.stem:
            return plan.follows_other_folder
        wanted = {other.id for other in plan.all_jobs(spoilt=True)}
        return plan.ledger.aside.exists() or bool(plan.ledger.job_ids() - wanted)

    def _attempt(self, job: Job, also_wanted: list[Job]) -> None:
        plan = self.plan
        if self._disk_full:
            raise OSError(errno.ENOSPC, "The disk is full")
        with plan.ledger.staging() as staged, occupying_core():
            data = self._work(job, staged, also_wanted)
            receipt = Receipt(
                basis=plan.basis(job), code=code_version(), backbone=plan.backbone(job), data=data
            )
            plan.ledger.commit(job, staged, receipt, keep_replaced=self._keeps_replaced(job))
        facts = {name: value for name, value in data.items() if name != "rows"}
        write_file(plan.output / job.log, f"Done: {json.dumps(facts)}\n")

    def run(self, job: Job, also_wanted: list[Job]) -> str | None:
        """Do one job, and say why if it fails. The report spares the results of `also_wanted`."""
        try:
            self._attempt(job, also_wanted)
        except Exception as error:
            return self._fail(job, error)
        finally:
            if self.progress:
                self.progress.advance(f"{job.rule} {job.stem}")
        self.done += 1
        return None

    def _fail(self, job: Job, error: Exception) -> str:
        message, details = explain(error), ""
        if getattr(error, "errno", None) in OUT_OF_SPACE:
            self._disk_full = self._disk_full or message
        elif not isinstance(error, CacError | OSError):
            message = f"{job.stem or job.rule}: {error!r}. The details are in {job.log}."
            details = re.sub(r'File "[^"]*[/\\]', 'File "', traceback.format_exc())
        with suppress(OSError):
            plan = self.plan
            plan.ledger.record_failure(job, plan.basis(job), without_folders(plan, message))
            log = without_folders(self.plan, f"{message}\n{details}")
            write_file(self.plan.output / job.log, log.encode(errors="replace"))
        return message

    def _show_frames(self, job: Job, done: int, total: int) -> None:
        if self.progress:
            self.progress.advance(f"{job.rule} {job.stem} {done}/{total}", steps=0)
