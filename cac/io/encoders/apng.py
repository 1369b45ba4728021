"""Animated PNG: lossless, with full alpha."""

import struct
from contextlib import ExitStack

import numpy as np

from cac.io.encoders import png
from cac.io.encoders.encoder import AnimationFrame, Delays, Encoder

_TICKS_A_SECOND = 1000
_KEEP, _REPLACE = 0, 0  # a frame stays until the next one replaces it, alpha included


class ApngEncoder(Encoder):
    def open(self, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("wb"))
        self._delays = Delays(self.settings.fps, _TICKS_A_SECOND)
        self._frames = self._chunks = 0
        self._write_header()

    def _write_header(self) -> None:
        looping = png.chunk(b"acTL", struct.pack(">2I", self._frames, 0))
        self._file.write(png.header(self.size, 3 + self.alpha) + looping)

    def _write_numbered(self, kind: bytes, content: bytes) -> None:
        self._file.write(png.chunk(kind, struct.pack(">I", self._chunks) + content))
        self._chunks += 1

    def pack(self, picture: AnimationFrame) -> bytes:
        pixels = picture.pixels
        if self.alpha and pixels.shape[2] == 3:
            pixels = np.pad(pixels, [(0, 0), (0, 0), (0, 1)], constant_values=255)
        return png.compress(pixels)

    def write(self, packed: bytes, repeats: int, key: bool) -> None:
        for delay in self._delays.next(repeats, key):
            control = (*self.size, 0, 0, delay, _TICKS_A_SECOND, _KEEP, _REPLACE)
            self._write_numbered(b"fcTL", struct.pack(">4I2H2B", *control))
            if self._frames:
                self._write_numbered(b"fdAT", packed)
            else:
                self._file.write(png.chunk(b"IDAT", packed))
            self._frames += 1

    def finish(self) -> None:
        self._file.write(png.chunk(b"IEND"))
        self._file.seek(0)
        self._write_header()
