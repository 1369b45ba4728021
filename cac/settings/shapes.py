"""Settings of shape comparison."""

from typing import Literal

from pydantic import Field

from cac.limits import MAX_IMAGES
from cac.settings.base import Settings
from cac.settings.match import RotationSettings

Metric = Literal["elastic", "turning", "procrustes"]


class DistanceSettings(Settings):
    """Distances between shapes"""

    metric: Metric = Field(
        default="elastic",
        description="'elastic' tolerates bending limbs; 'turning' is the cage paper's distance; "
        "'procrustes' is what remains between points after the best similarity.",
    )
    rerank: bool = Field(
        default=False, description="Improve the distances from the structure of the collection."
    )
    mirror: bool | None = Field(
        default=None,
        description="Whether a mirror image is the same shape: yes or no. Unless set, it is for "
        "'elastic' only.",
    )
    compare_by: Literal["outline", "cage"] = Field(
        default="outline",
        description="What stands for a segmented object: its outline, or as in the paper its cage.",
    )

    @property
    def mirrors(self) -> bool:
        """Whether mirror images are tried."""
        return self.metric == "elastic" if self.mirror is None else self.mirror


class CompareSettings(DistanceSettings, RotationSettings):
    """Comparing shapes"""

    clusters: int | None = Field(
        default=None,
        ge=1,
        le=MAX_IMAGES,
        description="How many clusters to make. Unless set, the count that separates them best.",
    )
    shape_modes: int = Field(
        default=4, ge=0, le=20, description="How many principal modes to animate."
    )
    outline_points: int = Field(
        default=200, ge=16, le=2000, description="Corresponding points along each outline."
    )
    harmonics: int = Field(
        default=12,
        ge=2,
        le=100,
        description="Elliptic Fourier harmonics to export, and to tell groups apart by.",
    )


class SpecimenSettings(CompareSettings):
    """Comparing shapes"""

    table: str | None = Field(
        default=None,
        description="Your CSV file with a row for each image or object. Unless set, the one in "
        "the folder.",
    )
    group_by: str | None = Field(
        default=None,
        description="The table's column of groups. Unless set, groups are the subfolders, or a "
        "column called group, pop, population or species.",
    )
    scale_by: str | None = Field(
        default=None,
        description="The table's column of pixels to a millimetre, or to an inch if 'dpi' is in "
        "its title. Unless set, one called pixels_per_mm or dpi, or shapeR's cal.",
    )
    pixels_per_mm: float | None = Field(
        default=None,
        gt=0,
        description="The scale of images that the table gives none. Unless set, a scan's own "
        "resolution.",
    )
