"""How a set of equalised objects keeps the frames between them equalised too."""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

from cac.arrays import Floats, Pixels, Size
from cac.morphing.canvas import Placement
from cac.morphing.renderer import Shape
from cac.segmentation.result import Segmentation


class Equaliser(Protocol):
    """The corrections to the frames of one morph."""

    def pose(self, t: float, matte: Callable[[Shape], Pixels]) -> Floats | None:
        """A (2, 3) similarity of the canvas that moves the object at level `t`."""

    def masked(self, matte: Pixels) -> Pixels:
        """The part of a matte that is shown."""

    def finish(self, frame: Callable[[], Pixels], matte: Callable[[], Pixels]) -> Pixels:
        """A frame as it is shown."""


@runtime_checkable
class Equalised(Protocol):
    """An object of such a set."""

    def ends(self, other: Segmentation) -> tuple[Segmentation, Segmentation]:
        """What a morph into `other` is made between: both, without what masks every frame."""

    def equaliser(
        self, other: Segmentation, size: Size, placement: Placement, background: str
    ) -> Equaliser | None:
        """For a morph into `other`, with this image placed so; None if it is of another set."""
