"""PNG, written for speed: one fixed row filter, then the quickest compressor for the picture.

Pillow's encoder would slow a set of steps by over 5% (`benchmarks/libraries.py`).
"""

import struct
import zlib
from pathlib import Path

import numpy as np
from imagecodecs import deflate_encode, zlibng_encode

from cac.arrays import Array, Size
from cac.imaging.colour import without_hidden_colours
from cac.imaging.resize import size_of

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by number of channels
_FILTER_UP = 2
_MOSTLY_PLAIN = 0.25  # the share of bytes that differ from the row above


def chunk(kind: bytes, content: bytes = b"") -> bytes:
    """One chunk, with its length and checksum."""
    check = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(content)), kind, content, struct.pack(">I", check)])


def header(size: Size, channels: int) -> bytes:
    """What every PNG starts with."""
    fields = struct.pack(">2I5B", *size, 8, _COLOUR_TYPES[channels], 0, 0, 0)
    return _SIGNATURE + chunk(b"IHDR", fields)


def compress(pixels: Array) -> bytes:
    """The content of the data chunk for uint8 pixels."""
    rows = without_hidden_colours(pixels).reshape(len(pixels), -1)
    filtered = np.empty((len(rows), rows.shape[1] + 1), np.uint8)
    filtered[:, 0] = _FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    # zlib-ng is three times as quick as libdeflate on plain backgrounds, and slower on photos.
    if np.count_nonzero(filtered) < _MOSTLY_PLAIN * filtered.size:
        return bytes(zlibng_encode(filtered, level=2))  # type: ignore[arg-type]
    return bytes(deflate_encode(filtered, level=1))  # type: ignore[arg-type]


# An empty private chunk. Its last capital tells editors that it is unsafe to copy.
_MARK = chunk(b"caCS")


def encode_png(image: Array, marked: bool = False) -> bytes:
    """The file for uint8 grey, RGB or RGBA pixels, or a bool mask."""
    pixels = np.atleast_3d(image * np.uint8(255) if image.dtype == np.bool_ else image)
    start = header(size_of(pixels), pixels.shape[2]) + _MARK * marked
    return b"".join([start, chunk(b"IDAT", compress(pixels)), chunk(b"IEND")])


def is_marked(path: Path) -> bool:
    """Whether a file was encoded with `marked`, and has gained nothing since, such as a caption."""
    with path.open("rb") as file:
        start = file.read(len(header((1, 1), 3) + _MARK))
        data = int.from_bytes(file.read(4))
    return start.endswith(_MARK) and path.stat().st_size == len(start) + data + 2 * len(_MARK)
