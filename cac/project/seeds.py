"""The seeds that a folder gives its images: `seeds.csv`, `masks/` and `scribbles/`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cac.errors import CacError
from cac.io.tables import Row, read_table
from cac.project.listing import NameIndex, entry, list_images

_BOX = ("x0", "y0", "x1", "y1")
_CIRCLE = ("x", "y", "radius")


@dataclass(frozen=True)
class SeedFiles:
    """What the user has said about where one image's object is."""

    box: tuple[float, ...] | None = None
    circle: tuple[float, ...] | None = None
    mask: Path | None = None
    scribbles: Path | None = None
    piece: int | None = None
    """Which of the mask's objects is meant, if it has several that count separately."""


def _all_or_none(row: Row, columns: tuple[str, ...], what: str) -> tuple[float, ...] | None:
    values = {column: row.number(column) for column in columns}
    given = tuple(value for value in values.values() if value is not None)
    if 0 < len(given) < len(columns):
        missing = ", ".join(column for column, value in values.items() if value is None)
        raise CacError(f"{row.place}: the {what} lacks {missing}. Give {', '.join(columns)}.")
    return given or None


def read_seed_table(
    path: Path, resolve: Callable[[str, str], str | None], *, several: bool = False
) -> dict[str, list[SeedFiles]]:
    """The boxes and circles of each image that the table names; only with `several`, more than one.

    `resolve(typed, place)` gives the name of the image that a row means, or None to skip it.
    """
    seeds: dict[str, list[SeedFiles]] = defaultdict(list)
    for row in read_table(path, ("image", *_BOX, *_CIRCLE), required=("image",)):
        seed = SeedFiles(_all_or_none(row, _BOX, "box"), _all_or_none(row, _CIRCLE, "circle"))
        numeric = [column for column, cell in row.unread.items() if cell.isdecimal()]
        if seed == SeedFiles() and len(numeric) >= len(_CIRCLE):
            raise CacError(
                f"{row.place}: has numbers only under {', '.join(numeric)}. Name a box's columns "
                f"{','.join(_BOX)} and a circle's {','.join(_CIRCLE)}."
            )
        name = resolve(row.cells.get("image", ""), row.place)
        if name is None or seed in seeds[name]:
            continue
        if seeds[name] and not several:
            raise CacError(
                f"{row.place}: '{name}' already has another seed above. Keep one row, or set "
                "'objects' to 'all' to make each row an object."
            )
        seeds[name].append(seed)
    return dict(seeds)


def companion_files(
    folder: Path, subfolder: str, index: NameIndex
) -> tuple[dict[str, Path], list[Path]]:
    """The file in `subfolder` for each image that has one, and the files left over."""
    files: dict[str, Path] = {}
    spare = []
    found = entry(folder, subfolder)
    if found and not found.is_dir():
        raise CacError(
            f"{found}: is a file, such as a shortcut. Make it a folder or a link to one."
        )
    for path in list_images(found).values() if found else ():
        if not index.matches(path.stem):
            spare.append(path)
        elif files.setdefault(name := index.resolve(path.stem, path), path) != path:
            raise CacError(f"{path}: {files[name].name} is for the same image. Remove one.")
    return files, spare
