"""Checksums and sizes of input files, remembered so that a rerun reads none of them."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from cac.errors import CacError, TooLargeError
from cac.files import checksum
from cac.io.records import Record


def digest(*parts: object) -> str:
    """A short hash of plain values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def folder_identity(folder: Path) -> str:
    """Tells one folder from another, without showing where it is."""
    return digest(str(folder.resolve()))


@cache
def code_version() -> str:
    """A hash of the code that makes results, which the widgets and commands do not."""
    package = Path(__file__).parents[1]
    sources = (path for path in package.rglob("*") if path.suffix in (".py", ".npz", ".html"))
    working = (p for p in sources if p.relative_to(package).parts[0] not in ("widgets", "cli"))
    return digest(sorted(map(checksum, working)))


def file_status(path: Path) -> str:
    """Changes whenever the file does, even if a tool restores its modification time."""
    now = path.stat()
    return f"{now.st_ino} {now.st_size} {now.st_mtime_ns} {now.st_ctime_ns} {path.name}"


class SourcesRecord(Record):
    """What the last run knew of its inputs."""

    FORMAT = "cac sources"

    folder: str = ""
    checksums: dict[str, str] = {}
    sizes: dict[str, tuple[int, int] | None] = {}


class Sources:
    """Facts about input files. Checksums are kept by file status, and sizes by checksum."""

    def __init__(self) -> None:
        self.recalled = SourcesRecord()
        self._checksums: dict[str, str] = {}
        self._sizes: dict[str, tuple[int, int] | None] = {}

    def recall(self, path: Path) -> None:
        """Take up what `save` wrote. A damaged file only costs reading the inputs again."""
        with suppress(CacError):
            self.recalled = SourcesRecord.load(path)

    def checksum(self, path: Path) -> str:
        """The file's SHA-256, or '' if it cannot be read; whatever reads it then says why."""
        try:
            status = file_status(path)
            if status not in self._checksums:
                self._checksums[status] = self.recalled.checksums.get(status) or checksum(path)
        except OSError:
            return ""
        return self._checksums[status]

    def size(self, path: Path) -> tuple[int, int] | None:
        """The image's upright (width, height), or None if it is damaged. Too large is an error."""
        content = self.checksum(path)
        size = self._sizes.get(content) or self.recalled.sizes.get(content)
        if size is None:
            from cac.io.images import read_size

            try:
                size = read_size(path)
            except TooLargeError:
                raise
            except CacError:
                return None
        self._sizes[content] = size
        return size

    def save(self, path: Path, folder: Path) -> None:
        """Remember the files of `folder` that were asked about."""
        identity = folder_identity(folder)
        now = SourcesRecord(folder=identity, checksums=self._checksums, sizes=self._sizes)
        if now != self.recalled:
            now.save(path)
