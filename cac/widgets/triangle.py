"""The tool that blends three objects as a point is dragged between them."""

from collections.abc import Sequence
from typing import Any

from ipywidgets import Dropdown, HBox, VBox

from cac.errors import CacError
from cac.files import PathLike
from cac.io.stills import write_png
from cac.lazy import once
from cac.project.listing import file_stem
from cac.project.project import Project
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.blends import Blends
from cac.threads import parallel_map
from cac.widgets.exports import Exporter, free_paths
from cac.widgets.miniature import shrunk
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SIDE, _CORNER_SIDE = 480, 200

Weights = Sequence[float]


class _Corners:
    """Three objects, matched once for the screen and once for a file."""

    def __init__(self, project: Project, names: list[str]) -> None:
        self.project, self.names = project, names

    def _blends(self, targets: dict[str, Any] | None, **size: int) -> Blends:
        project, names = self.project, self.names
        settings = project.morph_settings() | project.config.given(StimulusSettings) | size
        objects = parallel_map(project.segmentation, names)
        return Blends.of(objects.__getitem__, names, targets, reused=True, **settings)

    @once
    def small(self) -> Blends:
        return self._blends(None, size=_SIDE)

    @once
    def full(self) -> Blends:
        return self._blends(self.project.targets if self.project.config.changes_images else None)


class TriangleTool(Exporter):
    """The blends of three of a folder's objects, at first its first three."""

    SCRIPT = "triangle.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self.names = ["", "", ""]
        super().__init__(folder, settings)

    def _take(self, project: Project) -> None:
        if len(project.names) < 3:
            raise CacError(f"{project.path}: a triangle needs three images. Add more.")
        super()._take(project)
        spare = (name for name in project.names if name not in self.names)
        self.names = [name if name in project.images else next(spare) for name in self.names]
        self._corners = _Corners(project, self.names)

    def describe(self) -> Reply:
        return super().describe() | {"names": self.names, "subject": f"{self.names}{self._listing}"}

    @action
    def choose(self, corner: int, name: str) -> None:
        """Put the object of this name at corner 0, 1 or 2."""
        name = self.project.folder.index.resolve(name, self.project.path)
        self.names = [name if place == corner else old for place, old in enumerate(self.names)]
        self._corners = _Corners(self.project, self.names)

    @view
    def corners(self) -> list[Picture]:
        """The three photos, small."""
        return [Picture(shrunk(self.project.image(name), _CORNER_SIDE)) for name in self.names]

    @view
    def blend(self, shape: Weights, appearance: Weights) -> Picture:
        """The blend with a weight for each corner's shape, and one for its colours."""
        return Picture(self._corners.small.picture(shape, appearance))

    @view
    def export(self, shape: Weights, appearance: Weights) -> str:
        """Save a blend at full size, and return the path."""
        folder, corners = self._begin_export(), self._corners
        picture = corners.full.picture(shape, appearance)
        self._advance(1, 1)
        (path,) = free_paths(folder, file_stem(*corners.names), ".png")
        write_png(path, picture)
        return str(path)


class Triangle(VBox):
    """Choose three of a folder's objects, and drag between them. The arguments are its `tool`'s.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self.tool = TriangleTool(folder, **settings)
        self._lists = [Dropdown(description=f"Corner {number}") for number in (1, 2, 3)]
        self._show_names()
        for each in self._lists:
            each.observe(self._choose, "value")
        self.tool.observe(self._show_names, "state")
        super().__init__([HBox(self._lists), self.tool])

    def _show_names(self, _change: object = None) -> None:
        self._listening = False  # new options reset a list's value
        for each, name in zip(self._lists, self.tool.names, strict=True):
            each.options, each.value = tuple(self.tool.project.names), name
        self._listening = True

    def _choose(self, change: Any) -> None:
        if self._listening:
            self.tool.choose(self._lists.index(change.owner), change.new)
