"""Colour, contrast, edges and backgrounds."""

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion, gaussian_filter

from cac.imaging.colour import to_grey, to_linear, to_srgb
from cac.morphing.morph import Morph
from tests.morphing.scenes import BLUE, GREEN, RED, SIZE, cut_out, noise, photo

TALL = {"centre": (80, 52), "radii": (20, 36)}


def in_linear_light(a, b, share):
    return 255 * to_srgb(
        (1 - share) * to_linear(np.divide(a, 255)) + share * to_linear(np.divide(b, 255))
    )


def blotches(seed):
    field = gaussian_filter(np.random.default_rng(seed).normal(size=SIZE[::-1]), 2)
    return (128 + 30 * field / field.std()).clip(0, 255)[..., None].repeat(3, axis=2)


@pytest.mark.parametrize("share", [0.25, 0.5, 0.7])
def test_every_pair_of_levels_mixes_in_linear_light(share):
    size = 256, 256
    rows, columns = np.indices(size)[..., None].repeat(3, axis=3)
    morph = Morph(
        photo(rows, rows, size=size),
        photo(columns, columns, size=size),
        keep_contrast=False,
        surfaces="plain",
        backbone="none",
    )
    frame = morph.frame(0, appearance=share)
    assert np.abs(frame - in_linear_light(rows, columns, share)).max() < 2.5
    assert np.array_equal(frame.diagonal()[0], np.arange(256))


@pytest.mark.parametrize(
    ("first", "second", "beyond"), [(120, 100, 80), (160, 60, 9), (95, 195, 246)]
)
def test_exaggerated_colours_near_black_and_white_without_clipping(first, second, beyond):
    morph = Morph(photo([first] * 3, BLUE), photo([second] * 3, BLUE), artwork=False)
    assert morph.frame(2)[55, 70].tolist() == pytest.approx([beyond] * 3, abs=1)


def test_black_turns_white_without_a_jump():
    morph = Morph(photo([0] * 3, 255), photo([255] * 3, 0), artwork=False)
    levels = np.array([morph.frame(t)[[55, 2], [70, 2], 0] for t in np.linspace(0, 1, 60)], int)
    steps = np.diff(levels, axis=0) * (1, -1)
    assert steps.min() >= 0
    assert steps.max() <= 13


def test_unrelated_textures_keep_their_contrast():
    a, b = photo(blotches(0), 128), photo(blotches(1), 128)
    inside = binary_erosion(a.mask, iterations=2)
    ends = np.mean([to_grey(end.image)[inside].std() for end in (a, b)])
    kept, lost = (
        to_grey(Morph(a, b, keep_contrast=keep, surfaces="plain").frame(0.5))[inside].std() / ends
        for keep in (True, False)
    )
    assert 0.93 < kept < 1.07
    assert lost < 0.9


def test_an_image_morphed_into_itself_does_not_change():
    a = photo(blotches(0), noise(1))
    assert np.abs(Morph(a, a).frame(0.5).astype(int) - a.image).max() <= 1


def test_hidden_colours_of_a_cut_out_never_show():
    morph = Morph(cut_out(RED, hidden=GREEN), cut_out(RED, hidden=BLUE, **TALL))
    for t in 0, 0.05, 0.5, 1:
        frame = morph.frame(t)
        assert not frame[frame[..., 3] == 0].any()
        assert np.abs(frame[frame[..., 3] > 40, :3] - np.array(RED)).max() <= 6


@pytest.mark.parametrize("t", [0, 0.5, 1])
def test_edges_lose_the_old_background(t):
    a, b = photo(RED, GREEN), photo(RED, BLUE, **TALL)
    assert np.abs(a.image[a.mask] - np.array(RED)).max() > 80
    frame = Morph(a, b, background="transparent").frame(t)
    assert np.abs(frame[frame[..., 3] > 60, :3] - np.array(RED)).max() <= 10


def test_a_shrinking_pattern_does_not_alias():
    size = 300, 300
    checks = 255 * (np.indices(size).sum(axis=0) % 2)[..., None].repeat(3, axis=2)
    a = photo(checks, 128, (150, 150), (130, 130), size)
    b = photo(128, 128, (150, 150), (30, 30), size)
    morph = Morph(a, b)
    for t in 0.6, 0.75, 0.9:
        # Point samples of these checks would spread by about 42 levels.
        assert morph.frame(t, appearance=0)[135:165, 135:165].std() < 10


@pytest.mark.parametrize("centre", [(76, 58), (120, 80), (148, 108)])
def test_backgrounds_mix_with_no_ghost_halo_or_wedge(centre):
    morph = Morph(photo(RED, GREEN, (40, 35)), photo(RED, BLUE, centre, (18, 26)))
    for t in 0.25, 0.5, 0.75:
        outside = ~binary_dilation(morph.matte(t) > 0, iterations=3)
        assert np.abs(morph.frame(t)[outside] - in_linear_light(GREEN, BLUE, t)).max() < 4


def test_a_shadow_outside_the_mask_follows_the_object():
    size = 400, 300
    ground = np.full((300, 400, 3), 230)
    ends = []
    for x in 180, 220:
        shaded = ground.copy()
        shaded[215:230, x - 8 : x + 8] = 60
        ends.append(photo(RED, shaded, (x, 150), (60, 60), size))
    row = Morph(*ends).frame(0.5)[222, :, 1]
    assert row[200] < 90
    assert min(row[178], row[222]) > 215


def test_one_scene_behind_both_objects_stands_still():
    morph = Morph(photo(RED, noise(0), radii=(20, 20)), photo(BLUE, noise(0), (80, 55), (20, 20)))
    clear = ~binary_dilation(morph.a.mask | morph.b.mask, iterations=12)
    assert np.array_equal(morph.frame(0.5)[clear], morph.a.image[clear])


@pytest.mark.parametrize("method", ["mesh", "cage"])
def test_the_first_background_is_held_still(method):
    a, b = photo(RED, noise(0, low=90, high=130)), photo(RED, BLUE, (115, 60), (16, 24))
    morph = Morph(a, b, background="first", method=method)
    assert np.array_equal(morph.frame(0), a.image)
    assert np.abs(morph.frame(1e-6).astype(int) - a.image).max() <= 1
    for t in 0.5, 1:
        frame, empty = morph.frame(t), morph.matte(t) == 0
        clear = empty & ~binary_dilation(a.mask, iterations=8)
        assert np.array_equal(frame[clear], a.image[clear])
        assert np.abs(frame[empty & a.mask] - 110.0).max() < 45


def test_the_fill_has_the_grain_of_its_surroundings():
    size = 400, 300
    a = photo(RED, noise(0, size), (120, 150), (60, 60), size)
    b = photo(RED, BLUE, (330, 150), (30, 30), size)
    filled = Morph(a, b, background="first").frame(1)[a.mask]
    assert filled.mean() == pytest.approx(127, abs=4)
    assert filled.std() == pytest.approx(a.image[~a.mask].std(), rel=0.15)


@pytest.mark.parametrize("method", ["mesh", "cage"])
def test_a_colour_is_exact_and_opaque(method):
    morph = Morph(photo(RED, GREEN), cut_out(BLUE, **TALL), background="#123456", method=method)
    for t in 0, 0.4, 1:
        frame = morph.frame(t)
        assert frame.shape == (110, 150, 3)
        assert (frame[~binary_dilation(morph.matte(t) > 0)] == (0x12, 0x34, 0x56)).all()
