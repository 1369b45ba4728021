"""Settings of a run over a folder."""

from typing import Literal

from pydantic import Field

from cac.settings.base import Settings


class FolderSettings(Settings):
    """Folders"""

    images: str | None = Field(
        default=None, description="The folder of photos. Without one, the demo's images are used."
    )
    output: str = Field(default="results", description="The folder that results are written to.")


class RunSettings(Settings):
    """The run"""

    objects: Literal["one", "all", "plain"] = Field(
        default="one",
        description="How many objects an image holds: 'one', 'all' that are found or have a row "
        "in seeds.csv, or all only on a 'plain' backdrop. Several are called NAME-1, NAME-2, ...",
    )
    pairs: str = Field(
        default="auto",
        description="Which images to morph: 'chain' (each into the next), 'loop' (and the last "
        "into the first), 'all', 'similar' (a chain through similar shapes), 'average' (the "
        "average into each), 'none' or a CSV file of "
        "source,target. 'auto' is the folder's pairs.csv if it has one, else 'chain'.",
    )
    reel: bool = Field(default=True, description="Join the morphs of a chain or loop in one reel.")
    compare: bool = Field(default=False, description="Also compare the shapes, in OUT/compare.")
    average: bool = Field(default=False, description="Also write the mean object, OUT/average.png.")
    weights: tuple[float, ...] = Field(
        default=(), description="The weight of each image in the average, in the images' order."
    )
    warp_to: str | None = Field(
        default=None,
        description="Also bend every image into the shape of this one, or of the 'average', in "
        "OUT/warps.",
    )
