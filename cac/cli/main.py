"""The entry point: pick a command, run it, and turn bad input into one short message.

Each command is a module with `add_arguments(parser)` and `run(arguments) -> int`. It imports
NumPy and the algorithms inside `run`, so that help is quick.
"""

import argparse
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from importlib import import_module

from cac import __version__
from cac.cli.tuning import tune_process
from cac.errors import CacError, explain

COMMANDS = {
    "run": "morph the photos of a folder, redoing only what changed",
    "clean": "delete the results that runs have set aside",
    "morph": "morph one photo into another",
    "segment": "find the outline of the object in photos",
    "warp": "bend one image into another's shape, or to an edited cage",
    "average": "make the mean shape and appearance of several objects",
    "landmarks": "carry the landmarks of marked images to the rest of a folder",
    "compare": "measure, cluster and summarise the shapes of a folder",
    "models": "learn shape models, and recognise and complete objects with them",
    "lab": "open the notebooks that inspect and correct each stage",
    "fetch": "download the pretrained model ahead, for machines with no network",
    "demo": "write the demo's images to a folder",
}
_WITHOUT_KERNELS = ("run", "clean", "lab", "fetch", "demo")  # which may need none at all


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cac", description="Find the objects in photos and morph each into the next."
    )
    parser.add_argument("--version", action="version", version=f"cac {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == chosen:
            module = import_module(f"cac.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    tune_process()
    warnings.showwarning = lambda message, *_: print(f"cac: {message}", file=sys.stderr)
    if threading.current_thread() is threading.main_thread():  # so that a kill cleans up
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    passed_on: list[str] = []
    if words[:1] == ["run"] and "--" in words:
        words, passed_on = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments = _parser(words[0] if words else None).parse_args(words or ["--help"])
    arguments.passed_on = passed_on
    try:
        if words[0] not in _WITHOUT_KERNELS:
            import_module("cac.kernels").announce_compiling()
        return int(arguments.run(arguments))
    except (CacError, OSError) as error:
        print(f"cac: {explain(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cac: interrupted.", file=sys.stderr)
        return 130
