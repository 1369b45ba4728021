"""The options of the last run, with which the notebooks show and rerun a folder.

They hold paths, so they are kept in the user's state folder and the output can be published.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from cac.files import write_file
from cac.project.sources import folder_identity


def _path(output: Path) -> Path:
    return user_state_path("cac") / "runs" / f"{folder_identity(output)}.json"


def remember_options(output: Path, options: dict[str, Any]) -> None:
    """Keep the options, if the user has a state folder."""
    with suppress(OSError):
        write_file(_path(output), json.dumps(options, default=str))


def recall_options(output: Path) -> dict[str, Any]:
    """The options of the last run into `output`; none if they are lost or the results are gone."""
    with suppress(OSError, ValueError):
        if output.is_dir():
            return json.loads(_path(output).read_bytes())
    return {}
