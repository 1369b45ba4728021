"""Settings of segmentation."""

from typing import Literal

from pydantic import Field

from cac.settings.backbone import BackboneSettings

CAGE_RATIO = 1.05
MAX_VERTICES = 256


class SegmentSettings(BackboneSettings):
    """Outlines"""

    energy: Literal["auto", "mean", "gaussian", "histogram", "gm", "mgm", "sam"] = Field(
        default="auto",
        description="What tells object from background. 'auto' suits most photos; 'sam' is a "
        "pretrained model for cluttered ones, and needs the extra 'learned'; the rest are the "
        "cage paper's.",
    )
    vertices: int = Field(
        default=32,
        ge=3,
        le=MAX_VERTICES,
        description="Vertices of the cage. More follow finer detail.",
    )
    cage_ratio: float = Field(
        default=CAGE_RATIO,
        gt=1,
        le=2,
        description="Radius of the starting cage over that of its circle. A larger cage stands "
        "further from the contour and rounds it more.",
    )
    smoothing: float = Field(
        default=1,
        ge=0,
        le=1000,
        description="How strongly the cage resists bends. More gives a rounder contour.",
    )
    last_channel: Literal["auto", "alpha", "data"] = Field(
        default="auto",
        description="Whether the last of two or four channels is transparency, or data such as "
        "depth. 'auto' takes it as transparency where it is mostly clear or solid.",
    )
