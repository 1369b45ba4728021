"""Saving one morph under one name: as an animation, a still or a folder of steps."""

from pathlib import Path

from cac.errors import CacError
from cac.io.files import PathLike
from cac.io.stills import write_picture
from cac.morphing.morph import Morph
from cac.outputs.formats import STILLS, format_of
from cac.outputs.pairs import write_files
from cac.outputs.streaming import Progress
from cac.settings.output import SaveSettings

_JPEG_QUALITY = {"draft": 75, "standard": 92, "best": 98}


def save_morph(
    morph: Morph, path: PathLike, settings: SaveSettings, name: str, progress: Progress | None
) -> list[Path]:
    """What `Morph.save` does."""
    kind, path = format_of(path), Path(path)
    if kind == "folder":
        if Path(name).name != name:
            raise CacError(f"'name' cannot be {name!r}: it starts file names, so use no '/'.")
        _, rows = write_files(morph, {}, settings, steps=(path, name), progress=progress)
        return [path / row["path"] for row in rows]
    if settings.steps or settings.save_masks or settings.save_outlines:
        raise CacError(
            f"{path}: 'steps', 'save_masks' and 'save_outlines' need a folder. Leave out the "
            "suffix, or use 'frames' for an animation."
        )
    if kind in STILLS:
        _save_still(morph, path, settings)
    else:
        write_files(morph, {kind: path}, settings, progress=progress)
    return [path]


def _save_still(morph: Morph, path: Path, settings: SaveSettings) -> None:
    if max(len(settings.levels), len(settings.appearance_levels)) > 1:
        raise CacError(f"{path}: a still shows one level. Save several into a folder.")
    frame = morph.frame(*(settings.levels or [0.5]), *settings.appearance_levels)
    write_picture(path, frame, _JPEG_QUALITY[settings.quality], settings.flatten_onto)
