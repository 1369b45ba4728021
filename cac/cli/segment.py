"""`cac segment`: outlines alone."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cac.cli.options import add_images, add_settings, given_settings
from cac.cli.seeds import add_seeds, given_seeds, segment_file
from cac.errors import CacError
from cac.settings.segment import SegmentSettings

if TYPE_CHECKING:
    from cac.segmentation.result import Segmentation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGE... | FOLDER [-o OUT] [options]"
    add_images(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("segments"),
        metavar="OUT",
        help="a folder that gets NAME/cage.json, mask.png, matte.png and overlay.jpg, or for one "
        "photo a .png file for its mask [segments]",
    )
    add_settings(parser, SegmentSettings)
    add_seeds(parser)


def _outliners(arguments: argparse.Namespace) -> dict[str, Callable[[], "Segmentation"]]:
    from cac.project.listing import name_images
    from cac.project.project import Project

    seeds, settings = given_seeds(arguments), given_settings(arguments, SegmentSettings)
    if len(arguments.images) > 1 or not arguments.images[0].is_dir():
        named = name_images(arguments.images).items()
        return {name: partial(segment_file, path, seeds, settings) for name, path in named}
    project = Project(arguments.images[0], **settings)
    if seeds:
        raise CacError(
            f"{project.path}: the seeds of a folder go in its seeds.csv, not in options."
        )
    if not project.names:
        raise CacError(f"{project.path}: holds no images. Give the folder that holds the photos.")
    for note in project.review():
        print(note, file=sys.stderr)
    return {name: partial(project.segmentation, name) for name in project.names}


def run(arguments: argparse.Namespace) -> int:
    from cac.io.files import protect_inputs
    from cac.io.stages import save_segmentation
    from cac.io.stills import write_png
    from cac.outputs.figures.previews import overlay
    from cac.pipeline.ledger import writing_into
    from cac.project.listing import file_stem
    from cac.threads import parallel_map

    outliners, output = _outliners(arguments), arguments.output
    one_mask = output.suffix.lower() == ".png"
    if one_mask and len(outliners) > 1:
        raise CacError(f"{output}: one file cannot hold several masks. Give a folder.")
    inputs = [*arguments.images, arguments.mask, arguments.scribbles]

    def outline(name: str) -> bool:
        target = output if one_mask else output / file_stem(name)
        try:
            for path in [target] if one_mask else target.glob("*"):
                protect_inputs(path, inputs)
            found = outliners[name]()
            if one_mask:
                write_png(target, found.mask)
            else:
                with writing_into(output, name) as staged:
                    save_segmentation(found, staged / target.name, overlay=overlay(found))
        except CacError as error:
            sys.stderr.write(f"cac: {error}\n")
            return False
        advice = ": doubtful. If it is wrong, correct it with a box or scribbles" * found.doubtful
        sys.stdout.write(f"{name}: confidence {found.confidence:.2f}{advice}\n")
        return True

    succeeded = parallel_map(outline, outliners)
    if any(succeeded):
        print(f"Results are in {output.absolute()}")
    return 0 if all(succeeded) else 1
