"""How many pairs of icons and letters morph cleanly, and the size of their SVG and Lottie.

Given font files or folders of SVG icons as arguments, it measures those, or a sample, instead.
"""

import sys
import time
from functools import cache
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import cac
from benchmarks.datasets import DATA
from cac.geometry.regions import distance_to

SIDE, MARGIN, FRAMES, SAMPLE = 256, 32, 21, 51


def icon(path):
    drawn = cac.read_image(path, size=SIDE - 2 * MARGIN)
    return np.pad(drawn, [(MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)])


def icon_set(kind):
    paths = (DATA / "icons" / kind).glob("*.svg")
    return {p.stem: icon(p) for p in sorted(paths, key=lambda p: int(p.stem.split("-")[0]))}


@cache
def letter(name, font="DejaVuSans"):
    shipped = Path(matplotlib.get_data_path(), f"fonts/ttf/{font}.ttf")
    face = ImageFont.truetype(shipped if shipped.exists() else font, 3 * SIDE // len(name))
    large = Image.new("L", (4 * SIDE, 4 * SIDE))
    ImageDraw.Draw(large).text((2 * SIDE, 2 * SIDE), name, 255, face, anchor="mm")
    return np.dstack([np.zeros((SIDE, SIDE, 3), np.uint8), large.reduce(4)])


def faults(morph, is_line):
    """What keeps a morph from being clean. Thickness is that of the thickest place."""
    alphas = np.array([morph.frame(t)[..., 3] for t in np.linspace(0, 1, FRAMES)]) / 255
    ink, steps = alphas.sum(axis=(1, 2)), np.abs(np.diff(alphas, axis=0)).sum(axis=(1, 2))
    ghosts = ndimage.grey_opening(np.abs(alphas - 0.5) < 0.4, (1, 4, 4)).sum(axis=(1, 2))
    depths = [distance_to(alpha <= 0.5).max() if is_line else 1 for alpha in alphas]
    found = {
        "half-transparent": (ghosts / ink).max() > 0.005,
        "loses ink": ink.min() < 0.8 * min(ink[0], ink[-1]),
        "swells": max(depths) > 1.4 * max(depths[0], depths[-1]),
        "reaches the edge": alphas[:, [0, -1]].any() or alphas[:, :, [0, -1]].any(),
        "jumps": steps.max() > 3 * np.median(steps),
    }
    return [name for name, is_found in found.items() if is_found]


def report(title, pictures, is_line):
    objects = {name: cac.segment(image) for name, image in pictures.items()}
    clean, sizes, seconds = 0, [], []
    for a, b in pairwise(objects):
        morph, start = cac.Morph(objects[a], objects[b]), time.process_time()
        morph.frame(0.5)
        seconds.append(time.process_time() - start)
        if found := faults(morph, is_line):
            print(f"  {a} into {b}: {', '.join(found)}")
        clean += not found
        with TemporaryDirectory() as folder:
            saved = [morph.save(Path(folder, name))[0] for name in ("a.svg", "a.json")]
            sizes.append([path.stat().st_size / 1000 for path in saved])
    (svg, lottie), (most_svg, most_lottie) = np.median(sizes, axis=0), np.max(sizes, axis=0)
    print(
        f"{title}: {clean} of {len(sizes)} clean; SVG {svg:.1f} KB (at most {most_svg:.1f}), "
        f"Lottie {lottie:.1f} KB ({most_lottie:.1f}); planned in {np.median(seconds):.2f} s of CPU"
    )


def main(sources=()):
    for kind in () if sources else ("line", "solid"):
        report(f"{kind} icons", icon_set(kind), kind == "line")
    for source in sources or ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif"):
        if not Path(source).is_dir():
            report(source, {name: letter(name, source) for name in ascii_uppercase}, False)
            continue
        paths = sorted(Path(source).glob("*-fill.svg")) or sorted(Path(source).glob("*.svg"))
        paths = np.random.default_rng(7).choice(paths, SAMPLE, replace=False)
        is_line = "stroke=" in paths[0].read_text(encoding="utf-8")
        report(source, {path.stem: icon(path) for path in paths}, is_line)


if __name__ == "__main__":
    main(sys.argv[1:])
