"""CSV tables: read as spreadsheets save them, and written so that text stays text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cac.errors import CacError, suggestion
from cac.files import PathLike, write_file
from cac.io.text import read_text

_SEPARATORS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 CSV. Pass numbers as numbers: only `str` cells are guarded by `as_text`."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in (header, *rows):
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row)
    write_file(path, text.getvalue())


@dataclass(frozen=True)
class Row:
    """One row of a user's table."""

    place: str
    """The file and line, for messages."""
    cells: dict[str, str]
    separator: str
    unread: dict[str, str]
    """The cells of other columns."""

    def number(self, column: str) -> float | None:
        """The cell as a number, with a decimal point or comma, or None if it is blank."""
        remedy = "whole pixels with no separator"
        return self._plain(self.cells.get(column, ""), column, "a number of pixels", remedy)

    def quantity(self, title: str) -> float | None:
        """As `number`, for a cell under one of the user's own titles."""
        remedy = "it with no separator, or add a 0 to its decimals"
        return self._plain(self.unread.get(title, ""), title, "a number alone", remedy)

    def _plain(self, cell: str, column: str, wanted: str, remedy: str) -> float | None:
        text = cell.removeprefix("'")
        marks = "," if self.separator == "," else ",."
        if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{marks}]\d{{3}}", text):
            raise CacError(
                f"{self.place}: {column} is '{text}', which could be thousands or decimals. "
                f"Write {remedy}."
            )
        return decimal(text, f"{self.place}: {column}", wanted)


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says that its value is missing."""
    return text.casefold() in _BLANKS


def decimal(text: str, what: str, wanted: str) -> float | None:
    """A number with a decimal point or comma, or None if it is blank. The rest is for messages."""
    text = text.removeprefix("'")
    if is_blank(text):
        return None
    plain = re.sub(r"\s(?=\d{3}\b)|\s*px$", "", text).replace(",", ".").replace("−", "-")
    try:
        value = float(plain)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise CacError(f"{what} is '{text}'. Write {wanted}.")
    return value


def column_name(cell: str) -> str:
    """A title without the case, spaces and underscores in which spellings of it differ."""
    return re.sub(r"[\s_#\ufeff]", "", cell).casefold()


def _split(text: str, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise CacError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from None


def _check_header(
    header: list[str], columns: Sequence[str], required: Sequence[str], place: str
) -> None:
    for column in columns:
        if header.count(column) > 1:
            raise CacError(f"{place}: the column '{column}' appears twice. Remove one.")
    for column in required:
        if column not in header:
            raise CacError(
                f"{place}: there is no column '{column}'. The columns are {','.join(columns)}."
            )


def naming_column(path: Path, is_name: Callable[[str], bool], usual: Sequence[str]) -> str | None:
    """The `column_name` of the column that holds most names, or None if none holds any.

    Numbers can pass for names, so a column with one of the `usual` titles comes first.
    """
    text, found = read_text(path), []
    for separator in _SEPARATORS:
        lines = [cells for _, cells in _split(text, separator, path)]
        named = [
            (row, column)
            for row, cells in enumerate(lines)
            for column, cell in enumerate(cells)
            if len(cells) > 1 and cell and is_name(cell)
        ]
        for column, count in Counter(column for _, column in named).items():
            first = min(row for row, own in named if own == column)
            above = [cells for cells in lines[:first] if len(cells) > column and cells[column]]
            header = max(above, key=lambda cells: _title_likeness(cells, column, usual), default=[])
            title = column_name(header[column]) if header else ""
            found.append((title in usual, count, len(header), title))
    if not found:
        return None
    *best, title = max(found, key=lambda entry: entry[:3])
    if not title:
        raise CacError(f"{path}: its column of names has no title. Call it '{usual[0]}'.")
    if not best[0] and any(entry[:3] == tuple(best) and entry[3] != title for entry in found):
        raise CacError(f"{path}: several columns could name the images. Call one '{usual[0]}'.")
    return title


def _title_likeness(cells: list[str], column: int, usual: Sequence[str]) -> tuple[bool, int]:
    return column_name(cells[column]) in usual, sum(cell[:1].isalpha() for cell in cells)


def read_table(
    path: Path, columns: Sequence[str], required: Sequence[str], *, open_ended: bool = False
) -> list[Row]:
    """The rows under the header, which is the line that names the most of `columns`.

    Any separator, letter case and column order will do. Lines above the header, empty rows,
    repeated headers and other columns are passed over. In an `open_ended` table the other columns
    hold data too, under titles of the user's.
    """
    text = read_text(path)
    tables = {separator: _split(text, separator, path) for separator in _SEPARATORS}
    candidates = (
        (len(set(map(column_name, cells)) & set(columns)), separator, index)
        for separator, lines in tables.items()
        for index, (_, cells) in enumerate(lines)
    )
    named, separator, index = max(candidates, key=lambda found: found[0], default=(0, ",", 0))
    if not named:
        raise CacError(f"{path}: has no header. Start it with the line {','.join(columns)}")
    (header_line, titles), *lines = tables[separator][index:]
    header = [column_name(title) for title in titles]
    _check_header(header, columns, required, f"{path}, line {header_line}")
    if open_ended:
        _check_header(titles, list(filter(None, titles)), (), f"{path}, line {header_line}")
    elif not set(header) & (set(columns) - set(required)) and len(columns) > len(required):
        other = next((name for name in header if name not in columns), "")
        raise CacError(
            f"{path}, line {header_line}: the columns must be among {','.join(columns)}. "
            + (f"'{other}' is not. {suggestion(other, columns)}" if other else "")
        )
    rows = []
    for line, cells in lines:
        place = f"{path}, line {line}"
        known = {name: cell for name, cell in zip(header, cells, strict=False) if name in columns}
        filled = any(cells if open_ended else known.values())
        if not filled or [column_name(cell) for cell in cells] == header:
            continue
        if cells[0].startswith("# "):
            continue
        if any(cells[len(header) :]):
            raise CacError(
                f"{place}: has more cells than the header. Quote any cell that holds '{separator}'."
            )
        unread = {
            name: cell
            for name, cell in zip(titles, cells, strict=False)
            if column_name(name) not in columns
        }
        rows.append(Row(place, known, separator, unread))
    return rows
