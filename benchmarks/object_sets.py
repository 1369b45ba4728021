"""The sets of photos with true masks, their seeds, and the parts that weights are fitted on."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from benchmarks.datasets import DATA
from cac.arrays import Mask, Pixels
from cac.io.images import read_image

# The last of each so many rows of a set's seeds.csv is held out.
SETS = {"weizmann": 2, "grabcut": 2, "berkeley": 2, "ecssd": 4}
SEEDS = {
    "weizmann": ("none", "box", "circle"),
    "grabcut": ("none", "box", "scribbles"),
    "berkeley": ("none", "box"),
    "ecssd": ("none", "box"),
}
Part = Literal["tuning", "held out"]
HALVES: tuple[Part, Part] = ("tuning", "held out")


@dataclass(frozen=True)
class Case:
    """One photo. `truth` is 255 on the object, 0 off it and 128 where it is not scored."""

    folder: Path
    row: dict[str, str]
    image: Pixels
    truth: Pixels

    def seed(self, kind: str) -> dict[str, Any]:
        """The keyword argument of `find_object` for a box, a circle, scribbles or none."""
        if kind == "box":
            return {"box": tuple(int(self.row[key]) for key in ("x0", "y0", "x1", "y1"))}
        if kind == "circle":
            return {"circle": tuple(float(self.row[key]) for key in ("x", "y", "radius"))}
        if kind == "scribbles":
            drawn = _read_beside(self.folder / "scribbles", self.row, "RGBA")
            return {"scribbles": (drawn[..., 1] > 127, drawn[..., 0] > 127)}
        return {}

    def dice(self, mask: Mask) -> float:
        """The Dice score out of 100, over the pixels that are scored."""
        found, wanted = mask & (self.truth != 128), self.truth > 128
        return 200 * np.count_nonzero(found & wanted) / int(found.sum() + wanted.sum())


def _read_beside(folder: Path, row: dict[str, str], mode: str) -> Pixels:
    with Image.open(folder / f"{Path(row['image']).stem}.png") as picture:
        return np.array(picture.convert(mode))


def read_cases(name: str, part: Part) -> list[Case]:
    """One part of one set."""
    folder = DATA / "objects" / name
    with (folder / "seeds.csv").open(newline="") as file:
        rows = [
            row
            for number, row in enumerate(csv.DictReader(file), 1)
            if (number % SETS[name] == 0) == (part == "held out")
        ]
    return [
        Case(
            folder,
            row,
            read_image(folder / "images" / row["image"])[..., :3],
            _read_beside(folder / "masks", row, "L"),
        )
        for row in rows
    ]
