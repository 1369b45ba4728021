"""`cac models`: learn shape models, and recognise and complete objects with them."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cac.cli.checks import check_images, default_output, readable, review
from cac.cli.options import add_force, add_settings, given_settings, note, note_idle
from cac.cli.seeds import add_seeds, given_seeds, seed_files
from cac.cli.segment import FILES
from cac.errors import CacError, naming
from cac.settings.models import FitSettings, RecogniseSettings
from cac.settings.segment import SegmentSettings

if TYPE_CHECKING:
    from cac.project.folder import Folder

_SUFFIX = ".cacm"
_RECOGNISING = (RecogniseSettings, SegmentSettings)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    summary = "learn a model for each class of shape"
    fit = actions.add_parser("fit", help=summary, description=f"{summary.capitalize()}.")
    fit.set_defaults(action=_fit)
    fit.usage = "%(prog)s FOLDER... [-o FILE] [options]"
    fit.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="a folder of masks for each class, a folder of such folders, or one folder of masks "
        "to split into classes",
    )
    fit.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=f"the model file [models{_SUFFIX}]",
    )
    add_force(fit)
    add_settings(fit, FitSettings)

    summary = "recognise the object in images, and complete its hidden parts"
    segment = actions.add_parser("segment", help=summary, description=f"{summary.capitalize()}.")
    segment.set_defaults(action=_segment)
    segment.usage = "%(prog)s MODELS IMAGE... | FOLDER [-o OUT] [options]"
    segment.add_argument("file", type=Path, metavar="MODELS", help="a file from 'cac models fit'")
    segment.add_argument(
        "images",
        nargs="+",
        type=Path,
        metavar="IMAGE",
        help="images, or folders of them, whose seeds and config.yaml are used",
    )
    segment.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="a folder that gets labels.csv, and NAME/cage.json, mask.png, matte.png, overlay.jpg "
        "and image.png, in which hidden parts are painted [segments]",
    )
    segment.add_argument(
        "--all", action="store_true", help="find every object, into NAME/1, NAME/2 and so on"
    )
    add_force(segment)
    add_settings(segment, *_RECOGNISING)
    add_seeds(segment)


def _fit(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from cac.io.ownership import Guard
    from cac.priors.models import ShapeModels
    from cac.project.training import find_training_set

    settings, sources = given_settings(arguments, FitSettings), sorted(arguments.folders)
    output = arguments.output or default_output(f"models{_SUFFIX}", {"": sources})
    found = find_training_set(arguments.folders)
    if output.is_dir():
        raise CacError(f"{output}: is a folder. Give a file, such as models{_SUFFIX}.")
    guard = Guard(found.paths, arguments.force)
    guard.check([output])
    if found.labels and "classes" in settings:
        raise CacError("--classes splits one folder of masks, but these have their classes.")
    if settings.keys() >= {"order", "variance"}:
        note_idle("variance", "'order' overrides it")
    check_images(*found.paths)
    masks = tqdm(found.masks(), "Reading", len(found.paths), leave=False, delay=1, disable=None)
    models = ShapeModels.fit(masks, found.labels, **settings)
    with guard.writing(output.parent, sources) as new:
        models.save(new / output.name)
    for model in models:
        members = zip(found.paths, models.training_labels, strict=True)
        example = next(path.name for path, label in members if label == model.label)
        modes = f"{model.order} modes with {sum(model.explained):.0%} of the variance"
        if model.order < settings.get("order", 0):
            modes += ", which is all that they have"
        described = f"{model.count} shapes such as {example}, {modes}"
        print(f"{model.label}: {described if model.count > 1 else f'only {example}, so no modes'}")
    print(f"The models are in {output.absolute()}")
    return 0


def _listed(paths: list[Path]) -> tuple[dict[str, Path], dict[Path, tuple["Folder", str]]]:
    """The images by name, and for each that came in a folder, that folder and its name there."""
    from cac.project.folder import Folder
    from cac.project.listing import name_images

    images: list[Path] = []
    homes: dict[Path, tuple[Folder, str]] = {}
    for path in paths:
        if path.is_dir():
            review(folder := Folder(path))
            homes |= {image: (folder, name) for name, image in folder.images.items()}
        images += folder.images.values() if path.is_dir() else [path]
    return name_images(images), homes


def _segment(arguments: argparse.Namespace) -> int:
    from cac.imaging.resize import size_of
    from cac.io.images import read_image
    from cac.io.ownership import Guard
    from cac.io.stages import save_segmentation
    from cac.io.tables import write_table
    from cac.outputs.figures.previews import overlay
    from cac.priors.models import ShapeModels
    from cac.priors.result import COLUMNS
    from cac.project.listing import file_stem
    from cac.project.seed_images import seed_arguments
    from cac.project.seeds import SeedFiles
    from cac.threads import parallel_map

    settings, seeds = given_settings(arguments, *_RECOGNISING), given_seeds(arguments)
    if "mask" in seeds:
        raise CacError("--mask is a finished outline. To complete one, give it as the image.")
    for name in sorted(settings.keys() & {"energy", "backbone"}):
        note_idle(name, "the models find the object")
    models, (images, homes) = ShapeModels.load(arguments.file), _listed(arguments.images)
    first = "1/cage.json" if arguments.all else "cage.json"
    cages = {f"{file_stem(name)}/{first}": [path] for name, path in images.items()}
    sources = sorted(arguments.images)
    output = arguments.output or default_output("segments", cages | {"labels.csv": sources})
    guard = Guard([*images.values(), arguments.file, *seed_files(seeds)], arguments.force)
    earlier = {
        name: [
            path
            for pattern in ("*.*", "[1-9]*/*.*")
            for path in (output / file_stem(name)).glob(pattern)
            if path.name in (*FILES, "image.png")
        ]
        for name in images
    }
    guard.check([output / "labels.csv", *(path for paths in earlier.values() for path in paths)])

    def arguments_for(path: Path, size: tuple[int, int]) -> dict[str, Any]:
        if path not in homes:
            return seed_arguments(SeedFiles(**seeds), size) | settings
        folder, name = homes[path]
        own = replace(folder.seeds[name], mask=None)
        given = seed_arguments(own, size, folder.outline_edit(name))
        if given.pop("cage", None) is not None or folder.seeds[name].mask:
            note(f"{path}: its mask or edited cage is not used, as the models find the object.")
        configured = {k: v for group in _RECOGNISING for k, v in folder.config.given(group).items()}
        return configured | given | seed_arguments(SeedFiles(**seeds), size) | settings

    def recognise(name: str) -> list[list[Any]]:
        path, folder = images[name], output / file_stem(name)
        image = read_image(path)
        given = arguments_for(path, size_of(image))
        with naming(path):
            if arguments.all:
                results = models.recognise_all(image, **given)
            else:
                results = [models.recognise(image, **given)]
        rows = []
        with guard.writing(folder, [path], earlier[name]) as new:
            for number, (found, row) in enumerate(results, 1):
                place = str(number) if arguments.all else ""
                save_segmentation(found, new / place, overlay=overlay(found), with_image=True)
                verdict = f"{row['label']}, {row['hidden']:.0%} hidden"
                if not row["accepted"]:
                    verdict = f"refused; the nearest class is {row['label']}"
                sys.stdout.write(f"{Path(folder.name, place).as_posix()}: {verdict}\n")
                rows.append([name, number, *row.values()])
        return rows

    def attempt(name: str) -> list[list[Any]]:
        try:
            return recognise(name)
        except CacError as error:
            note(str(error))
            return []

    tables = list(filter(None, parallel_map(attempt, readable(images))))
    if tables:
        rows = (row for table in tables for row in table)
        with guard.writing(output, sources) as new:
            write_table(new / "labels.csv", ["image", "object", *COLUMNS], rows)
        print(f"Results are in {output.absolute()}")
    return 0 if len(tables) == len(images) else 1


def run(arguments: argparse.Namespace) -> int:
    return arguments.action(arguments)
