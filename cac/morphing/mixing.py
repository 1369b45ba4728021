"""The weighted sum of any number of pictures, taken one at a time."""

import numpy as np

from cac.arrays import Floats, Pixels, Size
from cac.imaging.colour import to_linear, to_srgb
from cac.kernels import kernel

_LIGHT = to_linear(np.arange(256) / 255).astype(np.float32)
_STEPS = 16383  # of light, fine enough to tell the darkest levels apart
_LEVELS = (255 * to_srgb(np.arange(_STEPS + 1) / _STEPS)).astype(np.float32)
_STORED = np.arange(256, dtype=np.float32)


def positive_shares(weights: Floats) -> Floats:
    """The nearest mixture that exaggerates nothing: the positive weights, summing to one."""
    shares = np.maximum(weights, 0)
    return shares / shares.sum()


class PictureSum:
    """Shares are mixed in linear light. Whatever a weight has beyond its share is added in
    stored values, where a difference looks as large in the dark as in the light."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._light, self._beyond = np.zeros((2, size[0] * size[1], 4), np.float32)

    def add(self, picture: Pixels, share: float) -> None:
        """Count in an RGBA picture."""
        if share:
            _add(picture.reshape(-1, 4), _LIGHT, share, self._light)

    def exaggerate(self, cut_out: Pixels, weight: float) -> None:
        """Add so much of an object's difference from the mixture."""
        _add(cut_out.reshape(-1, 4), _STORED, weight, self._beyond)

    def pixels(self, exaggerated: Pixels | None = None) -> Pixels:
        """The RGBA sum. The matte `exaggerated` says where it goes beyond the mixture."""
        picture = np.empty((len(self._light), 4), np.uint8)
        where = np.zeros(len(picture), np.uint8) if exaggerated is None else exaggerated.ravel()
        _finish(self._light, self._beyond, where, _LEVELS, picture)
        return picture.reshape(*self._size[::-1], 4)


@kernel
def _add(picture: Pixels, values: Floats, weight: float, sums: Floats) -> None:
    for i in range(len(picture)):
        cover = np.float32(weight / 255) * np.float32(picture[i, 3])
        for c in range(3):
            sums[i, c] += cover * values[picture[i, c]]
        sums[i, 3] += cover


@kernel
def _finish(light: Floats, beyond: Floats, where: Pixels, levels: Floats, picture: Pixels) -> None:
    for i in range(len(picture)):
        alpha = min(255 * light[i, 3] + 0.5, 255.0)
        scale = _STEPS / light[i, 3] if alpha >= 1 else 0.0
        for c in range(3):
            level = levels[min(int(light[i, c] * scale + 0.5), _STEPS)]
            if where[i] and scale:
                level += where[i] / 255 * (beyond[i, c] - level * beyond[i, 3])
            picture[i, c] = min(max(level + 0.5, 0.0), 255.0)
        picture[i, 3] = alpha
