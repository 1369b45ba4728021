"""The contrast that a mixture of two images loses, and the gain that gives it back."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Pixels
from cac.imaging.colour import to_grey
from cac.morphing.render.blending import mixed_levels

SHARES = np.linspace(0, 1, 11, dtype=np.float32)
_MOST_GAIN = 1.0
_NOISE = 1.0  # levels of contrast that are not worth restoring


class Contrast(NamedTuple):
    """For evenly spaced shares of the second image, the gain and the object's mean colour."""

    table: Floats

    def at(self, share: float) -> tuple[float, tuple[float, float, float]]:
        """What to add to each colour's departure from the mean, and that mean."""
        gain, red, green, blue = (float(np.interp(share, SHARES, row)) for row in self.table)
        return gain, (red, green, blue)


UNCHANGED = Contrast(np.zeros((4, len(SHARES))))


def measure_contrast(a: Pixels, b: Pixels, ends: tuple[Pixels, Pixels]) -> Contrast:
    """The gains for an object of which `a` and `b` are (N, 3) colours at matching points halfway.

    They are (11, N, 3) if they change with the `SHARES`.

    Unrelated details cancel in a mixture. The gain brings its spread of grey levels back to the
    level between the two ends', so it is nil where the images agree. `ends` are colours taken
    evenly from each object in its own shape, in which its bright and dark parts have other areas.
    """
    if min(a.shape[-2], *map(len, ends)) < 2:
        return UNCHANGED
    first, second = (np.broadcast_to(side, (len(SHARES), *a.shape[-2:])) for side in (a, b))
    mixtures = np.array(list(map(mixed_levels, first, second, SHARES.tolist())))
    means, spreads = mixtures.mean(axis=1, keepdims=True), _spread(mixtures)
    reshaping = (_spread(ends[0]) + _spread(ends[1])) / (spreads[0] + spreads[-1])
    wanted = (1 - SHARES) * spreads[0] + SHARES * spreads[-1]
    wanted *= 1 + 4 * SHARES * (1 - SHARES) * np.clip(reshaping - 1, 0, 0.2)
    gains = np.clip(wanted / spreads - 1, 0, _MOST_GAIN)
    # Colours that reach black or white take no more gain, so the others need a little extra.
    departures = mixtures - means
    steps = (departures + to_grey(departures)[..., None]) / 2
    reached = _spread((mixtures + gains[:, None, None] * steps).clip(0, 255))
    gains = np.minimum(
        gains * np.clip((wanted - spreads) / (reached - spreads + 1e-3), 1, 1.5), _MOST_GAIN
    )
    return Contrast(np.vstack([gains, means[:, 0].T]))


def _spread(colours: Array) -> Floats:
    return to_grey(colours).std(axis=-1) + _NOISE
