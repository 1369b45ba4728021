"""Point 1 is the same place on every shape, or the shape is flagged."""

import numpy as np
import pytest

import cac
from benchmarks.drawn_specimens import scan
from cac.errors import CacError
from tests.shapes.drawn import blob, moved

LAID_OUT, STREWN = (0, 12, -15, 5, 25, -8), (0, 185, 70, 300, 140, 230)


def leaves(angles, marked=()):
    image, truth = scan(angles)
    tips = np.array([tip for tip, _ in truth])
    found = cac.segment_all(image, backbone="none")
    for index in marked:
        found[index] = cac.segment(image, mask=found[index].mask, landmarks=tips[[index]])
    return found, tips


def at_tips(modes, tips):
    return np.hypot(*(modes.image_points[:, 0] - tips).T) < 15


def agree(modes, tips):
    return len(set(at_tips(modes, tips))) == 1


@pytest.mark.usefixtures("pretrained")
def test_the_backbone_tells_a_tip_from_a_stalk():
    found, tips = leaves(STREWN)
    modes = cac.shape_modes(found)
    assert agree(modes, tips) and not modes.ambiguous.any()


@pytest.mark.usefixtures("pretrained")
def test_one_leaf_that_lies_upside_down_is_not_taken_as_it_lies():
    found, tips = leaves((*LAID_OUT, 180))
    assert agree(cac.shape_modes(found), tips)


@pytest.mark.parametrize("rotation", ["auto", "upright"])
def test_silhouettes_that_were_laid_out_one_way_stay_so(rotation):
    found, tips = leaves(LAID_OUT)
    modes = cac.shape_modes([each.mask for each in found], rotation=rotation)
    assert agree(modes, tips)
    assert rotation == "auto" or not modes.ambiguous.any()


def test_silhouettes_that_nothing_settles_are_flagged():
    random = np.random.default_rng(0)
    oval = np.exp(2j * np.pi * np.arange(80) / 80).view(float).reshape(-1, 2)
    shapes = [moved(oval * (random.uniform(2, 3), 1), np.radians(turn)) for turn in STREWN]
    assert cac.shape_modes(shapes).ambiguous.all()
    laid_out = [oval * (length, 1) for length in (2, 2.3, 2.6)]
    assert not cac.shape_modes(laid_out).ambiguous.any()
    assert cac.shape_modes(laid_out, rotation="free").ambiguous.all()


def test_a_shape_with_one_way_round_is_not_flagged_however_it_lies():
    assert not cac.shape_modes([moved(blob(2, 10), turn) for turn in range(5)]).ambiguous.any()


@pytest.mark.parametrize(("marked", "backbone"), [(range(6), "none"), ([2, 3], "auto")])
@pytest.mark.usefixtures("pretrained")
def test_the_first_landmark_is_point_1(marked, backbone):
    found, tips = leaves(STREWN, marked)
    modes = cac.shape_modes(found, backbone=backbone)
    assert at_tips(modes, tips).all() and not modes.ambiguous.any()


def test_landmarks_must_be_alike_in_number():
    (first, second), tips = leaves((0, 0), [0])
    second = cac.segment(second.image, mask=second.mask, landmarks=tips)
    with pytest.raises(CacError, match="different numbers of landmarks"):
        cac.shape_modes([first, second])
