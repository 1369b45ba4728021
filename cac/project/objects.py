"""The several objects of one photo, each as a seed under a name of its own."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from cac.errors import CacError
from cac.io.records import Record
from cac.project.seeds import SeedFiles
from cac.project.sources import code_version, digest, file_status
from cac.settings.config import Config
from cac.settings.segment import SegmentSettings

if TYPE_CHECKING:
    from cac.arrays import Array, Box

_MARGIN = 0.03  # of an object's box, round it


class _Boxes(Record):
    FORMAT = "cac objects"

    boxes: list[tuple[int, int, int, int]]


def _find_boxes(image: "Array", config: Config, *, is_mask: bool) -> list["Box"]:
    from cac.geometry.regions import bounding_box
    from cac.imaging.resize import size_of
    from cac.segmentation.channels import as_pixels, split_alpha
    from cac.segmentation.grid import grown
    from cac.segmentation.regions import every_region, has_plain_backdrop
    from cac.segmentation.several import in_reading_order

    if config.objects == "plain" and not is_mask and not has_plain_backdrop(image, several=True):
        return []
    layers = split_alpha(as_pixels(image), config.last_channel)
    found = in_reading_order(every_region(*layers, config.backbone))
    return [grown(bounding_box(one.mask), _MARGIN, size_of(image)) for one in found]


def _record(path: Path, config: Config, *, is_mask: bool) -> Path:
    settings = str(config.values(SegmentSettings)), config.objects, config.size
    key = digest(file_status(path), str(path.resolve()), settings, is_mask, code_version())
    return user_cache_path("cac") / "objects" / f"{key}.json"


def _boxes(
    path: Path, config: Config, *, is_mask: bool, image: "Array | None" = None
) -> list["Box"]:
    """A box round each object. They are cached, as every look at the folder needs its names."""
    cached = _record(path, config, is_mask=is_mask)
    with suppress(CacError):
        return _Boxes.load(cached).boxes
    if image is None:
        from cac.io.images import read_image, read_mask

        image = read_mask(path) if is_mask else read_image(path, size=config.size)
    record = _Boxes(boxes=_find_boxes(image, config, is_mask=is_mask))
    with suppress(OSError):
        record.save(cached)
    return record.boxes


def is_counted(photo: Path, config: Config) -> bool:
    """Whether the objects of a photo are known without reading it."""
    return _record(photo, config, is_mask=False).exists()


def holds_several(photo: Path, image: "Array", config: Config) -> bool:
    """Count the objects of a photo that has been read, so that `objects_in` need not read it."""
    return len(_boxes(photo, config, is_mask=False, image=image)) > 1


def objects_in(photo: Path, seeds: list[SeedFiles], config: Config) -> list[SeedFiles]:
    """A seed for each object of a photo: its rows of `seeds.csv`, or else those found."""
    seed = seeds[0]
    if len(seeds) > 1 or seed.box or seed.circle or seed.scribbles:
        return seeds
    try:
        boxes = _boxes(seed.mask or photo, config, is_mask=bool(seed.mask))
    except (CacError, OSError):  # outlining it meets the same error
        return seeds
    if len(boxes) < 2:
        return seeds
    if seed.mask:
        return [replace(seed, piece=index) for index in range(len(boxes))]
    return [SeedFiles(box=box) for box in boxes]
