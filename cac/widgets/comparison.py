"""The tool that shows how alike a folder's shapes are."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np

from cac.errors import CacError
from cac.files import PathLike
from cac.geometry.contours import resample
from cac.imaging.resize import fit_within
from cac.lazy import once
from cac.morphing.morph import Morph
from cac.project.project import Project
from cac.project.specimens import Specimens, group_folders
from cac.settings.base import choices
from cac.settings.shapes import CompareSettings
from cac.shapes.comparison import Comparison
from cac.shapes.matching import match_outlines
from cac.shapes.specimen import Specimen, as_specimen
from cac.threads import parallel_map
from cac.widgets.folder_tool import ProjectTool
from cac.widgets.folders import folder_settings, folder_stamp
from cac.widgets.names import stubs
from cac.widgets.survey import inputs_of
from cac.widgets.tool import Reply, action, explain, view
from cac.widgets.wire import Picture

_STILL_SIDE, _MOVING_SIDE = 720, 400
_SILHOUETTE_POINTS = 96
_AXIS_LETTERS = 14


class _Measured:
    """A comparison that is worked out once, whichever thread asks first."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison

    @once
    def overview(self) -> Reply:
        comparison = self.comparison
        return {
            "distances": comparison.distances,
            "order": comparison.order.tolist(),
            "groups": comparison.labels,
            "clusters": comparison.clusters.tolist(),
            "positions": comparison.positions,
            "method": comparison.map_method,
            "silhouettes": np.array(
                [resample(outline.points, _SILHOUETTE_POINTS) for outline in comparison.outlines]
            ),
        }


class ComparisonTool(ProjectTool):
    """A folder's distance matrix and map. A click shows two shapes' match and their morph.

    Groups come from subfolders or a table, as for `cac compare`.
    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "comparison.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self._chosen: dict[str, Any] = {}
        self._specimens: dict[str, Specimen] = {}
        self._building = threading.Lock()
        super().__init__(folder, settings)

    def _current_stamp(self) -> str:
        groups = group_folders(self._path) if self._path.is_dir() else []
        return "".join(map(folder_stamp, [self._path, *groups]))

    def _take(self, project: Project) -> None:
        specimens = (
            Specimens(project)
            if len(project.names) > 1
            else Specimens.of_folder(project.path, **folder_settings(project.path, self._given))
        )
        sources = {name: (p.project, p.names[name]) for name, p in specimens.photo_of.items()}

        def specimen(source: tuple[Project, str]) -> Specimen | str:
            try:
                if (key := inputs_of(*source)) not in self._specimens:
                    found = source[0].segmentation(source[1])
                    self._specimens[key] = as_specimen(found, project.config.compare_by)
                return self._specimens[key]
            except (CacError, OSError) as error:
                return f"Left out: {explain(error)}"

        outcomes = dict(zip(sources, parallel_map(specimen, sources.values()), strict=True))
        shapes = {name: each for name, each in outcomes.items() if isinstance(each, Specimen)}
        left_out = [each for each in outcomes.values() if isinstance(each, str)]
        if len(shapes) < 2:
            raise CacError(
                "\n".join([f"{project.path}: holds fewer than two usable images.", *left_out])
            )
        groups = None
        try:
            groups = list(map(specimens.groups.get, shapes))
        except CacError as error:
            left_out.append(f"No groups are shown: {error}")
        chosen = project.config.given(CompareSettings) | self._chosen
        comparison = Comparison(list(shapes), shapes.values(), groups=groups, **chosen)
        self._measured, self._sources = _Measured(comparison), sources
        self.project, self._left_out = project, left_out
        self._morphs = lru_cache(2)(self._small_morphs)

    def _notices(self) -> list[str]:
        return super()._notices() + self._left_out

    @property
    def comparison(self) -> Comparison:
        """The comparison with the settings that are now chosen."""
        return self._measured.comparison

    def describe(self) -> Reply:
        settings, names = self.comparison.settings, self.comparison.names
        return super().describe() | {
            "subject": self._listing,
            "names": names,
            "stubs": list(map(stubs(names, _AXIS_LETTERS).get, names)),
            "metric": settings.metric,
            "metrics": choices(CompareSettings.model_fields["metric"].annotation),
            "rerank": settings.rerank,
            "mirror": settings.mirrors,
        }

    @action
    def set_settings(self, /, **settings: Any) -> None:
        """Compare the same outlines with another `metric`, `rerank` or `mirror`."""
        old = self.comparison
        new = Comparison(
            old.names, old.outlines, groups=old.labels, **old.settings.given() | settings
        )
        if settings.keys() == {"rerank"}:
            new.pairwise = old.pairwise.copy()
        self._measured, self._chosen = _Measured(new), self._chosen | settings

    @view
    def overview(self) -> Reply:
        """The matrix, the clusters and the map."""
        return self._measured.overview

    @view
    def match(self, first: int, second: int) -> Reply:
        """Corresponding points of two shapes, the second laid onto the first."""
        comparison = self.comparison
        shapes = comparison.outlines[first], comparison.outlines[second]
        return {"outlines": match_outlines(*shapes, mirror=comparison.settings.mirror)}

    def _small_morphs(self, first: int, second: int) -> list[Morph]:
        names = self.comparison.names
        (project, source), (other, target) = (self._sources[names[k]] for k in (first, second))
        if other is project:
            morph = project.morph(source, target)
        else:
            ends = project.segmentation(source), other.segmentation(target)
            morph = Morph(*ends, **project.morph_settings())
        return [morph.resized(fit_within(morph.size, side)) for side in (_STILL_SIDE, _MOVING_SIDE)]

    @view
    def frame(self, first: int, second: int, t: float, moving: bool = False) -> Reply:
        """A frame of their morph."""
        with self._building:
            sizes = self._morphs(first, second)
        return {"picture": Picture(sizes[moving].frame(t)), "size": sizes[0].size}
