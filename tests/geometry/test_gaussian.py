import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from cac.geometry.gaussian import slopes, smoothed


@pytest.mark.parametrize("count", [1, 3, 50, 3000])
@pytest.mark.parametrize("deviation", [0.1, 1.0, 7.3])
@pytest.mark.parametrize(("closed", "mode"), [(True, "wrap"), (False, "nearest")])
def test_a_curve_is_smoothed_as_scipy_does(count, deviation, closed, mode):
    points = np.random.default_rng(count).normal(size=(count, 2))
    wanted = ndimage.gaussian_filter1d(points, deviation, axis=0, mode=mode)
    assert_allclose(smoothed(points, deviation, closed=closed), wanted, atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (70, 61)])
@pytest.mark.parametrize("deviation", [0.8, 2.4])
def test_slopes_are_scipys(shape, deviation):
    plane = np.random.default_rng(0).uniform(0, 255, shape)
    wanted = ndimage.gaussian_gradient_magnitude(plane, deviation)
    assert_allclose(slopes(plane, deviation), wanted, atol=1e-3)
