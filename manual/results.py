"""The picture of each guide, from the files that its commands write."""

import shutil
from pathlib import Path

from PIL import Image, ImageOps, ImageSequence

import cac
from manual import DOCS
from manual.guides import GUIDES, follow
from manual.panels import as_image, pictures, save


def _row(caption: str, files: list[Path]) -> list:
    return [("" if index else caption, cac.read_image(file)) for index, file in enumerate(files)]


def _lighter_loop(name: str, path: Path, every: int = 3) -> None:
    frames, durations = [], []
    for frame in ImageSequence.Iterator(Image.open(path)):
        frames.append(frame.copy())
        durations.append(frame.info["duration"])
    first, *rest = frames[::every]
    joined = [sum(durations[k : k + every]) for k in range(0, len(frames), every)]
    save(name, first, 55, save_all=True, append_images=rest, duration=joined, alpha_quality=50)


def draw_from(work: Path) -> None:
    """Write the pictures from `work`, in which every guide has been followed."""
    pairs = sorted((work / "results/pairs").iterdir())
    strips = [_row(pair.name, [pair / "strip.jpg"]) for pair in pairs]
    save("folder", as_image(pictures(*strips)))

    pairs = sorted((work / "stimuli/morphs").iterdir())
    steps = [_row(pair.name, sorted(pair.glob("*.png"))[::2]) for pair in pairs]
    save("stimuli", as_image(pictures(*steps)))

    rows = {
        "stimuli": "stimuli/*.png",
        "morphs: from ben's anti-face, through the average, to his caricature": "morphs/*ben/*.png",
        "blends": "blends/*.png",
        "controls: diffeomorphic (two levels), phase (two), symmetrised": "controls/*/ben*.png",
    }
    faces = [
        _row(caption, sorted((work / "study").glob(files))[:5]) for caption, files in rows.items()
    ]
    save("study", as_image(pictures(*faces, page=560)))

    shutil.copy(work / "icon-loop/reel.svg", DOCS / "images/icons.svg")
    _lighter_loop("cutouts", work / "loop/reel.webp")
    shown = {"leaves": "comparison/overlays/scan1.jpg", "otoliths": "populations/groups.png"}
    for name, file in shown.items():
        save(name, ImageOps.contain(Image.open(work / file), (680, 680), Image.Resampling.LANCZOS))


def draw(work: Path) -> None:
    """Follow every guide in the empty folder `work`, and write their pictures."""
    for guide in GUIDES:
        follow(guide, work)
    draw_from(work)
