import numpy as np
import pytest
from scipy import ndimage

import cac
from benchmarks.faces import face_pairs, miss, morph_map
from cac.correspondence.interior_kernels import products, relax
from cac.imaging.bilinear import read_at

Y, X = np.mgrid[:256, :256]
DISC = np.hypot(X - 128, Y - 128) < 100


def disc(colour, dots=()):
    image = np.dstack([np.broadcast_to(colour, (256, 256, 3)), 255 * DISC]).astype(np.uint8)
    for x, y in dots:
        image[np.hypot(X - x, Y - y) < 10, :3] = 20
    return cac.segment(image)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([(95, 105), (160, 105)], [(105, 118), (152, 118)]),
        ([(110, 128)], [(143, 128)]),
        ([(90, 100), (165, 100), (128, 170)], [(105, 85), (150, 85), (128, 150)]),
    ],
)
@pytest.mark.parametrize("backbone", ["auto", "none"])
def test_marks_meet_while_outlines_and_ends_stay_exact(first, second, backbone):
    a, b = disc((230, 180, 60), first), disc((90, 170, 230), second)
    morph, plain = (
        cac.Morph(a, b, backbone=backbone, artwork=False, align_interiors=on)
        for on in (True, False)
    )
    in_a, in_b = morph.maps(0)
    miss = np.abs([in_b[y, x] for x, y in first] - np.array(second)).max()
    assert miss < (1 if backbone == "none" else 2)  # patches are 8 pixels apart
    assert np.abs(in_a - np.dstack([X, Y])).max() < 0.01
    assert np.mean(morph.mask(0.5) != plain.mask(0.5)) < 0.001
    for places in morph.maps(0.5):
        (xy, xx), (yy, yx) = np.gradient(places[..., 0]), np.gradient(places[..., 1])
        assert (xx * yy - xy * yx)[DISC].min() > 0


@pytest.mark.parametrize("grain", [1.5, 4])
def test_unrelated_textures_are_left_alone(grain):
    noise = ndimage.gaussian_filter(
        np.random.default_rng(5).normal(size=(2, 256, 256)), grain, axes=(1, 2)
    )
    a, b = (disc(np.clip(128 + 40 * plane / plane.std(), 0, 255)[..., None]) for plane in noise)
    # The backbone takes them for one kind of object, and finds chance partners within a patch.
    for backbone, limit in ("none", 1), ("auto", 8):
        morphs = (cac.Morph(a, b, backbone=backbone, align_interiors=on) for on in (True, False))
        assert np.abs(np.subtract(*(morph.maps(0.5)[0] for morph in morphs))).max() < limit


def test_a_pin_wins_over_the_content():
    a, b = disc((230, 180, 60), [(110, 128)]), disc((230, 180, 60), [(140, 128)])
    assert cac.Morph(a, b, pins=[[(110, 128), (112, 120)]]).maps(0)[1][128, 110] == pytest.approx(
        (112, 120), abs=0.5
    )


@pytest.mark.usefixtures("pretrained")
def test_landmarks_of_faces_land_within_two_percent(data):
    pairs = list(face_pairs(seed=3))[::3]
    assert np.mean([miss(morph_map(a, b), a, b) for a, b in pairs]) < 2


def test_reading_matches_scipy():
    random = np.random.default_rng(0)
    planes, places = random.random((2, 7, 9)), random.uniform(-2, 10, (2, 50))
    expected = [ndimage.map_coordinates(p, places[::-1], order=1, mode="nearest") for p in planes]
    assert read_at(planes, places) == pytest.approx(np.array(expected), abs=2e-3)


def test_products_match_a_plain_loop():
    pair = np.random.default_rng(0).random((2, 3, 9, 11), np.float32)
    (found,) = products(pair, np.array([(3, -2)]))
    assert found[4, 5] == pytest.approx(pair[0, :, 5, 4] @ pair[1, :, 3, 7])
    assert found[0, 5] == 0


def test_the_membrane_meets_its_equations():
    random = np.random.default_rng(0)
    free = np.pad(random.random((8, 10)) < 0.8, 1)
    xx, xy, yy = springs = random.random((3, *free.shape)) + np.array([1, -0.5, 1])[:, None, None]
    loads = random.normal(size=(2, *free.shape))
    u, v = flow = relax(np.zeros_like(loads), springs, loads, free, sweeps=100)
    forces = np.array([xx * u + xy * v - ndimage.laplace(u), xy * u + yy * v - ndimage.laplace(v)])
    assert forces[:, free] == pytest.approx(loads[:, free], abs=1e-4)
    assert not flow[:, ~free].any()
