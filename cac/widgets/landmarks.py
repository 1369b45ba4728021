"""The tool that places and corrects landmarks."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from cac.imaging.resize import size_of
from cac.io.files import PathLike
from cac.io.landmarks import write_tem
from cac.project.landmarks import edits_folder, folder_landmarks, landmark_files
from cac.widgets.folder_tool import FolderTool, open_project
from cac.widgets.history import History
from cac.widgets.miniature import focus_on, shrunk
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SHOWN_SIDE = 1400

Draft: TypeAlias = tuple[tuple[float, float] | None, ...]


class LandmarkTool(FolderTool):
    """Step through a folder's images, and place or drag their landmarks.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "landmarks.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self._histories: dict[str, History[Draft]] = {}
        project = open_project(folder, settings)
        super().__init__(project, list(zip(project.names)))

    def _load(self) -> None:
        project, (name,) = self.project, self.names
        files, index = landmark_files(project.path), project.folder.index
        self._marks, notes = folder_landmarks(files, project.path, index)
        self._notice = "\n".join(notes)
        self._example = next((other for other in self._marks if other != name), None)
        self._example_points = self._saved(self._example)
        saved = self._saved(name)
        self._history = self._histories.setdefault(name, History(saved))
        self._history.reload(saved)

    def _saved(self, name: str | None) -> Draft:
        if name not in self._marks:
            return ()
        points = self._marks[name].points(self.project.images[name]).round(2)
        return tuple(None if np.isnan(x) else (x, y) for x, y in points.tolist())

    @property
    def points(self) -> Draft:
        """The open image's landmarks, saved or not. A missing one is None."""
        return self._history.value

    def describe(self) -> Reply:
        return super().describe() | {
            "points": self.points,
            "example": self._example,
            "example_points": self._example_points,
            "history": self._history.describe(),
            "unsaved": [name for name, each in self._histories.items() if each.unsaved],
        }

    @action
    def set_point(self, number: int, point: Sequence[float] | None) -> None:
        """Put one landmark, counted from 0, at (x, y). None makes it a missing one."""
        count = max(number + 1, len(self._example_points))
        points = [*self.points, *[None] * (count - len(self.points))]
        points[number] = None if point is None else (round(point[0], 2), round(point[1], 2))
        while len(points) > len(self._example_points) and points[-1] is None:
            points.pop()
        self._history.push(tuple(points))

    @action
    def undo(self) -> None:
        """Take back the last change."""
        self._history.undo()

    @action
    def redo(self) -> None:
        """Make an undone change again."""
        self._history.redo()

    @action
    def save(self) -> None:
        """Write every unsaved change into the folder, where the next run finds it."""
        for name, history in self._histories.items():
            if history.unsaved:
                path = edits_folder(self.project.path) / f"{name}.tem"
                points = [point or (np.nan, np.nan) for point in history.value]
                write_tem(path, np.reshape(points, (-1, 2)))
                history.saved = history.value
        self._load()

    @view
    def photo(self, name: str) -> Reply:
        """An image, as large as a screen shows it, and the part that holds its landmarks."""
        image, marked = self.project.image(name), list(filter(None, self._saved(name)))
        size = size_of(image)
        return {
            "picture": Picture(shrunk(image, _SHOWN_SIDE)),
            "size": size,
            "focus": focus_on([np.array(marked)], size) if len(marked) > 4 else [0, 0, *size],
        }
