"""How many vertices the shifts of version 1 were chosen out of, which they do not say."""

import json
from contextlib import suppress
from pathlib import Path

from cac.errors import CacError
from cac.io.records import Record
from cac.project.listing import entry
from cac.project.run.ledger import STATE


class ShiftBasis(Record):
    """The `vertices` of the first run that was seen, as later runs replace its `run.json`."""

    FORMAT = "cac shift basis"

    vertices: int


def _vertices_of_run(folder: Path, output: Path, photo: str, edited: float) -> int | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        path, config = output / "run.json", entry(folder, "config.yaml")
        run = json.loads(path.read_bytes())
        superseded = config and path.stat().st_mtime < config.stat().st_mtime <= edited
        if photo in run["inputs"].values() and not superseded:
            return int(run["settings"]["vertices"])
    return None


def earlier_vertices(folder: Path, output: Path, photo: str, edited: float) -> int | None:
    """The `vertices` setting under which the photo with this checksum was `edited`.

    It is that of its run in `output`, unless the config changed between the run and the edit.
    """
    note = output / STATE / "shift-basis.json"
    with suppress(CacError):
        return ShiftBasis.load(note).vertices
    if vertices := _vertices_of_run(folder, output, photo, edited):
        with suppress(OSError):
            ShiftBasis(vertices=vertices).save(note)
    return vertices
