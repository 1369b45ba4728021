"""What matching a point of one outline to a point of another costs.

Outlines are complex numbers here, centred and scaled to a radius of about 1.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Points
from cac.correspondence.rings import Pose
from cac.geometry.contours import resample

_DESCRIBED_POINTS = 1024
_PLACE_WEIGHT = 2.0
# (length over which the outline is smoothed, weight)
_DIRECTIONS = ((0.02, 0.1), (0.1, 0.15))
_BENDS = ((0.03, 1.2), (0.08, 1.8), (0.2, 1.5), (0.4, 0.6))


class Features(NamedTuple):
    """Each row describes all the points. The cost is the squared distance between columns."""

    turning: Array
    """Complex: place, then directions. They turn with the object."""
    steady: Floats
    """How sharply the outline bends, at several scales."""

    @property
    def places(self) -> Array:
        """Where the points are."""
        return self.turning[0] / math.sqrt(_PLACE_WEIGHT)

    def at(self, fractions: Floats) -> "Features":
        """The features at these fractions of the perimeter."""
        count = self.steady.shape[1]
        nearest = np.rint(fractions * count).astype(int) % count
        return Features(self.turning[:, nearest], self.steady[:, nearest])

    def blurred(self, count: int) -> "Features":
        """`count` even samples, each a mean, so that it matters little where they fall."""
        reach = self.steady.shape[1] // count
        windows = np.arange(count)[:, None] * self.steady.shape[1] // count + np.arange(
            -reach, reach + 1
        )
        return Features(*(rows.take(windows, axis=1, mode="wrap").mean(axis=2) for rows in self))

    def moved_to(self, places: Array) -> "Features":
        """The same features, with the points somewhere else."""
        return Features(
            np.vstack([math.sqrt(_PLACE_WEIGHT) * places, self.turning[1:]]), self.steady
        )


def describe(outline: Array) -> Features:
    """The features of a closed outline whose points are evenly spaced."""
    steps = np.roll(outline, -1) - np.roll(outline, 1)
    spacing = abs(steps).mean() / 2
    spectrum, waves = np.fft.fft(steps / (2 * spacing)), np.fft.fftfreq(len(outline), spacing)

    def heading(length: float) -> Array:
        return np.fft.ifft(spectrum * np.exp(-0.5 * (math.tau * waves * length) ** 2))

    def bend(length: float) -> Floats:
        smooth, reach = heading(length / 2), max(1, round(length / spacing))
        ahead, behind = np.roll(smooth, -reach), np.roll(smooth, reach)
        # How far the outline stands out from its chord: unlike an angle, it never wraps round.
        chord = ahead + behind + 0.1 * smooth
        return ((ahead - behind) * chord.conj()).imag / (abs(chord) + 1e-9)

    turning = [math.sqrt(weight) * heading(length) for length, weight in _DIRECTIONS]
    steady = [math.sqrt(weight) * bend(length) for length, weight in _BENDS]
    return Features(np.array([outline, *turning]), np.array(steady)).moved_to(outline)


def features_of(outline: Points, pose: Pose) -> Features:
    """The features of an outline in this pose."""
    return describe(pose.units(resample(outline, _DESCRIBED_POINTS)))


class Costs:
    """The table of costs between two outlines, for any rotation of the first."""

    def __init__(self, first: Features, second: Features) -> None:
        norms_a, norms_b = (
            ((abs(side.turning) ** 2).sum(0) + (side.steady**2).sum(0)).astype(np.float32)
            for side in (first, second)
        )
        self._steady = norms_a[:, None] + norms_b
        for row_a, row_b in zip(first.steady, second.steady, strict=True):
            self._steady -= np.outer(2 * row_a.astype(np.float32), row_b.astype(np.float32))
        self._turning = np.zeros(self._steady.shape, np.complex64)
        for row_a, row_b in zip(first.turning, second.turning, strict=True):
            self._turning += np.outer(
                2 * row_a.conj().astype(np.complex64), row_b.astype(np.complex64)
            )

    def turned(self, angle: float) -> Floats:
        """The (N, M) costs once the first outline is turned by `angle`."""
        cosine, sine = math.cos(angle), math.sin(angle)
        return self._steady - cosine * self._turning.real - sine * self._turning.imag

    def best_angle(self, rows: Array, columns: Array) -> float:
        """The rotation at which these cells cost least."""
        return float(np.angle(self._turning[rows, columns].sum()))
