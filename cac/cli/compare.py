"""`cac compare`: distances, clusters and statistics of the shapes in a folder."""

import argparse
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from cac.cli.checks import check_images, default_output, mention_doubt, readable, review
from cac.cli.options import (
    add_force,
    add_settings,
    given_settings,
    note,
    note_idle,
    note_idle_settings,
)
from cac.errors import CacError
from cac.settings.effects import Work
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import CompareSettings, DistanceSettings

if TYPE_CHECKING:
    from cac.project.project import Project
    from cac.shapes.outlines import Outline

_INPUT_FOLDERS = ("", "masks", "scribbles", "edits")
_NEAREST = 5
# Every file that a comparison can write: these are checked first, and stale ones removed.
_RESULTS = (
    *(
        "distances.csv",
        "neighbours.csv",
        "clusters.csv",
        "heatmap.png",
        "dendrogram.png",
        "map.png",
    ),
    *("points.csv", "points.tps", "mean.csv", "mean.png"),
    *("modes.csv", "modes.png", "scores.csv", "scores.png", "mode-*.gif"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [-o OUT | --query IMAGE] [options]"
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="silhouettes, cut-outs or photos; its seeds, masks, edits and config.yaml are used",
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
    add_force(parser)
    add_settings(parser, CompareSettings, SegmentSettings)


def _outlines(project: "Project", names: list[str]) -> dict[str, "Outline"]:
    """The outline of each image that has one. Every other image is reported."""
    from cac.errors import naming
    from cac.progress import ProgressBar
    from cac.shapes.outlines import as_outline
    from cac.threads import parallel_map

    def outline(name: str) -> "Outline | None":
        try:
            found = project.segmentation(name)
            mention_doubt(name, found, "correct it in `cac lab`")
            with naming(project.images[name]):
                return as_outline(found, project.config.compare_by)
        except CacError as error:
            note(str(error))
            return None
        finally:
            progress.advance()

    names = readable({name: project.images[name] for name in names})
    with closing(ProgressBar("outlines", len(names))) as progress:
        found = parallel_map(outline, names)
    return {name: shape for name, shape in zip(names, found, strict=True) if shape}


def _search(project: "Project", query: Path, count: int) -> bool:
    from cac.cli.seeds import segment_file
    from cac.shapes.distances import nearest_shapes

    if count < 1:
        raise CacError(f"--nearest cannot be {count}: ask for at least one shape.")
    check_images(query)
    own = [name for name, path in project.images.items() if path.resolve() == query.resolve()]
    outlining = project.config.given(SegmentSettings)
    wanted = project.segmentation(own[0]) if own else segment_file(query, {}, outlining)
    mention_doubt(query, wanted, "give a cut-out or a silhouette")
    others = [name for name in project.names if name not in own]
    outlines = _outlines(project, others)
    settings, names = project.config.given(DistanceSettings), list(outlines)
    indices, distances = nearest_shapes(wanted, outlines.values(), count, **settings)
    for index, distance in zip(indices, distances, strict=True):
        print(f"{distance:.4f}  {names[index]}")
    return len(outlines) == len(others)


def _compare(project: "Project", output: Path, force: bool) -> bool:
    from cac.io.ownership import Guard
    from cac.outputs.comparison import write_comparison
    from cac.progress import ProgressBar

    if output.resolve() in ((project.path / name).resolve() for name in _INPUT_FOLDERS):
        raise CacError(f"{output}: is read as input. Choose another folder for the results.")
    if output.is_file():
        raise CacError(f"{output}: is a file, but the results need a folder. Choose another name.")
    guard = Guard(project.input_files(), force)
    earlier = [path for pattern in _RESULTS for path in output.glob(pattern)]
    guard.check([output / _RESULTS[0], *earlier])
    outlines = _outlines(project, project.names) if len(project.names) > 1 else {}
    if len(outlines) < 2:
        raise CacError(f"{project.path}: holds fewer than two usable images. Add more.")
    settings = project.config.only(CompareSettings)
    cache = output / ".cac" / f"{settings.metric}.distances"
    with (
        closing(ProgressBar("pairs")) as progress,
        guard.writing(output, [project.path], earlier) as staged,
    ):
        comparison = write_comparison(
            list(outlines), outlines.values(), staged, settings, cache=cache, progress=progress
        )
    clusters = comparison.clusters.max() + 1
    print(f"Compared {len(outlines):,} shapes, in {clusters} cluster{'s' * int(clusters != 1)}.")
    print(f"Results are in {output.absolute()}")
    return len(outlines) == len(project.names)


def run(arguments: argparse.Namespace) -> int:
    from cac.project.project import Project

    settings = given_settings(arguments, CompareSettings, SegmentSettings)
    project = Project(arguments.folder, **settings)
    review(project)
    by_cage = project.config.compare_by == "cage"
    work = Work(uses_cages=by_cage, matches=False, compares=True, summarises=not arguments.query)
    note_idle_settings(arguments, work, project.config)
    if arguments.query:
        if arguments.force:
            note_idle("force", "a query writes no file")
        count = _NEAREST if arguments.nearest is None else arguments.nearest
        complete = _search(project, arguments.query, count)
    else:
        if arguments.nearest is not None:
            note_idle("nearest", "it needs --query")
        output = arguments.output or default_output("comparison", {_RESULTS[0]: [project.path]})
        complete = _compare(project, output, arguments.force)
    if not complete:
        note("the images named above were left out.")
    return 0 if complete else 1
