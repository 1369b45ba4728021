import numpy as np
import pytest
from scipy.spatial import Delaunay

from cac.geometry.complex_plane import as_complex, as_real
from cac.morphing.mesh.cholesky import BlockPattern
from cac.morphing.mesh.delaunay import Triangulation
from cac.morphing.mesh.energy import add_derivatives, strain_energy
from cac.morphing.mesh.layout import lay_out, loop_keys
from cac.morphing.mesh.locating import barycentric
from cac.morphing.mesh.solver import ElasticMesh, Tethers, doubled_areas, safe_shares
from tests.correspondence.drawings import blob


def scattered(count, seed=0):
    mesh = Triangulation(2.0)
    mesh.insert(as_complex(np.random.default_rng(seed).uniform(-1.5, 1.5, (count, 2))))
    return mesh


def dense_matrix(pattern, triangles, blocks):
    matrix = np.zeros((len(pattern.diagonal), 2, len(pattern.diagonal), 2))
    for k, i, j in np.argwhere(pattern.slots >= 0):
        block = blocks[pattern.slots[k, i, j]].reshape(2, 2)
        matrix[triangles[k, i], :, triangles[k, j]] = block
        matrix[triangles[k, j], :, triangles[k, i]] = block.T
    return matrix.reshape(2 * len(matrix), -1)


class Strained:
    """A random mesh, stretched so that no part of its Hessian is dropped."""

    def __init__(self):
        rest, rng = scattered(25), np.random.default_rng(1)
        self.triangles = rest.triangles
        self.points = rest.points * (1.5 + 0.5j) + 0.2 * rest.points.conj() + 0.03 * rest.points**2
        self.rest, self.weights = rest.points, rng.uniform(1, 1.5, (len(self.triangles), 2))
        self.pattern = BlockPattern(self.triangles, len(self.points))
        gradients = ElasticMesh(self.rest, self.triangles)._gradients
        self.material = self.triangles, gradients, self.weights

    def energy(self, points):
        def sides(corners):
            return as_real(corners[self.triangles[:, 1:]] - corners[self.triangles[:, :1]])

        stretches = np.linalg.svd(np.linalg.solve(sides(self.rest), sides(points)))[1]
        return (self.weights[:, :1] * stretches**2 + self.weights[:, 1:] * 2 / stretches).sum()

    def derivatives(self, points):
        gradient, blocks = np.zeros_like(points), np.zeros((self.pattern.size, 4))
        modes = np.empty((4, 3), complex)
        add_derivatives(points, *self.material, self.pattern.slots, gradient, blocks, modes)
        return gradient.view(float), blocks

    def differences(self, function):
        steps = 1e-6 * np.eye(2 * len(self.points)).view(complex)
        return (
            np.array([function(self.points + s) - function(self.points - s) for s in steps]) / 2e-6
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_triangulation_is_qhulls(seed):
    mesh = scattered(300, seed)
    expected = Delaunay(as_real(mesh.points)).simplices
    assert set(map(frozenset, mesh.triangles)) == set(map(frozenset, expected))


def test_collinear_cocircular_and_repeated_points_leave_no_flat_triangle():
    mesh = Triangulation(2.0)
    grid = (np.arange(-7, 8)[:, None] + 1j * np.arange(-7, 8)).ravel() / 5
    numbers = mesh.insert(grid)
    assert np.array_equal(mesh.insert(grid[::-1], np.zeros(len(grid))), numbers[::-1])
    areas = doubled_areas(mesh.points, mesh.triangles) / 2
    assert areas.min() > 0.01
    assert areas.sum() == pytest.approx(16)


@pytest.mark.parametrize("seed", range(3))
def test_a_layout_has_an_edge_along_every_piece_of_the_outline(seed):
    outline = as_complex(blob(seed) - 128) / 80
    layout = lay_out([outline], np.array([0.1j]), 0.1, 5.0)
    assert np.isin(loop_keys(layout.rings[0]), loop_keys(layout.triangles)).all()
    assert np.array_equal(layout.points[layout.given()[0]], outline)
    assert layout.points[layout.pins] == 0.1j


def test_the_energy_and_its_derivatives_are_those_of_the_singular_values():
    case = Strained()
    assert strain_energy(case.points, *case.material) == pytest.approx(case.energy(case.points))
    assert strain_energy(case.points.conj(), *case.material) == np.inf
    gradient, blocks = case.derivatives(case.points)
    assert gradient == pytest.approx(case.differences(case.energy), rel=1e-5, abs=1e-4)
    hessian = case.differences(lambda points: case.derivatives(points)[0])
    assert dense_matrix(case.pattern, case.triangles, blocks) == pytest.approx(hessian, 1e-5, 1e-3)


def test_the_sparse_solution_is_the_dense_one():
    case = Strained()
    gradient, blocks = case.derivatives(case.points)
    blocks[case.pattern.diagonal] += (1, 0, 0, 1)
    expected = np.linalg.solve(dense_matrix(case.pattern, case.triangles, blocks), gradient)
    assert case.pattern.solve(blocks, gradient.view(complex)).view(float) == pytest.approx(expected)


def test_springs_that_ask_for_a_mirror_image_fold_nothing():
    rest = scattered(60)
    mesh = ElasticMesh(rest.points, rest.triangles)
    springs, weights = np.full(len(rest.points), 1e3), np.ones((len(rest.triangles), 2))
    moved = mesh.pulled(rest.points.conj(), springs, weights, 1e-3)
    assert doubled_areas(moved, rest.triangles).min() > 0
    assert abs(moved - rest.points.conj()).mean() < 0.8 * abs(2 * rest.points.imag).mean()


def test_only_vertices_near_a_fold_are_held_back():
    mesh = scattered(200)
    stages, steps = mesh.points[None], np.full((1, len(mesh.points)), 1e-4 + 0j)
    steps[0, 50] = 1
    shares = safe_shares(stages, steps, mesh.triangles, 0.3)
    before, after = (doubled_areas(p, mesh.triangles) for p in (stages, stages + shares * steps))
    assert (after >= 0.3 * before).all()
    assert shares[50] < 1
    assert np.mean(shares == 1) > 0.9


def test_points_are_located_in_their_triangles():
    mesh = scattered(40)
    points = np.append(np.random.default_rng(3).uniform(-1, 1, (200, 2)) @ [1, 1j], mesh.points)
    owners, shares = barycentric(np.append(points, 1e3), mesh.points, mesh.triangles)
    assert np.isnan(shares[-1]).all()
    assert shares[:-1].min() > -1e-8
    assert (mesh.points[mesh.triangles[owners]] * shares).sum(axis=1)[:-1] == pytest.approx(points)


def test_tethers_settle_where_the_whole_energy_is_least():
    rest, points = scattered(12), np.array([0.1 + 0.2j, -0.3 - 0.1j])
    mesh, weights = (
        ElasticMesh(rest.points, rest.triangles),
        np.full((len(rest.triangles), 2), 0.01),
    )
    owners, shares = barycentric(points, rest.points, rest.triangles)
    tethers = Tethers(owners, shares, points + 0.1, np.array([5.0, 2.0]))
    springs = np.where(np.arange(len(rest.points)) < 4, 100.0, 0)

    def energy(moved):
        slack = (moved[rest.triangles[owners]] * shares).sum(axis=1) - tethers.targets
        pulls = springs @ abs(moved - rest.points) ** 2 + tethers.springs @ abs(slack) ** 2
        return strain_energy(moved, mesh.triangles, mesh._gradients, weights) + pulls

    settled = mesh.pulled(rest.points, springs, weights, 1e-9, tethers)
    assert energy(settled) < energy(rest.points) - 0.01
    for step in np.vstack([np.eye(len(settled)) * way for way in (1, -1, 1j, -1j)]):
        assert energy(settled + 1e-4 * step) >= energy(settled)
