"""Averages and other blends of many objects, equalised as their set is."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Pixels
from cac.morphing.bending import shown
from cac.morphing.morph import PairSettings
from cac.morphing.morph_space import Load, MorphSpace, checked_weights
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalise import Stimulus, equalise, faced, unmasked
from cac.stimuli.measures import Targets
from cac.stimuli.targets import set_targets
from cac.threads import parallel_map

Made = TypeVar("Made")


class BlendingSettings(StimulusSettings, PairSettings):
    """All the settings of a blend."""


def before_equalising(drawing: dict[str, Any], stimuli: StimulusSettings) -> dict[str, Any]:
    """The keywords of `Morph` for a blend that is then equalised, which may enlarge it."""
    early = dict(drawing)
    if stimuli.moves_objects:
        early |= {"size": None, "fit": "contain"}
    if stimuli.changes_images and drawing.get("background", "blend") not in ("blend", "first"):
        early["background"] = "transparent"
    return early


class Blends:
    """Any number of blends of the same objects, which are matched only once.

    Weights and settings are as for `average`.

    >>> blends = cac.Blends([apple, pear])
    >>> blends.picture([1, 1], appearance=[0, 1]).shape
    (400, 600, 3)
    """

    def __init__(self, objects: Iterable[Segmentation], **settings: Any) -> None:
        objects = list(objects)
        self._start(objects.__getitem__, _numbered(len(objects)), None, True, settings)

    @classmethod
    def of(
        cls,
        load: Load,
        names: Sequence[str],
        targets: Targets | None,
        *,
        reused: bool,
        **settings: Any,
    ) -> "Blends":
        """For objects that are loaded when needed, and perhaps part of a set with `targets`."""
        blends = cls.__new__(cls)
        blends._start(load, names, targets, reused, settings)
        return blends

    def _start(
        self,
        load: Load,
        names: Sequence[str],
        targets: Targets | None,
        reused: bool,
        given: dict[str, Any],
    ) -> None:
        checked_weights(None, count := len(names))
        chosen = BlendingSettings.parse(given)
        drawing, self._background = chosen.given(PairSettings), chosen.background
        self._equalised: Callable[[Segmentation], Stimulus] | None = None
        prepared: Callable[[Segmentation], Segmentation] = partial(faced, targets={})
        if chosen.changes_images:
            stimuli, match = chosen.only(StimulusSettings), chosen.given(MatchSettings)
            targets = targets or set_targets(
                load, count, stimuli, size=chosen.size, names=names, **match
            )
            prepared = partial(faced, targets=targets)
            self._equalised = partial(equalise, targets=targets, settings=stimuli)
            drawing = before_equalising(drawing, stimuli)
        elif chosen.size is None and (first := _of_one_set(load, count)):
            prepared, self._equalised = unmasked, first.like
            drawing = before_equalising(drawing, first.settings)
        self.space = MorphSpace(lambda k: prepared(load(k)), count, reused=reused, **drawing)
        if doubtful := [names[index] for index in self.space.doubtful]:
            warnings.warn(
                f"These may be blended with their parts out of place: {', '.join(doubtful)}. "
                "Check their outlines. Landmarks help, if every image has them in one order.",
                stacklevel=3,
            )

    def blend(
        self, weights: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Segmentation:
        """A blend as an object. `weights` count for its appearance too, unless that has its own."""
        blend = self.space.blend(weights, appearance)
        if not self._equalised:
            return blend
        stimulus = self._equalised(blend)
        return replace(stimulus, image=shown(stimulus, background=self._background))

    def picture(
        self, weights: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Pixels:
        """A blend's image alone."""
        if self._equalised:
            return self.blend(weights, appearance).image
        return self.space.picture(weights, appearance)


def _numbered(count: int) -> list[str]:
    return [f"objects[{index}]" for index in range(count)]


def _of_one_set(load: Load, count: int) -> Stimulus | None:
    """The first object, if all were equalised together."""
    first, *_ = parallel_map(load, range(min(count, 2)))  # one alone would leave a core idle
    if not isinstance(first, Stimulus):
        return None
    return first if all(first.is_of_set(load(index)) for index in range(1, count)) else None


def average_of(
    load: Load,
    count: int,
    weights: ArrayLike | None,
    appearance: ArrayLike | None = None,
    *,
    names: Sequence[str] = (),
    make: Callable[[Blends, Floats, Floats], Made],
    **settings: Any,
) -> Made:
    """`average`, for objects that are loaded one at a time, so that few are ever in memory.

    `make` is `Blends.blend`, or `Blends.picture` if the outline is not needed.
    """
    shape = checked_weights(weights, count)
    colours = shape if appearance is None else checked_weights(appearance, count)
    used = np.flatnonzero((shape != 0) | (colours != 0)).tolist()
    names = names or _numbered(count)
    blends = Blends.of(
        lambda k: load(used[k]), [names[k] for k in used], None, reused=False, **settings
    )
    return make(blends, shape[used], colours[used])


def average(
    objects: Iterable[Segmentation],
    weights: ArrayLike | None = None,
    appearance: ArrayLike | None = None,
    **settings: Any,
) -> Segmentation:
    """The weighted mean of the objects, whatever their order, as a `Segmentation`.

    There is a weight for each object. They may be negative, and are divided by their sum.
    `appearance` gives the colours weights of their own. The settings are those of `Morph` and of
    `equalise_set`.

    >>> mean = cac.average([apple, pear], weights=[2, 1])
    >>> caricature = cac.Morph(mean, pear).frame(1.5)
    """
    objects = list(objects)
    return average_of(
        objects.__getitem__, len(objects), weights, appearance, make=Blends.blend, **settings
    )
