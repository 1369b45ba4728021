"""Saving from a notebook: under a new name, with progress, and so that it can be stopped."""

import threading
from itertools import count
from pathlib import Path

import traitlets

from cac.errors import CacError
from cac.project.listing import folded
from cac.widgets.folder_tool import ProjectTool
from cac.widgets.tool import view


def free_stem(stem: str, taken: set[str]) -> str:
    """`stem`, or else `stem-2` and so on: the first that is not taken in any letter case."""
    numbered, used = (f"{stem}-{n}" if n > 1 else stem for n in count(1)), set(map(folded, taken))
    return next(each for each in numbered if folded(each) not in used)


def free_paths(folder: Path, stem: str, *suffixes: str) -> list[Path]:
    """A path for each suffix, with one stem and nothing in the way."""
    names = [path.name for path in folder.glob("*")]
    taken = {name.removesuffix(end) for end in suffixes for name in names if name.endswith(end)}
    return [folder / (free_stem(stem, taken) + suffix) for suffix in suffixes]


class Exporter(ProjectTool):
    """A tool whose view `export` writes into the folder's `exports`, and returns where."""

    progress = traitlets.Int().tag(sync=True)
    """Of the export under way, in percent."""

    def _begin_export(self) -> Path:
        self._stopped, self.progress = threading.Event(), 0
        return self.project.path / "exports"

    def _advance(self, done: float, total: float) -> None:
        if self._stopped.is_set():
            raise CacError("The export was stopped.")
        self.progress = int(100 * done / total)

    @view
    def stop_export(self) -> None:
        """End the export under way, and leave no unfinished file."""
        if stopped := getattr(self, "_stopped", None):
            stopped.set()
