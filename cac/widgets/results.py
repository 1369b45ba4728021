"""The tool that browses a run, and reruns what is out of date."""

import json
import mimetypes
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cac.errors import CacError
from cac.files import PathLike
from cac.io.images import read_image
from cac.project.folder import Folder
from cac.project.run.ledger import STATE, Job
from cac.project.run.plan import Plan
from cac.project.run.results import Results, read_results
from cac.project.specimens import some_of
from cac.widgets.folders import folder_or_demo, folder_settings, folder_stamp
from cac.widgets.names import label, stubs
from cac.widgets.tool import Reply, Tool, action, explain, view
from cac.widgets.wire import Picture

_LOG_LINES = 12
_LISTED_LETTERS = 11
_PIECE = 4 * 2**20
_LARGEST_PLAYED = 256 * 2**20
# In the order that browsers play best.
_PLAYABLE = (".mp4", ".webm", ".webp", ".gif", ".apng")


@dataclass(frozen=True)
class _Item:
    """A pair or the reel. Paths are relative to the output folder."""

    title: str
    status: str
    files: Sequence[str] = ()
    strip: str | None = None
    match: str | None = None
    doubt: str = ""
    caption: str = "Reel"


def _status(plan: Plan, job: Job) -> str:
    if plan.is_made(job):
        return "current"
    if plan.is_spoilt(job):
        return "failed"
    return "outdated" if plan.ledger.receipt(job).files else "missing"


def _items(plan: Plan, results: Results) -> list[_Item]:
    """Doubtful pairs first."""
    made = {(entry.source, entry.target): entry for entry in results.pairs}
    doubtful = {image.name for image in results.images if image.doubtful}
    short = stubs(plan.folder.names, _LISTED_LETTERS)
    # Until the images are put in order again, it is not known which of the pairs stay.
    unsettled = not all(map(plan.is_made, plan.jobs("order")))

    def status(job: Job) -> str:
        found = _status(plan, job)
        return "outdated" if unsettled and found == "current" else found

    items = []
    for job in plan.jobs("render", spoilt=True):
        entry = made.get((job.names[0], job.names[1]))
        files, strip, match = (entry.files, entry.strip, entry.match) if entry else ((), None, None)
        doubts = [f"The outline of {name} is doubtful." for name in job.names if name in doubtful]
        doubt = " ".join([*doubts, entry.doubt if entry else ""]).strip()
        caption = label([short.get(name, name) for name in job.names])
        items.append(_Item(label(job.names), status(job), files, strip, match, doubt, caption))
    reels = [_Item("Reel", status(job), results.reels) for job in plan.jobs("reel")]
    return sorted(items, key=lambda item: not item.doubt) + reels


class ResultsTool(Tool):
    """Browse the pairs and videos of a folder's run, and rerun what edits have outdated.

    With no folder it shows the demo's. `output` is where the run is; other keyword settings
    override those that it was made with.
    """

    SCRIPT = "results.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self.folder = folder_or_demo(folder)
        self._given = {name: value for name, value in settings.items() if value is not None}
        self._process: subprocess.Popen[str] | None = None
        self._starting = threading.Lock()
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._failed = False
        self._survey()
        super().__init__()

    def _current_stamp(self) -> str:
        written = (
            self.output / name for name in ("", "morphs", "report.html", f"{STATE}/receipts")
        )
        return folder_stamp(self.folder, *written)

    def _survey(self) -> None:
        settings = folder_settings(self.folder, self._given)
        self.output = Path(settings["output"]).absolute()
        self._stamp = self._current_stamp()
        plan = Plan(Folder(self.folder, **settings))
        plan.recall_failures()
        plan.forget_mended_failures()
        results = read_results(plan)
        self.outdated = [job for job in plan.all_jobs(spoilt=True) if not plan.is_made(job)]
        self._items, self._has_run = _items(plan, results), bool(plan.ledger.job_ids())
        self._notes = [*plan.notes, *(failure.message for failure in results.failures)]
        if doubtful := [image.name for image in results.images if image.doubtful]:
            self._notes.append(f"Doubtful outlines: {some_of(doubtful)}. See 3-segmentation.")
        self._readable = True

    @action
    def reload(self) -> None:
        """Compare the results with the folder again."""
        try:
            self._survey()
        except (CacError, OSError) as error:
            self._stamp, self._readable = self._current_stamp(), False
            self._items = [replace(item, status="outdated") for item in self._items]
            self._notes = [explain(error)]

    @view
    def check_files(self) -> bool:
        if self._process is None and self._stamp != self._current_stamp():
            self.reload()
        return False

    def _standing(self) -> tuple[str, str]:
        """The headline, and its tone."""
        statuses = [item.status for item in self._items]
        if self._process is not None:
            return "Running…", ""
        if not self._readable:
            return "The folder cannot be run as it is", "bad"
        if not self.outdated:
            return "Everything is up to date", "good"
        if not self._has_run:
            return "No results yet", ""
        if due := len(statuses) - statuses.count("current"):
            return f"{due} of {len(statuses)} to redo", "warn"
        return f"To redo: {', '.join(dict.fromkeys(job.rule for job in self.outdated))}", "warn"

    def describe(self) -> Reply:
        return {
            "output": str(self.output),
            "items": [(item.title, item.status) for item in self._items],
            "captions": [(item.caption, item.doubt) for item in self._items],
            "standing": self._standing(),
            "has_run": self._has_run,
            "jobs": len(self.outdated),
            "running": self._process is not None,
            "failed": self._failed,
            "log": list(self._log),
            "notice": "\n".join(self._notes),
        }

    @view
    def rerun(self) -> None:
        """Run the workflow, which redoes only what is out of date, and wait for it."""
        if not self._starting.acquire(blocking=False):
            raise CacError("A run is under way. Wait for it, or stop it.")
        self._log.clear()
        try:
            self._failed = self._run() != 0
        finally:
            self._process = None
            self._starting.release()
            self.reload()

    def _run(self) -> int:
        with TemporaryDirectory(prefix="cac-") as scratch:
            config = Path(scratch, "config.json")
            settings = folder_settings(self.folder, self._given)
            config.write_text(json.dumps(settings, default=str, ensure_ascii=False), "utf-8")
            # -P: a module among the user's files must not stand in for one of ours.
            command = [sys.executable, "-P", "-m", "cac", "run", self.folder, "--config", config]
            with subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            ) as self._process:
                self.publish()
                for line in filter(str.strip, self._process.stdout or ()):
                    if self._log and "%|" in self._log[-1]:
                        self._log.pop()  # a progress bar replaces itself
                    self._log.append(line.rstrip())
                    self.publish()
                return self._process.wait()

    @action
    def stop(self) -> None:
        """End the run. The next one goes on from where it stopped."""
        if process := self._process:
            process.terminate()

    @view
    def item(self, index: int) -> Reply:
        """The pictures and files of one pair, or of the reel."""
        item = self._items[index]
        files = {name: self.output / name for name in item.files if (self.output / name).is_file()}
        sizes = {name: path.stat().st_size for name, path in files.items()}
        playable = (name for suffix in _PLAYABLE for name in files if name.endswith(suffix))
        played = next((name for name in playable if sizes[name] <= _LARGEST_PLAYED), None)
        return {
            "title": item.title,
            "doubt": item.doubt,
            "strip": self._picture(item.strip),
            "match": self._picture(item.match),
            "files": list(sizes.items()),
            "played": played
            and {
                "name": played,
                "size": sizes[played],
                "type": mimetypes.guess_type(played)[0] or "image/png",
                "modified": str(files[played].stat().st_mtime_ns),
            },
        }

    def _picture(self, name: str | None) -> Picture | None:
        if name is None or not (self.output / name).is_file():
            return None
        return Picture(read_image(self.output / name))

    @view
    def piece(self, name: str, offset: int) -> bytes:
        """Part of one of the run's videos. Jupyter serves no file from outside its own folder."""
        if not any(name in item.files for item in self._items):
            raise CacError(f"{name}: is not one of this run's videos. Choose it again.")
        with (self.output / name).open("rb") as file:
            file.seek(offset)
            return file.read(_PIECE)
