"""What segmentation returns and every later stage starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from cac.arrays import Box, Floats, Mask, Pixels, Points
from cac.errors import CacError
from cac.imaging.colour import without_hidden_colours
from cac.settings.segment import CAGE_RATIO

DOUBTFUL_BELOW = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """One object in one image.

    >>> apple.mask.shape, apple.cage.shape, apple.doubtful
    ((400, 600), (32, 2), False)
    """

    image: Pixels
    """The image as it was given, scaled to eight bits if it was deeper. Clear pixels are zero."""
    mask: Mask
    """(H, W): the object at full resolution, with its holes and thin parts."""
    matte: Pixels
    """(H, W): the share of each pixel that the object covers, 0..255. A cut-out's is its alpha."""
    cage: Points
    """(N, 2): the polygon that controls the contour, clockwise on screen."""
    contour: Points
    """(M, 2): the regular circle, carried along by the cage. It never crosses itself."""
    confidence: float
    """0..1: how far the outline can be trusted."""
    cage_ratio: float = CAGE_RATIO
    """The setting, which with the cage determines the contour."""
    close_window: Box | None = None
    """The box in which the backbone looked close up, if it did."""
    doubt: str = ""
    """Why the confidence is low and what to do about it, where that is known."""
    landmarks: Points | None = None
    """(K, 2): points that mean the same on every object of a set. A missing one is NaN."""

    def __post_init__(self) -> None:
        # What was erased must reach no later stage, and so no saved file.
        object.__setattr__(self, "image", without_hidden_colours(self.image))

    @property
    def doubtful(self) -> bool:
        """Whether the user should look at this outline."""
        return self.confidence < DOUBTFUL_BELOW

    def __repr__(self) -> str:
        height, width = self.mask.shape
        return (
            f"Segmentation({width}×{height}, {len(self.cage)} vertices, "
            f"confidence {self.confidence:.2f})"
        )


@dataclass(frozen=True, eq=False)
class Region:
    """An object's pixels, before they have a cage."""

    mask: Mask
    matte: Pixels
    confidence: float = 1.0
    likelihood: Floats | None = None
    """The map that the region came from, if any, as in `Step`."""
    window: Box | None = None
    """The part of the image that the map covers, if not all of it."""
    close_window: Box | None = None
    """As in `Segmentation`."""
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    """One iteration, as a callback sees it. The arrays are the callback's to keep."""

    iteration: int
    cage: Points
    contour: Points
    energy: float
    """0..1: the share of the map's weight on the wrong side of the contour. For one map, this is
    equation 10 up to a constant and a factor."""
    likelihood: Floats
    """(h, w), at working size: log P(object) - log P(background)."""
    window: Box
    """The part of the image that `likelihood` covers."""


Callback: TypeAlias = Callable[[Step], object]


def check_segmentation(value: object, name: str) -> Segmentation:
    """`value`, or an error for the common slip of passing an image in its place."""
    if not isinstance(value, Segmentation):
        raise CacError(
            f"'{name}' must be a segmentation, not {type(value).__name__}. Pass cac.segment(image)."
        )
    return value
