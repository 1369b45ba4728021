"""Where the joints of a camel land on a cow, and the other way round, given the true masks."""

import csv
from collections import defaultdict
from typing import NamedTuple

import numpy as np

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from benchmarks.morph_quality import halfway
from cac.geometry.regions import bounding_box
from cac.segmentation.mirroring import mirrored


class Animal(NamedTuple):
    found: cac.Segmentation
    joints: dict[str, np.ndarray]

    def in_mirror(self) -> "Animal":
        last = self.found.mask.shape[1] - 1
        joints = {name: np.array([last - x, y]) for name, (x, y) in self.joints.items()}
        return Animal(mirrored(self.found), joints)


def read_animals(kind: str) -> list[Animal]:
    folder, joints = DATA / "animals", defaultdict(dict)
    with (folder / "joints.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            joints[row["image"]][row["joint"]] = np.array([row["x"], row["y"]], float)
    animals = []
    for path in sorted((folder / "images").glob(f"{kind}-*")):
        mask = cac.read_image(folder / "masks" / f"{path.stem}.png")[..., 0] > 127
        animals.append(Animal(cac.segment(cac.read_image(path), mask=mask), joints[path.name]))
    return animals


def joints_met(morph: cac.Morph, a: Animal, b: Animal) -> float:
    """The share that land within a tenth of the animal's longer side. Left and right may swap."""
    x0, y0, x1, y1 = bounding_box(b.found.mask)
    in_b, misses = morph.maps(0)[1], []
    for name in a.joints.keys() & b.joints.keys():
        x, y = np.rint(a.joints[name]).astype(int)
        part = name.removeprefix("left_").removeprefix("right_")
        partners = [b.joints.get(side + part) for side in ("", "left_", "right_")]
        misses.append(min(np.hypot(*in_b[y, x] - p) for p in partners if p is not None))
    return float(np.mean(np.array(misses) < max(x1 - x0, y1 - y0) / 10))


def row(pairs: list[tuple[Animal, Animal]], **settings: object) -> list[str]:
    scores = []
    for a, b in pairs:
        morph = cac.Morph(a.found, b.found, **settings)
        scores.append([joints_met(morph, a, b), halfway(morph)[1], morph.correspondence.mirrored])
    met, folded, turned = np.transpose(scores)
    return [
        f"{met.mean():.1%}",
        f"{folded.mean():.3%} / {folded.max():.3%}",
        f"{turned.sum():.0f} of {len(pairs)}",
    ]


def main() -> None:
    camels, cows = read_animals("camel"), read_animals("cow")
    # The pairing 5k + 2 was used for tuning.
    pairs = [(c, cows[(8 * k + 5) % len(cows)])[:: (-1) ** k] for k, c in enumerate(camels)]
    rows = [
        ["default", *row(pairs)],
        ["the second seen in a mirror", *row([(a, b.in_mirror()) for a, b in pairs])],
        ['`backbone="none"`', *row(pairs, backbone="none")],
    ]
    header = ["", "Joints met (target 85%)", "Folded, mean / worst (target 0.1%)", "Turned round"]
    print_table("Camel and cow", header, rows)


if __name__ == "__main__":
    main()
