"""The landmarks that a folder gives its images."""

import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cac.arrays import Points
from cac.errors import CacError
from cac.io.landmarks import Marks, read_marks
from cac.project.listing import NameIndex, entry, folded

_OWN = (".tem", ".pts")  # files of one image
SUBFOLDER = "landmarks"
"""Where `cac landmarks` writes. What lies beside the photos is the user's, and wins."""


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".")
        and (path.suffix.lower() in (*_OWN, ".tps") or folded(path.name) == "landmarks.csv")
        and path.is_file()
    )


def landmark_files(folder: Path, *, carried: bool = True) -> list[Path]:
    """The files of landmarks beside the photos, and then those that were carried from them."""
    inner = entry(folder, SUBFOLDER) if carried else None
    return _files_in(folder) + (_files_in(inner) if inner and inner.is_dir() else [])


def _precedence(path: Path, folder: Path) -> tuple[bool, int]:
    """An image's own file is more specific than a table of many."""
    return path.parent != folder, (*_OWN, ".tps", ".csv").index(path.suffix.lower())


def folder_landmarks(
    files: Iterable[Path], folder: Path, index: NameIndex, *, whole: bool = True
) -> tuple[dict[str, Marks], list[str]]:
    """The landmarks that these files give each image, and a note on whatever is not used.

    Unless `index` holds the `whole` folder, the landmarks of other images need no note.
    """
    found: dict[str, Marks] = {}
    notes = []
    for path in sorted(files, key=lambda p: _precedence(p, folder)):
        try:
            specimens = read_marks(path)
        except CacError as error:
            if path.suffix.lower() not in _OWN:
                raise
            notes.append(f"{error} Until then the file is not used.")
            continue
        named: set[str] = set()
        for marks in specimens:
            typed = marks.image
            if len(specimens) == 1 and not index.matches(typed):
                typed = path.stem
            if not index.matches(typed):
                notes += whole * [
                    f"{marks.place}: the landmarks of '{marks.image}' belong to no image and are "
                    f"not used. {index.nearest(marks.image)}"
                ]
                continue
            name = index.resolve(typed, marks.place)
            if name in named:
                raise CacError(
                    f"{marks.place}: '{name}' already has landmarks above. Keep one set."
                )
            named.add(name)
            if found.setdefault(name, marks) is not marks and path.parent == folder:
                notes.append(f"{marks.place} is not used, as '{name}' has {found[name].place}.")

    counts = Counter(len(marks.stored) for marks in found.values())
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    for name, marks in list(found.items()):
        if len(marks.stored) != usual:
            del found[name]
            notes.append(
                f"{marks.place} is not used: it has {len(marks.stored)} landmarks, and the other "
                f"images have {usual}. Give it as many, with NA for those that it lacks."
            )
    return found, notes


def landmarks_beside(photo: Path) -> Points | None:
    """The landmarks that a photo's folder holds for it alone, for a command that is given files."""
    files = [
        path
        for path in landmark_files(photo.parent)
        if path.suffix.lower() not in _OWN
        or folded(path.stem) in map(folded, (photo.stem, photo.name))
    ]
    found, notes = folder_landmarks(
        files, photo.parent, NameIndex({photo.stem: photo}), whole=False
    )
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return found[photo.stem].points(photo) if found else None
