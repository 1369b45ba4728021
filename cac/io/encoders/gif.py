"""GIF, with one palette for each morph and every frame cleared before the next."""

import struct
from collections.abc import Iterable
from contextlib import ExitStack

from PIL import GifImagePlugin, Image

from cac.io.encoders.encoder import AnimationFrame, Delays, Encoder
from cac.io.encoders.palette import TRANSPARENT, Palette

_LOOP_FOR_EVER = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_CLEAR_AFTERWARDS, _HAS_TRANSPARENCY = 2 << 2, 1


class GifEncoder(Encoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("wb"))
        self._delays = Delays(self.settings.fps, 100)
        self._file.write(b"GIF89a" + struct.pack("<2H3B", *self.size, 0x70, 0, 0) + _LOOP_FOR_EVER)

    def preview(self, pictures: Iterable[AnimationFrame]) -> None:
        self._palette = Palette(picture.pixels for picture in pictures)

    def pack(self, picture: AnimationFrame) -> bytes:
        indexed = Image.fromarray(self._palette.indices(picture.pixels))
        indexed.putpalette(self._palette.colours.tobytes().ljust(3 * 256, b"\0"))
        parts = GifImagePlugin.getdata(indexed, include_color_table=True)
        packed = b"".join(parts)
        parts.clear()  # Pillow keeps the list on a class, which only a full collection would free
        return packed

    def write(self, packed: bytes, repeats: int, key: bool) -> None:
        flags = _CLEAR_AFTERWARDS | _HAS_TRANSPARENCY if self.alpha else 0
        for delay in self._delays.next(repeats, key):
            self._file.write(b"\x21\xf9\x04" + struct.pack("<BHBx", flags, delay, TRANSPARENT))
            self._file.write(packed)

    def finish(self) -> None:
        self._file.write(b";")
