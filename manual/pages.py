"""The generated pages, and the config schema."""

import json

from pydantic.fields import FieldInfo

from cac.settings.base import Settings, choices
from cac.settings.config import GROUPS, Config
from cac.settings.models import FitSettings
from manual.api import api_page

_INTRODUCTION = """\
# Settings

<!-- Written by `make docs` from the declarations in cac/settings. -->

A setting has one name everywhere: `there_and_back: true` in `config.yaml`, `--there-and-back` on
the command line and `there_and_back=True` in Python. Options override `--config FILE`, which
overrides the photo folder's own `config.yaml`. Paths in a file start from that file's folder.
Each is shown here with its default, if it has one.
"""


def schema() -> str:
    """The JSON schema of `config.yaml`."""
    return json.dumps(Config.model_json_schema(), indent=1, ensure_ascii=False) + "\n"


def _allowed(field: FieldInfo) -> str:
    """The choices, unless the description names them all, or else the bounds."""
    if words := choices(field.annotation):
        named = all(word in str(field.description) for word in words)
        return "" if named else ", ".join(f"`{word}`" for word in words)
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    bounds = (
        (sign, getattr(rule, key, None)) for rule in field.metadata for key, sign in signs.items()
    )
    return ", ".join(f"{sign}{bound:g}" for sign, bound in bounds if bound is not None)


def _section(title: str, fields: dict[str, FieldInfo]) -> str:
    lines = [f"\n## {title}\n"]
    for name, field in fields.items():
        default = "" if field.default in (None, ()) else json.dumps(field.default).replace('"', "")
        setting = f"`{name}: {default}`" if default else f"`{name}`"
        allowed = f" ({allowed})" if (allowed := _allowed(field)) else ""
        lines.append(f"- **{setting}**{allowed} {field.description}")
    return "\n".join(lines) + "\n"


def _title(group: type[Settings]) -> str:
    return str(group.__doc__)


def settings_page() -> str:
    """`docs/settings.md`."""
    titles = {group: _title(group) for group in GROUPS}
    titles[FitSettings] = "Learning shape models (`cac models fit` only)"
    sections, listed = [], set[str]()
    for group, title in titles.items():
        fields = {name: field for name, field in group.model_fields.items() if name not in listed}
        sections.append(_section(title, fields))
        listed.update(fields)
    return _INTRODUCTION + "".join(sections)


GENERATED = {
    "workflow/schemas/config.schema.json": schema,
    "docs/settings.md": settings_page,
    "docs/api.md": api_page,
}
