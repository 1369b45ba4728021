"""The landmarks that a folder gives its images."""

import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cac.arrays import Points
from cac.errors import CacError
from cac.io.landmarks import Marks, read_marks
from cac.io.ownership import is_ours
from cac.project.listing import NameIndex, folded

_OWN = (".tem", ".pts")  # files of one image
CARRIED = "landmarks-carried"
"""The stem of the tables that `cac landmarks` writes where `landmarks` is taken."""


def edits_folder(folder: Path) -> Path:
    """Where the notebook keeps corrected landmarks, as `NAME.tem`."""
    return folder / "edits" / "landmarks"


def _holds_landmarks(path: Path) -> bool:
    is_table = folded(path.name) in ("landmarks.csv", f"{CARRIED}.csv")
    is_hidden = path.name.startswith(".")
    return (is_table or path.suffix.lower() in (*_OWN, ".tps")) and not is_hidden and path.is_file()


def landmark_files(folder: Path) -> list[Path]:
    """The files of landmarks, those that win first: corrections, an image's own, then tables."""

    def rank(path: Path) -> tuple[bool, int, str]:
        return path.stem == CARRIED, (*_OWN, ".tps", ".csv").index(path.suffix.lower()), path.name

    beside = sorted(filter(_holds_landmarks, folder.iterdir()), key=rank)
    return sorted(edits_folder(folder).glob("*.tem")) + beside


def folder_landmarks(
    files: Iterable[Path], folder: Path, index: NameIndex, *, whole: bool = True
) -> tuple[dict[str, Marks], list[str]]:
    """The landmarks that these files give each image, and a note on whatever is not used.

    Unless `index` holds the `whole` folder, the landmarks of other images need no note.
    """
    found: dict[str, Marks] = {}
    notes = []
    for path in files:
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
            first = found.setdefault(name, marks)
            if first is not marks and first.file.parent == folder and not is_ours(path):
                notes.append(f"{marks.place} is not used, as '{name}' has {first.place}.")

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
