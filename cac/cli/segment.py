"""`cac segment`: outlines alone."""

import argparse
import sys
from pathlib import Path

from cac.cli.checks import default_output, readable, review
from cac.cli.options import (
    add_force,
    add_images,
    add_settings,
    given_settings,
    note,
    note_idle_settings,
)
from cac.cli.seeds import add_seeds, given_seeds, seed_files, segment_file
from cac.errors import CacError
from cac.settings.effects import Work
from cac.settings.segment import SegmentSettings

FILES = ("cage.json", "mask.png", "matte.png", "overlay.jpg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGE... | FOLDER [-o OUT] [options]"
    add_images(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="a folder that gets NAME/cage.json, mask.png, matte.png and overlay.jpg, or for one "
        "photo a .png file for its mask [segments]",
    )
    add_force(parser)
    add_settings(parser, SegmentSettings)
    add_seeds(parser)


def run(arguments: argparse.Namespace) -> int:
    from cac.io.ownership import Guard
    from cac.io.stages import save_segmentation
    from cac.io.stills import write_png
    from cac.outputs.figures.previews import overlay
    from cac.project.listing import file_stem, name_images
    from cac.project.project import Project
    from cac.threads import parallel_map

    seeds, settings = given_seeds(arguments), given_settings(arguments, SegmentSettings)
    paths = arguments.images
    project = Project(paths[0], **settings) if len(paths) == 1 and paths[0].is_dir() else None
    if project:
        if seeds:
            raise CacError(
                f"{paths[0]}: the seeds of a folder go in its seeds.csv, not in options."
            )
        review(project)
    images = project.images if project else name_images(paths)
    cages = {f"{file_stem(name)}/cage.json": [path] for name, path in images.items()}
    output = arguments.output or default_output("segments", cages)
    one_mask = output.suffix.lower() == ".png"
    if one_mask and len(images) > 1:
        raise CacError(f"{output}: one file cannot hold several masks. Give a folder.")
    guard = Guard([*images.values(), *seed_files(seeds)], arguments.force)
    files = (output / file_stem(name) / file for name in images for file in FILES)
    guard.check([output] if one_mask else files)
    work = Work(searches="mask" not in seeds, uses_cages=not one_mask, matches=False)
    note_idle_settings(arguments, work, project.config if project else None)

    def outline(name: str) -> bool:
        path, folder = images[name], output / file_stem(name)
        try:
            found = project.segmentation(name) if project else segment_file(path, seeds, settings)
            if one_mask:
                with guard.writing(output.parent, [path]) as new:
                    write_png(new / output.name, found.mask)
            else:
                with guard.writing(folder, [path], earlier=[folder / "image.png"]) as new:
                    save_segmentation(found, new, overlay=overlay(found))
        except CacError as error:
            note(str(error))
            return False
        advice = ": doubtful. If it is wrong, correct it with a box or scribbles" * found.doubtful
        sys.stdout.write(f"{name}: confidence {found.confidence:.2f}{advice}\n")
        return True

    succeeded = sum(parallel_map(outline, readable(images)))
    if succeeded:
        print(f"Results are in {output.absolute()}")
    return 0 if succeeded == len(images) else 1
