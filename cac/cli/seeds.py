"""Options that say where an object is, for the commands that take single images."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cac.cli.checks import mention_doubt
from cac.cli.options import note_idle, numbers
from cac.errors import naming

if TYPE_CHECKING:
    from cac.arrays import Size
    from cac.segmentation.result import Segmentation

SEEDS = ("box", "circle", "mask", "scribbles")


def add_seeds(parser: argparse.ArgumentParser, image: str = "") -> None:
    """Add `--box` and the rest, or with `image="a"`, `--box-a` and the rest."""
    ending = f"-{image}" if image else ""
    section = parser.add_argument_group(f"seeds of {image.upper() or 'the image'}, all optional")
    section.add_argument(
        f"--box{ending}", type=numbers, metavar="X0,Y0,X1,Y1", help="a box round the object"
    )
    section.add_argument(
        f"--circle{ending}", type=numbers, metavar="X,Y,RADIUS", help="a circle on the object"
    )
    section.add_argument(
        f"--mask{ending}", type=Path, metavar="FILE", help="a ready mask, white on the object"
    )
    section.add_argument(
        f"--scribbles{ending}",
        type=Path,
        metavar="FILE",
        help="strokes: green on the object, red on the background",
    )


def given_seeds(arguments: argparse.Namespace, image: str = "") -> dict[str, Any]:
    """The seeds that the user gave for one image."""
    seeds = {seed: getattr(arguments, f"{seed}_{image}" if image else seed) for seed in SEEDS}
    given = {seed: value for seed, value in seeds.items() if value is not None}
    for seed in sorted(given.keys() & {"box", "circle"}) if "mask" in given else ():
        note_idle(f"{seed}_{image}" if image else seed, "the mask is the outline")
    return given


def seed_files(*seeds: dict[str, Any]) -> list[Path]:
    """The files among these seeds."""
    return [value for given in seeds for value in given.values() if isinstance(value, Path)]


def segment_file(
    path: Path, seeds: dict[str, Any], settings: dict[str, Any], size: "Size | int | None" = None
) -> "Segmentation":
    """The object in one image file; errors name the file. An SVG is drawn to fit `size`."""
    from cac.imaging.resize import size_of
    from cac.io.images import read_image
    from cac.project.landmarks import landmarks_beside
    from cac.project.seed_images import seed_arguments
    from cac.project.seeds import SeedFiles
    from cac.segmentation.segment import segment

    landmarks = landmarks_beside(path) if path.is_file() else None
    placed = seeds or landmarks is not None  # in pixels of the drawing at its usual size
    image = read_image(path, size=None if placed else size)
    arguments = seed_arguments(SeedFiles(**seeds), size_of(image))
    with naming(path):
        return segment(image, landmarks=landmarks, **arguments, **settings)


def segment_pair(
    paths: Sequence[Path],
    seeds: Sequence[dict[str, Any]],
    settings: dict[str, Any],
    size: "Size | int | None",
) -> list["Segmentation"]:
    """The objects of A and B. A doubtful one is mentioned."""
    from cac.threads import parallel_map

    ends = parallel_map(lambda end: segment_file(paths[end], seeds[end], settings, size), (0, 1))
    for side, path, end in zip("ab", paths, ends, strict=True):
        mention_doubt(path, end, f"give a box round the object with --box-{side}")
    return ends
