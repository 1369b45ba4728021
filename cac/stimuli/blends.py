"""Averages and other blends of many objects, equalised as their set is."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Pixels
from cac.morphing.bending import shown
from cac.morphing.morph import PairSettings
from cac.morphing.morph_space import Load, MorphSpace, checked_weights
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalise import Stimulus, equalise, faced
from cac.stimuli.measures import Targets
from cac.stimuli.targets import set_targets


class BlendingSettings(StimulusSettings, PairSettings):
    """All the settings of a blend."""


class Blends:
    """Any number of blends of the same objects, which are matched only once.

    `blends.picture([1, 1, 0], appearance=[0, 0, 1])` has the mean shape of the first two objects
    and the colours of the third. The keywords are those of `Morph` and of `equalise_set`.
    """

    def __init__(self, objects: Iterable[Segmentation], **settings: Any) -> None:
        objects = list(objects)
        self._start(objects.__getitem__, len(objects), None, True, settings)

    @classmethod
    def of(
        cls, load: Load, count: int, targets: Targets | None, *, reused: bool, **settings: Any
    ) -> "Blends":
        """For objects that are loaded when needed, and perhaps part of a set with `targets`."""
        blends = cls.__new__(cls)
        blends._start(load, count, targets, reused, settings)
        return blends

    def _start(
        self, load: Load, count: int, targets: Targets | None, reused: bool, given: dict[str, Any]
    ) -> None:
        checked_weights(None, count)
        chosen = BlendingSettings.parse(given)
        self._stimuli, self._background = chosen.only(StimulusSettings), chosen.background
        drawing = chosen.given(PairSettings)
        self._targets: Targets = {}
        if chosen.changes_images:
            match = chosen.given(MatchSettings)
            self._targets = targets or set_targets(
                load, count, self._stimuli, size=chosen.size, **match
            )
            self._set = self._targets
            if chosen.moves_objects:  # they are scaled once, from their own size
                drawing |= {"size": None, "fit": "contain"}
        elif chosen.size is None and (first := _of_one_set(load, count)):
            self._stimuli, self._set = first.settings, first.targets
            done = {"mirrored", "oval"}
            self._targets = {k: v for k, v in first.targets.items() if k not in done} | {"zoom": 1}
        if self._stimuli.changes_images and chosen.background not in ("blend", "first"):
            drawing["background"] = "transparent"
        self.space = MorphSpace(
            lambda index: faced(load(index), self._targets), count, reused=reused, **drawing
        )

    def blend(
        self, weights: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Segmentation:
        """A blend as an object. `weights` count for its appearance too, unless that has its own."""
        blend = self.space.blend(weights, appearance)
        if not self._stimuli.changes_images:
            return blend
        stimulus = replace(equalise(blend, self._targets, self._stimuli), targets=self._set)
        return replace(stimulus, image=shown(stimulus, background=self._background))

    def picture(
        self, weights: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Pixels:
        """A blend's image alone."""
        if self._stimuli.changes_images:
            return self.blend(weights, appearance).image
        return self.space.picture(weights, appearance)


def _of_one_set(load: Load, count: int) -> Stimulus | None:
    """The first object, if all were equalised together."""
    first = load(0)
    if not isinstance(first, Stimulus):
        return None
    return first if all(first.is_of_set(load(index)) for index in range(1, count)) else None


def average_of(
    load: Load,
    count: int,
    weights: ArrayLike | None,
    appearance: ArrayLike | None = None,
    targets: Targets | None = None,
    **settings: Any,
) -> Segmentation:
    """`average`, for objects that are loaded one at a time, so that few are ever in memory."""
    shape = checked_weights(weights, count)
    colours = shape if appearance is None else checked_weights(appearance, count)
    used = np.flatnonzero((shape != 0) | (colours != 0)).tolist()
    blends = Blends.of(lambda k: load(used[k]), len(used), targets, reused=False, **settings)
    return blends.blend(shape[used], colours[used])


def average(
    objects: Iterable[Segmentation],
    weights: ArrayLike | None = None,
    appearance: ArrayLike | None = None,
    **settings: Any,
) -> Segmentation:
    """The weighted mean of the objects, whatever their order. It can be an end of a `Morph`.

    Weights may be negative, and are divided by their sum. `appearance` gives the colours weights
    of their own. The keywords are those of `Morph` and of `equalise_set`.
    """
    objects = list(objects)
    return average_of(objects.__getitem__, len(objects), weights, appearance, **settings)
