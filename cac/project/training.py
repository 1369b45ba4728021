"""Training masks for shape models: a folder for each class, or one folder with no classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cac.arrays import Mask
from cac.errors import CacError, naming
from cac.files import PathLike
from cac.imaging.silhouettes import silhouette_mask
from cac.io.images import read_image, read_mask
from cac.project.listing import folded, list_images
from cac.segmentation.segment import segment
from cac.settings.models import MAX_SHAPES

_NO_CLASSES = ("exports", "masks", "scribbles", "results", "notebooks")
_DARK = 16  # an image no brighter than this is a mask saved as 0 and 1


def _read_shape(path: Path) -> Mask:
    image = read_image(path)
    if image.shape[2] == 4 or image.max() < _DARK:
        return read_mask(path)
    with naming(path):
        mask = silhouette_mask(image)
        return segment(image).mask if mask is None else mask


@dataclass(frozen=True)
class TrainingSet:
    """The arguments of `ShapeModels.fit`: `fit(found.masks(), found.labels)`."""

    paths: list[Path]
    labels: list[str] | None
    """Each file's folder, or None if there is only one folder."""

    def masks(self) -> Iterator[Mask]:
        """Each file's object: from a silhouette, a cut-out or, failing those, a photo."""
        return map(_read_shape, self.paths)


def find_training_set(folders: Sequence[PathLike]) -> TrainingSet:
    """The images of several class folders, of a folder of those, or of one unlabelled folder."""
    classes = [Path(folder) for folder in folders]
    if len(classes) == 1:
        (root,) = classes
        loose = list(list_images(root).values())
        inner = (path for path in root.iterdir() if path.is_dir() and path.name[0] != ".")
        classes = sorted(path for path in inner if list_images(path))
        if loose:  # a folder of photos, as the notebooks and a run leave it
            classes = [path for path in classes if folded(path.name) not in _NO_CLASSES]
        if loose and classes:
            raise CacError(
                f"{root}: holds both images and folders of images, such as {loose[0].name} and "
                f"{classes[0].name}. Put every mask in its class's folder, or none."
            )
        if not loose and not classes:
            raise CacError(f"{root}: holds no images. Give a folder of masks for each class.")
        if loose:
            return _within_limit(TrainingSet(loose, None))
    paths: list[Path] = []
    labels: list[str] = []
    for folder in classes:
        images, label = list_images(folder).values(), folder.resolve().name
        if not images:
            raise CacError(f"{folder}: holds no images. Give each class at least one mask.")
        paths += images
        labels += [label] * len(images)
    return _within_limit(TrainingSet(paths, labels))


def _within_limit(found: TrainingSet) -> TrainingSet:
    if len(found.paths) > MAX_SHAPES:
        raise CacError(
            f"There are {len(found.paths):,} masks, over the limit of {MAX_SHAPES:,}. Give fewer."
        )
    return found
