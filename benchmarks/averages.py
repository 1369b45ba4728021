"""Averages, blends and carried landmarks, on the 30 portraits. Their templates are the truth."""

import time
from dataclasses import replace

import numpy as np

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from cac.morphing.carrying import LandmarkCarrier
from cac.morphing.recipes import Recipe
from cac.segmentation.mirroring import mirrored
from cac.stimuli.blends import Blends

INNER = 109  # eyes, brows, nose and mouth; the first two are the pupils


def miss(points: np.ndarray, truth: np.ndarray, count: int = INNER) -> float:
    """The mean distance, in % of that between the pupils."""
    pupils = np.linalg.norm(truth[0] - truth[1])
    return 100 * np.linalg.norm(points - truth, axis=1)[:count].mean() / pupils


def averages(faces: list[cac.Segmentation], marked: list[cac.Segmentation]) -> None:
    wanted, mean = np.mean([face.landmarks for face in marked], axis=0), cac.average(faces)
    # The average's features are where the faces' own true landmarks land in it.
    landed = [cac.Morph(face, mean).warp.carry(face.landmarks) for face in marked[::3]]
    found = np.mean(landed, axis=0)
    gaps = np.linalg.norm(cac.average(marked).landmarks - wanted, axis=1)
    rows = [
        ["no templates: features, % of pupil distance", f"{miss(found, wanted):.2f}", "≤ 2"],
        ["no templates: tilt of the eye line, degrees", f"{tilt(found) - tilt(wanted):.2f}", ""],
        ["templates: worst landmark, px", f"{gaps.max():.2f}", "≤ 2"],
    ]
    print_table("The average against the mean landmarks", ["", "Miss", "Target"], rows)


def tilt(points: np.ndarray) -> float:
    return np.degrees(np.arctan2(*(points[1] - points[0])[::-1]))


def carrying(faces: list[cac.Segmentation], marked: list[cac.Segmentation]) -> None:
    """From the first faces to the second half of the set, which was not used for tuning."""
    rows = []
    for count, target in (1, 3.5), (5, 3):
        misses = []
        for start in (0, 5, 10):
            carrier = LandmarkCarrier(marked[start : start + count], faces[15:].__getitem__, 15)
            for face, truth in zip(faces[15:], marked[15:], strict=True):
                points = carrier.onto(face).points
                misses.append([miss(points, truth.landmarks, part) for part in (INNER, 189)])
        inner, whole = np.transpose(misses)
        figures = inner.mean(), inner.max(), whole.mean()
        rows.append([count, *(f"{figure:.2f}" for figure in figures), f"≤ {target}"])
    header = ["Marked", "Inner points", "Worst face", "All 189", "Target"]
    print_table("Carried landmarks: miss in % of the pupil distance", header, rows)


def blends(faces: list[cac.Segmentation]) -> None:
    weights = [[r.shape.get(name, 0) for name in "abc"] for r in Recipe.between("abc", 14)][:100]
    Blends(faces[3:5]).picture()  # loads the kernels
    start = time.process_time()
    space = Blends(faces[:3])
    matched = time.process_time()
    for each in weights:
        space.picture(each)
    rows = [[f"{matched - start:.2f}", f"{time.process_time() - matched:.2f}"]]
    print_table("100 blends of three portraits, CPU seconds", ["Matching", "Frames"], rows)


def facing(faces: list[cac.Segmentation]) -> None:
    """Camels and cows, a third of them mirrored; and portraits, which face neither way."""
    animals = []
    for path in sorted((DATA / "animals/images").iterdir())[::3]:
        mask = cac.read_mask(DATA / "animals/masks" / f"{path.stem}.png")
        animals.append(cac.segment(cac.read_image(path), mask=mask))
    given = [mirrored(each) if k % 3 == 0 else each for k, each in enumerate(animals)]
    wrong = [
        made.mirrored != (k % 3 == 0)
        for k, made in enumerate(cac.equalise_set(given, equalise="facing"))
    ]
    needless = [made.mirrored for made in cac.equalise_set(faces[:12], equalise="facing")]
    rows = [["animals", len(wrong), sum(wrong)], ["portraits", len(needless), sum(needless)]]
    print_table("`equalise: [facing]`", ["Set", "Images", "Wrong"], rows)


def main() -> None:
    paths = sorted((DATA / "portraits").glob("*.jpg"))
    faces = [cac.segment(cac.read_image(path)) for path in paths]
    marked = [
        replace(face, landmarks=cac.read_landmarks(path.with_suffix(".tem")))
        for face, path in zip(faces, paths, strict=True)
    ]
    averages(faces, marked)
    carrying(faces, marked)
    blends(faces)
    facing(faces)


if __name__ == "__main__":
    main()
