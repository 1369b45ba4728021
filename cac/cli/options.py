"""Command-line options, made from the declarations of the settings."""

import argparse
import sys
from pathlib import Path
from typing import Any

from cac.settings.base import Settings, choices, is_list
from cac.settings.config import Config
from cac.settings.effects import Work, idle_note, idle_options


def add_settings(parser: argparse.ArgumentParser, *groups: type[Settings]) -> None:
    """Give `parser` an option for each setting of these groups."""
    added: list[str] = parser.get_default("settings") or []
    parser.set_defaults(settings=added)
    for group in groups:
        section = parser.add_argument_group((group.__doc__ or "").lower())
        for name, field in group.model_fields.items():
            if name in added:  # two groups may share one
                continue
            added.append(name)
            default = field.default
            shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
            text = (field.description or "") + ("" if shown in (None, "") else f" [{shown}]")
            option: dict[str, Any] = {"default": argparse.SUPPRESS, "help": text.replace("%", "%%")}
            if field.annotation is bool:
                option["action"] = argparse.BooleanOptionalAction
            elif words := choices(field.annotation):
                option["metavar"] = "|".join(words) + (",..." if is_list(field.annotation) else "")
            section.add_argument("--" + name.replace("_", "-"), **option)


def given_settings(arguments: argparse.Namespace, *groups: type[Settings]) -> dict[str, Any]:
    """The checked values of the settings of these groups that the user gave."""
    typed = vars(arguments)
    values: dict[str, Any] = {}
    for group in groups:
        values |= group.parse({n: typed[n] for n in group.model_fields if n in typed}).given()
    return values


def note(text: str) -> None:
    """Tell the user something that does not stop the job. Safe from any thread."""
    sys.stderr.write(f"cac: {text}\n")


def note_idle(option: str, reason: str) -> None:
    """Say that an option which is no setting cannot affect the job."""
    note(idle_note(option, reason))


def note_idle_settings(
    arguments: argparse.Namespace, work: Work, config: Config | None = None
) -> None:
    """Name each typed setting that cannot affect this work. `config` is the folder's, if any."""
    given = vars(arguments)
    typed = {name: given[name] for name in arguments.settings if name in given}
    if config is None:
        config = Config.parse({name: typed[name] for name in typed.keys() & Config.model_fields})
    for text in idle_options(typed, config, work):
        note(text)


def add_force(parser: argparse.ArgumentParser) -> None:
    """The option of every command that writes files."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="also replace files that cac did not write, or that have been changed since",
    )


def positive(text: str) -> int:
    """The type of an option that counts something."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def numbers(text: str) -> tuple[float, ...]:
    """The type of an option that takes several numbers."""
    try:
        return tuple(map(float, text.replace(",", " ").split()))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not numbers with commas between") from None


def picture_path(text: str) -> Path:
    """The type of an option that names one picture to write."""
    if Path(text).suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise argparse.ArgumentTypeError(f"'{text}' must end in .png or .jpg")
    return Path(text)


def add_images(parser: argparse.ArgumentParser) -> None:
    """The arguments of a command that takes either photos or a folder."""
    parser.add_argument(
        "images",
        nargs="+",
        type=Path,
        metavar="IMAGE",
        help="photos, or one folder of them, whose seeds, edits and config.yaml are used",
    )
