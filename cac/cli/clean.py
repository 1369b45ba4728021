"""`cac clean`: delete what runs have set aside."""

import argparse
import shutil
from pathlib import Path

from cac.errors import CacError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "output", nargs="?", type=Path, metavar="OUT", help="the output folder of a run [results]"
    )
    parser.add_argument("-o", "--output", dest="named", type=Path, help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    from cac.project.run.ledger import SET_ASIDE, STATE, measure_folder
    from cac.project.run.lock import lock_output

    output = arguments.named or arguments.output or Path("results")
    if not (output / STATE).is_dir():
        raise CacError(f"{output}: is not the output folder of a run. Name one: cac clean OUT.")
    lock, aside = lock_output(output), output / SET_ASIDE
    try:
        count, size = measure_folder(aside)
        if aside.exists():
            shutil.rmtree(aside)
    finally:
        lock.release()
    print(f"Deleted {count} file(s), {size}, from {aside}" if count else "Nothing is set aside.")
    return 0
