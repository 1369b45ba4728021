"""Giving unmarked objects the landmarks of marked ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cac.arrays import Points
from cac.backbone.features import load_backbone
from cac.correspondence.pictures import is_plain
from cac.imaging.holding import Hold
from cac.morphing.morph import Morph
from cac.morphing.morph_space import Load, MorphSpace, carried
from cac.morphing.typicality import likeness, most_typical
from cac.segmentation.result import DOUBTFUL_BELOW, Segmentation
from cac.threads import parallel_map

_FEWEST_AVERAGED = 5


class Carried(NamedTuple):
    """The landmarks that an object was given."""

    points: Points
    confidence: float

    @property
    def doubtful(self) -> bool:
        """Whether the user should look at them."""
        return self.confidence < DOUBTFUL_BELOW


class LandmarkCarrier:
    """Carries points from an average, which is more like any object than another object is.

    It is that of the marked objects, whose slips it evens out. If they are few, the most typical
    of `count` unmarked ones join them. The keywords are those of `MatchSettings`.
    """

    def __init__(
        self, marked: Sequence[Segmentation], load: Load, count: int, **settings: Any
    ) -> None:
        self._settings, members = settings, list(marked)
        if len(members) < _FEWEST_AVERAGED and count:
            order = most_typical(parallel_map(lambda index: likeness(load(index)), range(count)))
            joining = map(load, order[: _FEWEST_AVERAGED - len(members)])
            members += [replace(other, landmarks=None) for other in joining]
        self._mean = MorphSpace(members.__getitem__, len(members), **settings).blend()
        self._hold = Hold(self._mean)

    def onto(self, target: Segmentation) -> Carried:
        """The landmarks of another object. Any that it has are not looked at."""
        morph = Morph(self._mean, replace(target, landmarks=None), artwork=False, **self._settings)
        assert self._mean.landmarks is not None
        confidence = morph.confidence
        if not is_plain(self._mean) and load_backbone(morph.settings.backbone):
            # Unrelated objects make a sound morph, but their points would mean nothing.
            confidence = min(confidence, morph.correspondence.likeness)
        return Carried(carried(morph, self._mean.landmarks), confidence)
