"""The tags of PNG and AVIF files that Pillow does not report, or not before it has decoded them."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image

from cac.imaging.cicp import Cicp

_ORIENTING_TEXTS = (b"Raw profile type exif", b"XML:com.adobe.xmp", b"exif")


def _png_chunks(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The kind of each chunk, and the start of its content."""
    stream.seek(at := 8)
    while len(start := stream.read(40)) >= 8 and start[4:8] != b"IEND":
        yield start[4:8], start[8:]
        stream.seek(at := at + 12 + int.from_bytes(start[:4]))


def may_be_turned(png: BinaryIO) -> bool:
    """Whether a PNG has a chunk that can hold an orientation, before or after its pixels."""
    return any(
        kind == b"eXIf" or (kind.endswith(b"Xt") and start.startswith(_ORIENTING_TEXTS))
        for kind, start in _png_chunks(png)
    )


def _boxes(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The kind and content of each box of ISO 14496-12."""
    stream = io.BytesIO(content)
    while len(start := stream.read(8)) == 8:
        size = int.from_bytes(start[:4])
        size = int.from_bytes(stream.read(8)) - 8 if size == 1 else size
        yield start[4:], stream.read(size - 8 if 8 <= size <= len(content) else -1)


def _primary_properties(avif: bytes) -> list[tuple[bytes, bytes]]:
    """The boxes that describe the picture itself, and not its alpha, thumbnail or gain map."""
    meta = dict(_boxes(dict(_boxes(avif)).get(b"meta", b"")[4:]))
    parts = dict(_boxes(meta.get(b"iprp", b"")))
    if not (b"pitm" in meta and parts.keys() >= {b"ipco", b"ipma"}):
        return []
    properties, links = list(_boxes(parts[b"ipco"])), io.BytesIO(parts[b"ipma"])
    version, flags, _ = struct.unpack(">B2xBI", links.read(8))
    width = 1 + flags % 2
    while item := links.read(4 if version else 2):
        places = [int.from_bytes(links.read(width)) for _ in range(int.from_bytes(links.read(1)))]
        if int.from_bytes(item) == int.from_bytes(meta[b"pitm"][4:]):
            wanted = {place % 2 ** (8 * width - 1) for place in places}  # less the "essential" bit
            return [box for place, box in enumerate(properties, 1) if place in wanted]
    return []


def _stated_cicp(picture: Image.Image, stream: BinaryIO) -> Cicp | None:
    if picture.format == "PNG":
        for kind, start in _png_chunks(stream):
            if kind in (b"cICP", b"IDAT"):
                return Cicp(start[0], start[1], bool(start[3])) if kind == b"cICP" else None
    if picture.format == "AVIF":
        stream.seek(0)
        for kind, content in _primary_properties(stream.read()):
            if kind == b"colr" and content.startswith(b"nclx"):
                return Cicp(*struct.unpack_from(">2H", content, 4))
    if tag := picture.info.get("nclx_profile"):
        return Cicp(tag["color_primaries"], tag["transfer_characteristics"])
    return None


def colour_tag(picture: Image.Image, stream: BinaryIO) -> Cicp | bytes | None:
    """What the picture's samples mean: by CICP, by an ICC profile, or None for sRGB."""
    cicp, icc = _stated_cicp(picture, stream), picture.info.get("icc_profile")
    if icc and not (cicp and (cicp.is_hdr or picture.format == "PNG")):
        # LittleCMS would show an HDR profile's picture dark, but the profile names its code points.
        named = icc.partition(b"cicp\0\0\0\0")[2][:2]
        return Cicp(named[0], named[1]) if len(named) == 2 and Cicp(0, named[1]).is_hdr else icc
    return None if cicp is None or cicp.is_srgb else cicp
