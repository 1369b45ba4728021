"""Giving unmarked objects the landmarks of marked ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cac.arrays import Points
from cac.morphing.morph import Morph
from cac.morphing.morph_space import MorphSpace, carried
from cac.segmentation.result import DOUBTFUL_BELOW, Segmentation


class Carried(NamedTuple):
    """The landmarks that an object was given."""

    points: Points
    confidence: float

    @property
    def doubtful(self) -> bool:
        """Whether the user should look at them."""
        return self.confidence < DOUBTFUL_BELOW


class LandmarkCarrier:
    """Carries points from the average of the marked objects, which is more like any other object
    than they are, and has their slips averaged out. The keywords are those of `MatchSettings`."""

    def __init__(self, marked: Sequence[Segmentation], **settings: Any) -> None:
        self._settings, self._mean = settings, marked[0]
        if len(marked) > 1:
            self._mean = MorphSpace(marked.__getitem__, len(marked), **settings).blend()

    def onto(self, target: Segmentation) -> Carried:
        """The landmarks of another object. Any that it has are not looked at."""
        morph = Morph(self._mean, replace(target, landmarks=None), **self._settings)
        assert self._mean.landmarks is not None
        confidence = getattr(morph, "confidence", 1.0)
        return Carried(carried(morph, self._mean.landmarks), confidence)
