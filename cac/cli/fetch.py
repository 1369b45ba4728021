"""`cac fetch`: download the pretrained model ahead, for machines with no network."""

import argparse
import shutil
from pathlib import Path

from cac.cli.options import add_force


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="also copy it here, to carry to another machine and name as 'backbone'",
    )
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    from cac.backbone.weights import FILE, locate_weights
    from cac.io.ownership import Guard

    guard = Guard(force=arguments.force)
    guard.check([arguments.folder / FILE] if arguments.folder else [])
    weights = locate_weights("dinov2")
    assert weights is not None
    folder = arguments.folder or weights.path.parent
    if arguments.folder:
        with guard.writing(folder) as new:
            shutil.copyfile(weights.path, new / FILE)
    print(f"The model is in {folder.absolute()}")
    return 0
