"""Options that say where an object is, for the commands that take single images."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cac.cli.options import numbers
from cac.errors import naming

if TYPE_CHECKING:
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
    return {seed: value for seed, value in seeds.items() if value is not None}


def segment_file(path: Path, seeds: dict[str, Any], settings: dict[str, Any]) -> "Segmentation":
    """The object in one image file; errors name the file."""
    from cac.imaging.resize import size_of
    from cac.io.images import read_image
    from cac.project.seed_images import seed_arguments
    from cac.project.seeds import SeedFiles
    from cac.segmentation.segment import segment

    image = read_image(path)
    arguments = seed_arguments(SeedFiles(**seeds), size_of(image))
    with naming(path):
        return segment(image, **arguments, **settings)
