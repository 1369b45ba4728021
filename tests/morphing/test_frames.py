"""What every morph promises of its frames."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

import cac
from cac.errors import CacError
from cac.morphing.morph import Morph
from tests.morphing.scenes import (
    BLUE,
    GREEN,
    RED,
    SIZE,
    coverage,
    cut_out,
    noise,
    photo,
    premultiplied,
)

TALL = {"centre": (80, 52), "radii": (20, 36)}


def partly_clear():
    """A photo with a soft transparent border, in which the object is only a part."""
    source = photo(noise(4), noise(5))
    alpha = np.rint(255 * coverage((75, 55), (70, 30)).clip(0.2 * source.mask)).astype(np.uint8)
    return cac.segment(np.dstack([source.image, alpha]), mask=source.mask)


PAIRS = {
    "photos": lambda: (photo(noise(0), noise(1)), photo(noise(2), noise(3), **TALL)),
    "cut-outs": lambda: (cut_out(noise(0), GREEN), cut_out(noise(1), RED, **TALL)),
    "at the border": lambda: (
        photo(noise(0), noise(1), centre=(10, 100)),
        photo(noise(2), noise(3), radii=(90, 70)),
    ),
    "partly clear": lambda: (partly_clear(), cut_out(noise(1), **TALL)),
}


@pytest.mark.parametrize("method", ["mesh", "cage"])
@pytest.mark.parametrize("name", PAIRS)
def test_the_ends_are_the_inputs_and_frames_leave_them_without_a_jump(name, method):
    a, b = PAIRS[name]()
    morph = Morph(a, b, method=method)
    for t, near, source in (0, 1e-6, a), (1, 1 - 1e-6, b):
        shown = source.image[..., 3:] > 0 if morph.channels == 4 else True
        assert np.array_equal(morph.frame(t), source.image * shown)
        assert np.abs(premultiplied(morph.frame(near)) - premultiplied(source.image)).max() < 2


def test_the_first_steps_keep_their_sharpness():
    y, x = np.indices(SIZE[::-1])
    waves = (128 + 80 * np.sin(1.3 * x) * np.sin(1.1 * y))[..., None].repeat(3, axis=2)
    morph = Morph(photo(waves, 128), photo(waves, 128, centre=(80, 65)))
    inside = np.s_[45:65, 55:85]
    # Half a pixel each way, where bilinear reads would keep 68%.
    assert morph.frame(0.05)[inside].std() > 0.9 * waves[inside].std()


def test_a_frame_does_not_share_memory_with_its_input():
    a, b = PAIRS["photos"]()
    assert not np.shares_memory(Morph(a, b).frame(0), a.image)


def test_alpha_with_opaque_gives_alpha_throughout():
    a, b = photo(RED, GREEN), cut_out(BLUE, **TALL)
    morph = Morph(a, b)
    assert np.array_equal(morph.frame(0), np.dstack([a.image, np.full(SIZE[::-1], 255)]))
    assert np.array_equal(morph.frame(1), b.image)
    assert morph.frame(0.25)[2, 2].tolist() == [*GREEN, 191]
    assert morph.frame(0.5)[53, 75, 3] == 255


def test_grey_with_colour():
    a, b = PAIRS["photos"]()
    grey = replace(a, image=a.image[..., 0])
    as_colour = replace(a, image=a.image[..., [0, 0, 0]])
    for t in 0, 0.5:
        assert np.array_equal(Morph(grey, b).frame(t), Morph(as_colour, b).frame(t))


@pytest.mark.parametrize("size", [None, (333, 200)])
def test_maps_are_in_each_images_own_pixels_and_agree_with_the_frame(size):
    y, x = np.indices(SIZE[::-1])
    ramp = np.dstack([x, 2 * y, x + y // 2])
    morph = Morph(photo(ramp, 0), photo(ramp, 0, **TALL), size=size)
    grid = np.indices(morph.size).T
    for which in 0, 1:
        np.testing.assert_allclose(
            morph.maps(which)[which], morph.placements[which].to_image(grid), atol=0.01
        )
        where, warped = morph.maps(0.4)[which], morph.warped(0.4)[which]
        source = (morph.a, morph.b)[which]
        solid = map_coordinates(source.matte, where.T[::-1], order=1).T == 255
        solid &= np.abs(warped[..., 2].astype(int) - warped[..., 0] - warped[..., 1] // 4) < 3
        assert solid.sum() > 0.7 * morph.mask(0.4).sum()
        assert np.median(np.abs(warped[..., :2] / (1, 2) - where)[solid]) < 0.3


@pytest.mark.parametrize("method", ["mesh", "cage"])
@pytest.mark.parametrize("t", [-2, 0.5, 3])
def test_maps_are_finite_everywhere(method, t):
    for points in Morph(*PAIRS["at the border"](), method=method).maps(t):
        assert (points.shape, points.dtype) == ((110, 150, 2), np.float32)
        assert np.isfinite(points).all()


def test_masks_outlines_and_cages_agree():
    a, b = PAIRS["photos"]()
    morph = Morph(a, b)
    assert np.array_equal(morph.mask(0), a.mask)
    assert np.array_equal(morph.matte(1), b.matte)
    np.testing.assert_allclose(morph.cage(0), a.cage)
    rows, columns = np.nonzero(morph.mask(0.5))
    extent = np.array([[columns.min(), rows.min()], [columns.max(), rows.max()]])
    outline = morph.outline(0.5)
    np.testing.assert_allclose([outline.min(axis=0), outline.max(axis=0)], extent, atol=1.2)


def test_shape_and_appearance_are_separate():
    a, b = cut_out(RED), cut_out(BLUE, **TALL)
    frame = Morph(a, b).frame(0, appearance=1)
    solid = frame[..., 3] > 127
    assert (solid ^ a.mask).sum() < 0.02 * a.mask.sum()
    assert np.abs(frame[solid, :3] - np.array(BLUE)).max() <= 2


def test_levels_past_the_ends_exaggerate_the_object_but_not_the_background():
    morph = Morph(photo([100] * 3, 20), photo([140] * 3, 60, radii=(40, 20)))
    frame = morph.frame(1.5)
    assert (frame[55, 70].tolist(), frame[2, 2].tolist()) == ([160] * 3, [60] * 3)
    assert morph.frame(-0.5)[55, 70].tolist() == [80] * 3
    assert np.ptp(morph.outline(1.5)[:, 0]) > np.ptp(morph.outline(1)[:, 0]) + 2


def test_a_hole_with_no_partner_stays_clear_while_it_closes():
    alpha = coverage((70, 55), (40, 40)) * (1 - coverage((70, 55), (18, 18)))
    ring = cac.segment(np.dstack([np.full((110, 150, 3), RED), 255 * alpha]).astype(np.uint8))
    frame = Morph(ring, cut_out(BLUE, radii=(40, 40))).frame(0.5)
    assert frame[53:58, 68:73, 3].max() == 0
    assert frame[55, 86, 3] == 255


def test_frames_do_not_depend_on_threads(monkeypatch):
    size = 700, 650
    a = photo(noise(0, size), noise(1, size), (300, 300), (200, 150), size)
    b = photo(noise(2, size), noise(3, size), (340, 320), (120, 220), size)
    levels = [0.1, 0.5, 0.5, 0.9]
    monkeypatch.setenv("CAC_THREADS", "1")
    wanted = np.array([*map(Morph(a, b).frame, levels)])
    monkeypatch.setenv("CAC_THREADS", "6")
    with ThreadPoolExecutor(4) as pool:
        found = np.array([*pool.map(Morph(replace(a), replace(b)).frame, levels)])
    assert np.array_equal(found, wanted)


def test_a_used_morph_can_be_sent_to_another_process():
    morph = Morph(*PAIRS["photos"]())
    frame = morph.frame(0.5)
    assert np.array_equal(pickle.loads(pickle.dumps(morph)).frame(0.5), frame)


def test_cages_and_ends_need_no_mesh(monkeypatch):
    monkeypatch.setattr("cac.morphing.morph.build_warp", None)
    a, b = PAIRS["photos"]()
    morph = Morph(a, b, size=100)
    assert morph.cage(0.5).shape == a.cage.shape
    assert morph.frame(1).shape == (73, 100, 3)


@pytest.mark.parametrize("background", ["blend", "first", "transparent"])
@pytest.mark.parametrize("size", [(2, 2), (3, 40), (17, 16), (500, 5)])
@pytest.mark.parametrize("fit", ["contain", "cover", "none"])
def test_tiny_and_thin_canvases(size, background, fit):
    morph = Morph(
        photo(RED, RED), photo(RED, RED, **TALL), size=size, background=background, fit=fit
    )
    for t in 0, 0.5, 1:
        frame = morph.frame(t)
        assert frame.shape == (*size[::-1], morph.channels)
        solid = frame[..., -1] > 200 if morph.channels == 4 else np.s_[:]
        assert np.abs(frame[solid][..., :3] - np.array(RED)).max(initial=0) <= 2


@pytest.mark.parametrize("level", [float("nan"), float("inf"), 50, "half", [0.1, 0.2]])
def test_wrong_levels_are_refused(level):
    morph = Morph(*PAIRS["photos"]())
    with pytest.raises(CacError, match="'t' cannot be"):
        morph.frame(level)
    with pytest.raises(CacError, match="'appearance' cannot be"):
        morph.frame(0.5, level)


def test_wrong_arguments_are_refused_at_once():
    a, b = PAIRS["photos"]()
    with pytest.raises(CacError, match=r"cac\.segment"):
        Morph(a.image, b)
    with pytest.raises(CacError, match="Did you mean 'background'"):
        Morph(a, b, backgrund="white")
    with pytest.raises(CacError, match="outside the second image"):
        Morph(a, b, pins=[[70, 55, 900, 55]])


def test_pins_must_be_those_of_a_given_correspondence():
    a, b = PAIRS["photos"]()
    match = cac.correspond(a, b, pins=[[70, 55, 80, 50]])
    assert Morph(a, b, correspondence=match, pins=[[70, 55, 80, 50]]).correspondence is match
    with pytest.raises(CacError, match="other pins"):
        Morph(a, b, correspondence=match, pins=[[70, 55, 80, 60]])
