import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.easy_cases import BORDERS
from benchmarks.easy_scenes import Scene, as_jpeg
from cac.segmentation.grid import overlap
from cac.segmentation.segment import segment


@pytest.fixture(scope="module")
def photo():
    scene = Scene(3, 200)
    scene.draw("rectangle", (0, 0, 100, 55), scene.texture((90, 130, 170)), False)
    scene.draw("rectangle", (0, 55, 100, 100), scene.texture((80, 120, 60)), False)
    scene.draw("ellipse", (28, 30, 70, 76), scene.texture((230, 110, 30)))
    return scene.picture.reduce(3), scene.truth.reduce(3)


@pytest.mark.parametrize("kind", BORDERS)
def test_a_border_is_no_part_of_the_photo(photo, kind):
    clear = "clear" in kind
    image = np.array(BORDERS[kind](photo[0].convert("RGBA" if clear else "RGB")))
    found = segment(image if clear else as_jpeg(image, 80), backbone="none")
    assert overlap(found.mask, np.array(BORDERS[kind](photo[1], 0)) > 127) > 0.95


def test_the_outline_is_that_of_the_photo_alone(photo):
    alone = segment(np.array(photo[0]), backbone="none")
    mounted = ImageOps.expand(ImageOps.expand(photo[0], 12, "white"), (0, 30), "black")
    found = segment(np.array(mounted), backbone="none")
    assert np.array_equal(found.mask, np.pad(alone.mask, ((42, 42), (12, 12))))


def test_seeds_are_in_the_whole_images_pixels(photo):
    image, truth = (np.array(ImageOps.expand(each, 60, 0)) for each in photo)
    green, red = np.zeros((2, *truth.shape), bool)
    green[160:170, 150:165], red[70:75, 70:250] = True, True
    for seeds in (
        {"box": (108, 112, 208, 220)},
        {"circle": (158, 166, 10)},
        {"scribbles": (green, red)},
    ):
        assert overlap(segment(image, backbone="none", **seeds).mask, truth > 127) > 0.95


@pytest.mark.parametrize("turn", [0, 25])
def test_a_rectangular_cut_out_stays_whole(turn):
    card = Image.new("RGBA", (200, 200))
    card.paste((30, 60, 160, 255), (40, 60, 160, 140))
    card.paste((250, 220, 60, 255), (85, 85, 115, 115))
    image = np.array(card.rotate(turn))
    assert np.array_equal(segment(image, backbone="none").mask, image[..., 3] > 0)
