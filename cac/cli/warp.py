"""`cac warp`: one image in another's shape, or bent to an edited cage."""

import argparse
from pathlib import Path

from cac.cli.checks import check_images, default_output
from cac.cli.options import (
    add_force,
    add_settings,
    given_settings,
    note_idle,
    note_idle_settings,
    picture_path,
)
from cac.cli.seeds import add_seeds, given_seeds, seed_files, segment_pair
from cac.errors import naming
from cac.settings.effects import Work
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.settings.segment import SegmentSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s A B [-o FILE] [options]"
    parser.add_argument("a", type=Path, metavar="A", help="the photo to bend")
    parser.add_argument(
        "b",
        type=Path,
        metavar="B",
        help="the photo whose shape it takes, or A's cage.json with its vertices moved",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=picture_path,
        metavar="FILE",
        help="a .png or .jpg [warped.png]",
    )
    parser.add_argument(
        "--amount", type=float, default=1.0, help="how far to bend: 0 not at all, 1 fully [1]"
    )
    add_force(parser)
    add_settings(parser, MorphSettings, MatchSettings, SegmentSettings)
    add_seeds(parser, "a")
    add_seeds(parser, "b")


def run(arguments: argparse.Namespace) -> int:
    from cac.io.images import read_image
    from cac.io.ownership import Guard
    from cac.io.stages import load_edited_cage
    from cac.io.stills import write_picture
    from cac.morphing.bending import warp

    outlining = given_settings(arguments, SegmentSettings)
    drawing = given_settings(arguments, MorphSettings, MatchSettings)
    sources, seeds = (arguments.a, arguments.b), [given_seeds(arguments, side) for side in "ab"]
    output = arguments.output or default_output("warped.png", {"": sources})
    guard = Guard([*sources, *seed_files(*seeds)], arguments.force)
    guard.check([output])
    if arguments.b.suffix.lower() == ".json":
        note_idle_settings(arguments, Work(searches=False, uses_cages=False, matches=False))
        for side, given in zip("ab", seeds, strict=True):
            for seed in given:
                note_idle(f"{seed}_{side}", "the cage is the outline")
        source, cage = load_edited_cage(arguments.b, read_image(arguments.a))
        with naming(arguments.b):
            picture = warp(source, cage, arguments.amount, **drawing)
    else:
        check_images(*sources, *seed_files(*seeds))
        note_idle_settings(arguments, Work(searches=any("mask" not in given for given in seeds)))
        source, target = segment_pair(sources, seeds, outlining, drawing.get("size"))
        picture = warp(source, target, arguments.amount, **drawing)
    with guard.writing(output.parent, sources) as new:
        write_picture(new / output.name, picture)
    print(f"The warped image is in {output.absolute()}")
    return 0
