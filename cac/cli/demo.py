"""`cac demo`: a folder of images to try things on."""

import argparse
from pathlib import Path

from cac.cli.options import add_force


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("demo"), metavar="FOLDER", help="[demo]"
    )
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    from cac.io.ownership import Guard
    from cac.project.demo import write_demo

    if arguments.force:
        with Guard(force=True).writing(arguments.folder) as new:
            write_demo(new)
    print(f"The demo's images are in {write_demo(arguments.folder).absolute()}")
    return 0
