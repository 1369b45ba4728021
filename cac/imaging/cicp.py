"""sRGB from colours tagged with the code points of ITU-T H.273, HDR included."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Pixels
from cac.imaging.colour import to_linear, to_srgb

_SRGB, _PQ, _HLG = 1, 16, 18
_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_NTSC = (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)
_PRIMARIES = {
    _SRGB: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    5: ((0.640, 0.330), (0.290, 0.600), (0.150, 0.060)),
    6: _NTSC,
    7: _NTSC,
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    11: _P3,
    12: _P3,
}
_D65 = 0.3127, 0.3290
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}  # viewers show the other SDR curves as sRGB's
_PAPER_WHITE = 203  # cd/m² of diffuse white in HDR, by ITU-R BT.2408
_HLG_PEAK, _HLG_GAMMA = 1000, 1.2
_KNEE = 0.9  # light above this is compressed, so that highlights keep their hue and order
_STEPS = 2**16 - 1
_ROWS_AT_ONCE = 64


class Cicp(NamedTuple):
    """A file's colour tag."""

    primaries: int
    transfer: int
    full_range: bool = True

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    @property
    def is_srgb(self) -> bool:
        """Whether the samples can be shown as they are."""
        plain = self.primaries == _SRGB or self.primaries not in _PRIMARIES
        return plain and self.full_range and not self.is_hdr and self.transfer not in _GAMMAS


def _to_xyz(primaries: int) -> Floats:
    x, y = np.array([*_PRIMARIES.get(primaries, _PRIMARIES[_SRGB]), _D65]).T
    xyz = np.array([x, y, 1 - x - y]) / y
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])


def _light(signal: Floats, transfer: int) -> Floats:
    """Linear light, in which white is 1. HLG's is the scene's, in which its peak is 1."""
    if transfer == _PQ:
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        return ratio ** (8192 / 1305) * 10_000 / _PAPER_WHITE
    if transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    return signal ** _GAMMAS[transfer] if transfer in _GAMMAS else to_linear(signal)


def cicp_to_srgb(samples: Array, tag: Cicp) -> Pixels:
    """RGB from uint8 or uint16 samples with one or three channels."""
    signal = np.linspace(0, 1, np.iinfo(samples.dtype).max + 1)
    if not tag.full_range:
        signal = ((signal * 255 - 16) / 219).clip(0, 1)
    decoded = _light(signal, tag.transfer).astype(np.float32)
    encoded = np.rint(255 * to_srgb(np.linspace(0, 1, _STEPS + 1))).astype(np.uint8)
    xyz = _to_xyz(tag.primaries)
    mixes = np.vstack([np.linalg.solve(_to_xyz(_SRGB), xyz), xyz[1]]).astype(np.float32)
    samples = np.broadcast_to(samples, (*samples.shape[:2], 3))
    pixels = np.empty(samples.shape, np.uint8)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        red, green, blue = decoded[np.moveaxis(samples[rows], 2, 0)]
        mixed = np.array([r * red + g * green + b * blue for r, g, b in mixes])
        light, luminance = mixed[:3], mixed[3]
        if tag.transfer == _HLG:
            light *= luminance ** (_HLG_GAMMA - 1) * (_HLG_PEAK / _PAPER_WHITE)
        if tag.is_hdr:
            over = np.maximum(light.max(axis=0) - _KNEE, 0)
            light *= (_KNEE + over / (1 + over / (1 - _KNEE))) / (_KNEE + over)
        pixels[rows] = np.moveaxis(
            encoded[np.rint(light.clip(0, 1) * _STEPS).astype(np.uint16)], 0, 2
        )
    return pixels
