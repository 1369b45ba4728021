"""`cac average`: the mean shape and appearance of several objects."""

import argparse
from typing import TYPE_CHECKING

from cac.cli.checks import check_images, default_output, mention_doubt, review
from cac.cli.options import (
    add_force,
    add_images,
    add_settings,
    given_settings,
    note_idle_settings,
    numbers,
    picture_path,
)
from cac.cli.seeds import segment_file
from cac.errors import CacError
from cac.settings.effects import Work
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.settings.segment import SegmentSettings

if TYPE_CHECKING:
    from cac.segmentation.result import Segmentation

_GROUPS = (MorphSettings, MatchSettings, SegmentSettings)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGE... | FOLDER [-o FILE] [options]"
    add_images(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=picture_path,
        metavar="FILE",
        help="a .png or .jpg [average.png]",
    )
    parser.add_argument(
        "--weights", type=numbers, metavar="W1,W2,...", help="one for each image, in their order"
    )
    add_force(parser)
    add_settings(parser, *_GROUPS)


def run(arguments: argparse.Namespace) -> int:
    from cac.io.ownership import Guard
    from cac.io.stills import write_picture
    from cac.morphing.averaging import average, average_of
    from cac.project.project import Project
    from cac.threads import parallel_map

    paths, weights = arguments.images, arguments.weights
    output = arguments.output or default_output("average.png", {"": sorted(paths)})
    if len(paths) == 1 and paths[0].is_dir():
        project = Project(paths[0], **given_settings(arguments, *_GROUPS))
        review(project)
        if output.resolve().parent == project.path.resolve():
            raise CacError(
                f"{output}: would be read as one of the folder's photos from now on. "
                "Choose a place outside the folder with -o."
            )
        guard = Guard(project.input_files(), arguments.force)
        guard.check([output])
        check_images(*project.images.values())
        note_idle_settings(arguments, Work(), project.config)
        unseen = dict(project.images)

        def load(index: int) -> "Segmentation":
            found = project.segmentation(project.names[index])
            if path := unseen.pop(project.names[index], None):
                mention_doubt(path, found, "correct it in `cac lab`")
            return found

        shares = weights or project.config.weights or None
        mean = average_of(load, len(project.names), shares, **project.morph_settings())
    else:
        guard = Guard(paths, arguments.force)
        guard.check([output])
        check_images(*paths)
        note_idle_settings(arguments, Work())
        outlining = given_settings(arguments, SegmentSettings)
        objects = parallel_map(lambda path: segment_file(path, {}, outlining), paths)
        for path, found in zip(paths, objects, strict=True):
            mention_doubt(path, found, "average a folder, and correct it in `cac lab`")
        mean = average(objects, weights, **given_settings(arguments, MorphSettings, MatchSettings))
    with guard.writing(output.parent, sorted(paths)) as new:
        write_picture(new / output.name, mean.image)
    print(f"The average is in {output.absolute()}")
    return 0
