"""Giving a folder its own copies of the notebooks."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from cac.errors import CacError
from cac.files import write_file
from cac.io.records import Record
from cac.resources import bundled

_UNSET = "FOLDER = None"
# The cells of the notebooks whose copies were recorded by their bytes, which a save changes.
_RELEASED = {
    "22cfa13d7448ce08",
    "5c327cb4d12c3f1a",
    "30e24d155708b8e3",
    "a6271560c94f691d",
    "c382341c7d47d061",
    "de56f0cbfa8f3d59",
    "6c35d73b5a2cf6a4",
    "2657e6077dd922fe",
}


class Copies(Record):
    """The checksum of each notebook's cells as they were written, to tell a changed one by."""

    FORMAT = "cac notebook copies"

    checksums: dict[str, str] = {}


def _cells_checksum(notebook: bytes, setting: str) -> str:
    """Of what a user writes, less the `setting` of the folder. Running and saving leave it."""
    with suppress(ValueError, LookupError, TypeError):
        cells = (
            (cell["cell_type"], "".join(cell["source"]).strip().replace(setting, _UNSET))
            for cell in json.loads(notebook)["cells"]
        )
        written = json.dumps([(kind, text) for kind, text in cells if text])
        return hashlib.sha256(written.encode()).hexdigest()[:16]
    return ""


def copy_notebooks(folder: Path, destination: Path) -> list[Path]:
    """Write the notebooks, set to open `folder`. Returns the copies kept as the user left them."""
    record = destination / ".copies.json"
    try:
        written = dict(Copies.load(record).checksums)
    except CacError:
        written = {}
    relative = ".." if destination.parent == folder else str(folder)
    setting, kept = f"FOLDER = {json.dumps(relative, ensure_ascii=False)}", []
    for notebook in sorted(bundled("notebooks").glob("*.ipynb")):
        copy = destination / notebook.name
        content = notebook.read_text("utf-8").replace(_UNSET, json.dumps(setting)[1:-1]).encode()
        old = copy.read_bytes() if copy.is_file() else b""
        as_it_is, for_any_folder = (_cells_checksum(old, each) for each in (_UNSET, setting))
        if as_it_is != (fresh := _cells_checksum(content, _UNSET)):
            is_ours = written.get(copy.name) in (as_it_is, hashlib.sha256(old).hexdigest())
            if os.path.lexists(copy) and not (is_ours or for_any_folder in _RELEASED):
                kept.append(copy)
                continue
            write_file(copy, content)
        written[copy.name] = fresh
    Copies(checksums=written).save(record)
    return kept
