"""The setting that segmentation and matching share."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from cac.settings.base import Settings


class BackboneSettings(Settings):
    """The pretrained model"""

    backbone: Literal["auto", "dinov2", "none"] | Path = Field(
        default="auto",
        description="The model that finds objects and matches their parts. 'dinov2' fetches "
        "DINOv2-small once (88 MB), 'auto' goes on without it if there is no network, and 'none' "
        "uses only colour and edges. Or name a folder that holds the model.",
    )
