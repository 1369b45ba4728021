"""Where each face's landmarks land in another face, and whether the bad pairs are flagged.

The landmarks are only for scoring, except in the row that says so.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from benchmarks.morph_quality import halfway

INNER_LANDMARKS = 109  # eyes, brows, nose and mouth; the first two are the pupils
TUNED = 15  # the first pairs of portraits
BAD = 8.0  # the miss from which a pair should be flagged


class Face(NamedTuple):
    image: np.ndarray
    landmarks: np.ndarray
    box: tuple[int, ...]


def read_face(path: Path, random: np.random.Generator, moved: bool) -> Face:
    """With `moved`, scaled by 0.75 to 0.9, turned by up to 8° and shifted by up to 6%."""
    image = cac.read_image(path)
    landmarks = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)
    if moved:
        centre = image.shape[1] / 2, image.shape[0] / 2
        motion = cv2.getRotationMatrix2D(centre, random.uniform(-8, 8), random.uniform(0.75, 0.9))
        motion[:, 2] += random.uniform(-80, 80, 2) * len(image) / 1350
        image = cv2.warpAffine(image, motion, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        landmarks = landmarks @ motion[:, :2].T + motion[:, 2]
    margins = random.uniform(0.02, 0.1, (2, 2)) * np.ptp(landmarks, axis=0)
    box = *(landmarks.min(axis=0) - margins[0]), *(landmarks.max(axis=0) + margins[1])
    return Face(image, landmarks, tuple(map(int, box)))


def face_pairs(seed: int) -> Iterator[tuple[Face, Face]]:
    random = np.random.default_rng(seed)
    for first, second in combinations(sorted((DATA / "faces").glob("*.jpg")), 2):
        yield read_face(first, random, moved=False), read_face(second, random, moved=True)


def read_portraits(moved: bool = False) -> list[Face]:
    random = np.random.default_rng(0)
    return [read_face(path, random, moved) for path in sorted((DATA / "portraits").glob("*.jpg"))]


def miss(in_b: np.ndarray, a: Face, b: Face) -> float:
    """The mean miss through a map from a's pixels to b's, in % of the distance between pupils."""
    here, there = a.landmarks[:INNER_LANDMARKS], b.landmarks[:INNER_LANDMARKS]
    landed = [map_coordinates(in_b[..., k], here.T[::-1], order=1) for k in (0, 1)]
    pupils = np.linalg.norm(there[0] - there[1])
    return 100 * np.linalg.norm(np.transpose(landed) - there, axis=1).mean() / pupils


def morph_map(a: Face, b: Face, **settings: object) -> np.ndarray:
    ends = (cac.segment(face.image, box=face.box) for face in (a, b))
    return cac.Morph(*ends, **settings).maps(0)[1]


def flow_map(a: Face, b: Face) -> np.ndarray:
    """OpenCV's DIS flow, after one box is laid on the other."""
    scale = np.subtract(b.box[2:], b.box[:2]) / np.subtract(a.box[2:], a.box[:2])
    shift = b.box[:2] - scale * a.box[:2]
    grid = np.indices(a.image.shape[:2])[::-1].transpose(1, 2, 0)
    laid = cv2.remap(b.image, (grid * scale + shift).astype(np.float32), None, cv2.INTER_LINEAR)
    greys = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (a.image, laid))
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*greys, None)
    return (grid + flow) * scale + shift


def summary(misses: np.ndarray) -> str:
    return f"{misses.mean():.2f} / {misses.max():.2f}"


def scores(firsts: list, seconds: list, **settings: object) -> np.ndarray:
    """The miss, folded share and doubt of each (face, segmentation) into the next."""
    rows = []
    for (a, first), (b, second) in zip(firsts, seconds[1:] + seconds[:1], strict=True):
        morph = cac.Morph(first, second, **settings)
        rows.append([miss(morph.maps(0)[1], a, b), halfway(morph)[1], morph.doubtful])
    return np.transpose(rows)


def portraits() -> None:
    faces = read_portraits()
    plain, moved = (
        [(f, cac.segment(f.image)) for f in each] for each in (faces, read_portraits(True))
    )
    marked = [(face, replace(found, landmarks=face.landmarks)) for face, found in plain]
    without = [(face, cac.segment(face.image, backbone="none")) for face in faces]
    runs = {
        "default (target 3.5 / 5.5)": scores(plain, plain),
        "the second scaled, turned and moved": scores(plain, moved),
        "with their landmarks (target 1)": scores(marked, marked),
        '`backbone="none"`': scores(without, without, backbone="none"),
    }
    rows = [
        [
            name,
            summary(misses[:TUNED]),
            summary(misses[TUNED:]),
            f"{folded.max():.3%}",
            *(
                f"{doubts[kind].sum():.0f} of {kind.sum()}"
                for kind in (misses > BAD, misses <= BAD)
            ),
        ]
        for name, (misses, folded, doubts) in runs.items()
    ]
    flow = np.array(
        [miss(flow_map(a, b), a, b) for a, b in zip(faces, faces[1:] + faces[:1], strict=True)]
    )
    rows.append(
        ["OpenCV's DIS flow, given boxes", summary(flow[:TUNED]), summary(flow[TUNED:]), "", "", ""]
    )
    header = [
        "",
        "Tuned",
        "Held out",
        "Folded, worst",
        f"Flagged, over {BAD:g}",
        "Flagged, the rest",
    ]
    print_table(
        "Portraits, each into the next: mean / worst miss, % of pupil distance", header, rows
    )


def averaged_faces() -> None:
    methods = {
        "default": morph_map,
        '`method="cage"`': lambda a, b: morph_map(a, b, method="cage"),
        "OpenCV's DIS flow": flow_map,
    }
    misses = np.array([[miss(find(*p), *p) for find in methods.values()] for p in face_pairs(1)])
    rows = [[name, summary(column)] for name, column in zip(methods, misses.T, strict=True)]
    title = f"{len(misses)} pairs of averaged faces, with a box round each head (target 2.5)"
    print_table(title, ["", "Mean / worst miss"], rows)


def main() -> None:
    portraits()
    averaged_faces()


if __name__ == "__main__":
    main()
