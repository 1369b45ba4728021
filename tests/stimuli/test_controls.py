import numpy as np
import pytest
from scipy import ndimage, stats
from skimage.transform import estimate_transform

import cac
from benchmarks.drawn_portraits import sitter
from cac.stimuli.controls import (
    _twins,
    diffeomorphic,
    diffeomorphic_map,
    phase_scrambled,
    symmetrised,
)

LUMA = [0.2126, 0.7152, 0.0722]
LEVELS = [0, 0.3, 0.5, 1, 1.3]


@pytest.fixture(scope="module")
def faces():
    return [sitter(number) for number in range(3)]


@pytest.fixture(scope="module")
def textures(faces):
    """Objects whose spectra differ a lot."""
    noise = np.random.default_rng(0).normal(size=faces[0].mask.shape)
    made = []
    for face, width in zip(faces, (0.5, 1, 3), strict=True):
        smooth = ndimage.gaussian_filter(noise, width)
        image = face.image * 0.7 + 30 + 14 * (smooth / smooth.std())[..., None]
        made.append(cac.segment(image.clip(0, 255).astype(np.uint8), mask=face.mask))
    return made


def steps(objects, **settings):
    a, b, c = cac.equalise_set(objects, **settings)
    morph = cac.Morph(a, b, background=128)
    return [(c.image, c.mask), *((morph.frame(t), morph.mask(t)) for t in LEVELS)]


def octaves(image, mask):
    """The mean amplitude in each octave, by the definition: the whole picture's transform."""
    grey = image[..., :3] @ LUMA
    amplitudes = abs(np.fft.fft2((grey - grey[mask].mean()) * mask)) / np.sqrt(mask.sum())
    rings = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, mask.shape[::-1])))
    return [amplitudes[(rings > f / 2) & (rings <= f)].mean() for f in 0.5 ** np.arange(1, 5)]


def spectral_spread(pictures):
    return abs(np.log(found := [octaves(*each) for each in pictures]) - np.log(found).mean(0)).max()


def histogram_gap(pictures, wanted):
    return max(stats.wasserstein_distance(image[mask] @ LUMA, *wanted) for image, mask in pictures)


def mean_histogram(objects):
    levels = [item.image[item.mask] @ LUMA for item in objects]
    weights = [np.full(len(each), 1 / len(each)) for each in levels]
    return np.concatenate(levels), None, np.concatenate(weights)


def test_every_step_has_the_mean_histogram(faces):
    assert histogram_gap([(f.image, f.mask) for f in faces], mean_histogram(faces)) > 10
    assert histogram_gap(steps(faces, equalise="histogram"), mean_histogram(faces)) < 0.4


def test_a_histogram_keeps_order_hue_and_background(faces):
    before, after = faces[0], cac.equalise_set(faces, equalise="histogram")[0]
    old, new = (item.image[before.mask].astype(float) for item in (before, after))
    assert stats.spearmanr(old @ LUMA, new @ LUMA)[0] > 0.999
    assert np.median(abs(np.diff(old) - np.diff(new))) <= 1
    assert np.array_equal(*(item.image[before.matte == 0] for item in (before, after)))


def test_a_histogram_takes_a_given_luminance_and_contrast(faces):
    for image, mask in steps(faces, equalise="histogram", object_luminance=120, object_contrast=30):
        assert stats.norm.fit(image[mask] @ LUMA) == pytest.approx((120, 30), abs=0.5)


def test_every_step_has_the_mean_spectrum(textures):
    given = [(item.image, item.mask) for item in textures]
    made = steps(textures, equalise="spectrum")
    assert spectral_spread(given) > 0.3 and spectral_spread(made) < 0.06
    mean = np.mean([octaves(*each) for each in given], axis=0)
    assert octaves(*made[0]) == pytest.approx(mean, rel=0.06)


def test_histogram_and_spectrum_hold_together(textures):
    made = steps(textures, equalise=["histogram", "spectrum"], look="grey")
    assert histogram_gap(made, mean_histogram(textures)) < 0.4 and spectral_spread(made) < 0.08


def pupils(image, near):
    """The darkest spots near these points."""
    dark = ndimage.gaussian_filter(image[..., :3] @ LUMA, 0.8)
    found = []
    for x, y in np.rint(near).astype(int):
        window = dark[y - 2 : y + 3, x - 2 : x + 3]
        found.append(
            np.add(ndimage.center_of_mass(window < window.min() + 12)[::-1], (x - 2, y - 2))
        )
    return np.array(found)


def test_two_landmarks_meet_in_every_step(faces):
    to = np.array([[80, 110], [140, 110]])
    a, b, _ = made = cac.equalise_set(faces, align=[0, 1], align_to=to.ravel(), size="220x260")
    for item in made:
        assert item.landmarks[:2] == pytest.approx(to) and item.mask.shape == (260, 220)
    for image in a.image, b.image, cac.Morph(a, b).frame(0.5):
        assert pupils(image, to) == pytest.approx(to, abs=1)


def test_all_landmarks_are_fitted_by_least_squares(faces):
    made = cac.equalise_set(faces, align="all")
    mean = np.mean([item.landmarks for item in made], axis=0)
    assert mean == pytest.approx(np.mean([face.landmarks for face in faces], axis=0), abs=0.5)
    for item in made:
        assert estimate_transform("similarity", item.landmarks, mean)(item.landmarks) == (
            pytest.approx(item.landmarks, abs=0.2)
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"align": [0]}, "two or more"),
        ({"align": [0, 99]}, "numbered from 0 to 34"),
        ({"align": "all", "equalise": "size"}, "size"),
        ({"align": [0, 1], "align_to": [1, 2]}, "for each landmark"),
        ({"oval": [1, 2]}, "width,height"),
        ({"oval": [2, 2, 2, 2]}, "left in view"),
    ],
)
def test_impossible_settings_are_explained(faces, settings, message):
    with pytest.raises(cac.CacError, match=message):
        cac.equalise_set(faces, **settings)
    with pytest.raises(cac.CacError, match="cac landmarks"):
        cac.equalise_set([faces[0], sitter(1, marked=False)], align="all")


def test_an_oval_is_the_outline_of_every_step(faces):
    y, x = np.mgrid[:160, :160]
    radius = np.hypot((x - 80) / 25, (y - 88) / 35)
    for image, mask in steps(faces, align=[0, 1], oval=[80, 88, 50, 70], equalise="luminance")[1:]:
        assert mask[radius < 0.99].all() and not mask[radius > 1.01].any()
        assert (image[radius > 1.03] == 128).all()
    first = cac.equalise_set(faces, align="all", oval=True)[0]
    assert not first.image[first.matte == 0].any()
    assert first.mask[*np.rint(first.landmarks[:2]).astype(int).T[::-1]].all()


def test_a_symmetrised_face_is_its_own_mirror_image_with_two_eyes(faces):
    even = symmetrised(faces[1])
    assert np.array_equal(even.image, even.image[:, ::-1])
    assert even.mask.sum() == pytest.approx(faces[1].mask.sum(), rel=0.02)
    (left, right), apart = (
        even.landmarks[:2],
        np.linalg.norm(np.diff(faces[1].landmarks[:2], axis=0)),
    )
    assert (left[0] + right[0], *(right - left)) == pytest.approx((159, apart, 0), abs=1)
    assert pupils(even.image, [left, right]) == pytest.approx(even.landmarks[:2], abs=1)


@pytest.mark.parametrize("slip", [-7, 0, 7])
def test_crowded_landmarks_are_paired_left_with_right_though_the_match_slips(slip):
    random = np.random.default_rng(0)
    iris = np.array([(x, y) for x in (43, 50, 57) for y in (-7, 0, 7)])
    right = np.vstack([iris, np.mgrid[10:110:25, 30:200:35].reshape(2, -1).T])
    marks = np.vstack([right, right * (-1, 1)]) + random.normal(0, 0.7, (58, 2))
    marks[20] = np.nan
    across = marks * (-1, 1)
    partners = np.roll(across, 29, axis=0)
    partners[20] = np.nan
    landed = marks + np.array([slip, 0])
    assert _twins(marks, landed, across) == pytest.approx(partners, nan_ok=True)


def test_phase_scrambling_keeps_the_amplitudes_and_nothing_else(faces):
    image = faces[0].image[:151]
    made = phase_scrambled(image, seed=4)
    before, after = (abs(np.fft.fft2(each, axes=(0, 1))) for each in (image, made))
    assert np.linalg.norm((before - after)[1:]) < 0.05 * np.linalg.norm(before[1:])
    assert made.mean(axis=(0, 1)) == pytest.approx(image.mean(axis=(0, 1)), abs=1)
    edges = [ndimage.laplace(each @ LUMA).ravel() for each in (image, made)]
    assert abs(np.corrcoef(edges)[0, 1]) < 0.05


@pytest.mark.parametrize("scramble", [phase_scrambled, diffeomorphic])
def test_scrambles_follow_their_seed_and_level(faces, scramble):
    image = faces[0].image
    assert np.array_equal(scramble(image, 1, 7), scramble(image, 1, 7))
    assert not np.array_equal(scramble(image, 1, 7), scramble(image, 1, 8))
    changes = [abs(scramble(image, level, 7) - image.astype(int)).mean() for level in (0, 0.2, 1)]
    assert 0 == changes[0] < changes[1] < changes[2]
    with pytest.raises(cac.CacError, match="scramble_levels"):
        scramble(image, 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_warp_never_folds_and_moves_as_far_as_the_papers(seed):
    places = diffeomorphic_map((300, 240), 600, 0.3, np.random.default_rng(seed))
    (xy, xx), (yy, yx) = map(np.gradient, places)
    assert (xx * yy - xy * yx).min() > 0
    slight = diffeomorphic_map((300, 300), 300, 0.05, np.random.default_rng(seed))
    moves = slight - np.indices((300, 300))[::-1]
    assert moves.std(axis=(1, 2)) == pytest.approx(0.05 * 0.08 * 300, rel=0.03)
