"""`cac compare`: sizes, distances, clusters and statistics of the shapes in a folder."""

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from cac.cli.checks import check_images, default_output, mention_doubt
from cac.cli.options import (
    add_force,
    add_settings,
    given_settings,
    note,
    note_idle,
    note_idle_settings,
)
from cac.errors import CacError
from cac.settings.base import choices
from cac.settings.effects import Work
from cac.settings.run import RunSettings
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import DistanceSettings, SpecimenSettings

if TYPE_CHECKING:
    from cac.io.ownership import Guard
    from cac.io.specimen_cache import Outlined
    from cac.project.specimens import Photo, Specimens

_NEAREST = 5
# Every file that a comparison can write: these are checked first, and stale ones removed.
_RESULTS = (
    *("distances.csv", "neighbours.csv", "clusters.csv", "heatmap.png", "dendrogram.png"),
    *("map.png", "points.csv", "points.tps", "mean.csv", "mean.png"),
    *("modes.csv", "modes.png", "scores.csv", "scores.png", "mode-*.gif"),
    *("measurements.csv", "fourier.csv", "report.html"),
    *("group_means.csv", "group_tests.csv", "classification.csv", "groups.png", "groups.gif"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [-o OUT | --query IMAGE] [options]"
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="scans, photos, cut-outs or silhouettes, or a subfolder of them for each group; its "
        "seeds, masks, edits, table and config.yaml are used",
    )
    job = parser.add_mutually_exclusive_group()
    job.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the folder for the tables and figures [comparison]",
    )
    job.add_argument(
        "--query", type=Path, metavar="IMAGE", help="only list the shapes most like this image's"
    )
    parser.add_argument(
        "--nearest", type=int, metavar="N", help=f"how many shapes a query lists [{_NEAREST}]"
    )
    objects = RunSettings.model_fields["objects"]
    parser.add_argument(
        "--objects",
        type=str.casefold,
        choices=choices(objects.annotation),
        help=f"{objects.description} [plain]",
    )
    add_force(parser)
    add_settings(parser, SpecimenSettings, SegmentSettings)


def _outlined(
    specimens: "Specimens", cache: Path | None = None
) -> tuple[dict["Photo", "Outlined"], dict[str, str]]:
    """What `specimens.outline` gives. Each failure and each doubt is reported."""
    from cac.progress import ProgressBar

    with closing(ProgressBar("outlines", len(specimens.photos))) as progress:
        outlined, failures = specimens.outline(cache, progress.advance)
    for message in dict.fromkeys(failures.values()):
        note(message)
    for found in outlined.values():
        for name, doubt in found.doubts.items():
            if doubt:
                note(f"{name}: {doubt} If it is wrong, correct it in `cac lab`.")
    return outlined, failures


def _search(specimens: "Specimens", query: Path, count: int) -> bool:
    from cac.cli.seeds import segment_file
    from cac.geometry.regions import bounding_box
    from cac.shapes.distances import nearest_shapes
    from cac.shapes.outlines import Shape
    from cac.shapes.specimen import Specimen

    if count < 1:
        raise CacError(f"--nearest cannot be {count}: ask for at least one shape.")
    check_images(query)
    outlined, failures = _outlined(specimens)
    shapes: dict[str, Shape] = {}
    own: dict[str, Specimen] = {}
    for photo, found in outlined.items():
        shapes |= found.specimens
        if photo.path.resolve() == query.resolve():
            own = found.specimens
    if len(own) == 1:
        wanted = shapes.pop(*own)
    else:
        wanted = only = segment_file(query, {}, specimens.config.given(SegmentSettings))
        mention_doubt(query, only, "give a cut-out or a silhouette")
        if own:  # the others on its scan can be its nearest
            box = bounding_box(only.mask)
            del shapes[min(own, key=lambda name: math.dist(own[name].box, box))]
    settings, names = specimens.config.given(DistanceSettings), list(shapes)
    indices, distances = nearest_shapes(wanted, shapes.values(), count, **settings)
    for index, distance in zip(indices, distances, strict=True):
        print(f"{distance:.4f}  {names[index]}")
    return not failures


def _guarded(specimens: "Specimens", output: Path, force: bool) -> tuple["Guard", list[Path]]:
    """A guard that has found the results safe to write, and those of an earlier comparison."""
    from cac.io.ownership import Guard

    if output.resolve() in specimens.input_folders():
        raise CacError(f"{output}: is read as input. Choose another folder for the results.")
    if output.is_file():
        raise CacError(f"{output}: is a file, but the results need a folder. Choose another name.")
    guard = Guard(specimens.input_files(), force)
    earlier = [path for pattern in _RESULTS for path in output.glob(pattern)]
    guard.check([output / _RESULTS[0], *earlier])
    return guard, earlier


def _specimens(arguments: argparse.Namespace, output: Path | None) -> "Specimens":
    from cac.progress import ProgressBar
    from cac.project.looking_ahead import outlined_ahead
    from cac.project.specimens import Specimens

    settings = given_settings(arguments, SpecimenSettings, SegmentSettings)
    settings["objects"] = arguments.objects

    def prepare(whole: Specimens) -> None:
        if output:
            _guarded(whole, output, arguments.force)
            meanwhile.submit(import_module, "matplotlib.figure")

    with ThreadPoolExecutor(1) as meanwhile, closing(ProgressBar("outlines")) as progress:
        ahead = outlined_ahead(arguments.folder, settings, prepare, progress)
    specimens = Specimens.of_folder(arguments.folder, **settings)
    specimens.ahead = ahead
    return specimens


def _compare(specimens: "Specimens", output: Path, force: bool) -> bool:
    from cac.io.specimen_cache import LastComparison
    from cac.progress import ProgressBar

    (guard, earlier), state = _guarded(specimens, output, force), output / ".cac"
    record, last = state / "comparison.json", None
    with suppress(CacError):
        last = LastComparison.load(record)
    outlined, failures = _outlined(specimens, state / "specimens")
    key = specimens.key(failures)
    if not (last and last.key == key and last.is_intact(output)):
        from cac.project.comparing import compare_specimens

        earlier += output.glob("overlays/**/*.jpg")
        with (
            closing(ProgressBar("pairs")) as progress,
            guard.writing(output, [specimens.project.path], earlier) as staged,
        ):
            said = compare_specimens(specimens, outlined, failures, staged, state, progress, 1)
            last = LastComparison.of(staged, key, *said)
        last.save(record)
    for warning in last.warnings:
        note(warning)
    print(*last.findings, sep="\n")
    print(f"Results are in {output.absolute()}")
    return not failures


def run(arguments: argparse.Namespace) -> int:
    signs = {name: [arguments.folder] for name in ("distances.csv", "measurements.csv")}
    output = None if arguments.query else arguments.output or default_output("comparison", signs)
    specimens = _specimens(arguments, output)
    if not specimens.photos:
        raise CacError(f"{arguments.folder}: holds no images. Give the folder of the photos.")
    for text in specimens.review():
        note(text)
    by_cage = specimens.config.compare_by == "cage"
    work = Work(uses_cages=by_cage, matches=False, compares=True, summarises=not arguments.query)
    note_idle_settings(arguments, work, specimens.config)
    if output is None:
        if arguments.force:
            note_idle("force", "a query writes no file")
        count = _NEAREST if arguments.nearest is None else arguments.nearest
        complete = _search(specimens, arguments.query, count)
    else:
        if arguments.nearest is not None:
            note_idle("nearest", "it needs --query")
        complete = _compare(specimens, output, arguments.force)
    if not complete:
        note("the images named above were left out.")
    return 0 if complete else 1
