"""Animated WebP. libwebp's own animation encoder holds every frame, so stills are joined here."""

import io
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from PIL import Image

from cac.arrays import Pixels
from cac.errors import CacError
from cac.io.encoders.encoder import ChangeEncoder, Delays, changed_area

_OPTIONS: dict[str, dict[str, Any]] = {
    "draft": {"quality": 70, "method": 0},
    "standard": {"quality": 88, "method": 2},
    "best": {"lossless": True, "quality": 25, "method": 1},
}
_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_NO_BLENDING = b"\x02"


def _chunk(kind: bytes, content: bytes) -> bytes:
    return kind + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def _numbers(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)


def _picture_chunks(still: bytes) -> Iterator[bytes]:
    start = 12
    while start < len(still):
        kind, length = struct.unpack_from("<4sI", still, start)
        end = start + 8 + length + length % 2
        if kind in (b"ALPH", b"VP8 ", b"VP8L"):
            yield still[start:end]
        start = end


class WebpEncoder(ChangeEncoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("wb"))
        self.delays = Delays(self.settings.fps, 1000, longest=0xFFFFFF)
        extent = _numbers(self.size[0] - 1, self.size[1] - 1)
        flags = struct.pack("<I", _ANIMATED | (_HAS_ALPHA if self.alpha else 0))
        clear_and_endless = bytes(6)
        self._file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", flags + extent))
        self._file.write(_chunk(b"ANIM", clear_and_endless))

    def encode(self, pixels: Pixels, before: Pixels | None) -> tuple[bytes, bytes]:
        rows, columns = changed_area(pixels, before, step=16)  # VP8's blocks, so none shimmers
        part, still = Image.fromarray(pixels[rows, columns]), io.BytesIO()
        part.save(still, "WEBP", **_OPTIONS[self.settings.quality])
        place = _numbers(columns.start // 2, rows.start // 2, part.width - 1, part.height - 1)
        return place, b"".join(_picture_chunks(still.getvalue()))

    def show(self, encoded: tuple[bytes, bytes], delay: int) -> None:
        place, content = encoded
        self._file.write(_chunk(b"ANMF", place + _numbers(delay) + _NO_BLENDING + content))
        if self._file.tell() >= 2**32:
            raise CacError("WebP files end at 4 GB. Lower 'frames' or 'size', or save as WebM.")

    def finish(self) -> None:
        length = self._file.tell() - 8
        self._file.seek(4)
        self._file.write(struct.pack("<I", length))
