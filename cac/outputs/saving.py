"""Saving one morph under one name: as an animation, a still or a folder of steps."""

from pathlib import Path

from cac.errors import CacError
from cac.files import PathLike
from cac.io.stills import write_picture
from cac.morphing.morph import Morph
from cac.outputs.formats import STILLS, format_of
from cac.outputs.pairs import write_files
from cac.outputs.streaming import Progress
from cac.settings.output import SaveSettings

_JPEG_QUALITY = {"draft": 75, "standard": 92, "best": 98}


def checked_format(path: PathLike, settings: SaveSettings) -> str:
    """The format that `path` asks for, if these settings can be saved in it."""
    kind = format_of(path)
    if kind != "folder" and (settings.steps or settings.save_masks or settings.save_outlines):
        raise CacError(
            f"{path}: 'steps', 'save_masks' and 'save_outlines' need a folder. Leave out the "
            "suffix, or use 'frames' for an animation."
        )
    if kind in STILLS and max(len(settings.levels), len(settings.appearance_levels)) > 1:
        raise CacError(f"{path}: a still shows one level. Save several into a folder.")
    return kind


def save_morph(
    morph: Morph, path: PathLike, settings: SaveSettings, name: str, progress: Progress | None
) -> list[Path]:
    """What `Morph.save` does."""
    kind, path = checked_format(path, settings), Path(path)
    if kind == "folder":
        if Path(name).name != name:
            raise CacError(f"'name' cannot be {name!r}: it starts file names, so use no '/'.")
        _, rows = write_files(morph, {}, settings, steps=(path, name), progress=progress)
        return [path / row["path"] for row in rows]
    if kind in STILLS:
        frame = morph.frame(*(settings.levels or [0.5]), *settings.appearance_levels)
        write_picture(path, frame, _JPEG_QUALITY[settings.quality], settings.flatten_onto)
    else:
        write_files(morph, {kind: path}, settings, progress=progress)
    return [path]
