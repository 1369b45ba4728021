"""Which folder, output folder and settings the notebooks work with."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_data_path, user_state_path

from cac.files import PathLike, write_file
from cac.project.config import folder_config
from cac.project.demo import write_demo
from cac.project.listing import IMAGE_SUFFIXES, folded
from cac.project.run.options import recall_options
from cac.project.sources import digest, file_status, folder_identity

if TYPE_CHECKING:
    from cac.project.project import Project

LAB_SETTINGS = "CAC_LAB_SETTINGS"
"""The environment variable in which `cac lab` hands its options to the kernels, as JSON."""
_INPUT_SUFFIXES = IMAGE_SUFFIXES | {".csv", ".yaml", ".yml", ".json", ".tem", ".pts", ".tps"}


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


def folder_stamp(folder: Path, *others: Path) -> str:
    """Changes whenever an image, seed, edit or setting of the folder does, or one of `others`."""
    paths = list(folder.glob("*"))
    for inner in [path for path in paths if folded(path.name) in ("masks", "scribbles", "edits")]:
        paths += inner.rglob("*")
    statuses = []
    for path in [*sorted(p for p in paths if p.suffix.lower() in _INPUT_SUFFIXES), *others]:
        with suppress(OSError):
            statuses.append(file_status(path))
    return digest(statuses)


def _pair_file(project: "Project") -> Path:
    return user_state_path("cac") / "tours" / f"{folder_identity(project.path)}.json"


def remember_pair(project: "Project", names: list[str]) -> None:
    """Keep the tour's choice, if the user has a state folder."""
    with suppress(OSError):
        write_file(_pair_file(project), json.dumps(names))


def recall_pair(project: "Project") -> tuple[str, str] | None:
    """The two images that were last chosen in the tour, if they are still there."""
    with suppress(OSError, ValueError):
        source, target = json.loads(_pair_file(project).read_bytes())
        if {source, target} <= project.images.keys():
            return source, target
    return None
