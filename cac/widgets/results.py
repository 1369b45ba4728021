"""The tool that browses a run, and reruns what is out of date."""

import json
import mimetypes
import subprocess
import sys
import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cac.errors import CacError
from cac.io.files import PathLike
from cac.io.images import read_image
from cac.project.folder import Folder
from cac.project.run.ledger import Job
from cac.project.run.plan import Plan
from cac.project.run.results import read_results
from cac.widgets.folder_tool import label
from cac.widgets.folders import folder_or_demo, folder_settings
from cac.widgets.tool import Reply, Tool, action, explain, view
from cac.widgets.wire import Picture

_LOG_LINES = 12
_PIECE = 4 * 2**20
_LARGEST_PLAYED = 256 * 2**20
# In the order that browsers play best.
_PLAYABLE = (".mp4", ".webm", ".webp", ".gif", ".apng")


@dataclass(frozen=True)
class _Item:
    """A pair or the reel. Paths are relative to the output folder."""

    title: str
    status: str
    files: tuple[str, ...] = ()
    strip: str | None = None
    match: str | None = None


def _status(plan: Plan, job: Job) -> str:
    if plan.is_made(job):
        return "current"
    if plan.is_spoilt(job):
        return "failed"
    return "outdated" if plan.ledger.receipt(job).files else "missing"


def _items(plan: Plan) -> list[_Item]:
    results = read_results(plan)
    made = {(entry.source, entry.target): entry for entry in results.pairs}
    items = []
    for job in plan.jobs("render", spoilt=True):
        entry = made.get((job.names[0], job.names[1]))
        shown = (tuple(entry.files), entry.strip, entry.match) if entry else ()
        items.append(_Item(label(job.names), _status(plan, job), *shown))
    return items + [
        _Item("Reel", _status(plan, j), tuple(results.reels)) for j in plan.jobs("reel")
    ]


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

    def _survey(self) -> None:
        self._settings = folder_settings(self.folder, self._given)
        plan = Plan(Folder(self.folder, **self._settings))
        plan.recall_failures()
        jobs = plan.all_jobs(spoilt=True)
        self.output, self.outdated = plan.output, [job for job in jobs if not plan.is_made(job)]
        self._items = _items(plan)
        failures = [failure.message for failure in read_results(plan).failures]
        self._notes = [*plan.notes, *failures]

    @view
    def check_files(self) -> bool:
        if self._process is None:
            self._survey()
            self.publish()
        return False

    def describe(self) -> Reply:
        return {
            "output": str(self.output),
            "items": [(item.title, item.status) for item in self._items],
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
            try:
                self._survey()
            except CacError as error:
                self._notes = [explain(error)]
            self.publish()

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
