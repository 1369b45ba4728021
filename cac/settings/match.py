"""Settings of the match between two objects."""

from typing import Literal

from pydantic import Field

from cac.settings.backbone import BackboneSettings


class RotationSettings(BackboneSettings):
    """Which way round objects are matched"""

    rotation: Literal["auto", "upright", "free"] = Field(
        default="auto",
        description="'auto' turns the object only where that is clearly the better match, "
        "'upright' never turns or turns round, and 'free' takes the best match at any angle.",
    )


class MatchSettings(RotationSettings):
    """Matching"""

    shift: int | None = Field(
        default=None,
        description="Send vertex 0 of the first cage to this vertex of the second, instead of "
        "searching for the best.",
    )
