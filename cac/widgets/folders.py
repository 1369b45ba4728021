"""Which folder, output folder and settings the notebooks work with."""

import json
import os
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from cac.io.files import PathLike
from cac.project.config import folder_config
from cac.project.demo import write_demo
from cac.project.run.options import recall_options

LAB_SETTINGS = "CAC_LAB_SETTINGS"
"""The environment variable in which `cac lab` hands its options to the kernels, as JSON."""


def folder_or_demo(folder: PathLike | None) -> Path:
    """The absolute path of `folder`. None is the demo's, which is written if it is not there."""
    if folder is None:
        return write_demo(user_data_path("cac") / "demo")
    return Path(folder).expanduser().resolve()


def _if_for(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    return settings if "images" in settings and Path(settings["images"]).resolve() == folder else {}


def last_run(folder: Path, output: Path) -> dict[str, Any]:
    """The options of the last `cac run` into `output`, if that was a run of `folder`."""
    return _if_for(folder, recall_options(output))


def folder_settings(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    """What overrides the folder's config: its last run's options, then `cac lab`'s, then `given`.

    So a tool shows what the next run will make.
    """
    settings = _if_for(folder, json.loads(os.environ.get(LAB_SETTINGS, "{}"))) | given
    config = folder_config(folder, settings)
    output = Path(config.given().get("output", folder / config.output))
    settings = last_run(folder, output) | settings | {"output": str(output)}
    return {name: value for name, value in settings.items() if name != "images"}
