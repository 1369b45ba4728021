import numpy as np
import pytest

from benchmarks.easy_cases import IMAGEJ
from benchmarks.easy_scenes import Scene, tray
from cac.errors import CacError, NoObjectError
from cac.geometry.regions import fill_outlines
from cac.io.images import read_image
from cac.segmentation.grid import overlap
from cac.segmentation.plain.clutter import rows_of
from cac.segmentation.plain.parts import Part
from cac.segmentation.regions import has_plain_backdrop
from cac.segmentation.segment import segment, segment_all


def as_cut_out(image, truth):
    return np.dstack([image, truth * np.uint8(255)])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [lambda image, _: image, as_cut_out, lambda _, truth: truth])
def test_each_specimen_has_its_own_cage_in_reading_order(form, seed):
    image, truth = tray(seed, 300)
    found = segment_all(form(image, truth), backbone="none")
    assert has_plain_backdrop(form(image, truth))
    centres = [each.contour.mean(axis=0) / 3 for each in found]
    assert np.allclose(centres, [(x, y) for y in (21, 57) for x in (18, 50, 82)], atol=7)
    masks = sum(each.mask for each in found)
    assert masks.max() == 1
    assert overlap(masks > 0, truth) > 0.97
    assert all(
        overlap(fill_outlines([each.contour], truth.shape), each.mask) > 0.9 for each in found
    )


def test_a_specimen_that_the_frame_cuts_is_doubtful():
    scene = Scene(1, 300)
    for x in (25, 60, 97):
        scene.leaf(x, 50, 50, scene.texture((90, 160, 70)))
    found = segment_all(np.array(scene.picture.reduce(3)), backbone="none")
    assert [each.doubtful for each in found] == [False, False, True]


def test_a_small_specimen_by_a_ruler_and_a_cut_one_are_kept():
    scene, green = Scene(1, 400), (60, 125, 45)
    scene.leaf(30, 35, 50, green)
    scene.leaf(96, 35, 40, green)
    scene.leaf(60, 70, 12, green)
    scene.draw("rectangle", (5, 80, 95, 96), (225, 190, 80), False)
    for x in range(7, 94, 2):
        scene.draw("line", (x, 80, x, 86), (0, 0, 0), False, 0.4)
    found = segment_all(np.array(scene.picture.reduce(3)), backbone="none")
    assert [each.doubtful for each in found] == [False, True, False]


def test_a_paper_energy_outlines_each():
    image, truth = tray(0, 200)
    found = segment_all(image, energy="mean", vertices=12, backbone="none")
    assert [len(each.cage) for each in found] == [12] * 6
    assert overlap(sum(each.mask for each in found) > 0, truth) > 0.8


def test_no_object_and_too_many_are_refused():
    with pytest.raises(NoObjectError):
        segment_all(np.full((50, 50, 3), 200, np.uint8), backbone="none")
    dots = np.tile(np.pad(np.ones((3, 3), bool), 3), (33, 33))
    with pytest.raises(CacError, match="more than the limit"):
        segment_all(dots)
    assert not has_plain_backdrop(np.random.default_rng(0).integers(0, 256, (80, 80, 3), np.uint8))


def test_landmarks_are_checked_and_kept():
    mask = np.pad(np.ones((20, 20), bool), 10)
    kept = segment(mask, landmarks=[(12, 14), (np.nan, 3)]).landmarks
    assert np.array_equal(kept, [(12, 14), (np.nan, np.nan)], equal_nan=True)
    with pytest.raises(CacError, match="another size"):
        segment(mask, landmarks=[(120, 140), (300, 90), (5, 5)])


@pytest.mark.parametrize("name", IMAGEJ)
def test_leaf_areas_agree_with_imagej(data, name):
    found = segment_all(read_image(data / "leaves" / f"{name}.jpeg"), backbone="none")
    areas = sorted(each.mask.sum() * (21 / 826) ** 2 for each in found)
    assert areas == pytest.approx(IMAGEJ[name], rel=0.02)


@pytest.mark.parametrize("seed", range(10))
def test_rows_are_the_chains_of_close_parts_in_any_order(seed):
    rng = np.random.default_rng(seed)
    lefts = np.cumsum(rng.choice([12, 12, 12, 40], 40))
    rows = {tuple(row) for row in np.split(lefts, 1 + np.flatnonzero(np.diff(lefts) > 12))}
    parts = [Part((x, 0, x + 10, 10), np.ones((10, 10), bool), (10, 2000)) for x in lefts]
    found = rows_of([parts[i] for i in rng.permutation(40)])
    assert {tuple(sorted(part.box[0] for part in row)) for row in found} == rows


def test_a_slender_specimen_by_a_ruler_is_not_its_label():
    scene, green = Scene(1, 600), (60, 125, 45)
    scene.draw("ellipse", (8, 8, 38, 38), green)
    scene.draw("line", (85, 50, 58, 50, 58, 76, 85, 76), green, line=4)
    scene.draw("rectangle", (5, 84, 95, 96), (225, 190, 80), False)
    for x in range(7, 94, 2):
        scene.draw("rectangle", (x, 84, x + 0.4, 89), (0, 0, 0), False)
    assert len(segment_all(np.array(scene.picture.reduce(3)), backbone="none")) == 2


def test_straight_specimens_among_other_long_ones_are_no_scale_bars():
    scene, green = Scene(1, 600), (60, 125, 45)
    scene.draw("ellipse", (10, 10, 70, 20), green)
    scene.draw("polygon", (10, 40, 70, 40, 70, 47, 30, 47, 30, 49, 10, 49), green)
    scene.draw("rectangle", (10, 80, 60, 87), (0, 0, 0), False)
    found = segment_all(np.array(scene.picture.reduce(3)), backbone="none")
    assert [each.contour[:, 1].mean() // 180 for each in found] == [0, 1]
