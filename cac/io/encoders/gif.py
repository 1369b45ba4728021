"""GIF, with one palette for each morph.

A picture cannot make a pixel clear again. So opaque frames store what changes, and a frame with
clear pixels stores its object, which is wiped before the next.
"""

import struct
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
from PIL import GifImagePlugin, Image

from cac.arrays import Pixels
from cac.io.encoders.encoder import AnimationFrame, ChangeEncoder, Delays, changed_area
from cac.io.encoders.palette import TRANSPARENT, Palette

_LOOP_FOR_EVER = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_KEEP, _WIPE, _HAS_TRANSPARENCY = 1 << 2, 2 << 2, 1
_Encoded = tuple[bytes, Pixels, Palette, bool]  # the picture, the whole frame, and if any is clear


def _stored(indices: Pixels, under: Pixels | None, palette: Palette) -> bytes:
    """The picture of where a frame differs from what lies under it."""
    rows, columns = area = changed_area(indices, under)
    part = indices[area]
    # Gaps shorten runs of one colour, so they only pay where there are few runs.
    if under is not None:
        gapped = np.where(part == under[area], np.uint8(TRANSPARENT), part)
        part = min(part, gapped, key=lambda own: np.count_nonzero(own[:, 1:] != own[:, :-1]))
    picture = Image.fromarray(part)
    picture.putpalette(palette.colours.tobytes().ljust(3 * 256, b"\0"))
    parts = GifImagePlugin.getdata(picture, (columns.start, rows.start), include_color_table=True)
    stored = b"".join(parts)
    parts.clear()  # Pillow keeps the list on a class, which only a full collection would free
    return stored


class GifEncoder(ChangeEncoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("wb"))
        self.delays = Delays(self.settings.fps, 100)
        self._waiting: tuple[_Encoded, int] | None = None
        self._file.write(b"GIF89a" + struct.pack("<2H3B", *self.size, 0x70, 0, 0) + _LOOP_FOR_EVER)

    def preview(self, pictures: Iterable[AnimationFrame]) -> None:
        self._palette = Palette(picture.pixels for picture in pictures)

    def encode(self, pixels: Pixels, before: Pixels | None) -> _Encoded:
        indices = self._palette.indices(pixels)
        under = None if before is None else self._palette.indices(before)
        is_clear = indices.max() == TRANSPARENT
        if under is not None and (is_clear or under.max() == TRANSPARENT):
            under = np.full_like(indices, TRANSPARENT)
        return _stored(indices, under, self._palette), indices, self._palette, bool(is_clear)

    def show(self, encoded: _Encoded, delay: int) -> None:
        self._write_waiting(wipe=encoded[3])
        self._waiting = encoded, delay

    def _write_waiting(self, wipe: bool) -> None:
        """Write the last picture, now that it is known whether the next needs a clear screen."""
        if self._waiting:
            (stored, indices, palette, is_clear), delay = self._waiting
            if wipe and not is_clear:
                stored = _stored(indices, None, palette)
            flags = (_WIPE if wipe or is_clear else _KEEP) | _HAS_TRANSPARENCY
            self._file.write(b"\x21\xf9\x04" + struct.pack("<BHBx", flags, delay, TRANSPARENT))
            self._file.write(stored)

    def finish(self) -> None:
        self._write_waiting(wipe=False)
        self._file.write(b";")
