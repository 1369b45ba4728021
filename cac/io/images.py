"""Reading photos and masks as a viewer shows them: upright, in sRGB, eight bits a channel."""

import io
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from cac.arrays import Array, Mask, Pixels, Size
from cac.errors import CacError, TooLargeError, naming
from cac.files import PathLike
from cac.imaging.cicp import Cicp, cicp_to_srgb
from cac.imaging.depth import to_eight_bits, used_range
from cac.imaging.masks import mask_object
from cac.imaging.resize import size_of
from cac.io.samples import SIDEWAYS, TIFF_STARTS, DeepTiff, Samples, deep_samples
from cac.io.svg import draw_svg, is_svg
from cac.io.tags import colour_tag, may_be_turned
from cac.limits import MAX_PIXELS

# Pillow is held to these: some of its other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "AVIF", "HEIF", "JPEG2000")
_STRAY = 0.02  # the share of a mask's pixels that says nothing of how it was saved
# Pillow scales the pixels of shallow grey PNGs to 0..255, but not their transparent level.
_SHALLOW_GREY = {"L;2": 85, "L;4": 17}

pillow_heif.register_heif_opener()
for _decoder in ("imagecodecs", "tifffile"):  # they remark on harmless quirks, and raise on damage
    logging.getLogger(_decoder).setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")


@contextmanager
def _opened(
    source: PathLike | bytes, name: object
) -> Iterator[tuple[Image.Image | DeepTiff | bytes, BinaryIO]]:
    """An image, as yet undecoded, or the text of an SVG, and its file.

    Any failure to decode it inside the block becomes an error that names it.
    """
    if not isinstance(source, str | bytes | os.PathLike):
        raise CacError(f"Give the path of an image, or its bytes, not a {type(source).__name__}.")
    too_large = TooLargeError(
        f"{name}: has more than the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."
    )
    try:
        # Given a path, Pillow maps raw TIFFs into memory and scrambles those that are turned.
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream:
            start = stream.read(256)
            stream.seek(0)
            if is_svg(start):
                yield stream.read(), stream
                return
            deep = DeepTiff.open(stream) if start.startswith(TIFF_STARTS) else None
            picture = deep or _in_pillow(stream)
            if picture.size[0] * picture.size[1] > MAX_PIXELS:
                raise too_large
            yield picture, stream
    except (CacError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise CacError(f"{name}: not a readable image. Save it again as JPEG or PNG.") from None
    except Exception as error:  # decoders report damage with many kinds of exception
        if isinstance(error, OSError) and error.strerror:
            raise CacError(f"{name}: {error.strerror}. Check the path.") from None
        raise CacError(f"{name}: the image is damaged ({error}). Replace or remove it.") from None


def _in_pillow(stream: BinaryIO) -> Image.Image:
    picture = Image.open(stream, formats=_FORMATS)
    if picture.format == "PNG" and picture.mode == "L" and "transparency" in picture.info:
        picture.info["transparency"] *= _SHALLOW_GREY.get(str(picture.tile[0].args), 1)
    return picture


def _samples(picture: Image.Image | DeepTiff, stream: BinaryIO, name: object) -> Samples:
    if isinstance(picture, DeepTiff):
        return picture.samples(name)
    if deep := deep_samples(picture, stream):
        return deep
    ImageOps.exif_transpose(picture, in_place=True)
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB")
    wanted = mode + "A" * picture.has_transparency_data
    planes = np.atleast_3d(np.array(picture if picture.mode == wanted else picture.convert(wanted)))
    return Samples(planes[..., : len(mode)], None if wanted == mode else planes[..., -1], 8)


def _alpha(samples: Samples) -> Pixels | None:
    """Eight bits of alpha, if any of the image is transparent."""
    alpha = samples.alpha
    if alpha is not None and alpha.dtype != np.uint8:
        alpha = to_eight_bits(
            alpha, 0, used_range(np.dstack([samples.colour, alpha]), samples.bits)[1]
        )
    return None if alpha is None or alpha.min() == 255 else alpha


def _in_srgb(samples: Samples, alpha: Pixels | None, tag: Cicp | bytes | None) -> Pixels:
    """The RGB colours, through the embedded profile where it is one for these channels."""
    colour = samples.colour
    if isinstance(tag, Cicp):
        return cicp_to_srgb(colour, tag)
    if samples.bits != 8 or colour.dtype != np.uint8:
        # A profile describes the type's whole range.
        stated = tag and colour.dtype == np.uint16
        black, white = (0, 2**samples.bits - 1) if stated else used_range(colour, samples.bits)
        colour = to_eight_bits(colour, black, white)
        if colour.shape[2] == 1 and samples.colour.dtype.kind != "f":
            colour = np.maximum(colour, samples.colour > 0)  # so that no label joins the background
    if samples.premultiplied and alpha is not None:
        colour = to_eight_bits(colour / np.maximum(alpha, 1)[..., None], 0, 1)
    if samples.white_is_zero:
        colour = ~colour
    mode = {1: "L", 3: "RGB", 4: "CMYK"}[colour.shape[2]]
    if mode == "RGB" and not tag:
        return np.ascontiguousarray(colour)
    picture = Image.frombytes(mode, size_of(colour), np.ascontiguousarray(colour).data)
    if tag:
        try:
            profile = ImageCms.ImageCmsProfile(io.BytesIO(tag))
            if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
                srgb = ImageCms.createProfile("sRGB")
                picture = ImageCms.buildTransform(profile, srgb, mode, "RGB").apply(picture)
        except (OSError, ImageCms.PyCMSError):
            pass  # viewers ignore an unusable profile too
    return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def read_image(
    source: PathLike | bytes, *, name: str | None = None, size: Size | int | None = None
) -> Pixels:
    """The upright uint8 sRGB image: (H, W, 3), or (H, W, 4) if any of it is transparent.

    `source` is a path, or the bytes of a file, which errors call `name`. An SVG is drawn as large
    as fits in `size`.

    >>> cac.read_image("demo/icons/4-heart.svg", size=64).shape
    (64, 64, 4)
    """
    label = name or ("the image" if isinstance(source, bytes) else source)
    with _opened(source, label) as (picture, stream):
        if isinstance(picture, bytes):
            return draw_svg(picture, label, size)
        tag = picture.icc if isinstance(picture, DeepTiff) else colour_tag(picture, stream)
        samples = _samples(picture, stream, label)
        alpha = _alpha(samples)
        colour = _in_srgb(samples, alpha, tag)
        return colour if alpha is None else np.dstack([colour, alpha])


def read_size(path: PathLike) -> Size:
    """The (width, height) that `read_image` gives, from the header where that is enough."""
    with _opened(path, path) as (picture, stream):
        if isinstance(picture, bytes):
            return size_of(draw_svg(picture, path))
        if isinstance(picture, DeepTiff) or picture.format == "TIFF":  # already upright
            return picture.size
        if picture.format == "PNG" and not may_be_turned(stream):  # its getexif decodes the pixels
            return picture.size
        turned = picture.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS
        return (picture.height, picture.width) if turned else picture.size


def _mask_levels(samples: Samples) -> Array:
    """The stored values, in which labels stay apart however close they are."""
    levels = samples.colour
    if samples.white_is_zero or samples.premultiplied or levels.shape[2] == 4:
        return _in_srgb(samples, _alpha(samples), None)
    if levels.dtype == np.uint8:
        return levels
    black, white = map(levels.dtype.type, used_range(levels, samples.bits))
    return np.nan_to_num(levels).clip(black, white)


def read_mask(path: PathLike, size: Size | None = None) -> Mask:
    """The (H, W) object in a mask file: its opaque part, or else all but its background.

    Masks saved as 0/1, 0/255, labels, palette, RGB or 16 bits all read alike, on black or on white.
    `size` is the (width, height) that it must have.

    >>> cac.read_mask("demo/masks/8-cat.png").shape
    (400, 600)
    """
    with _opened(path, path) as (picture, stream):
        if isinstance(picture, bytes):
            drawn = draw_svg(picture, path, size)
            samples = Samples(drawn[..., :3], drawn[..., 3], 8)
        else:
            samples = _samples(picture, stream, path)
    if size is not None and (found := size_of(samples.colour)) != tuple(size):
        raise CacError(
            f"{path}: the mask is {found[0]}×{found[1]}, but its image is "
            f"{size[0]}×{size[1]}. Save the mask at the size of the upright image."
        )
    alpha = _alpha(samples)
    with naming(path):
        if alpha is not None and np.mean(alpha < 128) > _STRAY:
            return mask_object(alpha[..., None], background=np.zeros(1, np.uint8))
        return mask_object(_mask_levels(samples))
