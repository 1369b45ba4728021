"""`cac compare` on real scans of leaves and real otoliths."""

import csv
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from cac.cli.main import main as command

# In cm², as LeafArea publishes them, and in reading order.
IMAGEJ = {
    "A1-01-1": 124.069,
    "A1-01-2": 116.799,
    "A1-02": 109.472,
    "A123-01": 184.773,
    "A123-02-1": 123.151,
    "A123-02-2": 110.549,
    "A300-1": 158.065,
}
_TRIALS = 6


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def compare(folder: Path, output: Path) -> float:
    start = time.perf_counter()
    assert command(["compare", str(folder), "-o", str(output)]) == 0
    return time.perf_counter() - start


def strewn_leaves() -> list[list[object]]:
    """The five whole leaves, whose tips point up on their scans, each turned by any angle."""
    paths = (path for path in sorted((DATA / "leaves").iterdir()) if path.stem != "A123-02")
    leaves = [leaf for path in paths for leaf in cac.segment_all(cac.read_image(path))]
    random, outcomes = np.random.default_rng(7), {"auto": [], "none": []}
    for _ in range(_TRIALS):
        turned, tips = [], []
        for leaf, degrees in zip(leaves, random.uniform(0, 360, len(leaves)), strict=True):
            layers = Image.fromarray(np.dstack([leaf.image, leaf.mask * np.uint8(255)]))
            layers = np.asarray(layers.reduce(2).rotate(degrees, Image.BILINEAR, expand=True))
            turned.append(cac.segment(layers[..., :3], mask=layers[..., 3] >= 128))
            tips.append(-1j * np.exp(-1j * np.radians(degrees)))
        for backbone, found in outcomes.items():
            modes = cac.shape_modes(turned, backbone=backbone)
            first = (modes.image_points[:, 0] - modes.image_points.mean(axis=1)) @ [1, 1j]
            at_tip = (first / tips).real > 0
            found += zip(at_tip != (at_tip.mean() > 0.5), modes.ambiguous, strict=True)
    rows = []
    for backbone, found in outcomes.items():
        wrong, flagged = np.transpose(found)
        rows.append([backbone, len(wrong), wrong.sum(), flagged.sum(), (wrong & ~flagged).sum()])
    return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        compare(DATA / "leaves", work / "leaves")
        areas = {r["name"]: float(r["area_mm2"]) for r in rows_of(work / "leaves/measurements.csv")}
        times = [compare(DATA / "otoliths", work / "otoliths") for _ in range(2)]
        rows = rows_of(work / "otoliths/classification.csv")
    print_table(
        "Leaf areas in cm², target within 2%",
        ["Leaf", "cac", "ImageJ", "Difference"],
        [
            [leaf, f"{areas[leaf] / 100:.2f}", area, f"{areas[leaf] / 100 / area - 1:+.2%}"]
            for leaf, area in IMAGEJ.items()
        ],
    )
    header = ["Backbone", "Leaves", "Wrong end", "Flagged", "Wrong and not flagged"]
    print_table("Point 1 on leaves at any angle", header, strewn_leaves())
    right = np.mean([row["group"] == row["predicted"] for row in rows])
    print(f"{len(rows)} otoliths: {right:.1%} in their population, leaving one out (target 75%).")
    print(f"They take {times[0]:.1f} s, and {times[1]:.1f} s again with nothing changed.")


if __name__ == "__main__":
    main()
