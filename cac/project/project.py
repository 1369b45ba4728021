"""Running the stages on a folder's images. Rules, commands and widgets all come through here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from cac.arrays import Pixels
from cac.errors import CacError, naming
from cac.files import PathLike
from cac.imaging.resize import size_of
from cac.io.images import read_image
from cac.lazy import once
from cac.morphing.bending import warp
from cac.morphing.morph import Morph
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.folder import Folder
from cac.project.pairs import AVERAGE, Pair
from cac.project.seed_images import seed_arguments
from cac.segmentation.remembering import remembering
from cac.segmentation.result import Segmentation
from cac.segmentation.segment import segment
from cac.settings.match import MatchSettings
from cac.settings.models import RecogniseSettings
from cac.settings.morph import MorphSettings
from cac.settings.segment import SegmentSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalise import Stimulus, equalise
from cac.stimuli.targets import set_targets
from cac.threads import parallel_map

if TYPE_CHECKING:
    from cac.priors.models import ShapeModels
    from cac.project.run.stored import StoredStages

# Two pairs' worth: enough to step along a chain, and still small with large photos.
# A run takes its jobs only roughly in order, so it keeps more where that is cheap.
_FEWEST_KEPT, _MOST_KEPT, _KEPT_PIXELS = 4, 32, 8_000_000


class Project:
    """A folder whose outlines and morphs are computed on demand, with its seeds and edits applied.

    Settings override the folder's own. Where a method takes an `edit`, None means the saved one.
    With `stored`, earlier stages are read from a run's files instead.

    >>> from cac.project.edits import PairEdit
    >>> project = cac.Project("demo")
    >>> _ = project.save_edit(PairEdit(pins=[[(300, 200), (300, 240)]]), "1-apple", "2-pear")
    >>> len(project.morph("1-apple", "2-pear").correspondence.pins)
    1
    """

    def __init__(
        self, folder: PathLike | Folder, /, *, stored: "StoredStages | None" = None, **settings: Any
    ) -> None:
        self.folder = folder = folder if isinstance(folder, Folder) else Folder(folder, **settings)
        self.path, self.config = folder.path, folder.config
        self.images, self.names = folder.images, folder.names
        self.outline_edit, self.pair_edit = folder.outline_edit, folder.pair_edit
        self.save_edit, self.review = folder.save_edit, folder.review
        self.input_files = folder.input_files
        self._stored = stored
        fitting = _KEPT_PIXELS // stored.largest_image if stored else 0
        kept = min(max(fitting, _FEWEST_KEPT), _MOST_KEPT)
        self._cached_image = lru_cache(kept)(lambda path, size, _: read_image(path, size=size))
        self._cached_segmentation = lru_cache(kept)(self._segment)
        self._cached_stimulus = lru_cache(kept)(self._equalised)

    def image(self, name: str) -> Pixels:
        """The upright sRGB image. The objects of one photo share it."""
        path = self.images[name]
        return self._cached_image(path, self.folder.drawn_size(name), path.stat().st_ctime_ns)

    def forget(self) -> None:
        """Free the images and outlines that are kept in memory."""
        for kept in self._cached_image, self._cached_segmentation, self._cached_stimulus:
            kept.cache_clear()

    def segment_arguments(self, name: str, edit: OutlineEdit | None = None) -> dict[str, Any]:
        """The seeds and settings that `segment` gets for this image."""
        size, edit = size_of(self.image(name)), edit or self.outline_edit(name)
        return self.config.given(SegmentSettings) | seed_arguments(
            self.folder.seeds[name], size, edit
        )

    @once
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
        marks = self.folder.landmarks.get(name)
        with naming(self.images[name]):
            landmarks = marks.points(self.images[name]) if marks else None
            if self.config.models and not arguments.keys() & {"mask", "cage"}:
                settings = self.config.given(RecogniseSettings)
                found, label = self._models.recognise(image, **arguments, **settings)
                return replace(found, landmarks=landmarks), label
            return segment(image, callback=callback, landmarks=landmarks, **arguments), {}

    def _segment(self, name: str, edit: OutlineEdit, _modified: int) -> Segmentation:
        if self._stored:
            return self._stored.segmentation(name, self.image(name))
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

    def _each_once(self) -> tuple[list[str], Callable[[str], Segmentation]]:
        """The images that have an object, and a way to go through them that outlines each once."""
        if self._stored:
            return self._stored.usable_names(), self.segmentation
        load = remembering(self.segmentation, self.image)

        def is_usable(name: str) -> bool:
            with suppress(CacError):
                return bool(load(name))
            return False

        return list(compress(self.names, parallel_map(is_usable, self.names))), load

    def usable_names(self) -> list[str]:
        """The images that can be read and have an object."""
        return self._each_once()[0]

    @once
    def pairs(self) -> list[Pair]:
        """The pairs to morph, in order."""
        similar = self.config.pairs == "similar"
        names = self.similar_order(self.usable_names()) if similar else self.names
        return self.folder.pairs_among(names)

    def morph_settings(self) -> dict[str, Any]:
        """The keywords that the folder's settings give a `Morph`."""
        return self.config.given(MatchSettings) | self.config.given(MorphSettings)

    def mean_object(self) -> Segmentation:
        """The weighted average of every image that has an outline."""
        from cac.stimuli.blends import Blends, average_of, before_equalising

        (names, load), weights = self._each_once(), self.config.weights
        if not names:
            raise CacError(f"{self.path}: holds no image with an object, so it has no average.")
        shares = [weights[self.names.index(name)] for name in names] if weights else None
        return average_of(
            lambda index: load(names[index]),
            len(names),
            shares,
            names=names,
            make=Blends.blend,
            **before_equalising(self.morph_settings(), self.config),
        )

    @once
    def average(self) -> Segmentation:
        """The result of `mean_object`, which reads every image."""
        return self._stored.average() if self._stored else self.mean_object()

    def measure_set(self) -> dict[str, Any]:
        """The position, size, luminance and so on that equalising gives every object."""
        (names, load), config = self._each_once(), self.config
        return set_targets(
            lambda index: load(names[index]),
            len(names),
            config.only(StimulusSettings),
            size=config.size,
            names=names,
            **config.given(MatchSettings),
        )

    def ingredient(self, name: str) -> Segmentation:
        """The object of an image, the average, or for `NAME/` the average of that subfolder."""
        if not name.endswith("/"):
            return self.segmentation(name)
        shared = self.config.given(SegmentSettings) | self.config.given(MatchSettings)
        return Project(self.path / name, **shared).average

    @once
    def targets(self) -> dict[str, Any]:
        """The result of `measure_set`, which reads every image."""
        return self._stored.targets() if self._stored else self.measure_set()

    def stimulus(self, name: str) -> Segmentation:
        """The object as morphs show it: equalised with the rest, if the settings ask for that."""
        found = self.segmentation(name)
        return self._cached_stimulus(found) if self.config.changes_images else found

    def _equalised(self, found: Segmentation) -> Segmentation:
        return equalise(found, self.targets, self.config.only(StimulusSettings))

    def _pair(
        self, source: str, target: str, edit: PairEdit | None
    ) -> tuple[Segmentation, Segmentation, dict[str, Any]]:
        """The two objects, and the keywords that the folder and the edit give their morph."""
        edit = edit or self.pair_edit(source, target)
        first, second = ends = self.stimulus(source), self.stimulus(target)
        pins = np.array(edit.pins, float).reshape(-1, 2, 2)
        for side, end in enumerate(ends):
            if isinstance(end, Stimulus):
                pins[:, side] = end.from_photo(pins[:, side])
        keywords = self.morph_settings() | edit.settings(len(second.cage))
        return first, second, keywords | {"pins": pins if len(pins) else None}

    def morph(
        self, source: str, target: str, edit: PairEdit | None = None, **settings: Any
    ) -> Morph:
        """The morph of one pair. Keyword settings override the folder's."""
        first, second, keywords = self._pair(source, target, edit)
        with naming(f"{source} into {target}"):
            return Morph(first, second, **keywords | settings)

    def warp(self, source: str, target: str) -> Pixels:
        """The source's colours in the target's shape."""
        first, second, keywords = self._pair(source, target, None)
        with naming(f"{source} into {target}"):
            return warp(first, second, float(source != target), **keywords)
