"""An image's samples at the depth at which they were stored, which Pillow cannot always give."""

from typing import Any, BinaryIO, NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from cac.arrays import Array, Size
from cac.errors import CacError

TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_COLOURS = {_WHITE_IS_ZERO: 1, _BLACK_IS_ZERO: 1, _PALETTE: 1, _RGB: 3, _YCBCR: 3, _CMYK: 4}
_PREMULTIPLIED, _STRAIGHT = 1, 2
_ORIENTATION = 274
SIDEWAYS = (5, 6, 7, 8)


class Samples(NamedTuple):
    """An upright image, before its range and colours are interpreted."""

    colour: Array
    """(H, W, C): grey, RGB or CMYK."""
    alpha: Array | None
    bits: int
    white_is_zero: bool = False
    premultiplied: bool = False


def _upright(planes: Array, orientation: int | None) -> Array:
    """`planes` as an EXIF or TIFF orientation shows them."""
    planes = planes.swapaxes(0, 1) if orientation in SIDEWAYS else planes
    rows, columns = (-1 if orientation in flips else 1 for flips in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return planes[::rows, ::columns]


def _split(planes: Array, colours: int, has_alpha: bool) -> tuple[Array, Array | None]:
    return planes[..., :colours], planes[..., colours] if has_alpha else None


def deep_samples(picture: Image.Image, stream: BinaryIO) -> Samples | None:
    """The samples of a picture that has more than eight bits, or else None."""
    if isinstance(picture, PngImageFile) and ";16" in str(picture.tile[0].args):
        from imagecodecs import png_decode

        key, grey = picture.info.get("transparency"), picture.mode.startswith("I")
        if grey:
            planes = np.asarray(picture)[..., None]
        else:  # Pillow would keep only the high bytes
            picture.load()
            stream.seek(0)
            planes = png_decode(stream.read())
        planes = _upright(planes, picture.getexif().get(_ORIENTATION))
        colour, alpha = _split(planes, 1 if planes.shape[2] < 3 else 3, planes.shape[2] % 2 == 0)
        if key is not None:
            alpha = (colour != key).any(axis=2) * np.uint16(65535)
        return Samples(colour, alpha, 16)
    if picture.mode == "F" or picture.mode.startswith("I"):
        return Samples(np.asarray(picture)[..., None], None, 16)
    return None


class DeepTiff:
    """The first page of a TIFF whose samples Pillow would misread or refuse."""

    def __init__(self, page: Any) -> None:
        self._page, self._orientation = page, page.tags.valueof(_ORIENTATION)
        self.icc: bytes | None = page.tags.valueof("InterColorProfile")
        size = page.imagewidth, page.imagelength
        self.size: Size = size[::-1] if self._orientation in SIDEWAYS else size

    @classmethod
    def open(cls, stream: BinaryIO) -> "DeepTiff | None":
        """None for ordinary samples of up to eight bits."""
        from tifffile import TiffFile

        page = TiffFile(stream, name="image.tif").pages.first
        grey = page.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO)
        ordinary = np.max(page.bitspersample) <= 8 and page.sampleformat == 1
        return None if ordinary and not (grey and page.samplesperpixel > 1) else cls(page)

    def samples(self, name: object) -> Samples:
        """Decode it."""
        page, kind = self._page, self._page.photometric
        if kind not in _COLOURS or page.dtype is None or page.dtype.kind == "c":
            raise CacError(f"{name}: its samples are not grey, RGB or CMYK. Save it again as RGB.")
        separate = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        planes = np.moveaxis(separate, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        planes = planes.view(np.uint8) if planes.dtype == bool else planes
        extra = page.extrasamples[0] if page.extrasamples else None
        has_alpha = extra in (_PREMULTIPLIED, _STRAIGHT)
        colour, alpha = _split(_upright(planes, self._orientation), _COLOURS[kind], has_alpha)
        if kind == _PALETTE:
            return Samples(page.colormap.T[colour[..., 0]], None, 16)
        bits = int(np.max(page.bitspersample))
        return Samples(colour, alpha, bits, kind == _WHITE_IS_ZERO, extra == _PREMULTIPLIED)
