"""The cases that must be exact: borders, plain backdrops, gauges and several specimens."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.datasets import DATA
from benchmarks.easy_scenes import KINDS, as_jpeg, furry, tray, twin
from benchmarks.measure import print_table
from cac.arrays import Floats, Mask, Pixels
from cac.imaging.morphology import erode
from cac.io.images import read_image
from cac.morphing.layers.fringe import without_fringe
from cac.segmentation.editing import soft_edge
from cac.segmentation.grid import overlap
from cac.segmentation.segment import segment, segment_all

Case = tuple[str, Pixels, Mask]
HELD_OUT = range(3000, 3030)  # seeds of twins that no rule was written for
IMAGEJ = {  # cm², smallest first
    "A1-01": [116.799, 124.069],
    "A1-02": [109.472],
    "A123-01": [184.773],
    "A123-02": [110.549, 123.151],
    "A300-1": [158.065],
}


def _on_white(name: str, picture: Image.Image, margin: int, quality: int) -> Case:
    picture = ImageOps.expand(picture, margin, (0, 0, 0, 0))
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    return name, as_jpeg(np.array(flat), quality), np.array(picture)[..., 3] > 127


def icons(side: int, margin: int, quality: int, colour: str) -> Iterator[Case]:
    """The icons, drawn on white and saved as JPEG."""
    for path in sorted((DATA / "icons").glob("*/*.svg")):
        picture = Image.new("RGBA", (side, side), colour)
        picture.putalpha(Image.fromarray(read_image(path)[..., 3]).resize((side, side)))
        yield _on_white(path.stem, picture, margin, quality)


def cutouts(quality: int) -> Iterator[Case]:
    """The cut-outs, flattened on white and saved as JPEG."""
    for path in sorted((DATA / "cutouts").glob("*.png")):
        yield _on_white(path.stem, Image.open(path).convert("RGBA"), 0, quality)


def _bordered(margins: tuple[int, ...], colour: object) -> Callable[..., Image.Image]:
    return lambda picture, fill=colour: ImageOps.expand(picture, margins, fill)


def _turned(angle: float, expand: bool, colour: object) -> Callable[..., Image.Image]:
    smooth = Image.Resampling.BILINEAR
    return lambda picture, fill=colour: picture.rotate(angle, smooth, expand, fillcolor=fill)


CLEAR = (0, 0, 0, 0)
BORDERS = {
    "white, thin": _bordered((3,) * 4, "white"),
    "white, wide": _bordered((110,) * 4, "white"),
    "white, deeper below": _bordered((20, 20, 20, 80), "white"),
    "black": _bordered((25,) * 4, "black"),
    "letterbox": _bordered((0, 70, 0, 70), "black"),
    "red, two sides": _bordered((40, 30, 0, 0), "#c03030"),
    "clear": _bordered((30,) * 4, CLEAR),
    "turned 5°, clear": _turned(5, False, CLEAR),
    "turned 20°, clear": _turned(20, True, CLEAR),
    "turned 10°, white": _turned(-10, True, "white"),
    "turned 8°, black": _turned(8, False, "black"),
}


def photos(backbone: str) -> list[tuple[Path, Image.Image, Image.Image]]:
    """Small copies of the photos, each with the mask that it gets without a border."""
    found = []
    for path in sorted((DATA / "photos").glob("*.jpg")):
        picture = ImageOps.contain(Image.open(path), (360, 360))
        mask = segment(np.array(picture), backbone=backbone).mask
        found.append((path, picture, Image.fromarray(mask * np.uint8(255))))
    return found


def bordered(kind: str, originals: list[tuple[Path, Image.Image, Image.Image]]) -> Iterator[Case]:
    """The photos in one kind of border. Every other opaque one is saved as JPEG."""
    for i, (path, picture, mask) in enumerate(originals):
        clear = "clear" in kind
        image = np.array(BORDERS[kind](picture.convert("RGBA" if clear else "RGB")))
        truth = np.array(BORDERS[kind](mask, 0)) > 127
        yield path.stem, image if clear or i % 2 else as_jpeg(image, 80), truth


def _row(title: str, cases: Iterator[Case], backbone: str) -> list[object]:
    shared = np.array([overlap(segment(i, backbone=backbone).mask, t) for _, i, t in cases])
    dice = 200 * shared / (1 + shared)
    return [title, len(dice), f"{dice.mean():.1f}", f"{dice.min():.1f}", (shared < 0.9).sum()]


def on_black(image: Pixels, matte: Pixels, rim: int) -> Floats:
    """The object as a morph draws it on black."""
    return without_fringe(image, matte, 255 - matte, rim) * (matte[..., None] / 255)


def _halo(image: Pixels, matte: Pixels) -> int:
    """The pixels by the outline of the head that show on black as pale and grey as the wall."""
    shown, head = on_black(image, matte, 2), np.s_[: len(image) * 2 // 3]
    pale = (shown.min(axis=2) > 0.7 * image[0, 0].min()) & (np.ptp(shown, axis=2) < 16)
    return np.count_nonzero((pale & ~erode(matte > 127, 20))[head])


def _mattes(backbone: str) -> None:
    halos, errors = [], []
    for path in sorted((DATA / "portraits").glob("*.jpg")):
        found = segment(read_image(path), backbone=backbone)
        halos.append([_halo(found.image, m) for m in (soft_edge(found.mask), found.matte)])
    for seed in HELD_OUT[:10]:
        image, truth = furry(seed)
        found = segment(image, backbone=backbone)
        mattes = soft_edge(found.mask), found.matte
        errors.append([np.abs(on_black(image, m, 1) - truth).mean() for m in mattes])
    rows = [
        ["portraits: pale pixels round the head, mean", *np.mean(halos, axis=0).round()],
        ["portraits: the same, most", *np.max(halos, axis=0)],
        ["drawn fur: mean error in levels", *np.mean(errors, axis=0).round(2)],
    ]
    print_table("Hair and fur on black", ["", "The mask", "The matte"], rows)


def main(backbone: str = "auto") -> None:
    """Print the figures. An argument `none` measures without the backbone."""
    header = ["", "Images", "Mean Dice", "Least", "IoU under 0.9"]
    styles = [(400, 40, 90, "black"), (256, 0, 75, "#1e5ac8"), (200, 28, 60, "#d72828")]
    rows = [_row("icons, {}+{} px, quality {}, {}".format(*s), icons(*s), backbone) for s in styles]
    rows.append(_row("cut-outs, quality 85", cutouts(85), backbone))
    rows += [_row(k, ((k, *twin(k, seed)) for seed in HELD_OUT), backbone) for k in KINDS]
    print_table("On a plain backdrop", header, rows)

    originals = photos(backbone)
    rows = [_row(kind, bordered(kind, originals), backbone) for kind in BORDERS]
    print_table("In a border, against the same photo without one", header, rows)

    rows = []
    for name, areas in IMAGEJ.items():
        found = segment_all(read_image(DATA / "leaves" / f"{name}.jpeg"), backbone=backbone)
        mine = sorted(each.mask.sum() * (21 / 826) ** 2 for each in found)
        errors = [f"{100 * (a / b - 1):+.1f}%" for a, b in zip(mine, areas, strict=False)]
        rows.append([name, f"{len(found)} of {len(areas)}", ", ".join(errors)])
    otoliths = sorted((DATA / "otoliths").glob("*/*.jpg"))
    for name, images, wanted in (
        ("otoliths", (read_image(path) for path in otoliths), 1),
        ("drawn trays", (tray(seed)[0] for seed in HELD_OUT), 6),
    ):
        right = [len(segment_all(image, backbone=backbone)) == wanted for image in images]
        rows.append([name, f"right on {sum(right)} of {len(right)}", ""])
    print_table("Every specimen", ["", "Found", "Area against ImageJ's"], rows)
    _mattes(backbone)


if __name__ == "__main__":
    main(*sys.argv[1:])
