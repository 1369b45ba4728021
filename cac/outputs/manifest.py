"""`manifest.csv`: one row for each file that was made."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from cac.files import PathLike, checksum
from cac.io.tables import write_table

Row: TypeAlias = dict[str, Any]

# PsychoPy makes a variable of each column, so each is an identifier that it has no use for.
COLUMNS = (
    "path",
    "kind",
    "source",
    "target",
    "step",
    "shape_level",
    "appearance_level",
    "width",
    "height",
    "frames",
    "sha256",
    "mirrored",
    "seed",
    "scramble_level",
    "shape_weights",
    "appearance_weights",
)


def describe_file(path: PathLike, root: PathLike, kind: str, **facts: Any) -> Row:
    """The row of a finished file, with its path from `root` and any further columns."""
    relative = Path(path).relative_to(root).as_posix()
    return {"path": relative, "kind": kind, **facts, "sha256": checksum(path)}


def _openable(path: str) -> str:
    """`./` keeps a spreadsheet, or PsychoPy's `[...]` and `$`, from running a path that opens."""
    return path if path[:1].isalnum() else f"./{path}"


def write_manifest(rows: Iterable[Row], path: PathLike) -> None:
    """Write the table. A column that does not apply to a file is left empty."""
    lines = ([_openable(row["path"]), *(row.get(name) for name in COLUMNS[1:])] for row in rows)
    write_table(path, COLUMNS, lines)
