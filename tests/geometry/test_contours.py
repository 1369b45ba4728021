import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cac.errors import CacError
from cac.geometry import contours
from tests.geometry import references

seeds = st.integers(0, 10_000)
L_SHAPE = np.array([(0.0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])


@given(seeds, st.sampled_from([0, 1e9]))
def test_area_is_exact_far_from_the_origin_and_signed_by_winding(seed, offset):
    polygon = references.star(seed) + offset
    assert contours.signed_area(polygon) == pytest.approx(references.area(polygon), rel=1e-12)
    assert contours.signed_area(polygon[::-1]) == pytest.approx(-references.area(polygon))


def test_centroid_weighs_area_and_not_vertices():
    assert_allclose(contours.centroid(L_SHAPE), (5 / 6, 5 / 6))
    assert_allclose(contours.centroid(L_SHAPE[::-1] + 10), (65 / 6, 65 / 6))


def test_the_moment_of_inertia_is_about_the_centroid():
    # Three unit squares: each one's own sixth, and its area times its squared offset.
    offsets = np.array([(0.5, 0.5), (1.5, 0.5), (0.5, 1.5)]) - 5 / 6
    assert contours.moments(L_SHAPE + 1e6)[2] == pytest.approx(3 / 6 + np.square(offsets).sum())


def test_points_are_placed_by_distance_along_the_polygon():
    assert_allclose(contours.arc_lengths(L_SHAPE), [0, 2, 3, 4, 5, 6, 8])
    assert_allclose(contours.resample(L_SHAPE, 4), [(0, 0), (2, 0), (1, 1), (0, 2)])
    assert_allclose(contours.points_along(L_SHAPE, [-1 / 8, 1, 9 / 8]), [(0, 1), (0, 0), (1, 0)])


def test_crossings_agree_with_the_reference():
    random = np.random.default_rng(0)
    polygons = [random.normal(size=(random.integers(3, 7), 2)) for _ in range(300)]
    expected = [references.crosses(polygon) for polygon in polygons]
    assert 50 < sum(expected) < 250
    assert [contours.crosses_itself(polygon) for polygon in polygons] == expected


def test_points_on_one_slanted_line_do_not_cross():
    for angle in np.linspace(0.1, 1.4, 40):
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        assert not contours.crosses_itself(contours.resample(L_SHAPE, 200) @ turn * 97.3)


@pytest.mark.parametrize("values", ["cage", [(0, 1), (2,)], {"x": 1}, None])
def test_what_is_not_an_array_of_points_is_named(values):
    with pytest.raises(CacError, match="pins must be an"):
        contours.as_points(values, "pins")
