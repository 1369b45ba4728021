"""The kernels against slow references."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

from cac.geometry.contours import resample
from cac.priors.chan_vese import LevelSet
from cac.priors.examples import ellipse
from cac.priors.fields import CENTRE, GRID
from cac.priors.model import ShapeModel, learn_model
from cac.priors.outline import MaskOutline, values_at, zero_level
from cac.priors.projection import Freedom, Projection, grid_map, image_map, mapped

poses = st.tuples(
    st.sampled_from([1.0, -1.0]),
    st.floats(-200, 200),
    st.floats(-200, 200),
    st.floats(-3, 3),
    st.floats(-7, 7),
).map(np.array)


def disc(radius):
    y, x = np.mgrid[:GRID, :GRID] - CENTRE
    return (radius - np.hypot(x, y)).astype(np.float32)


@given(poses)
def test_a_pose_mirrors_then_scales_and_turns_clockwise(state):
    flip, x, y, log_scale, angle = state
    points = np.random.default_rng(0).uniform(0, GRID, (5, 2))
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    expected = ((points - CENTRE) * (flip, 1)) @ turn.T * math.exp(log_scale) + (x, y)
    np.testing.assert_allclose(mapped(image_map(state), points), expected, atol=1e-8)
    np.testing.assert_allclose(mapped(grid_map(state), expected), points, atol=1e-8)


def test_distances_are_bilinear_inside_the_grid_and_keep_falling_outside():
    random = np.random.default_rng(0)
    field, points = random.normal(size=(20, 30)).astype(np.float32), random.uniform(0, 19, (99, 2))
    expected = ndimage.map_coordinates(field, points.T[::-1], order=1)
    np.testing.assert_allclose(values_at(field, points), expected, atol=1e-5)
    assert values_at(field, np.array([[-3.0, -4.0]])) == pytest.approx(field[0, 0] - 5)


@pytest.mark.parametrize("scale", [0.8, 1.0, 1.7])
def test_dissimilarity_is_the_sum_of_both_mean_distances(scale):
    model = ShapeModel("disc", disc(20)[..., None])
    projection = Projection(model, np.array([1, 60, 66, math.log(scale), 0.4]), Freedom())
    outline = MaskOutline(ellipse(45, 24))
    rings = projection.outlines[0], zero_level(ndimage.gaussian_filter(outline.distances, 1))[0]
    apart = cdist(*(resample(ring, 1000) for ring in rings))
    expected = apart.min(axis=0).mean() + apart.min(axis=1).mean()
    assert projection.dissimilarity(outline) == pytest.approx(expected, rel=0.04)


def test_modes_reproduce_the_covariance_of_the_shapes():
    random = np.random.default_rng(0)
    ramps = np.mgrid[:GRID, :GRID] / GRID
    shapes = (disc(25) + np.tensordot(random.normal(size=(9, 2)), ramps, 1)).astype(np.float32)
    model = learn_model("", shapes, order=21, variance=1)
    assert model.order == 2
    assert sum(model.explained) == pytest.approx(1)
    np.testing.assert_allclose(model.mean, shapes.mean(axis=0), atol=1e-4)
    modes = model.field[::19, ::19, 1:].reshape(-1, 2)
    expected = np.cov(shapes[:, ::19, ::19].reshape(9, -1).T)
    np.testing.assert_allclose(modes @ modes.T, expected, atol=1e-4)


def test_projection_recovers_the_pose_and_modes_of_a_shape_from_the_model(swimming):
    model = swimming["shark"]
    state = np.zeros(5 + model.order)
    state[:7] = 1, 150, 140, math.log(2.5), 0.3, 1.2, -0.8
    true = Projection(model, state, Freedom())
    outline = MaskOutline(true.add_to(np.zeros((300, 300), np.float32)) > 0)
    start = np.append(np.add(state[:5], (0, 5, -4, 0.05, -0.06)), np.zeros(model.order))
    reaches = 2.5 * np.array([8, 6, 5, 4, 3, 2, 2, 1, 1, 1])
    found = Projection(model, start, Freedom()).refined(outline.samples(256, 2), outline, reaches)
    assert (np.abs(found.state - state)[1:7] < [1, 1, 0.02, 0.02, 0.3, 0.3]).all()
    assert found.dissimilarity(outline) < 0.8


def test_the_descent_reaches_the_least_energy():
    random = np.random.default_rng(0)
    evidence, shape = random.normal(0, 4, (12, 14)), random.uniform(size=(12, 14))

    def energy(inside):
        dx = np.diff(inside, axis=1, append=inside[:, -1:])
        dy = np.diff(inside, axis=0, append=inside[-1:])
        return (1.8 * np.hypot(dx, dy) - evidence * inside + 2 * (inside - shape) ** 2).sum()

    level_sets = LevelSet(evidence > 0), LevelSet(evidence < 0)
    for level_set in level_sets:
        level_set.descend(evidence, 500, 2.0, shape)
    best = level_sets[0].inside.astype(float)
    np.testing.assert_allclose(level_sets[1].inside, best, atol=1e-3)
    for cell in np.eye(best.size).reshape(-1, *best.shape):
        for step in (-0.03, 0.03):
            assert energy(np.clip(best + step * cell, 0, 1)) > energy(best) - 1e-4
