"""Shape models: completing and recognising hidden walkers, and the paper's experiments.

`python -m benchmarks.priors [--figures FOLDER] [--images N] [--seed N]`
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, signal
from skimage.segmentation import chan_vese
from sklearn.cluster import KMeans

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from cac.arrays import Floats, Indices, Mask
from cac.geometry.regions import bounding_box, signed_distance
from cac.imaging.resize import resize, size_of
from cac.priors.examples import SIDE, photograph
from cac.priors.scene import observe

HEIGHT, BAR, SHIFT = 100, 25, 8
# The people of each split who are tested, by their place in alphabetical order.
SPLITS = ((7, 8, 9), (0, 3, 5), (1, 2, 6), (0, 4, 8))
PEOPLE = ("children", "stef")  # the classes of MPEG-7 that show a whole person


def dice(first: Mask, second: Mask) -> float:
    return 2 * float((first & second).sum() / (first.sum() + second.sum()))


def framed(mask: Mask) -> Mask:
    """The shape, HEIGHT pixels on its longer side and centred by its box."""
    x0, y0, x1, y1 = bounding_box(mask)
    crop = mask[y0:y1, x0:x1]
    width, height = (max(round(side * HEIGHT / max(crop.shape)), 1) for side in size_of(crop))
    result = np.zeros((SIDE, SIDE), bool)
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    result[top : top + height, left : left + width] = resize(crop, (width, height)) >= 0.5
    return result


def _without_strays(mask: Mask) -> Mask:
    """The set's silhouettes are broken, and have specks far away. Keep the largest cluster."""
    labels, _ = ndimage.label(ndimage.maximum_filter(mask, 15))
    return mask & (labels == np.bincount(labels[mask]).argmax())


@cache
def gait() -> tuple[Mask, Indices]:
    """Every frame of the walks that go one way, and the person in each."""
    masks, people = [], []
    for person, folder in enumerate(sorted((DATA / "gait").iterdir())):
        for path in sorted(folder.glob("00_[13]/*.png")):
            mask = cac.read_image(path)[..., 0] >= 128
            if mask.any():
                masks.append(framed(_without_strays(mask)))
                people.append(person)
    return np.array(masks), np.array(people)


@cache
def strangers() -> list[Mask]:
    """Two shapes from each class of MPEG-7 that is not a person."""
    paths = (path for path in sorted((DATA / "mpeg7").glob("*.png")))
    named = ((path, *path.stem.split("-")) for path in paths)
    chosen = (path for path, kind, number in named if kind not in PEOPLE and int(number) in (3, 14))
    return [framed(cac.read_mask(path)) for path in chosen]


@dataclass(frozen=True)
class Split:
    training: Mask
    training_labels: Indices
    tests: Mask
    test_labels: Indices


def split(tested: Sequence[int]) -> Split:
    """Five stride classes, by k-means on the other people's distance functions."""
    masks, people = gait()
    held = np.isin(people, tested)
    distances = np.array([signed_distance(mask).ravel() for mask in masks])
    labels = KMeans(5, n_init=3, random_state=0).fit(distances[~held]).predict(distances)
    return Split(masks[~held], labels[~held], masks[held], labels[held])


def hide(mask: Mask, random: np.random.Generator, bar: int = BAR) -> tuple[np.ndarray, Mask]:
    """A noisy image of the shape, moved, with a bar anywhere along it; and the whole shape."""
    hidden = np.zeros_like(mask)
    top = (SIDE - HEIGHT) // 2 + random.integers(HEIGHT - bar + 1)
    hidden[top : top + bar] = True
    moved, hidden = np.roll([mask, hidden], random.integers(-SHIFT, SHIFT + 1, 2), (1, 2))
    return photograph(moved, hidden, seed=int(random.integers(2**31))), moved


def hide_and_turn(mask: Mask, random: np.random.Generator) -> tuple[np.ndarray, Mask]:
    """As `hide`, with the shape and the bar turned by any angle, and resized."""
    hidden = np.zeros_like(mask)
    top = (SIDE - HEIGHT) // 2 + random.integers(HEIGHT - BAR + 1)
    hidden[top : top + BAR] = True
    angle, zoom = random.uniform((0, 0.9), (360, 1.3))
    moved, hidden = (posed(np.pad(part, SHIFT), angle, zoom) for part in (mask, hidden))
    return photograph(moved, hidden, seed=int(random.integers(2**31))), moved


def posed(mask: Mask, degrees: float, zoom: float) -> Mask:
    picture = Image.fromarray(mask * np.uint8(255))
    picture = picture.resize([round(zoom * side) for side in picture.size])
    return np.asarray(picture.rotate(degrees, Image.BILINEAR, expand=True)) >= 128


def is_whole(mask: Mask) -> bool:
    """Whether one piece holds all of it but specks."""
    areas = np.bincount(ndimage.label(mask, np.ones((3, 3)))[0][mask])
    return np.count_nonzero(areas > 0.01 * areas.sum()) == 1


def own_shapes_accepted() -> float:
    """Each cut-out under a class of itself alone: padded, cropped and turned. In %."""
    random, accepted = np.random.default_rng(0), []
    for path in sorted((DATA / "cutouts").glob("*.png")):
        mask = cac.read_mask(path)
        models = cac.ShapeModels.fit([mask], [path.stem])
        x0, y0, x1, y1 = bounding_box(mask)
        turned = (posed(mask, random.uniform(0, most), 0.6) for most in (25, 360))
        for image in (mask, np.pad(mask, 20), np.pad(mask, 40), mask[y0:y1, x0:x1], *turned):
            accepted.append(models.segment(image).accepted)
    return 100 * float(np.mean(accepted))


def _nearest_shape(seen: Mask, training: Mask) -> tuple[int, Mask]:
    """The training shape, moved, that best holds what shows; and the two joined."""
    margin = (SHIFT, SHIFT)
    padded = np.pad(np.where(seen, 1.5, -0.5).astype(np.float32), margin, constant_values=-0.5)
    scores = signal.fftconvolve(padded[None], training[:, ::-1, ::-1].astype("f"), "valid", (1, 2))
    index, y, x = np.unravel_index(scores.argmax(), scores.shape)
    return int(index), seen | np.roll(training[index], (y - SHIFT, x - SHIFT), (0, 1))


def measure(tested: Sequence[int], images: int, seed: int) -> Floats:
    """One split's figures, in the order of the table."""
    data, random = split(tested), np.random.default_rng([seed, *tested])
    start = time.perf_counter()
    models = cac.ShapeModels.fit(data.training, data.training_labels, order=21)
    fitting = time.perf_counter() - start
    models.segment(photograph(data.tests[0]))
    rows, turning = [], np.random.default_rng([seed, 1, *tested])
    for index in random.choice(len(data.tests), images, replace=False):
        image, whole = hide(data.tests[index], random)
        start = time.perf_counter()
        found = models.segment(image)
        middle = time.perf_counter()
        chan_vese(image)
        times = 1000 * (middle - start), 1000 * (time.perf_counter() - middle)
        # With its defaults chan_vese often stops early: the harder time to beat, but a weak mask.
        plain = observe(image).seen
        nearest, joined = _nearest_shape(plain, data.training[::4])
        right = (
            np.array([found.label, data.training_labels[4 * nearest]]) == data.test_labels[index]
        )
        overlaps = [dice(mask, whole) for mask in (found.mask, plain, joined)]
        kept = np.count_nonzero(plain & ~found.mask) <= 0.03 * np.count_nonzero(whole)
        turned = models.segment(hide_and_turn(data.tests[index], turning)[0])
        checks = found.accepted, kept, is_whole(found.mask), turned.accepted
        rows.append([*np.multiply(100, [*overlaps, *right, *checks]), *times])
    refused = [
        100 * np.mean([not models.segment(hide(m, random, bar)[0]).accepted for m in strangers()])
        for bar in (BAR, 0)
    ]
    return np.array([*np.mean(rows, axis=0), *refused, fitting])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--figures", type=Path, help="only draw the paper's figures, in this folder"
    )
    parser.add_argument("--images", type=int, default=100, help="test images of each split")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.figures:
        from benchmarks.priors_figures import draw_all

        return draw_all(arguments.figures)
    figures = np.array([measure(tested, arguments.images, arguments.seed) for tested in SPLITS])
    ours, plain, joined, right, nearest, accepted, kept, one_piece, turned = figures.T[:9]
    our_ms, their_ms, barred, whole, fit = figures.T[9:]

    def row(name: str, values: Floats, target: str, baseline: str = "") -> list[str]:
        digits = 2 if values.max() < 1 else 1
        each = ", ".join(f"{value:.{digits}f}" for value in values)
        return [name, f"{values.mean():.{digits}f}", each, target, baseline]

    baselines = f"Chan-Vese {plain.mean():.1f}; joined to the nearest shape {joined.mean():.1f}"
    print_table(
        f"Walkers behind a bar, {len(SPLITS)} splits of {arguments.images} images",
        ["", "cac", "each split", "target", "baseline"],
        [
            row("Dice against the whole silhouette", ours, "≥ 95", baselines),
            row("right class, %", right, "≥ 85", f"nearest training shape {nearest.mean():.1f}"),
            row("walkers accepted, %", accepted, "≥ 85"),
            row("turned walkers accepted, %", turned, "≥ 90"),
            row("what shows is kept, to 3% of the area, %", kept, ""),
            row("completed in one piece, %", one_piece, ""),
            row("MPEG-7 behind a bar refused, %", barred, "≥ 90"),
            row("whole MPEG-7 refused, %", whole, "≥ 90"),
            row("ms for an image", our_ms, "", f"scikit-image's chan_vese {their_ms.mean():.1f}"),
            row("as a share of chan_vese's time", our_ms / their_ms, "≤ 0.5"),
            row("seconds to fit", fit, "seconds"),
        ],
    )
    print(f"A class of one cut-out accepts it in {own_shapes_accepted():.0f}% of poses.")


if __name__ == "__main__":
    main()
