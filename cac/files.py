"""Writing files so that a partial one never passes as finished."""

import hashlib
import os
import platform
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

PathLike = str | os.PathLike[str]

_MACHINE = hashlib.sha256(platform.node().encode()).hexdigest()[:8]
_PARTIAL = re.compile(r"\.(?:(\w{8})-(\d+)-)?(?:\w{32}|\w{8})\.partial")
_LONGEST_WRITE = 24 * 3600  # seconds, after which another machine's partial file is given up


def _is_abandoned(path: Path, machine: str | None, process: str | None) -> bool:
    if machine != _MACHINE or not process:
        return time.time() - path.stat().st_mtime > _LONGEST_WRITE
    if int(process) == os.getpid():
        return False
    import psutil

    try:
        return bool(psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def remove(path: Path) -> None:
    """Delete a file or a whole folder, if it is there. Of a link, only the link goes."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def clear_partials(folder: Path) -> None:
    """Remove what killed processes left half written in `folder`."""
    for path in folder.glob(".*.partial"):
        with suppress(OSError):
            if (named := _PARTIAL.fullmatch(path.name)) and _is_abandoned(path, *named.groups()):
                remove(path)


_clear_partials_once = lru_cache(clear_partials)  # a folder may take thousands of small files


@contextmanager
def hidden_in(folder: Path) -> Iterator[Path]:
    """Yield a free path for a file or folder that lasts only as long as the block."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.partial"
    try:
        yield partial
    finally:
        remove(partial)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a hidden path for a long write, which becomes `path` only if the block succeeds."""
    clear_partials(Path(path).parent)
    with hidden_in(Path(path).parent) as partial:
        yield partial
        partial.replace(path)


def write_file(path: PathLike, content: bytes | str) -> None:
    """Write a whole file or nothing. Text is UTF-8, with its line ends left alone."""
    _clear_partials_once(Path(path).parent)
    with hidden_in(Path(path).parent) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)


def checksum(path: PathLike) -> str:
    """The SHA-256 of a file."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
