"""The guard on an output folder: which files each job made, and the only code that changes them.

A job writes into a staging folder. Its files are listed here first and moved into place after,
so a kill at any moment leaves every file whole and accounted for. A file that is not listed
is never replaced or removed, and a result is never deleted: it moves to `set-aside/`.
"""

import os
import shutil
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from pydantic import field_validator

from cac.errors import CacError
from cac.files import checksum, clear_partials, remove, write_file
from cac.io.records import Record
from cac.project.sources import digest

STATE = ".cac"
SET_ASIDE = "set-aside"
_NO_RESULTS = (f"{STATE}/", "logs/")
_TOUCHED_WITHIN = 2 * 10**9  # nanoseconds after a receipt, in which Snakemake touches its files


class Job(NamedTuple):
    """One rule, for one image, one pair or the whole folder."""

    rule: str
    stem: str = ""
    """What its files are called, and the value of its wildcard."""
    names: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """A name that is safe anywhere, whatever the images are called."""
        return f"{self.rule}-{digest(self.stem)}"

    @property
    def log(self) -> str:
        """The job's log, relative to the output folder."""
        return f"logs/{self.rule}/{self.stem}.log" if self.stem else f"logs/{self.rule}.log"


class Made(NamedTuple):
    """A file as its job left it."""

    size: int
    modified: int
    checksum: str


class Receipt(Record):
    """What one job made."""

    FORMAT = "cac receipt"
    model_config = Record.model_config | {"extra": "ignore"}

    basis: str = ""
    """A hash of the job's params. Empty until the files are in place."""
    code: str = ""
    """The version of cac that made them."""
    backbone: str = "none"
    files: dict[str, tuple[Made, ...]] = {}
    """By path within the output folder. While one is being replaced, both versions are listed."""
    data: dict[str, Any] = {}

    @field_validator("files")
    @classmethod
    def _inside_output(cls, files: dict[str, Any]) -> dict[str, Any]:
        for name in files:
            if ".." in name.split("/") or name.startswith("/") or "\0" in name:
                raise ValueError("a path leaves the output folder")
            if os.name == "nt" and ("\\" in name or PureWindowsPath(name).anchor):
                raise ValueError("a path leaves the output folder")
        return files


def _is_unchanged(path: str | Path, versions: tuple[Made, ...], trusted_until: int = 0) -> bool:
    try:
        now = os.stat(path)  # noqa: PTH116 - a large run checks thousands, and Path is slow
        same_size = [made for made in versions if made.size == now.st_size]
        if any(made.modified <= now.st_mtime_ns <= trusted_until for made in same_size):
            return True
        return bool(same_size) and checksum(path) in {made.checksum for made in same_size}
    except OSError:
        return False


def measure_folder(folder: Path) -> tuple[int, str]:
    """How many files a folder holds, and their size in words."""
    from tqdm import tqdm

    sizes = [path.lstat().st_size for path in folder.rglob("*") if not path.is_dir()]
    return len(sizes), tqdm.format_sizeof(sum(sizes), "B")


class Ledger:
    """The receipts of one output folder."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.state = output / STATE
        self._receipts, self._scratch = self.state / "receipts", self.state / "scratch"
        self._read: dict[str, Receipt] = {}
        self._staging: dict[int, Path] = {}

    def begin(self) -> None:
        """Start a run: forget the last one's failures and half-written files."""
        for name in "scratch", "staging", "done", "batches", "overrides.json", "config.json":
            remove(self.state / name)
        for kept in _NO_RESULTS:  # results themselves are written in staging folders
            for folder in (self.output / kept, *self.output.glob(f"{kept}*/")):
                clear_partials(folder)
        stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
        names = (f"{stamp}_{number}" if number > 1 else stamp for number in count(1))
        free = next(name for name in names if not (self.output / SET_ASIDE / name).exists())
        write_file(self._scratch / SET_ASIDE, free)

    @property
    def aside(self) -> Path:
        """Where this run keeps what it would otherwise delete."""
        return self.output / SET_ASIDE / (self._scratch / SET_ASIDE).read_text("ascii")

    def _load(self, job_id: str) -> Receipt:
        try:
            return Receipt.load(f"{self._receipts}/{job_id}.json")
        except CacError:  # missing or damaged: the job is simply redone
            return Receipt()

    def receipt(self, job: Job) -> Receipt:
        """What `job` last made; an empty receipt if it has never run."""
        if job.id not in self._read:
            self._read[job.id] = self._load(job.id)
        return self._read[job.id]

    def forget(self) -> None:
        """Read the receipts again, since other processes may have written them."""
        self._read = {}

    def job_ids(self) -> set[str]:
        """Every job that has made something here."""
        return {path.stem for path in self._receipts.glob("*.json")}

    def is_intact(self, job: Job) -> bool:
        """Whether the job's files are all there as it made them."""
        files = self.receipt(job).files
        latest = max((made[-1].modified for made in files.values() if made), default=0)
        return all(
            _is_unchanged(f"{self.output}/{name}", made, latest + _TOUCHED_WITHIN)
            for name, made in files.items()
        )

    def record_failure(self, job: Job, basis: str, message: str) -> None:
        """Say why the job failed, for the rest of this run and for the notebooks."""
        write_file(self._scratch / "failed" / job.id, message.encode(errors="replace"))
        write_file(self._scratch / "tried" / f"{job.id}-{basis}", b"")

    def was_tried(self, job: Job, basis: str) -> bool:
        """Whether it was with the params of this hash that the job failed."""
        return (self._scratch / "tried" / f"{job.id}-{basis}").exists()

    def failures(self) -> dict[str, str]:
        """Why jobs have failed since `begin`, by their ids."""
        paths = (self._scratch / "failed").glob("[!.]*")
        return {path.name: path.read_text("utf-8", errors="replace") for path in paths}

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder with no files, that stands for the output folder while a job writes.

        Each thread keeps its own and those directly in it, as removing one takes milliseconds.
        """
        folder = self._staging.setdefault(threading.get_ident(), self._scratch / uuid.uuid4().hex)
        folder.mkdir(exist_ok=True)
        try:
            yield folder
        finally:
            for path in list(folder.iterdir()):
                for left in list(path.iterdir()) if path.is_dir() else [path]:
                    remove(left)

    def commit(self, job: Job, staged: Path, outcome: Receipt, *, keep_replaced: bool) -> None:
        """Make the files under `staged` the job's results, in place of its earlier ones.

        An earlier one is overwritten only if it is as this version made it.
        """
        earlier, files = self.receipt(job), {}
        before = earlier.files
        for path in sorted(filter(Path.is_file, staged.rglob("*"))):
            name, status = path.relative_to(staged).as_posix(), path.stat()
            files[name] = (Made(status.st_size, status.st_mtime_ns, checksum(path)),)
            target = self.output / name
            if name not in before and os.path.lexists(target):
                if _is_unchanged(target, files[name]) or not target.lstat().st_size:
                    continue
                if not (self._receipts / f"{job.id}.json").exists():
                    raise CacError(
                        f"{target}: is in the way, and is not known to be from an earlier run. "
                        f"Move it, or choose another output folder. A copied one needs its {STATE}."
                    )
                self._set_aside(name)
        both = {name: before.get(name, ()) + files.get(name, ()) for name in before | files}
        self._save(job, earlier.model_copy(update={"basis": "", "files": both}))
        self._withdraw(before.keys() - files.keys())
        keep_replaced |= earlier.code != outcome.code
        for name, new in files.items():
            target = self.output / name
            replaceable = new if keep_replaced else both[name]
            if name in before and target.exists() and not _is_unchanged(target, replaceable):
                self._set_aside(name)
            target.parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(target)
        self._save(job, outcome.model_copy(update={"files": files}))

    def _save(self, job: Job, receipt: Receipt) -> None:
        receipt.save(self._receipts / f"{job.id}.json")
        self._read[job.id] = receipt

    def _set_aside(self, name: str) -> None:
        if name.startswith(_NO_RESULTS):
            (self.output / name).unlink()
            return
        kept = self.aside / name
        while os.path.lexists(kept):
            kept = kept.with_stem(f"{kept.stem}~")
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.output / name, kept)

    def _withdraw(self, names: Iterable[str]) -> None:
        for name in names:
            if (self.output / name).is_file():
                self._set_aside(name)
            with suppress(OSError):  # stops at the first folder that still holds something
                for folder in Path(name).parents[:-1]:
                    (self.output / folder).rmdir()

    def rescue(self, job: Job, declared: Iterable[str]) -> list[str]:
        """Before Snakemake deletes these files: set aside and return those changed by hand."""
        files = self.receipt(job).files
        present = [name for name in declared if os.path.lexists(self.output / name)]
        if foreign := [name for name in present if name not in files]:
            raise CacError(
                f"{self.output / foreign[0]}: would be deleted, but is not known to be from a run. "
                "Move it first."
            )
        changed = [name for name in present if not _is_unchanged(self.output / name, files[name])]
        self._withdraw(changed)
        return changed

    def prune(self, wanted: list[Job]) -> None:
        """Set aside the results of every job but these, such as those of a photo that is gone."""
        unwanted = self.job_ids() - {job.id for job in wanted}
        if not unwanted:
            return
        live = {name.casefold(): name for job in wanted for name in self.receipt(job).files}

        def is_live(name: str) -> bool:  # under another letter case, on macOS and Windows
            with suppress(KeyError, OSError):
                return (self.output / name).samefile(self.output / live[name.casefold()])
            return False

        for job_id in unwanted:
            self._withdraw(name for name in self._load(job_id).files if not is_live(name))
            (self._receipts / f"{job_id}.json").unlink()
        logs = {job.log for job in wanted}
        for rule in {job_id.partition("-")[0] for job_id in unwanted}:
            paths = [*self.output.glob(f"logs/{rule}/*.log"), self.output / f"logs/{rule}.log"]
            self._withdraw({path.relative_to(self.output).as_posix() for path in paths} - logs)
