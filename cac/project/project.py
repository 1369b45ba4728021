"""Running the stages on a folder's images. Rules, commands and widgets all come through here."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cac.arrays import Pixels
from cac.errors import CacError, naming
from cac.imaging.resize import size_of
from cac.io.files import PathLike
from cac.io.images import read_image
from cac.morphing.morph import Morph
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.folder import Folder
from cac.project.pairs import AVERAGE, Pair
from cac.project.seed_images import seed_arguments
from cac.segmentation.result import Segmentation
from cac.segmentation.segment import segment
from cac.settings.match import MatchSettings
from cac.settings.models import RecogniseSettings
from cac.settings.morph import MorphSettings
from cac.settings.segment import SegmentSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalise import Stimulus, equalise
from cac.stimuli.measures import measure, set_targets

if TYPE_CHECKING:
    from cac.priors.models import ShapeModels

# Two pairs' worth: enough to step along a chain, and still small with large photos.
_KEPT_IN_MEMORY = 4


class Project(Folder):
    """A folder whose outlines and morphs are computed on demand, with its edits applied.

    Where a method takes an `edit`, None means the saved one.
    """

    def __init__(self, folder: PathLike, /, **settings: Any) -> None:
        super().__init__(folder, **settings)
        self._cached_image = lru_cache(_KEPT_IN_MEMORY)(self._read_image)
        self._cached_segmentation = lru_cache(_KEPT_IN_MEMORY)(self._segment)

    def _read_image(self, name: str, _modified: int) -> Pixels:
        return read_image(self.images[name])

    def image(self, name: str) -> Pixels:
        """The upright sRGB image."""
        return self._cached_image(name, self.images[name].stat().st_ctime_ns)

    def segment_arguments(self, name: str, edit: OutlineEdit | None = None) -> dict[str, Any]:
        """The seeds and settings that `segment` gets for this image."""
        size, edit = size_of(self.image(name)), edit or self.outline_edit(name)
        return self.config.given(SegmentSettings) | seed_arguments(self.seeds[name], size, edit)

    @cached_property
    def _models(self) -> "ShapeModels":
        from cac.priors.models import ShapeModels

        return ShapeModels.load(str(self.config.models))

    def recognition(
        self,
        name: str,
        edit: OutlineEdit | None = None,
        callback: Callable[[Any], object] | None = None,
    ) -> tuple[Segmentation, dict[str, Any]]:
        """The image's segmentation, and what the shape models, if any are set, make of it."""
        image, arguments = self.image(name), self.segment_arguments(name, edit)
        with naming(self.images[name]):
            if self.config.models and not arguments.keys() & {"mask", "cage"}:
                settings = self.config.given(RecogniseSettings)
                return self._models.recognise(image, **arguments, **settings)
            return segment(image, callback=callback, **arguments), {}

    def _segment(self, name: str, edit: OutlineEdit, _modified: int) -> Segmentation:
        return self.recognition(name, edit)[0]

    def segmentation(
        self,
        name: str,
        edit: OutlineEdit | None = None,
        callback: Callable[[Any], object] | None = None,
    ) -> Segmentation:
        """The object in one image."""
        if name not in self.images and name == AVERAGE:
            return self.average
        if callback:
            return self.recognition(name, edit, callback)[0]
        modified = self.images[name].stat().st_ctime_ns
        return self._cached_segmentation(name, edit or self.outline_edit(name), modified)

    def similar_order(self, names: list[str]) -> list[str]:
        """`names`, arranged so that neighbours have similar shapes."""
        from cac.shapes.order import similar_order

        return [names[index] for index in similar_order(map(self.segmentation, names))]

    def usable_names(self) -> list[str]:
        """The images that can be read and have an object."""
        usable = []
        for name in self.names:
            with suppress(CacError):
                self.segmentation(name)
                usable.append(name)
        return usable

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs to morph, in order."""
        similar = self.config.pairs == "similar"
        return self.pairs_among(self.similar_order(self.usable_names()) if similar else self.names)

    def morph_settings(self) -> dict[str, Any]:
        """The keywords that the folder's settings give a `Morph`."""
        return self.config.given(MatchSettings) | self.config.given(MorphSettings)

    def mean_object(self) -> Segmentation:
        """The weighted average of every image that has an outline."""
        from cac.morphing.averaging import average_of

        names, weights = self.usable_names(), self.config.weights
        shares = [weights[self.names.index(name)] for name in names] if weights else None
        return average_of(
            lambda index: self.segmentation(names[index]),
            len(names),
            shares,
            **self.morph_settings(),
        )

    @cached_property
    def average(self) -> Segmentation:
        """The result of `mean_object`, which reads every image."""
        return self.mean_object()

    def measure_set(self) -> dict[str, Any]:
        """The position, size, luminance and so on that equalising gives every object."""
        measures = [measure(self.segmentation(name)) for name in self.usable_names()]
        return set_targets(measures, self.config.only(StimulusSettings), size=self.config.size)

    @cached_property
    def targets(self) -> dict[str, Any]:
        """The result of `measure_set`, which reads every image."""
        return self.measure_set()

    def stimulus(self, name: str) -> Segmentation:
        """The object as morphs show it: equalised with the rest, if the settings ask for that."""
        settings = self.config.only(StimulusSettings)
        if not settings.changes_images:
            return self.segmentation(name)
        return equalise(self.segmentation(name), self.targets, settings)

    def morph(
        self, source: str, target: str, edit: PairEdit | None = None, **settings: Any
    ) -> Morph:
        """The morph of one pair. Keyword settings override the folder's."""
        edit = edit or self.pair_edit(source, target)
        ends = self.stimulus(source), self.stimulus(target)
        pins = np.array(edit.pins, float).reshape(-1, 2, 2)
        for side, end in enumerate(ends):
            if isinstance(end, Stimulus):
                pins[:, side] = end.from_photo(pins[:, side])
        chosen = self.morph_settings()
        with naming(f"{source} into {target}"):
            return Morph(
                *ends, pins=pins if len(pins) else None, **chosen | edit.settings() | settings
            )
