"""`cac average`: the mean shape and appearance of several objects."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from cac.settings.stimuli import StimulusSettings

if TYPE_CHECKING:
    from cac.project.project import Project
    from cac.segmentation.result import Segmentation

_BLENDING = (StimulusSettings, MorphSettings, MatchSettings)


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
        "--weights",
        type=numbers,
        metavar="W1,W2,...",
        help="one for each image, in their order; among several, a folder counts as its average. "
        "Write --weights=-1,2 if the first is negative",
    )
    parser.add_argument(
        "--appearance",
        type=numbers,
        metavar="W1,W2,...",
        help="weights for the colours, if they differ from those for the shape",
    )
    add_force(parser)
    add_settings(parser, *_BLENDING, SegmentSettings)


def _objects_of(project: "Project") -> Callable[[int], "Segmentation"]:
    from cac.segmentation.remembering import remembering

    def find(name: str) -> "Segmentation":
        found = project.segmentation(name)
        mention_doubt(project.images[name], found, "correct it in `cac lab`")
        return found

    load = remembering(find, project.image)
    return lambda index: load(project.names[index])


def run(arguments: argparse.Namespace) -> int:
    from cac.io.images import read_image
    from cac.io.ownership import Guard
    from cac.io.stills import write_picture
    from cac.project.project import Project
    from cac.segmentation.remembering import remembering
    from cac.stimuli.blends import Blends, average_of

    paths: list[Path] = arguments.images
    output = arguments.output or default_output("average.png", {"": sorted(paths)})
    settings: dict[str, Any] = given_settings(arguments, *_BLENDING)
    outlining = given_settings(arguments, SegmentSettings)
    projects = {path: Project(path, **settings | outlining) for path in paths if path.is_dir()}
    for project in projects.values():
        review(project.folder)
        if output.resolve().parent == project.path.resolve():
            raise CacError(
                f"{output}: would be read as one of the folder's photos from now on. "
                "Choose a place outside the folder with -o."
            )
        check_images(*project.images.values())
    check_images(*(path for path in paths if path not in projects))
    inputs = [file for project in projects.values() for file in project.input_files()]
    guard = Guard([*paths, *inputs], arguments.force)
    guard.check([output])

    def find(path: Path) -> "Segmentation":
        if inner := projects.get(path):
            matching = inner.config.given(MatchSettings)
            shares = inner.config.weights or None
            return average_of(
                _objects_of(inner),
                len(inner.names),
                shares,
                names=inner.names,
                make=Blends.blend,
                **matching,
            )
        found = segment_file(path, {}, outlining)
        mention_doubt(path, found, "average a folder, and correct it in `cac lab`")
        return found

    weights = arguments.weights
    if len(paths) == len(projects) == 1:
        config = project.config
        note_idle_settings(arguments, Work(), config)
        settings = {name: v for group in _BLENDING for name, v in config.given(group).items()}
        load, names = _objects_of(project), project.names
        weights = weights or config.weights or None
    else:
        note_idle_settings(arguments, Work())
        each = remembering(find, lambda path: None if path in projects else read_image(path))
        load, names = lambda index: each(paths[index]), list(map(str, paths))
    mean = average_of(
        load,
        len(names),
        weights,
        arguments.appearance,
        names=names,
        make=Blends.picture,
        **settings,
    )
    with guard.writing(output.parent, sorted(paths)) as new:
        write_picture(new / output.name, mean)
    print(f"The average is in {output.absolute()}")
    return 0
