"""What shape models make of an image, and what a callback sees on the way."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cac.arrays import Mask, Pixels, Points
from cac.errors import NoObjectError
from cac.priors.model import Label
from cac.priors.painting import paint_hidden
from cac.segmentation.result import DOUBTFUL_BELOW, Segmentation
from cac.segmentation.segment import segment

COLUMNS = (
    "label",
    "accepted",
    "misfit",
    "dissimilarity",
    "hidden",
    "x",
    "y",
    "size",
    "angle",
    "mirrored",
)


@dataclass(frozen=True, eq=False)
class RecognitionStep:
    """One moment of the descent. Points and distances are in the image's pixels."""

    iteration: int
    contour: list[Points]
    weight: float = 0.0
    """λ. While it is 0 no model has been asked, and the fields below are empty."""
    projections: dict[Label, list[Points]] = field(default_factory=dict)
    dissimilarities: dict[Label, float] = field(default_factory=dict)
    """Υ between the contour and each projection."""
    selection: dict[Label, float] = field(default_factory=dict)
    """β of each model. They sum to 1."""
    label: Label | None = None


@dataclass(frozen=True)
class ModelPose:
    """Where a model's mean shape lies in an image."""

    x: float
    y: float
    """The centre of its box."""
    size: float
    """The longer side of its box, in pixels."""
    angle: float
    """Degrees clockwise, -180..180."""
    mirrored: bool


@dataclass(frozen=True, eq=False, repr=False)
class Recognition:
    """One object, with its class and its hidden parts."""

    image: Pixels
    label: Label | None
    """The class that fits best, even if the shape is refused. None if the image shows nothing."""
    mask: Mask
    """(H, W): the whole object, as that class completes it."""
    visible: Mask
    """(H, W): what the image shows of it."""
    misfit: float = math.inf
    """How badly the class explains the shape. Up to 1 is accepted."""
    dissimilarities: dict[Label, float] = field(default_factory=dict)
    """Υ between the outline and its projection onto each model, in pixels."""
    pose: ModelPose | None = None

    @property
    def accepted(self) -> bool:
        """Whether the shape passed validation. If not, trust neither `label` nor `hidden`."""
        return self.misfit <= 1

    @property
    def hidden(self) -> Mask:
        """(H, W): the part that the model supplied."""
        return self.mask & ~self.visible

    def segmentation(self, **settings: Any) -> Segmentation:
        """The object with a cage, to compare or morph. `settings` are those of `cac.segment`.

        In its image, the hidden part is painted in the colours of the rest. A refused shape is
        not completed, and is marked doubtful.
        """
        if self.label is None:
            raise NoObjectError("No object stands out from the background. Give a box round it.")
        image, mask = self.image, self.mask if self.accepted else self.visible
        if self.accepted and (hidden := self.hidden).any():
            image = paint_hidden(image, self.visible & mask, hidden)
        confidence = DOUBTFUL_BELOW ** (self.misfit**2)
        return replace(segment(image, mask=mask, **settings), confidence=confidence)

    def row(self) -> dict[str, Any]:
        """The values of `COLUMNS`, for a table or JSON."""
        if self.label is None or self.pose is None:
            return dict.fromkeys(COLUMNS) | {"accepted": False}
        numbers = (
            self.misfit,
            self.dissimilarities[self.label],
            np.count_nonzero(self.hidden) / np.count_nonzero(self.mask),
            *(self.pose.x, self.pose.y, self.pose.size, self.pose.angle),
        )
        rounded = (round(float(number), 3) + 0.0 for number in numbers)
        values = (self.label, self.accepted, *rounded, self.pose.mirrored)
        return dict(zip(COLUMNS, values, strict=True))

    def __repr__(self) -> str:
        verdict = "accepted" if self.accepted else "refused"
        return f"Recognition({self.label!r}, {verdict}, misfit {self.misfit:.2f})"
