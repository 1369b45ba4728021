from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.easy_cases import on_black
from benchmarks.easy_scenes import INKS, KINDS, Scene, as_jpeg, furry, twin
from cac.geometry.regions import distance_to
from cac.io.images import read_image
from cac.segmentation.grid import overlap
from cac.segmentation.segment import segment


def outline(image, **seeds):
    return segment(image, backbone="none", **seeds)


def drawn(scene):
    return np.array(scene.picture.reduce(3)), np.array(scene.truth.reduce(3)) > 127


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_the_object_is_all_that_is_not_backdrop_or_clutter(kind, seed):
    image, truth = twin(kind, seed, 300)
    found = outline(image)
    assert overlap(found.mask, truth) > 0.93
    assert not found.doubtful


def test_a_large_image_keeps_its_exact_edge():
    scene = Scene(0, 1100)
    scene.draw("ellipse", (20, 20, 80, 80), INKS[0])
    scene.draw("ellipse", (20.5, 20.5, 79.5, 79.5), None)
    image, truth = drawn(scene)
    assert overlap(outline(as_jpeg(image, 90)).mask, truth) > 0.96


@pytest.mark.parametrize("colour", [INKS[1], INKS[-1]])
def test_an_icons_bars_and_dots_are_not_a_scale_bar_and_dust(colour):
    scene = Scene(1, 200)
    scene.draw("polygon", (50, 15, 80, 55, 20, 55), colour)
    scene.draw("rectangle", (20, 62, 80, 70), colour)
    for x in (30, 47, 64):
        scene.draw("ellipse", (x, 77, x + 6, 83), colour)
    image, truth = drawn(scene)
    assert overlap(outline(as_jpeg(image, 75)).mask, truth) > 0.97


def test_spots_are_paint_though_one_lies_in_the_middle():
    scene = Scene(1, 300)
    scene.draw("rectangle", (42, 50, 58, 90), (220, 190, 140))
    scene.draw("ellipse", (10, 10, 90, 70), INKS[0])
    for x, y in ((20, 30), (42, 40), (45, 15), (66, 32)):
        scene.draw("ellipse", (x, y, x + 16, y + 16), scene.ground)
    image, truth = drawn(scene)
    assert overlap(outline(image).mask, truth) > 0.99


def test_a_dab_within_a_patch_settles_whether_it_is_a_hole():
    scene = Scene(1, 200)
    scene.draw("ellipse", (10, 10, 90, 90), INKS[1])
    scene.draw("ellipse", (30, 30, 70, 70), None)
    image, _ = drawn(scene)
    dab, none = np.zeros((2, 200, 200), bool)
    dab[98:102, 98:102] = True
    assert outline(image, scribbles=(dab, none)).mask[80, 100]
    assert not outline(image, scribbles=(none, dab)).mask[80, 100]


def linked_rings(scene):
    for i, ink in enumerate(INKS[:4]):
        x, y = 5 + 19 * i, 25 + i % 2 * 16
        scene.draw("ellipse", (x, y, x + 32, y + 32), ink, line=2.6)


def snowman_with_a_black_hat(scene):
    for box in ((26, 46, 74, 94), (35, 20, 65, 50)):
        scene.draw("ellipse", box, scene.ground)
        scene.draw("ellipse", box, INKS[-1], line=0.8)
    scene.draw("rectangle", (39, 5, 61, 23), INKS[-1])
    scene.draw("polygon", (48, 33, 62, 36, 48, 39), (240, 130, 20))


def underlined_logo(scene):
    scene.draw("ellipse", (33, 8, 67, 42), INKS[0])
    scene.write("ACME tools", (19, 58), 11, INKS[-1], True)
    scene.draw("rectangle", (19, 63, 81, 65), INKS[-1])


def chequered_scale(scene):
    scene.leaf(50, 35, 45, (60, 125, 45))
    for i in range(0, 5, 2):
        scene.draw("rectangle", (20 + 12 * i, 72, 32 + 12 * i, 80), INKS[-1], False)


def square_rule(scene):
    scene.leaf(58, 40, 40, (60, 125, 45))
    for box in ((8, 8, 19, 90), (8, 79, 92, 90)):
        scene.draw("rectangle", box, INKS[-1], False)
    for x in range(22, 90, 3):
        scene.draw("line", (x, 79, x, 84), (255, 255, 255), False, 0.5)


@pytest.mark.parametrize(
    "draw", [linked_rings, snowman_with_a_black_hat, underlined_logo, chequered_scale, square_rule]
)
def test_drawings_and_scales_that_resemble_each_other(draw):
    draw(scene := Scene(1, 400))
    image, truth = drawn(scene)
    assert overlap(outline(as_jpeg(image, 85)).mask, truth) > 0.95


@pytest.fixture(scope="module")
def pair():
    scene = Scene(1, 300)
    for x in (27, 73):
        scene.leaf(x, 50, 60, scene.texture((90, 160, 70)))
    image, truth = drawn(scene)
    return image, truth & (np.arange(300) < 150), truth & (np.arange(300) >= 150)


def test_a_neck_is_neither_a_fixture_nor_a_shadow():
    scene = Scene(1, 300)
    skin = scene.texture((200, 150, 125), grain=False)
    scene.draw("ellipse", (22, 6, 78, 60), scene.texture((50, 40, 35)))
    scene.draw("ellipse", (28, 22, 72, 80), skin)
    scene.draw("rectangle", (38, 70, 62, 100), skin)
    assert outline(drawn(scene)[0]).mask[-8, 150]


def test_a_rival_is_reported(pair):
    image, left, right = pair
    found = outline(image)
    assert max(overlap(found.mask, left), overlap(found.mask, right)) > 0.98
    assert found.doubtful
    assert "2 objects" in found.doubt


def test_each_seed_chooses_a_specimen(pair):
    image, left, right = pair
    green, red, none = np.zeros((3, 300, 300), bool)
    green[140:160, 215:222] = red[140:160, 78:85] = True
    for seeds in (
        {"box": (150, 40, 295, 260)},
        {"circle": (219, 150, 4)},
        {"scribbles": (green, none)},
        {"scribbles": (none, red)},
    ):
        found = outline(image, **seeds)
        assert overlap(found.mask, right) > 0.98
        assert not found.doubtful
    assert overlap(outline(image, box=(5, 40, 295, 260)).mask, left | right) > 0.98


def test_a_box_round_one_colour_of_a_drawing_chooses_it():
    scene = Scene(1, 200)
    scene.draw("ellipse", (10, 10, 90, 90), INKS[1])
    scene.draw("ellipse", (35, 35, 65, 65), INKS[2])
    image, _ = drawn(scene)
    assert overlap(outline(image, box=(64, 64, 136, 136)).mask, image[..., 2] < 100) > 0.9


def test_fur_on_black_has_no_halo_and_keeps_its_strands():
    image, truth = furry(2)
    matte = outline(image).matte
    shown = on_black(image, matte, 1)
    y, x = np.indices(matte.shape)
    fringe = abs(np.hypot(x - 200, y - 200) - 117) < 14
    assert 0.75 < shown[fringe].mean() / truth[fringe].mean() < 1.35


def test_wisps_of_cloud_are_not_taken_for_hair():
    image = read_image(Path(__file__).parents[2] / "manual/photos/objects/balloon.jpg")
    found = outline(image)
    assert distance_to(found.mask)[found.matte > 0].max() < 5


@pytest.mark.parametrize("seed", range(12))
def test_small_and_narrow_images_raise_nothing_unforeseen(seed):
    random = np.random.default_rng(seed)
    image = Image.fromarray(twin(list(KINDS)[seed % len(KINDS)], seed, 100)[0])
    found = outline(np.array(image.resize(random.integers(8, 90, 2).tolist())))
    assert found.mask.any()
