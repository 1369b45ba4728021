"""The user's own table of specimens, from which come their groups and scales."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cac.errors import CacError, suggestion
from cac.io.resolution import MM_AN_INCH
from cac.io.tables import Row, column_name, is_blank, naming_column, read_table
from cac.project.listing import NameIndex, folded
from cac.settings.shapes import SpecimenSettings

_SUFFIXES = (".csv", ".tsv")
_OTHER_TABLES = ("seeds", "pairs", "blends", "landmarks")
_NAMES = ("image", "picname", "filename", "file", "photo", "name", "specimen", "id")
_GROUPS = ("group", "pop", "population", "species")
_SCALES = ("pixelspermm", "pxpermm", "pixels/mm", "px/mm", "dpi")
_SHAPER = ("picname", "cal")  # shapeR's table has its calibration in pixels to a millimetre


@dataclass(frozen=True)
class SpecimenTable:
    """What a table says of each specimen that it has a row for."""

    path: Path
    group_column: str | None
    scale_column: str | None
    groups: dict[str, str]
    scales: dict[str, float]
    """Pixels to a millimetre."""
    missing: list[str]
    """The specimens that have no row."""


def tables_in(folder: Path, settings: SpecimenSettings) -> list[Path]:
    """The files that may be the table."""
    if settings.table:
        return [Path(settings.table)]
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
        if folded(path.stem) not in _OTHER_TABLES and path.is_file()
    )


class _Finder:
    """Finds the specimens that a cell means: one by its own name, or all those of an image."""

    def __init__(self, images: Mapping[str, Path]) -> None:
        self._images = images
        own = {name: Path(name + path.suffix) for name, path in images.items()}
        self._indices = NameIndex(own), NameIndex(dict(images))

    def __call__(self, typed: str) -> list[str]:
        return self._indices[1].matches(typed) or self._indices[0].matches(typed)

    def of_row(self, row: Row, column: str) -> list[str]:
        """Where subfolders share a file name, the row must name the subfolder too."""
        names = self(row.cells.get(column, ""))
        if len({self._images[name] for name in names}) > 1:
            cells = (*row.cells.values(), *row.unread.values())
            words = {folded(word) for cell in cells for word in re.split(r"[/\\]", cell)}
            names = [name for name in names if folded(self._images[name].parent.name) in words]
            if len({self._images[name] for name in names}) != 1:
                raise CacError(
                    f"{row.place}: '{row.cells[column]}' could be several images. Write its "
                    "subfolder and its whole file name."
                )
        return names


def _column(
    titles: Sequence[str], typed: str | None, usual: Iterable[str], path: Path
) -> str | None:
    by_name = {column_name(title): title for title in titles}
    if typed and column_name(typed) not in by_name:
        raise CacError(f"{path}: has no column '{typed}'. {suggestion(typed, titles)}")
    wanted = [column_name(typed)] if typed else usual
    return next((by_name[name] for name in wanted if name in by_name), None)


def _scale(row: Row, title: str) -> float | None:
    value = row.quantity(title)
    if value is not None and value <= 0:
        raise CacError(f"{row.place}: {title} is {value:g}. Write a scale above 0, or nothing.")
    return value and value / (MM_AN_INCH if "dpi" in column_name(title) else 1)


def _read(
    path: Path, key: str, finder: _Finder, names: Iterable[str], settings: SpecimenSettings
) -> SpecimenTable:
    rows = read_table(path, (key,), (key,), open_ended=True)
    titles = list(dict.fromkeys(title for row in rows for title in row.unread))
    group = _column(titles, settings.group_by, _GROUPS, path)
    scale = _column(titles, settings.scale_by, _SCALES + _SHAPER[1:] * (key == _SHAPER[0]), path)
    spellings: dict[str, str] = {}
    said: dict[str, tuple[str | None, float | None]] = {}
    matched = [(row, finder.of_row(row, key)) for row in rows]
    exact = {own[0] for _, own in matched if len(own) == 1}
    for row, own in matched:
        text = " ".join(row.unread.get(group or "", "").split())
        for name in own if len(own) == 1 else set(own) - exact:  # an object's row beats its image's
            label = None if is_blank(text) else spellings.setdefault(folded(text), text)
            facts = label, _scale(row, scale) if scale else None
            if said.setdefault(name, facts) != facts:
                raise CacError(
                    f"{row.place}: '{name}' has another group or scale above. Keep one row, or "
                    "name the objects of one image NAME-1, NAME-2 and so on."
                )
    return SpecimenTable(
        path,
        group,
        scale,
        {name: label for name, (label, _) in said.items() if label},
        {name: value for name, (_, value) in said.items() if value},
        [name for name in names if name not in said],
    )


def read_specimen_table(
    folder: Path, images: Mapping[str, Path], settings: SpecimenSettings
) -> SpecimenTable | None:
    """The table that the settings name, or else the folder's one that gives groups or scales."""
    finder, found = _Finder(images), []
    for path in tables_in(folder, settings):
        if not path.is_file():
            raise CacError(f"table: {path} is no file. Check the path.")
        if key := naming_column(path, lambda cell: bool(finder(cell)), _NAMES):
            found.append(_read(path, key, finder, images, settings))
    if not found and (settings.table or settings.group_by or settings.scale_by):
        raise CacError(
            f"{settings.table or folder}: has no table with a column that names these images, such "
            f"as '{next(iter(images))}'. Save one as CSV, and give it as 'table'."
        )
    telling = [table for table in found if table.group_column or table.scale_column]
    if len(telling) > 1:
        raise CacError(
            f"{folder}: both {telling[0].path.name} and {telling[1].path.name} describe the "
            "specimens. Choose one with 'table'."
        )
    return next(iter(telling or found), None)
