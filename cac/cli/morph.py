"""`cac morph`: one pair, with no workflow."""

import argparse
from contextlib import closing
from pathlib import Path

from cac.cli.checks import check_images, default_output
from cac.cli.options import add_force, add_settings, given_settings, note_idle_settings
from cac.cli.seeds import add_seeds, given_seeds, seed_files, segment_pair
from cac.settings.effects import Work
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
        help="a .mp4, .webm, .mov, .gif, .webp, .apng, .svg or Lottie .json animation, a .png or "
        ".jpg still, or a folder for numbered PNGs [A--B.mp4]",
    )
    add_force(parser)
    add_settings(parser, *_GROUPS)
    add_seeds(parser, "a")
    add_seeds(parser, "b")


def run(arguments: argparse.Namespace) -> int:
    from cac.io.ownership import Guard
    from cac.kernels import compile_ahead
    from cac.morphing.morph import Morph
    from cac.outputs.saving import checked_format
    from cac.outputs.steps import earlier_steps, step_files
    from cac.progress import ProgressBar
    from cac.project.listing import file_stem

    saving, drawing, stimuli, matching, outlining = (
        given_settings(arguments, group) for group in _GROUPS
    )
    photos, seeds = (arguments.a, arguments.b), [given_seeds(arguments, side) for side in "ab"]
    stem = file_stem(*(path.stem for path in photos))
    typed = arguments.output or default_output(f"{stem}.mp4", {"": photos})
    output, kind = Path(typed), checked_format(typed, SaveSettings.parse(saving))
    steps = kind == "folder"
    guard = Guard([*photos, *seed_files(*seeds)], arguments.force)
    guard.check(step_files(output, stem, SaveSettings.parse(saving)) if steps else [output])
    check_images(*photos, *seed_files(*seeds))
    note_idle_settings(arguments, Work([kind], searches=any("mask" not in s for s in seeds)))

    compile_ahead("cac.outputs.rehearsal")
    ends = segment_pair(photos, seeds, outlining, drawing.get("size"))
    if StimulusSettings.parse(stimuli).changes_images:
        from cac.stimuli.targets import equalise_set

        backbone = matching.get("backbone", "auto")
        ends = list(equalise_set(ends, size=drawing.get("size"), backbone=backbone, **stimuli))
    morph = Morph(ends[0], ends[1], **matching, **drawing)
    folder, earlier = (output, earlier_steps(output, stem)) if steps else (output.parent, ())
    with closing(ProgressBar("frames")) as progress, guard.writing(folder, photos, earlier) as new:
        morph.save(new if steps else new / output.name, name=stem, progress=progress, **saving)
    weight = "" if steps else f" ({output.stat().st_size / 1000:,.0f} KB)"
    print(f"The morph is in {output.absolute()}{weight}")
    return 0
