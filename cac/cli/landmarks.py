"""`cac landmarks`: one image's landmarks, carried to the rest of its folder."""

import argparse
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from cac.cli.checks import review
from cac.cli.options import add_force, add_settings, given_settings, note
from cac.errors import CacError
from cac.settings.match import MatchSettings
from cac.settings.segment import SegmentSettings

if TYPE_CHECKING:
    from cac.arrays import Points
    from cac.io.landmarks import Marks
    from cac.project.folder import Folder

_FORMATS = ("tem", "pts", "tps", "csv")
_SHEETS, _PER_SHEET, _TILE = "overlays", 25, 400


def _formats(text: str) -> list[str]:
    words = [word.lstrip(".") for word in text.casefold().replace(",", " ").split()]
    if not words or set(words) - set(_FORMATS):
        raise argparse.ArgumentTypeError(f"'{text}' is not among {', '.join(_FORMATS)}")
    return words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [--from NAME...] [-o FOLDER] [options]"
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder of photos")
    parser.add_argument(
        "--from",
        dest="marked",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the images whose landmarks are carried [all that you have marked]",
    )
    parser.add_argument(
        "--format",
        type=_formats,
        metavar="|".join(_FORMATS) + ",...",
        help="what to write [the format of the first marked image]",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="write there, even for images that you have marked [beside the photos]",
    )
    add_force(parser)
    add_settings(parser, MatchSettings, SegmentSettings)


def _paths(formats: list[str], names: list[str], output: Path) -> dict[str, dict[str, Path]]:
    """The file of each image, in each format."""
    from cac.io.ownership import is_ours
    from cac.project.landmarks import CARRIED
    from cac.project.listing import entry

    paths = {}
    for kind in formats:
        paths[kind] = {name: output / f"{name}.{kind}" for name in names}
        if kind in ("tps", "csv"):
            usual = entry(output, f"landmarks.{kind}") if output.is_dir() else None
            stem = CARRIED if usual and not is_ours(usual) else "landmarks"
            paths[kind] = dict.fromkeys(names, output / f"{stem}.{kind}")
    return paths


def _write(
    kind: str,
    paths: Mapping[str, Path],
    points: Mapping[str, "Points"],
    photos: Mapping[str, Path],
    lines: list[str],
    labels: Sequence[str],
) -> None:
    from cac.io import landmarks

    if kind == "tps":
        tabled = {photos[name]: own for name, own in points.items()}
        landmarks.write_landmarks_tps(next(iter(paths.values())), tabled)
    elif kind == "csv":
        landmarks.write_landmarks_csv(next(iter(paths.values())), points, labels)
    else:
        for name in paths.keys() & points.keys():
            if kind == "tem":
                landmarks.write_tem(paths[name], points[name], lines)
            else:
                landmarks.write_pts(paths[name], points[name])


def _sources(typed: list[str], marks: Mapping[str, "Marks"], folder: "Folder") -> list[str]:
    index, photos, names = folder.index, folder.images, []
    for text in typed:
        for word in [text] if index.matches(text) else filter(None, text.split(",")):
            is_file = Path(word).suffix.lower() in (".tem", ".pts")
            name = index.resolve(Path(word).stem if is_file else word.strip(), "--from")
            if name not in marks:
                raise CacError(
                    f"{photos[name]}: has no landmarks. Put {name}.tem or {name}.pts beside it, "
                    "or mark it in `cac lab`."
                )
            names.append(name)
    return list(dict.fromkeys(names))


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from cac.io.landmarks import tem_lines
    from cac.io.ownership import Guard, is_ours
    from cac.io.stills import write_jpeg
    from cac.morphing.carrying import LandmarkCarrier
    from cac.outputs.figures.previews import landmark_overlay
    from cac.outputs.figures.sheets import Tile, contact_sheet
    from cac.project.landmarks import folder_landmarks, landmark_files
    from cac.project.project import Project
    from cac.segmentation.remembering import remembering
    from cac.threads import parallel_map

    project = Project(arguments.folder, **given_settings(arguments, MatchSettings, SegmentSettings))
    review(project.folder)
    folder, photos, index = project.path, project.images, project.folder.index
    output, files = arguments.output or folder, landmark_files(folder)
    beside = output.resolve() == folder.resolve()
    users = folder_landmarks([path for path in files if not is_ours(path)], folder, index)[0]
    marks = folder_landmarks(files, folder, index)[0] | users
    sources = _sources(arguments.marked or list(users), marks, project.folder)
    if not sources:
        raise CacError(
            f"{folder}: no image has landmarks. Put NAME.tem or NAME.pts beside one, or mark it "
            "in `cac lab`."
        )
    kept = {*sources, *(users if beside and not arguments.force else ())}
    points = {name: marks[name].points(photos[name]) for name in photos if name in kept}
    others = [name for name in photos if name not in kept]
    if not others:
        note(
            "every image has landmarks of yours, which stay. Carry all the same with -o or --force."
        )

    first = marks[sources[0]].file
    formats = arguments.format or [first.suffix.lower()[1:]]
    if "tps" in formats and len(set(photos.values())) < len(photos):
        raise CacError("A TPS file cannot tell the objects of one photo apart. Use --format csv.")
    paths = _paths(formats, list(photos), output)
    for name in kept if beside else ():  # of these, only the notebook's corrections need a file
        for kind in paths.keys() & {"tem", "pts"}:
            path = paths[kind][name]
            if marks[name].file.parent == folder or (path.exists() and not is_ours(path)):
                del paths[kind][name]
    guard = Guard([*photos.values(), *(marks[name].file for name in sources)], arguments.force)
    guard.check(path for each in paths.values() for path in each.values())

    load = remembering(project.segmentation, project.image)

    def is_usable(name: str) -> bool:
        try:
            return load(name) is not None
        except CacError as error:
            note(str(error))
            return False

    marked = [replace(load(name), landmarks=points[name]) for name in sources]
    usable = list(compress(others, parallel_map(is_usable, others)))
    made = {}
    if usable:
        matching = project.config.given(MatchSettings)
        carrier = LandmarkCarrier(marked, lambda k: load(usable[k]), len(usable), **matching)
        made = dict(parallel_map(lambda name: (name, carrier.onto(load(name))), usable))
    points |= {name: own.points for name, own in made.items()}
    ranked = sorted(made, key=lambda name: made[name].confidence)

    def tile(name: str) -> Tile:
        own = made[name]
        picture = landmark_overlay(project.image(name), own.points, own.doubtful, _TILE)
        return Tile(picture, f"{name}: {own.confidence:.2f}" + ", doubtful" * own.doubtful)

    templates = (
        path
        for path in files
        if path.suffix.lower() == ".tem" and index.matches(path.stem) == sources[:1]
    )
    lines = max(map(tem_lines, templates), key=len, default=[])
    ordered = {name: points[name] for name in photos if name in points}
    earlier = [*(output / _SHEETS).glob("landmarks-*.jpg"), *(files if beside else ())]
    with guard.writing(output, [folder], earlier) as new:
        for kind, each in paths.items():
            staged = {name: new / path.name for name, path in each.items()}
            _write(kind, staged, ordered, photos, lines, marks[sources[0]].labels)
        for page, start in enumerate(range(0, len(ranked), _PER_SHEET), 1):
            sheet = contact_sheet(parallel_map(tile, ranked[start : start + _PER_SHEET]))
            write_jpeg(new / _SHEETS / f"landmarks-{page:02}.jpg", sheet)
    if doubtful := [name for name in ranked if made[name].doubtful]:
        note(f"these are doubtful, so correct them in `cac lab`: {', '.join(doubtful)}.")
    print(
        f"{len(made)} images have new landmarks in {output.absolute()}. Check them in "
        f"{(output / _SHEETS).absolute()}, where the least sure come first."
    )
    return int(len(made) < len(others))
