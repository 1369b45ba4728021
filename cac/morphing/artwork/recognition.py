"""Whether a pair is morphed as artwork."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from cac.lazy import once
from cac.morphing.artwork.flatness import may_be_flat
from cac.morphing.layers.image_layers import in_colour
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings

if TYPE_CHECKING:
    from cac.morphing.artwork.inks import Inks
    from cac.morphing.artwork.layer import Motion

_known: "WeakKeyDictionary[Segmentation, dict[bool, Inks | None]]" = WeakKeyDictionary()


@dataclass(eq=False)
class Artwork:
    """Two flat objects and the layers that move between them. No canvas is involved."""

    inks: "tuple[Inks, Inks]"
    may_turn: bool

    @once
    def plan(self) -> "Motion":
        """It depends on the two objects alone, so it is made again rather than stored."""
        from cac.morphing.artwork.plan import plan_morph

        return plan_morph(*self.inks, self.may_turn)


def as_artwork(
    a: Segmentation, b: Segmentation, settings: MorphSettings, match: MatchSettings
) -> Artwork | None:
    """The pair as artwork, if both objects are clearly so or the setting insists."""
    forced = settings.artwork is True
    if not settings.artwork or settings.method == "cage":
        return None
    if not forced and (match.shift is not None or match.rotation == "free" or _need_mesh(a, b)):
        return None
    for source in a, b:
        image = in_colour(source.image)
        if image.shape[2] > 4 or not (forced or may_be_flat(image, source.mask)):
            return None
    from cac.morphing.artwork.inks import read_inks  # photos need none of its libraries

    def inks_of(source: Segmentation) -> "Inks | None":
        known = _known.setdefault(source, {})
        if forced not in known:
            known[forced] = read_inks(source, forced)
        return known[forced]

    if (first := inks_of(a)) and (second := inks_of(b)):
        return Artwork((first, second), match.rotation != "upright")
    return None


def _need_mesh(a: Segmentation, b: Segmentation) -> bool:
    """Whether the objects have landmarks, or are stimuli that were flat only once made so."""
    has_landmarks = a.landmarks is not None and b.landmarks is not None
    return has_landmarks or getattr(getattr(a, "settings", None), "look", None) == "silhouette"
