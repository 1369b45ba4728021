"""`cac models`: learn shape models, and recognise and complete objects with them."""

import argparse
import sys
from pathlib import Path
from typing import Any

from cac.cli.options import add_settings, given_settings
from cac.cli.seeds import add_seeds, given_seeds
from cac.errors import CacError, naming
from cac.settings.models import FitSettings, RecogniseSettings
from cac.settings.segment import SegmentSettings

_SUFFIX = ".cacm"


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
        default=Path(f"models{_SUFFIX}"),
        metavar="FILE",
        help=f"the model file [models{_SUFFIX}]",
    )
    add_settings(fit, FitSettings)

    summary = "recognise the object in images, and complete its hidden parts"
    segment = actions.add_parser("segment", help=summary, description=f"{summary.capitalize()}.")
    segment.set_defaults(action=_segment)
    segment.usage = "%(prog)s MODELS IMAGE... | FOLDER [-o OUT] [options]"
    segment.add_argument("file", type=Path, metavar="MODELS", help="a file from 'cac models fit'")
    segment.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="images, or folders of them"
    )
    segment.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("segments"),
        metavar="OUT",
        help="a folder that gets labels.csv, and NAME/cage.json, mask.png, matte.png, overlay.jpg "
        "and image.png, in which hidden parts are painted [segments]",
    )
    segment.add_argument(
        "--all", action="store_true", help="find every object, into NAME/1, NAME/2 and so on"
    )
    add_settings(segment, RecogniseSettings, SegmentSettings)
    add_seeds(segment)


def _fit(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from cac.io.files import protect_inputs
    from cac.io.shape_models import ShapeModels
    from cac.project.training import find_training_set

    settings, output = given_settings(arguments, FitSettings), arguments.output
    found = find_training_set(arguments.folders)
    if output.is_dir():
        raise CacError(f"{output}: is a folder. Give a file, such as models{_SUFFIX}.")
    protect_inputs(output, found.paths)
    if found.labels and "classes" in settings:
        raise CacError("--classes splits one folder of masks, but these have their classes.")
    masks = tqdm(found.masks(), "Reading", len(found.paths), leave=False, delay=1, disable=None)
    models = ShapeModels.fit(masks, found.labels, **settings)
    models.save(output)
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


def _listed(paths: list[Path]) -> dict[str, Path]:
    from cac.project.listing import list_images, name_images

    images = [
        p for path in paths for p in (list_images(path).values() if path.is_dir() else [path])
    ]
    if not images:
        raise CacError(f"{paths[0]}: holds no images. Give the folder that holds them.")
    return name_images(images)


def _segment(arguments: argparse.Namespace) -> int:
    from cac.imaging.resize import size_of
    from cac.io.files import protect_inputs
    from cac.io.images import read_image
    from cac.io.shape_models import ShapeModels
    from cac.io.stages import save_segmentation
    from cac.io.tables import write_table
    from cac.outputs.figures.previews import overlay
    from cac.pipeline.ledger import writing_into
    from cac.priors.result import COLUMNS
    from cac.project.listing import file_stem
    from cac.project.seed_images import seed_arguments
    from cac.project.seeds import SeedFiles
    from cac.threads import parallel_map

    settings = given_settings(arguments, RecogniseSettings, SegmentSettings)
    seeds, output = given_seeds(arguments), arguments.output
    if "mask" in seeds:
        raise CacError("--mask is a finished outline. To complete one, give it as the image.")
    models, images = ShapeModels.load(arguments.file), _listed(arguments.images)
    inputs = [*images.values(), arguments.file, arguments.scribbles]
    protect_inputs(output / "labels.csv", inputs)

    def recognise(name: str) -> list[list[Any]]:
        image = read_image(images[name])
        given = seed_arguments(SeedFiles(**seeds), size_of(image)) | settings
        with naming(images[name]):
            if arguments.all:
                results = models.recognise_all(image, **given)
            else:
                results = [models.recognise(image, **given)]
        rows = []
        for number, (found, row) in enumerate(results, 1):
            folder = output / file_stem(name) / (str(number) if arguments.all else "")
            for path in folder.glob("*.*"):
                protect_inputs(path, inputs)
            place = folder.relative_to(output).as_posix()
            with writing_into(output, place) as staged:
                save_segmentation(found, staged / place, overlay=overlay(found), with_image=True)
            verdict = f"{row['label']}, {row['hidden']:.0%} hidden"
            if not row["accepted"]:
                verdict = f"refused; the nearest class is {row['label']}"
            sys.stdout.write(f"{place}: {verdict}\n")
            rows.append([name, number, *row.values()])
        return rows

    def attempt(name: str) -> list[list[Any]]:
        try:
            return recognise(name)
        except CacError as error:
            sys.stderr.write(f"cac: {error}\n")
            return []

    tables = parallel_map(attempt, images)
    if any(tables):
        rows = (row for table in tables for row in table)
        with writing_into(output, "/labels") as staged:
            write_table(staged / "labels.csv", ["image", "object", *COLUMNS], rows)
        print(f"Results are in {output.absolute()}")
    return 0 if all(tables) else 1


def run(arguments: argparse.Namespace) -> int:
    return arguments.action(arguments)
