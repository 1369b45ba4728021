"""Finding and saving a folder's edits. An edit follows its images' checksums, not their names."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Generic, TypeVar

from cac.errors import CacError
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.listing import file_stem
from cac.project.sources import digest

Edit = TypeVar("Edit", OutlineEdit, PairEdit)
Checksums = tuple[str, ...]


class EditStore(Generic[Edit]):
    """The edits of one kind. Each file is named after its images as they were when it was saved."""

    def __init__(
        self, kind: type[Edit], path: Path, files: dict[str, str], checksum: Callable[[str], str]
    ) -> None:
        """`files` and `checksum` give each image's file name and checksum by its name."""
        self._kind: type[Edit] = kind
        self._path, self._files, self._checksum = path, files, checksum
        self._listed: tuple[int, dict[Checksums, list[Path]]] = (0, {})

    def path(self, *names: str) -> Path:
        """Where the edit of one image, or of a pair, is saved."""
        files = [self._files[name] for name in names]
        stem = file_stem(*files, distinguish=len(files) > 1 and "--" in "".join(files))
        return self._path / f"{stem}.json"

    def _checksums(self, names: Sequence[str]) -> Checksums:
        return tuple(map(self._checksum, names))

    def _stored(self) -> dict[Checksums, list[Path]]:
        """Every readable edit by what it was made on, the newest first."""
        changed = self._path.stat().st_ctime_ns if self._path.is_dir() else 0
        if changed != self._listed[0]:
            found = defaultdict(list)
            for path in sorted(self._path.glob("*.json"), key=lambda p: -p.lstat().st_mtime_ns):
                with suppress(CacError):
                    found[self._kind.load(path).checksums].append(path)
            self._listed = changed, dict(found)
        return self._listed[1]

    def _names_by_checksum(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._files:
            names[self._checksum(name)].append(name)
        return names

    def _find(self, names: Sequence[str]) -> Path | None:
        own, checksums = self.path(*names), self._checksums(names)
        if own.exists() and self._kind.load(own).checksums == checksums:
            return own
        if not (others := self._stored().get(checksums)):
            return None
        # A copy of a photo does not take over the edit of its original.
        alike = self._names_by_checksum()
        taken = {self.path(*twins) for twins in product(*(alike[part] for part in checksums))}
        return next((path for path in others if path not in taken), None)

    def load(self, *names: str) -> Edit | None:
        """The edit that was made on these images, whatever they were then called."""
        path = self._find(names)
        return self._kind.load(path) if path else None

    def saved_at(self, edit: Edit) -> float:
        """When a stored edit was last written."""
        paths = self._stored().get(edit.checksums, [])
        return max((path.stat().st_mtime for path in paths), default=0)

    def has(self, *names: str) -> bool:
        """Whether these images have an edit, be it a damaged one."""
        try:
            return self._path.is_dir() and self._find(names) is not None
        except CacError:
            return True

    def save(self, edit: Edit, *names: str) -> Path:
        """Store the edit for the images as they now are, in place of their earlier one."""
        path, checksums, earlier = self.path(*names), self._checksums(names), None
        with suppress(CacError):  # a damaged file is simply replaced
            earlier = self._find(names)
            if path != earlier and path.exists():  # it is another image's, which had this name
                path.replace(path.with_stem(f"{path.stem}~{digest(path.read_text('utf-8'))[:8]}"))
        edit.model_copy(update={"checksums": checksums}).save(path)
        if earlier and not (earlier.exists() and earlier.samefile(path)):
            earlier.unlink(missing_ok=True)
        return path

    def amend(self, name: str, change: Callable[[Edit], Edit]) -> None:
        """Change, where they are, the edits whose last image is this one."""
        for made_on, paths in self._stored().items():
            for path in paths if made_on[-1:] == self._checksums([name]) else ():
                if (changed := change(edit := self._kind.load(path))) != edit:
                    changed.save(path)

    def orphans(self) -> list[Path]:
        """The edits that were made on an image which the folder no longer holds."""
        stored = self._stored()
        present = set(self._names_by_checksum()) if stored else set()
        lost = (paths for made_on, paths in stored.items() if not made_on or set(made_on) - present)
        return sorted(path for paths in lost for path in paths)
