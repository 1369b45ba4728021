import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, stats
from skimage.measure import points_in_poly

import cac
from cac.geometry.cages import contour_of, regular_cage
from cac.geometry.regions import fill_outlines
from cac.segmentation.descent import energy_gradient
from cac.segmentation.energies import ENERGIES, Energy, likelihood_map
from cac.segmentation.mixtures import NOISE, Gaussians
from tests.segmentation.scenes import (
    BOX,
    CIRCLE,
    SHAPE,
    X,
    Y,
    assert_sound,
    clover,
    dice,
    disc,
    photo,
    strokes,
)

each_energy = pytest.mark.parametrize("energy", list(ENERGIES))


def coverage(cage, fineness=12):
    """The share of each pixel inside the contour."""
    fine = (contour_of(cage) + 0.5) * fineness - 0.5
    filled = fill_outlines([fine], np.multiply(SHAPE, fineness))
    return filled.reshape(SHAPE[0], fineness, SHAPE[1], fineness).mean(axis=(1, 3))


@pytest.fixture(scope="module")
def nudged():
    """A cage across the object's edge, and its coverage with each coordinate moved each way."""
    cage = regular_cage(7, (84.3, 57.6), 35) + np.random.default_rng(0).normal(0, 3, (7, 2))
    nudges = 0.4 * np.eye(cage.size).reshape(-1, *cage.shape)
    return cage, [(coverage(cage + nudge), coverage(cage - nudge)) for nudge in nudges]


@each_energy
def test_the_gradient_matches_finite_differences_of_the_sum_over_pixels(energy, nudged):
    cage, pairs = nudged
    image = ndimage.gaussian_filter(photo(clover(), noise=30).astype(np.float32), (2, 2, 0))
    centres = np.column_stack([X.ravel(), Y.ravel()])
    inside = points_in_poly(centres, contour_of(cage)).reshape(SHAPE)
    # Few enough pixels that the energy fits its models to all of them.
    samples = [side & (X % 4 == 0) & (Y % 4 == 0) for side in (inside, ~inside)]
    features = ENERGIES[energy].features(image)
    as_object, as_background = (
        ENERGIES[energy].cost(features.reshape(X.size, -1), features[sample]).reshape(SHAPE)
        for sample in samples
    )

    def equation_10(covered):
        return (covered * as_object + (1 - covered) * as_background).sum()

    expected = np.array([(equation_10(more) - equation_10(less)) / 0.8 for more, less in pairs])
    gradient = energy_gradient(cage, likelihood_map(image, *samples, energy=energy))
    assert np.linalg.norm(gradient.ravel() - expected) < 0.02 * np.linalg.norm(expected)


def test_the_gaussian_cost_is_equation_9():
    sample = np.random.default_rng(0).normal(120, 20, (500, 1))
    pixels = np.arange(256.0)[:, None]
    expected = -stats.norm(sample.mean(), np.hypot(sample.std(), NOISE)).logpdf(pixels[:, 0])
    assert_allclose(ENERGIES["gaussian"].cost(pixels, sample), expected, rtol=1e-4)


def test_a_mixture_finds_its_components_and_its_density_is_equation_11():
    random = np.random.default_rng(0)
    means = np.array([(40, 200, 90), (120, 60, 70), (220, 180, 200)])
    sample = means[random.choice(3, 3000, p=(0.5, 0.3, 0.2))] + random.normal(0, 9, (3000, 3))
    mixture = Gaussians.fit(sample, 3)
    order = mixture.means[:, 0].argsort()
    assert_allclose(mixture.means[order], means, atol=1.5)
    assert_allclose(mixture.weights[order], (0.5, 0.3, 0.2), atol=0.03)
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    density = sum(w * stats.multivariate_normal(mean, cov).pdf(sample) for w, mean, cov in parts)
    assert_allclose(mixture.log_density(sample), np.log(density), rtol=1e-4)


@pytest.mark.parametrize("channels", [1, 3])
def test_the_histogram_cost_is_minus_log_of_a_distribution(channels):
    sample = np.repeat([40.0, 200], (300, 100))[:, None].repeat(channels, axis=1)
    common, rare, unseen = ENERGIES["histogram"].cost(
        np.outer([40, 200, 120], [1] * channels), sample
    )
    assert rare - common == pytest.approx(np.log(3), abs=0.01)
    assert rare + 5 < unseen < np.inf


@each_energy
@pytest.mark.parametrize(
    "seed",
    [
        {"circle": CIRCLE},
        {"box": BOX},
        {"circle": (80, 60, 0)},
        {"scribbles": strokes(green=(Y == 60) & (abs(X - 80) < 15))},
        {},
    ],
    ids=["circle", "box", "one pixel", "stroke", "none"],
)
def test_each_energy_finds_a_plain_object_from_each_seed(energy, seed):
    found = cac.segment(photo(clover()), energy=energy, **seed)
    assert_sound(found)
    assert dice(found.mask, clover()) > 0.98
    assert not found.doubtful


@each_energy
@pytest.mark.parametrize("channels", [1, 2, 5])
def test_any_number_of_channels(energy, channels):
    image = photo(clover(), inside=[170] * channels, outside=[80] * channels).squeeze()
    assert dice(cac.segment(image, circle=CIRCLE, energy=energy).mask, clover()) > 0.98


@pytest.mark.parametrize("energy", ["mean", "gaussian", "histogram", "mgm"])
@pytest.mark.parametrize("in_metres", [False, True])
def test_depth_alone_can_tell_the_object(energy, in_metres):
    image = photo(clover(), inside=(90, 90, 90, 70), outside=(90, 90, 90, 180))
    if in_metres:
        image = image / (255, 255, 255, 40)
    assert dice(cac.segment(image, box=BOX, energy=energy).mask, clover()) > 0.98


def test_a_mixture_separates_what_a_mean_cannot():
    stripes = photo(X // 3 % 2 == 0, inside=(220,) * 3, outside=(30,) * 3)
    image = np.where(clover()[..., None], stripes, photo(clover(), outside=(125,) * 3))
    assert dice(cac.segment(image, circle=CIRCLE, energy="mgm").mask, clover()) > 0.97
    assert dice(cac.segment(image, circle=CIRCLE, energy="mean").mask, clover()) < 0.8


@pytest.mark.parametrize("energy", ["auto", *ENERGIES])
def test_scribbles_hold_against_the_image(energy):
    green, red = disc(80, 60, 5) | disc(135, 60, 4), disc(62, 32, 4) | disc(90, 70, 0)
    found = cac.segment(photo(clover()), scribbles=strokes(green, red), box=BOX, energy=energy)
    assert_sound(found)
    assert found.mask[green].all()
    assert not found.mask[red].any()
    assert not found.matte[red].any()


def test_scribbles_move_the_contour_and_not_only_the_mask():
    green, red = (abs(Y - 60) < 4) & (X > 70) & (X < 145), disc(62, 30, 7)
    found = cac.segment(photo(clover()), scribbles=strokes(green, red), energy="mgm")
    inside = fill_outlines([found.contour], SHAPE)
    assert inside[green & ~clover()].mean() > 0.9
    assert inside[red].mean() < 0.1


def test_a_user_can_add_an_energy():
    class Blueness(Energy):
        def cost(self, pixels, sample):
            return np.abs(pixels[:, 2] - np.median(sample[:, 2]))

    image = photo(clover())
    image[..., 2] = photo(disc(80, 60, 25))[..., 2]
    assert dice(cac.segment(image, circle=CIRCLE, energy=Blueness()).mask, disc(80, 60, 25)) > 0.97


def test_an_energy_that_gives_no_numbers_is_named():
    class Broken(Energy):
        def cost(self, pixels, sample):
            return np.full(len(pixels), np.nan)

    with pytest.raises(cac.CacError, match=r"Broken\.cost"):
        cac.segment(photo(clover()), circle=CIRCLE, energy=Broken())


@each_energy
@pytest.mark.parametrize("noise", [0, 6])
def test_an_empty_image_is_never_a_quiet_success(energy, noise):
    image = photo(np.zeros(SHAPE, bool), noise=noise)
    for seed in ({"circle": CIRCLE}, {"box": BOX}, {"circle": (80, 60, 55)}):
        try:
            assert cac.segment(image, energy=energy, **seed).doubtful
        except cac.CacError as error:
            assert "no object" in str(error)


@each_energy
def test_an_object_may_touch_the_frame(energy):
    found = cac.segment(photo(disc(20, 100, 50)), box=(-30, 40, 80, 500), energy=energy)
    assert dice(found.mask, disc(20, 100, 50)) > 0.98


def test_mgm_reaches_the_papers_score_from_its_circles(data):
    from benchmarks.object_sets import read_cases

    cases = read_cases("weizmann", "held out")
    found = [cac.segment(case.image, energy="mgm", **case.seed("circle")) for case in cases]
    for result in found:
        assert_sound(result)
    assert np.mean([case.dice(f.mask) for case, f in zip(cases, found, strict=True)]) > 77.9
