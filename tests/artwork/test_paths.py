"""The compiled operations on polylines, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from cac.morphing.artwork.paths import closed, distances_along, evenly, nearest, smoothed

pytestmark = pytest.mark.parametrize("count", [2, 3, 7, 500])


def walk(count, seed=0):
    return np.cumsum(np.random.default_rng(seed).normal(size=(count, 2)) @ [1, 1j])


def test_nearest_points(count):
    cloud, points = walk(count), walk(90, 1)
    gaps = np.abs(points[:, None] - cloud)
    distances, indices = nearest(points, cloud)
    assert np.allclose(distances, gaps.min(axis=1)) and (indices == gaps.argmin(axis=1)).all()


def test_even_spacing(count):
    line = np.repeat(walk(count), 2)[::-1]
    along = distances_along(line)
    assert np.allclose(evenly(line, 33), np.interp(np.linspace(0, along[-1], 33), along, line))
    assert (evenly(line[:2], count) == line[0]).all()


@pytest.mark.parametrize("is_closed", [False, True])
def test_smoothing(count, is_closed):
    def blurred(z):
        if is_closed:
            return closed(gaussian_filter1d(z[:-1], 2.5, mode="wrap"))
        return gaussian_filter1d(np.pad(z, 11, "reflect", reflect_type="odd"), 2.5)[11:-11]

    line = closed(walk(count)) if is_closed else walk(count)
    assert np.allclose(
        smoothed(line, 2.5, is_closed), blurred(line) + blurred(line - blurred(line))
    )
