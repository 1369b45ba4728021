"""Telling the files that cac may replace from the user's own.

A file is cac's while it has the name and the checksum with which it was written. That list is
kept in the user's state folder, so results carry no stamp, and their folder no extra file.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from platformdirs import user_state_path

from cac.errors import CacError
from cac.files import PathLike, checksum, clear_partials, hidden_in
from cac.io.encoders.png import is_marked


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _entry(path: Path) -> tuple[Path, str]:
    """The list that a file belongs in, and a key that spares reading one that is not there."""
    key = _digest(f"{path.name.casefold()}/{path.stat().st_size}")
    return user_state_path("cac") / "written" / key[:2], key


def _subject(sources: Iterable[PathLike]) -> str:
    """What a result shows. Paths are relative, so a project that is moved whole stays the same."""

    def place(source: PathLike) -> str:
        with suppress(ValueError):  # on another drive
            return os.path.relpath(Path(source).resolve())
        return str(Path(source).resolve())

    return _digest("\0".join(map(place, sources)))


def _subjects(path: Path) -> set[str]:
    """Each subject for which this very file was written. None, if it is not cac's."""
    try:
        listing, key = _entry(path)
        lines = listing.read_text("ascii", errors="replace").splitlines()
        found = [line for line in lines if line.startswith(key)]
        start = f"{key} {checksum(path)} " if found else ""
    except OSError:
        return set()
    return {line.removeprefix(start) for line in found if line.startswith(start)}


def _record(path: Path, subject: str) -> None:
    if is_marked(path) or subject in _subjects(path):
        return
    with suppress(OSError):  # the file then counts as the user's, which is safe
        listing, key = _entry(path)
        listing.parent.mkdir(parents=True, exist_ok=True)
        with listing.open("a", encoding="ascii") as file:
            file.write(f"\n{key} {checksum(path)} {subject}")


def is_ours(path: Path) -> bool:
    """Whether cac wrote this file, and nobody has changed it since."""
    return path.is_file() and (is_marked(path) or bool(_subjects(path)))


def default_path(usual: Path, results: Mapping[str, Sequence[PathLike]]) -> Path:
    """`usual`, or else NAME-2, NAME-3 and so on: the first that holds no other sources' result.

    `results` has the sources of each file to come, by its path within `usual`; "" is that itself.
    """

    def is_taken(path: Path, sources: Sequence[PathLike]) -> bool:
        subjects = _subjects(path)
        return bool(subjects) and _subject(sources) not in subjects

    path, numbers = usual, count(2)
    while any(is_taken(path / name, sources) for name, sources in results.items()):
        path = usual.with_stem(f"{usual.stem}-{next(numbers)}")
    return path


def _identity(path: PathLike) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


class Guard:
    """Writes results over empty files and cac's own, with `force` over any, but never an input."""

    def __init__(self, inputs: Iterable[PathLike | None] = (), force: bool = False) -> None:
        self._inputs = {_identity(path) for path in inputs if path and Path(path).is_file()}
        self._force = force

    def _is_input(self, path: Path) -> bool:
        return path.is_file() and _identity(path) in self._inputs

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse unless all these files may be written. Call it before the work."""
        paths = list(paths)
        for parent in dict.fromkeys(path.parent for path in paths):
            folder = next(f for f in (parent, *parent.parents) if os.path.lexists(f))
            if not folder.is_dir():
                raise CacError(f"{folder}: is a file, not a folder. Choose another name.")
            if not os.access(folder, os.W_OK):
                raise CacError(f"{folder}: cannot be written to. Choose another output.")
        for path in filter(os.path.lexists, paths):
            if path.exists() and not path.is_file():
                kind = "a folder" if path.is_dir() else "no ordinary file"
                raise CacError(f"{path}: is {kind}. Move it, or choose another name.")
            if self._is_input(path):
                raise CacError(f"{path}: is one of the inputs. Choose another output.")
            if not (self._force or (path.is_file() and not path.stat().st_size) or is_ours(path)):
                raise CacError(
                    f"{path}: is in the way: cac did not write it, or it has been changed since. "
                    "Move it, choose another output, or give the command --force to replace it."
                )

    @contextmanager
    def writing(
        self, folder: Path, sources: Sequence[PathLike] = (), earlier: Iterable[Path] = ()
    ) -> Iterator[Path]:
        """Yield a hidden folder whose files, made from `sources`, then move into `folder`.

        Those of the `earlier` results that are still cac's own are removed.
        """
        clear_partials(folder)
        with hidden_in(folder) as hidden:
            hidden.mkdir()
            yield hidden
            made = sorted(filter(Path.is_file, hidden.rglob("*")))
            moves = {folder / path.relative_to(hidden): path for path in made}
            self.check(moves)
            for path in set(earlier) - moves.keys():
                if is_ours(path) and not self._is_input(path):
                    path.unlink()
                    with suppress(OSError):  # it still holds something
                        path.parent.rmdir()
            subject = _subject(sources)
            for target, path in moves.items():
                _record(path, subject)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
