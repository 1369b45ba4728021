"""Earlier stages as a run has stored them, for the later ones to read."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from cac.io.records import Record
from cac.project.listing import file_stem
from cac.project.pairs import AVERAGE

if TYPE_CHECKING:
    from cac.arrays import Pixels
    from cac.project.run.plan import Plan
    from cac.segmentation.result import Segmentation


class OrderRecord(Record):
    """`order.json`: the images, arranged so that neighbours are alike."""

    FORMAT = "cac order"

    names: list[str]


class TargetsRecord(Record):
    """`targets.json`: what equalising brings every object to."""

    FORMAT = "cac targets"

    targets: dict[str, Any]


class StoredStages:
    """The files of a plan's output folder."""

    def __init__(self, plan: "Plan") -> None:
        self._output: Path = plan.output
        self.usable_names = plan.usable_names
        self.largest_image = plan.largest_image

    def segmentation(self, name: str, photo: "Pixels") -> "Segmentation":
        from cac.io.stages import load_segmentation

        return load_segmentation(self._output / "segments" / file_stem(name), photo)

    def average(self) -> "Segmentation":
        from cac.io.stages import load_segmentation

        return load_segmentation(self._output / AVERAGE)

    def targets(self) -> dict[str, Any]:
        return TargetsRecord.load(self._output / "targets.json").targets
