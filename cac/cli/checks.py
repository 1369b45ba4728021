"""What the commands check before their work, and mention during it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cac.cli.options import note
from cac.errors import CacError

if TYPE_CHECKING:
    from cac.project.folder import Folder
    from cac.project.project import Project
    from cac.segmentation.result import Segmentation


def default_output(usual: str, results: Mapping[str, Sequence[Path]]) -> Path:
    """Where results go without `-o`: as `default_path` says, with a note if that is unusual."""
    from cac.io.ownership import default_path

    path = default_path(Path(usual), results)
    if path != Path(usual):
        note(f"{usual} holds the result of other images, so this one goes to {path}.")
    return path


def check_images(*paths: Path) -> None:
    """Refuse any image whose header shows that it cannot be read, or is too large."""
    from cac.io.images import read_size

    for path in paths:
        read_size(path)


def readable(images: Mapping[str, Path]) -> list[str]:
    """The names of the images that pass `check_images`. The others are reported."""
    names = []
    for name, path in images.items():
        try:
            check_images(path)
            names.append(name)
        except CacError as error:
            note(str(error))
    return names


def review(folder: "Folder | Project") -> None:
    """Refuse a folder with no images, and pass on its notes, such as of a mask of no image."""
    if not folder.names:
        raise CacError(f"{folder.path}: holds no images. Give the folder that holds the photos.")
    for text in folder.review():
        note(text)


def mention_doubt(image: object, found: "Segmentation", remedy: str) -> None:
    """Say so if the outline of this image is doubtful."""
    if found.doubtful:
        note(f"{image}: the outline is doubtful. {found.doubt or f'If it is wrong, {remedy}.'}")
