import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from cac.imaging.bilinear import read_at


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 100])
def test_planes_are_read_as_scipy_does(count):
    random = np.random.default_rng(count)
    planes = random.random((3, *random.integers(2, 30, 2)))
    places = random.uniform(-5, 35, (2, count))
    expected = [map_coordinates(plane, places[::-1], order=1, mode="nearest") for plane in planes]
    np.testing.assert_allclose(read_at(planes, places), expected, atol=1e-5)


def test_the_far_corner_of_a_wide_plane_and_nowhere_are_safe_to_read():
    plane = np.arange(2 * 9000.0).reshape(1, 2, 9000)
    places = np.array([[8999, np.inf, np.nan], [1, np.inf, np.nan]])
    assert read_at(plane, places).tolist() == [[17999, 17999, 0]]
