"""`cac morph`: one pair, with no workflow."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from cac.cli.options import add_settings, given_settings
from cac.cli.seeds import add_seeds, given_seeds, segment_file
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.settings.output import SaveSettings
from cac.settings.segment import SegmentSettings
from cac.settings.stimuli import StimulusSettings

_GROUPS = (SaveSettings, MorphSettings, StimulusSettings, MatchSettings, SegmentSettings)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s A B [-o FILE_OR_FOLDER] [options]"
    parser.add_argument("a", type=Path, metavar="A", help="the first photo")
    parser.add_argument("b", type=Path, metavar="B", help="the second photo")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE_OR_FOLDER",
        help="a .mp4, .webm, .mov, .gif, .webp, .apng or .svg animation, a .png or .jpg still, "
        "or a folder for numbered PNGs [A--B.mp4]",
    )
    add_settings(parser, *_GROUPS)
    add_seeds(parser, "a")
    add_seeds(parser, "b")


def run(arguments: argparse.Namespace) -> int:
    from cac.io.files import protect_inputs
    from cac.morphing.morph import Morph
    from cac.outputs.formats import format_of
    from cac.progress import ProgressBar
    from cac.project.listing import file_stem
    from cac.threads import parallel_map

    saving, drawing, stimuli, matching, outlining = (
        given_settings(arguments, group) for group in _GROUPS
    )
    photos = [(getattr(arguments, side), given_seeds(arguments, side)) for side in "ab"]
    stem = file_stem(*(path.stem for path, _ in photos))
    output = arguments.output or f"{stem}.mp4"
    format_of(output)
    for path, seeds in photos:
        protect_inputs(output, [path, seeds.get("mask"), seeds.get("scribbles")])

    ends = parallel_map(lambda photo: segment_file(*photo, outlining), photos)
    for side, (path, _), end in zip("ab", photos, ends, strict=True):
        if end.doubtful:
            advice = f"If it is wrong, give a box round the object with --box-{side}."
            print(f"{path}: the outline is doubtful. {advice}", file=sys.stderr)
    if StimulusSettings.parse(stimuli).changes_images:
        from cac.stimuli.equalise import equalise_set

        ends = list(equalise_set(ends, size=drawing.get("size"), **stimuli))
    morph = Morph(ends[0], ends[1], **matching, **drawing)
    with closing(ProgressBar("frames")) as progress:
        morph.save(output, name=stem, progress=progress, **saving)
    print(f"The morph is in {Path(output).absolute()}")
    return 0
