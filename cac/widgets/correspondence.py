"""The tool that inspects and corrects the match of two outlines."""

from collections.abc import Sequence
from typing import Any

from cac.correspondence.pins import as_pins
from cac.errors import CacError
from cac.files import PathLike
from cac.imaging.resize import size_of
from cac.morphing.morph import Morph
from cac.project.edits import PairEdit
from cac.settings.base import choices
from cac.settings.match import MatchSettings
from cac.widgets.editor import RecordEditor
from cac.widgets.folder_tool import PairTool
from cac.widgets.miniature import focus_on, shrunk
from cac.widgets.pair_views import SKETCH_SIDE, OpenPair
from cac.widgets.tool import Reply, action, view
from cac.widgets.wire import Picture

_SHOWN_SIDE = 1400
_PINS_IDLE = (
    "With 'method: cage' only the cage moves, so the picture does not follow pins. "
    "Choose a shift, or use the default method."
)

Pins = Sequence[Sequence[Sequence[float]]]


class CorrespondenceTool(PairTool, RecordEditor[PairEdit]):
    """See which point of one outline goes to which of the next, and correct that with pins.

    With no folder it shows the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "correspondence.js"
    KIND = PairEdit
    MOST_JUDGED = 100

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        super().__init__(folder, settings)

    @property
    def morph(self) -> Morph:
        """The open pair's morph with the present edit: what a run makes once that is saved."""
        return self._pair.morph(self.draft)

    def _load(self) -> None:
        self._pair = OpenPair(self.project, *self.names)

    def _stored(self, *names: str) -> PairEdit:
        return self.project.pair_edit(*names)

    def _change(self, **fields: Any) -> None:
        if not set(self.names) <= self.project.images.keys():
            raise CacError("The average takes no edits. Give the images landmarks instead.")
        super()._change(**fields)

    def _notices(self) -> list[str]:
        return [*super()._notices(), (self.project.config.method == "cage") * _PINS_IDLE]

    def describe(self) -> Reply:
        return super().describe() | {
            "rotation": self.draft.rotation or self.project.config.rotation,
            "rotations": choices(MatchSettings.model_fields["rotation"].annotation),
        }

    @action
    def set_pins(self, pins: Pins) -> None:
        """Replace the pins. Each is a point of the first photo and its partner in the second."""
        first, second = (size_of(end.image) for end in self._pair.ends)
        self._change(pins=as_pins(pins, (first, second)).tolist())

    @action
    def add_pin(self, point: Sequence[float], side: int = 0) -> None:
        """Pin a point of the first (0) or second (1) photo to where the morph now takes it."""
        partner = self.partner(point, side)
        self.set_pins([*self.draft.pins, (partner, point) if side else (point, partner)])

    @action
    def set_settings(self, /, **settings: Any) -> None:
        """Choose this pair's own `shift` or `rotation`. A shift of None is searched for again."""
        chosen = MatchSettings.parse(settings).given()
        if "shift" in chosen:
            chosen["vertices"] = None if chosen["shift"] is None else len(self._pair.ends[1].cage)
        self._change(**chosen)

    @view
    def partner(self, point: Sequence[float], side: int) -> list[float]:
        """Where the morph takes a point of the first (0) or second (1) photo, in the other."""
        return self._pair.partner(self.draft, point, side)

    @view
    def photos(self) -> Reply:
        """Both images, as large as a screen shows them."""
        pair = self._pair
        images = [end.image for end in pair.ends]
        return {
            "pictures": [Picture(shrunk(image, _SHOWN_SIDE)) for image in images],
            "focuses": [focus_on([end.contour], size_of(end.image)) for end in pair.ends],
            "sizes": list(map(size_of, images)),
            "large": max(max(image.shape) for image in images) > 2 * SKETCH_SIDE,
        }

    @view
    def sketch(self, pins: Pins | None = None) -> Reply:
        """The match of small copies, with the pins that are being dragged if there are any."""
        return self._pair.sketch(self.draft, None if pins is None else self._changed(pins=pins))

    @view
    def exact(self) -> Reply:
        """The match that a run makes with the present edit."""
        return self._pair.exact(self.draft)
