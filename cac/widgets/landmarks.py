"""The tool that places and corrects landmarks."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from cac.files import PathLike
from cac.imaging.resize import size_of
from cac.io.landmarks import Marks, write_tem
from cac.project.landmarks import edits_folder, folder_landmarks, landmark_files
from cac.widgets.editor import Editor
from cac.widgets.history import merged
from cac.widgets.miniature import focus_on, shrunk
from cac.widgets.names import Names
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SHOWN_SIDE = 1400

Draft: TypeAlias = tuple[tuple[float, float] | None, ...]


class LandmarkTool(Editor[Draft]):
    """Step through a folder's images, and place or drag their landmarks.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "landmarks.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        super().__init__(folder, settings)

    def _blank(self) -> Draft:
        return ()

    def _read_marks(self) -> tuple[dict[str, Marks], list[str]]:
        path = self.project.path
        return folder_landmarks(landmark_files(path), path, self.project.folder.index)

    def _points_of(self, name: str | None) -> Draft:
        if name not in self._marks:
            return ()
        points = self._marks[name].points(self.project.images[name]).round(2)
        return tuple(None if np.isnan(x) else (x, y) for x, y in points.tolist())

    def _saved(self, names: Names) -> Draft:
        self._marks, self._unused = self._read_marks()
        return self._points_of(*names)

    def _write(self, names: Names, draft: Draft) -> None:
        points = np.reshape([point or (np.nan, np.nan) for point in draft], (-1, 2))
        write_tem(edits_folder(self.project.path) / f"{names[0]}.tem", points)
        self._marks, self._unused = self._read_marks()

    def _merged(self, base: Draft, mine: Draft, theirs: Draft) -> tuple[Draft, bool]:
        points, contested = merged(
            dict(enumerate(base)), dict(enumerate(mine)), dict(enumerate(theirs))
        )
        return tuple(points.values()), contested

    def _load(self) -> None:
        self._example = next((other for other in self._marks if other not in self.names), None)
        self._example_points = self._points_of(self._example)

    def _notices(self) -> list[str]:
        return super()._notices() + self._unused

    @property
    def points(self) -> Draft:
        """The open image's landmarks, saved or not. A missing one is None."""
        return self.draft

    def describe(self) -> Reply:
        return super().describe() | {
            "points": self.points,
            "example": self._example,
            "example_points": self._example_points,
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

    @view
    def photo(self, name: str) -> Reply:
        """An image, as large as a screen shows it, and the part that holds its landmarks."""
        image, marked = self.project.image(name), list(filter(None, self._points_of(name)))
        size = size_of(image)
        return {
            "picture": Picture(shrunk(image, _SHOWN_SIDE)),
            "size": size,
            "focus": focus_on([np.array(marked)], size) if len(marked) > 4 else [0, 0, *size],
        }
