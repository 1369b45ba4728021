import numpy as np
import pytest
from PIL import ImageChops

from benchmarks.easy_scenes import Scene
from cac.segmentation.grid import overlap
from cac.segmentation.segment import segment, segment_all

GREEN = (60, 125, 45)
SEEDS = range(4)


def seed_at(scene, x, y):
    scene.draw("ellipse", (x - 12, y - 8, x + 12, y + 8), scene.texture((130, 90, 45)))


@pytest.mark.parametrize("seed", SEEDS)
def test_specimens_that_touch_are_parted_and_doubtful(seed):
    scene = Scene(seed, 400)
    places = [(25, 20), (48.3, 22), (25, 70), (70, 70)]
    for x, y in places:
        seed_at(scene, x, y)
    image, _ = scene.done()
    found = segment_all(image, backbone="none")
    assert [each.doubtful for each in found] == [True, True, False, False]
    assert [each.mask.sum() for each in found] == pytest.approx([np.pi * 48 * 32] * 4, rel=0.05)
    boxed = segment(image, box=(45, 42, 152, 118), backbone="none")
    assert overlap(boxed.mask, found[0].mask) > 0.99


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lone_pair_that_touches_is_doubtful(seed):
    scene = Scene(seed, 400)
    seed_at(scene, 35, 50)
    seed_at(scene, 58.3, 52)
    assert "two objects that touch" in segment(scene.done()[0], backbone="none").doubt


def test_specimens_that_all_have_two_lobes_stay_whole():
    scene = Scene(0, 400)
    for y in (20, 50, 80):
        seed_at(scene, 35, y)
        seed_at(scene, 58.3, y + 2)
    found = segment_all(scene.done()[0], backbone="none")
    assert [each.doubtful for each in found] == [False] * 3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("leaves", [True, False])
def test_a_coin_is_doubtful_unless_the_others_are_discs_too(seed, leaves):
    scene = Scene(seed, 400)
    for x in (20, 50):
        if leaves:
            scene.leaf(x, 50, 50, scene.texture(GREEN))
        else:
            scene.draw("ellipse", (x - 11, 39, x + 11, 61), scene.texture(GREEN))
    scene.draw("ellipse", (73, 41, 91, 59), scene.texture((170, 120, 70)))
    found = segment_all(scene.done()[0], backbone="none")
    assert ["coin" in each.doubt for each in found] == [False, False, leaves]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sharp_copy_of_the_outline_is_a_shadow(seed):
    scene = Scene(seed, 400)
    scene.leaf(50, 50, 70, GREEN, turn=seed)
    leaf = scene.truth.copy()
    scene.paint(leaf, scene.ground, False)
    shade = tuple(round(0.6 * level) for level in scene.ground)
    scene.paint(ImageChops.offset(leaf, 45, 36), shade, False)
    scene.paint(leaf, scene.texture(GREEN), True)
    image, truth = scene.done()
    assert overlap(segment(image, backbone="none").mask, truth) > 0.97


@pytest.mark.parametrize("seed", SEEDS)
def test_another_sharp_shadow_is_left_out_or_doubtful(seed):
    scene = Scene(seed, 400)
    shade = tuple(round(0.55 * level) for level in scene.ground)
    scene.draw("ellipse", (40, 66, 92, 84), shade, False)
    scene.draw("ellipse", (20, 20, 70, 78), scene.texture((200, 50, 40)))
    image, truth = scene.done()
    found = segment(image, backbone="none")
    assert "shadow" in found.doubt or overlap(found.mask, truth) > 0.97


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ink", [(20, 20, 20), (30, 60, 160)])
def test_the_white_parts_of_a_drawing_in_one_ink_are_doubtful(seed, ink):
    scene = Scene(seed, 400)
    for x in (20, 60):
        scene.draw("ellipse", (x, 14, x + 20, 34), ink)
    scene.draw("ellipse", (20, 22, 80, 84), scene.ground, line=1.2, outline=ink)
    for x in (32, 55):
        scene.draw("ellipse", (x, 42, x + 13, 58), ink)
    image, truth = scene.done()
    found = segment(image, backbone="none")
    assert "white parts" in found.doubt or overlap(found.mask, truth) > 0.97
