"""The scale that a scanner or a microscope stored in an image file."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import tifffile
from PIL import ExifTags, Image

MM_AN_INCH = 25.4
_FORMATS = ("JPEG", "PNG", "BMP", "JPEG2000")  # with TIFF, those that scanners write
_LEAST_DPI = 75
_SCREENS = (96, 144)  # which programs write of any picture, as they do 72
_EXPOSURE = {"ExposureTime", "FNumber", "FocalLength", "ISOSpeedRatings"}
_TIFF_UNITS = {2: 1, 3: 2.54}  # in an inch
_IMAGEJ_UNITS = {"inch": 1, "cm": 2.54, "mm": MM_AN_INCH} | dict.fromkeys(
    ("micron", "um", "µm", r"\u00B5m"), 1000 * MM_AN_INCH
)

_Facts = tuple[tuple[float, float], dict[str, Any]]


def _of_tiff(path: Path) -> _Facts:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        unit = _IMAGEJ_UNITS.get((file.imagej_metadata or {}).get("unit", ""))
        unit = unit or _TIFF_UNITS.get(page.resolutionunit, 0)
        across, down = page.resolution
        return (across * unit, down * unit), page.tags.valueof("ExifTag", {})


def _of_other(path: Path) -> _Facts:
    with Image.open(path, formats=_FORMATS) as picture:
        tags = Image.Image.getexif(picture).get_ifd(ExifTags.IFD.Exif)
        exif = {ExifTags.TAGS.get(tag, ""): value for tag, value in tags.items()}
        scanned = {exif.get("ExifImageWidth"), exif.get("ExifImageHeight")} - {None}
        is_resized = bool(scanned) and not scanned & set(picture.size)
        across, down = (0, 0) if is_resized else picture.info.get("dpi", (0, 0))
        return (float(across), float(down)), exif


def stored_scale(path: Path) -> float | None:
    """Pixels to a millimetre, or None if the file has no resolution that was measured.

    A camera's says only how large to print, whether it is 72 dpi or 300.
    """
    with suppress(Exception):  # readers report damage with many kinds; reading the pixels names it
        is_tiff = path.suffix.lower() in (".tif", ".tiff")
        (dpi, down), exif = _of_tiff(path) if is_tiff else _of_other(path)
        is_nominal = round(dpi) < _LEAST_DPI or round(dpi) in _SCREENS or _EXPOSURE & exif.keys()
        if not is_nominal and math.isclose(dpi, down, rel_tol=1e-3):
            # PNG stores whole pixels to a metre.
            return (round(dpi) if abs(dpi - round(dpi)) < 0.015 else dpi) / MM_AN_INCH
    return None
