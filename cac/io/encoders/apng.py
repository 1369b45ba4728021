"""Animated PNG: lossless, with full alpha."""

import struct
from contextlib import ExitStack

import numpy as np

from cac.arrays import Pixels
from cac.io.encoders import png
from cac.io.encoders.encoder import ChangeEncoder, Delays, changed_area

_TICKS_A_SECOND = 1000
_KEEP, _REPLACE = 0, 0  # a frame stays until the next one replaces it, alpha included


class ApngEncoder(ChangeEncoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("wb"))
        self.delays = Delays(self.settings.fps, _TICKS_A_SECOND)
        self._frames = self._chunks = 0
        self._write_header()

    def _write_header(self) -> None:
        looping = png.chunk(b"acTL", struct.pack(">2I", self._frames, 0))
        self._file.write(png.header(self.size, 3 + self.alpha) + looping)

    def _write_numbered(self, kind: bytes, content: bytes) -> None:
        self._file.write(png.chunk(kind, struct.pack(">I", self._chunks) + content))
        self._chunks += 1

    def encode(self, pixels: Pixels, before: Pixels | None) -> tuple[tuple[int, ...], bytes]:
        rows, columns = changed_area(pixels, before)
        part = pixels[rows, columns]
        if self.alpha and part.shape[2] == 3:
            part = np.pad(part, [(0, 0), (0, 0), (0, 1)], constant_values=255)
        return (*part.shape[1::-1], columns.start, rows.start), png.compress(part)

    def show(self, encoded: tuple[tuple[int, ...], bytes], delay: int) -> None:
        place, content = encoded
        control = (*place, delay, _TICKS_A_SECOND, _KEEP, _REPLACE)
        self._write_numbered(b"fcTL", struct.pack(">4I2H2B", *control))
        if self._frames:
            self._write_numbered(b"fdAT", content)
        else:
            self._file.write(png.chunk(b"IDAT", content))
        self._frames += 1

    def finish(self) -> None:
        self._file.write(png.chunk(b"IEND"))
        self._file.seek(0)
        self._write_header()
