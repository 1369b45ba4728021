"""`cac lab`: JupyterLab, with the notebooks set to one folder."""

import argparse
import json
import os
import shlex
from pathlib import Path

from cac.errors import CacError

_FIRST_NOTEBOOK = "1-tour.ipynb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FOLDER",
        help="the folder of photos [that of the run in OUT, else the demo's]",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="where the folder's run is; its settings are used [./results if that holds one, "
        "else FOLDER/results]",
    )
    parser.add_argument("--config", metavar="FILE", help="settings in YAML, as for 'cac run'")
    parser.add_argument(
        "--notebooks", type=Path, metavar="DIR", help="where your copies go [FOLDER/notebooks]"
    )
    parser.add_argument("--port", type=int, metavar="N", help="port to listen on [8888 or next]")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _folder_of_run(output: str | None) -> str | None:
    from cac.project.run.options import recall_options

    if output is None or not (path := Path(output).expanduser()).joinpath("run.json").exists():
        return None
    if (options := recall_options(path)) or (path / "demo").is_dir():
        return options.get("images")
    raise CacError(
        f"{output}: its photos are not known, as it was moved or not made by your 'cac run'. "
        f"Name their folder too: cac lab PHOTOS -o {shlex.quote(output)}"
    )


def run(arguments: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    from cac.project.config import anchor_paths, read_config
    from cac.project.folder import Folder
    from cac.widgets.folders import LAB_SETTINGS, folder_or_demo, last_run
    from cac.widgets.notebooks import copy_notebooks

    folder = folder_or_demo(arguments.folder or _folder_of_run(arguments.output))
    settings = read_config(arguments.config) if arguments.config else {}
    settings |= anchor_paths({"images": folder, "output": arguments.output}, Path.cwd())
    config = Folder(folder, **settings).config
    if last_run(folder, Path(config.output)):
        settings["output"] = str(Path(config.output).absolute())

    notebooks = (arguments.notebooks or folder / "notebooks").resolve()
    try:
        kept = copy_notebooks(folder, notebooks)
    except OSError as error:
        raise CacError(
            f"{notebooks}: cannot hold the notebooks ({error.strerror}). "
            "Choose another place with --notebooks."
        ) from None
    print(f"The notebooks for {folder} are in {notebooks}")
    if kept:
        print(f"Kept as you left them: {', '.join(path.name for path in kept)}.")
        print("Delete one to get a fresh copy.", flush=True)

    os.environ[LAB_SETTINGS] = json.dumps(settings)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # this Python's kernel, not one the user installed
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.allow_root": True,  # as in most containers; the token still guards it
        "ServerApp.root_dir": notebooks,
        "LabApp.default_url": f"/lab/tree/{_FIRST_NOTEBOOK}",
    }
    if arguments.port is not None:
        options["ServerApp.port"] = arguments.port
    words = [f"--{name}={value}" for name, value in options.items()]
    LabApp.launch_instance(words + ["--no-browser"] * arguments.no_browser)
    return 0
