"""The speed of frames beside OpenCV and the memory bus, and the contrast that they keep."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from scipy.spatial import Delaunay

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table, seconds
from cac.arrays import Array, Pixels, Points
from cac.geometry.regions import fill_outlines
from cac.imaging.colour import to_grey
from cac.imaging.resize import resize
from cac.segmentation.result import Segmentation
from cac.threads import core_count, parallel_ranges

SIZE = WIDTH, HEIGHT = 1920, 1080
LEVELS = np.linspace(0, 1, 120)
RADII = {"small": (300, 300), "frame-filling": (830, 460)}


def lobed_pair(radii: tuple[int, int]) -> Iterator[Segmentation]:
    """Two objects of three and five lobes, each cut from one photo and laid on another."""
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    ends = (3, -40, "red_apple", "duck_toy_00"), (5, 40, "persimmon", "grey_sloth_plushie_02")
    for lobes, shift, *names in ends:
        ring = np.exp(1j * angles) * (1 + 0.13 * np.cos(lobes * angles))
        outline = np.column_stack([ring.real, ring.imag]) * radii + (WIDTH / 2 + shift, HEIGHT / 2)
        mask = fill_outlines([outline], (HEIGHT, WIDTH))
        front, back = (resize(cac.read_image(DATA / "photos" / f"{n}.jpg"), SIZE) for n in names)
        yield cac.segment(np.where(mask[..., None], front, back), mask=mask)


def morph_frames(a: Segmentation, b: Segmentation, levels: Iterable[float]) -> None:
    morph = cac.Morph(replace(a), replace(b))  # copies share no layers with a live morph
    for t in levels:
        morph.frame(t)


def delaunay_frames(a: Pixels, b: Pixels, in_a: Points, in_b: Points) -> None:
    """The usual landmark morph, kept in bytes: two `warpAffine` calls and a blend a triangle."""
    triangles = Delaunay((in_a + in_b) / 2).simplices
    for t in LEVELS:
        frame, points = np.empty_like(a), (1 - t) * in_a + t * in_b
        for corners in triangles:
            x, y, width, height = cv2.boundingRect(np.rint(points[corners]).astype(np.int32))
            local = (points[corners] - (x, y)).astype(np.float32)
            first, second = (
                cv2.warpAffine(
                    image,
                    cv2.getAffineTransform(local, source[corners].astype(np.float32)),
                    (width, height),
                    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                )
                for image, source in ((a, in_a), (b, in_b))
            )
            mask = cv2.fillConvexPoly(
                np.zeros((height, width), np.uint8), np.rint(local).astype(np.int32), 1
            )
            mixed = cv2.addWeighted(first, 1 - t, second, t, 0)
            cv2.copyTo(mixed, mask, frame[y : y + height, x : x + width])


def landmarks(morph: cac.Morph, t: float) -> Points:
    """56 matched points of the outline, and 8 on the frame."""
    outline = morph.outline(t)
    border = [(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1) if (x, y) != (0.5, 0.5)]
    on_outline = outline[np.arange(56) * len(outline) // 56]
    return np.vstack([on_outline, np.array(border) * (WIDTH - 1, HEIGHT - 1)])


def remap_frames(a: Pixels, b: Pixels, maps: list[tuple[Array, Array | None]]) -> None:
    for t in LEVELS:
        first = cv2.remap(a, *maps[0], cv2.INTER_LINEAR)
        second = cv2.remap(b, *maps[1], cv2.INTER_LINEAR)
        cv2.addWeighted(first, 1 - t, second, t, 0)


def best_remap(morph: cac.Morph) -> float:
    """The time with whichever form of finished maps OpenCV reads fastest."""
    paired = morph.maps(0.5)
    forms = (
        [(points, None) for points in paired],
        [cv2.split(points) for points in paired],
        [cv2.convertMaps(points, None, cv2.CV_16SC2) for points in paired],
    )
    a, b = morph.a.image, morph.b.image
    return min(seconds(lambda maps=maps: remap_frames(a, b, maps), 1) for maps in forms)


def memory_floor() -> None:
    """A frame's least traffic with no arithmetic: read two RGBA images and write one."""
    a, b, frame = np.ones((3, HEIGHT, WIDTH), np.uint32)
    for _ in LEVELS:
        parallel_ranges(
            lambda top, end: np.bitwise_or(a[top:end], b[top:end], frame[top:end]), HEIGHT, 135
        )


def speed_row(name: str, floor: float) -> list[str]:
    a, b = lobed_pair(RADII[name])
    morph = cac.Morph(a, b)
    morph.frame(0.5)
    ends = landmarks(morph, 0), landmarks(morph, 1)
    ours = seconds(lambda: morph_frames(a, b, LEVELS))
    once = seconds(lambda: morph_frames(a, b, [0.5]))
    delaunay = seconds(lambda: delaunay_frames(a.image, b.image, *ends), 1)
    remap = best_remap(morph)
    return [
        f"{name}, {a.mask.mean():.0%} of the frame",
        f"{ours:.2f} s",
        f"{once:.2f} s",
        f"{delaunay:.2f} s, {delaunay / ours:.1f}×",
        f"{remap:.2f} s, {remap / ours:.1f}×",
        f"{floor:.2f} s, {floor / (ours - once):.0%}",
    ]


def kept_contrast(morph: cac.Morph, measure: Callable[[Array], Array]) -> float:
    """The spread of `measure(grey)` inside the object halfway, over the mean of the ends'."""
    insides = {t: cv2.erode(morph.matte(t), np.ones((5, 5))) > 250 for t in (0, 0.5, 1)}
    if not insides[0.5].any():  # the cage collapsed
        return 0.0
    start, middle, end = (measure(to_grey(morph.frame(t)))[insides[t]].std() for t in insides)
    return float(2 * middle / (start + end))


def contrast_rows(folder: str) -> Iterator[list[str]]:
    objects = [cac.segment(cac.read_image(path)) for path in sorted((DATA / folder).glob("*.*g"))]
    measures = (lambda grey: grey), (lambda grey: grey - cv2.GaussianBlur(grey, (0, 0), 8))
    for name, settings in ("default", {}), ('method="cage"', {"method": "cage"}):
        morphs = (cac.Morph(a, b, size=512, **settings) for a, b in pairwise(objects))
        whole, fine = np.array([[kept_contrast(m, f) for f in measures] for m in morphs]).T
        yield [folder, name, f"{whole.mean():.2f}", f"{whole.min():.2f}", f"{fine.mean():.2f}"]


def main() -> None:
    cv2.setNumThreads(core_count())
    floor = seconds(memory_floor)
    print_table(
        f"120 frames at 1080p on {core_count()} cores, the pair's one-off work included",
        [
            "Object",
            "cac",
            "To the first frame",
            "Delaunay morph (target 8×)",
            "Two remaps and a blend (target 2×)",
            "Memory alone, and its share of our frames' time",
        ],
        [speed_row(name, floor) for name in RADII],
    )
    print_table(
        "Contrast inside the object halfway, over the mean of the ends",
        ["Set", "Method", "Mean (target 0.9)", "Worst", "Fine detail alone"],
        [row for folder in ("cutouts", "paper-objects", "photos") for row in contrast_rows(folder)],
    )


if __name__ == "__main__":
    main()
