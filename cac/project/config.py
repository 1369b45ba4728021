"""Reading `config.yaml` as people type it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from cac.errors import CacError, naming
from cac.files import PathLike
from cac.io.text import read_text
from cac.project.listing import entry
from cac.project.pairs import PAIRINGS
from cac.settings.base import choices
from cac.settings.config import Config

_PATH_KEYS = ("images", "output", "pairs", "models", "backbone", "table")
_WORDS = {"pairs": PAIRINGS, "backbone": choices(Config.model_fields["backbone"].annotation)}
_UNSET = ("", "~", "null")


def _setting_name(key: object) -> str:
    return re.sub(r"[\s-]+", "_", str(key).strip()).casefold()


def _plain(node: yaml.Node, name: str) -> str | list[str]:
    """Values stay text until their setting parses them, so a folder may be called 007 or no."""
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise CacError(f"'{name}' must be one value or a list. Write each setting unindented.")
    return [item.value for item in items] if isinstance(node, yaml.SequenceNode) else node.value


def _parse_yaml(text: str) -> dict[str, Any]:
    text = text.expandtabs(2).replace("\N{NO-BREAK SPACE}", " ")
    try:
        documents = list(yaml.compose_all(text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise CacError(
            f"not valid YAML{where} ({getattr(error, 'problem', error)}). "
            "Write each setting as 'name: value', and paths in single quotes."
        ) from None
    values: dict[str, Any] = {}
    for document in filter(lambda node: node.value, documents):
        if not isinstance(document, yaml.MappingNode):
            raise CacError("holds no settings. Write each as 'name: value', with the space.")
        for key, node in document.value:
            name, line = _setting_name(key.value), key.start_mark.line + 1
            value = _plain(node, name)
            if not value and re.match(r" *#[0-9a-fA-F]{3,8}\b", text[node.end_mark.index :]):
                raise CacError(f"line {line}: # starts a comment. Put the colour in quotes.")
            if values.setdefault(name, value) != value:
                raise CacError(f"line {line}: '{name}' is set twice. Keep one.")
    return {name: value for name, value in values.items() if str(value).lower() not in _UNSET}


def anchor_paths(values: Mapping[str, Any], folder: PathLike) -> dict[str, Any]:
    """`values` under their proper names, with relative paths taken from `folder`."""
    anchored = {_setting_name(key): value for key, value in values.items() if value is not None}
    for key in anchored.keys() & _PATH_KEYS:
        text = str(anchored[key])
        is_word = text.casefold() in _WORDS.get(key, ())
        path = Path(folder, Path(text).expanduser()).absolute()
        anchored[key] = text.casefold() if is_word else str(path)
    return anchored


def read_config(path: PathLike) -> dict[str, Any]:
    """The checked settings of one file. Its relative paths start from its own folder."""
    if not Path(path).is_file():
        raise CacError(f"{path}: no such file. Check the path of the config.")
    with naming(path):
        return Config.parse(anchor_paths(_parse_yaml(read_text(path)), Path(path).parent)).given()


def folder_config(folder: Path, given: Mapping[str, Any]) -> Config:
    """The settings of the folder's own `config.yaml`, if it has one, overridden by `given`."""
    path = entry(folder, "config.yaml") or entry(folder, "config.yml")
    own = read_config(path) if path else {}
    return Config.parse(own | anchor_paths(given, Path.cwd()) | {"images": str(folder)})
