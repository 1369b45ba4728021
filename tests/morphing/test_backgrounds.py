"""Shadows, straight lines and padding."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, gaussian_filter

from cac.morphing.layers.shadows import _spill_levels
from cac.morphing.morph import Morph
from tests.morphing.scenes import BLUE, RED, coverage, noise, photo, premultiplied

SIZE = 400, 300
Y, X = np.indices(SIZE[::-1])


def ruled(angle):
    """Dark lines, 8 pixels wide and 50 apart, on a light ground."""
    across = Y * np.cos(np.radians(angle)) + X * np.sin(np.radians(angle))
    return np.where(across % 50 < 8, 40, 210)[..., None].repeat(3, axis=2)


@pytest.mark.parametrize("background", ["blend", "first"])
@pytest.mark.parametrize("low", [240, 275], ids=["whole", "cut by the frame"])
def test_a_shadow_does_not_stay_behind(low, background):
    shade = gaussian_filter(coverage((210, low), (110, 16), SIZE), 8)
    a = photo(
        RED, (230 * (1 - 0.7 * shade))[..., None].repeat(3, 2), (200, low - 95), (90, 90), SIZE
    )
    b = photo(BLUE, [230] * 3, (200, 70), (50, 30), SIZE)
    morph = Morph(a, b, background=background)
    assert a.image[low + 5, 210, 0] < 100
    assert morph.frame(0.5)[low - 10 :].min() > 220


@pytest.mark.parametrize("angle", [0, 25, 90])
def test_lines_stay_straight_and_run_on_behind_the_object(angle):
    ground = ruled(angle)
    a = photo(RED, ground, (170, 150), (80, 70), SIZE)
    morph = Morph(a, photo(BLUE, ground, (230, 130), (40, 90), SIZE))
    hidden = morph.a.mask | morph.b.mask
    for t in 0.25, 0.5, 0.75:
        errors = np.abs(morph.frame(t) - ground).max(axis=2)
        shown = ~binary_dilation(morph.matte(t) > 0, iterations=2)
        assert errors[shown & ~binary_dilation(hidden, iterations=12)].max() <= 1
        # A smooth fill would leave these lines at about 170.
        assert np.median(morph.frame(t)[shown & hidden & (ground[..., 0] < 100)]) < 90


def test_an_object_that_stays_put_keeps_the_lines_beside_it():
    a = photo(RED, ruled(25), (170, 150), (80, 70), SIZE)
    assert np.abs(Morph(a, a).frame(0.5).astype(int) - a.image).max() <= 1


@pytest.mark.parametrize("size", [(1000, 300), (400, 700)])
def test_padding_has_the_backgrounds_texture_and_nothing_of_the_object(size):
    ground = noise(0, SIZE)[..., [0, 0, 0]]
    a = photo(RED, ground, (150, 150), (120, 100), SIZE)
    morph = Morph(a, a, size=size)
    x0, y0, x1, y1 = morph.placements[0].box
    bars = np.ones(size[::-1], bool)
    bars[y0:y1, x0:x1] = False
    padding = morph.frame(0)[bars]
    assert padding.std() == pytest.approx(ground.std(), rel=0.1)
    assert np.ptp(padding, axis=1).max() <= 2


def test_spill_levels_are_a_reconstruction_by_erosion():
    from skimage.morphology import reconstruction

    rng = np.random.default_rng(0)
    heights, drains = rng.random((23, 31), np.float32), rng.random((23, 31)) < 0.02
    cross = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    wanted = reconstruction(np.where(drains, heights, 1), heights, "erosion", np.array(cross))
    assert np.array_equal(_spill_levels(heights, drains), wanted)


@pytest.mark.parametrize("background", ["blend", "transparent"])
def test_objects_that_run_on_beyond_the_frame_are_continued(background):
    a = photo(RED, BLUE, (200, 290), (90, 120), SIZE)
    warp = Morph(a, a, backbone="none", artwork=False).warp
    first, second = warp.poses
    # The first image is read 30 pixels lower than the second, so beyond its edge.
    poses = first._replace(centre=first.centre + 30j), second
    for runs_on in True, False:
        moved = replace(warp, poses=poses, runs_on=runs_on)
        frame = Morph(a, a, warp=moved, artwork=False, background=background).frame(0.5)
        foot = premultiplied(frame)[-8:, 150:250, :3]
        assert (np.abs(foot - RED).max() <= 2) == runs_on
