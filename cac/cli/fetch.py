"""`cac fetch`: download the pretrained model ahead, for machines with no network."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="also copy it here, to carry to another machine and name as 'backbone'",
    )


def run(arguments: argparse.Namespace) -> int:
    from cac.backbone.weights import FILE, locate_weights
    from cac.io.files import write_file

    weights = locate_weights("dinov2")
    assert weights is not None
    folder = arguments.folder or weights.path.parent
    if arguments.folder:
        write_file(folder / FILE, weights.path.read_bytes())
    print(f"The model is in {folder.absolute()}")
    return 0
