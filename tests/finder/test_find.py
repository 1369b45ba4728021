from functools import partial

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.object_sets import read_cases
from cac.errors import NoObjectError
from cac.io.images import read_image
from cac.segmentation.finder import find
from cac.segmentation.finder.refine import refine_region
from cac.threads import parallel_map
from tests.finder.scenes import BLUE, RED, SHAPE, WHITE, dice, disc, paint

BALL = disc(120, 90, 50)
LARGE, SMALL = disc(100, 90, 45), disc(195, 60, 24)
NOTHING = np.zeros(SHAPE, bool)
Y, X = np.mgrid[-1:1:180j, -1:1:240j]
NOISE = np.random.default_rng(1).normal(size=(*SHAPE, 3))


@pytest.fixture(params=["none", "dinov2"])
def find_object(request):
    if request.param == "dinov2":
        request.getfixturevalue("pretrained")
    return partial(find.find_object, backbone=request.param)


def test_the_result_is_consistent(find_object):
    found = find_object(paint((BALL, RED)))
    assert dice(found.mask, BALL) > 0.99
    assert found.matte.dtype == np.uint8
    assert np.array_equal(found.matte >= 128, found.mask)
    assert 0.8 < found.confidence <= 1
    assert found.likelihood.dtype == np.float32
    assert dice(found.likelihood > 0, BALL) > 0.97


@pytest.mark.parametrize(
    "seed",
    [
        {"box": (165, 30, 225, 90)},
        {"circle": (195, 60, 20)},
        {"circle": (195, 60, 0.5)},
        {"scribbles": (disc(195, 60, 0), NOTHING)},
        {"scribbles": (disc(195, 60, 4), disc(100, 90, 4))},
        {"box": (150, 20, 240, 100), "circle": (195, 60, 5)},
    ],
)
def test_a_seed_picks_the_lesser_object(find_object, seed):
    assert dice(find_object(paint((LARGE, RED), (SMALL, BLUE)), **seed).mask, SMALL) > 0.97


def test_no_seed_picks_the_main_object(find_object):
    assert dice(find_object(paint((LARGE, RED), (SMALL, BLUE))).mask, LARGE) > 0.98


def test_a_background_scribble_alone_rules_an_object_out(find_object):
    left, right = disc(75, 90, 36), disc(170, 90, 33)
    found = find_object(paint((left, RED), (right, BLUE)), scribbles=(NOTHING, disc(75, 90, 8)))
    assert dice(found.mask, right) > 0.97


def test_scribbles_hold_against_the_evidence_and_the_box(find_object):
    on, off = disc(5, 5, 0) | disc(120, 90, 3), disc(140, 100, 0)
    found = find_object(paint((BALL, RED)), box=(60, 30, 180, 150), scribbles=(on, off))
    assert found.mask[on].all()
    assert not found.mask[off].any()


def test_nothing_is_found_outside_the_box(find_object):
    found = find_object(paint((BALL, RED)), box=(60, 30, 150, 150))
    assert not found.mask[:, 150:].any()
    assert found.mask[90, 75:145].all()


@pytest.mark.parametrize("centre", [(120, 160), (25, 90), (215, 160)])
def test_an_object_may_touch_the_frame(find_object, centre):
    ball = disc(*centre, 60)
    assert dice(find_object(paint((ball, RED))).mask, ball) > 0.98


def test_holes_and_thin_parts_are_kept(find_object):
    stalk = NOTHING.copy()
    stalk[12:45, 119:122] = True
    hole = disc(120, 90, 20)
    found = find_object(paint(((BALL | stalk) & ~hole, RED)))
    assert found.mask[stalk].mean() > 0.9
    assert found.mask[hole].mean() < 0.05


def test_a_highlight_on_white_is_no_hole(find_object):
    shine = (2 * np.exp(-((X + 0.1) ** 2 + (Y + 0.15) ** 2) / 0.006)).clip(0, 1)
    found = find_object(paint((BALL, RED), (shine, WHITE), ground=WHITE, noise=0))
    assert found.mask[disc(120, 90, 48)].all()


def test_a_cast_shadow_is_left_out(find_object):
    shadow = ndimage.gaussian_filter(
        0.6 * (((X - 0.15) / 0.5) ** 2 + ((Y - 0.5) / 0.2) ** 2 < 1), 4
    )
    found = find_object(paint((shadow, (0, 0, 0)), (BALL, RED), ground=(225, 222, 215), noise=1))
    assert dice(found.mask, BALL) > 0.985


def test_the_matte_follows_the_coverage_of_a_large_image(find_object):
    rows, columns = np.ogrid[:900, :1200]
    coverage = (400.5 - np.hypot(columns - 600, rows - 450)).clip(0, 1)
    found = find_object(paint((coverage, RED), noise=2))
    edge = (coverage > 0) & (coverage < 1)
    assert np.abs(found.matte / 255 - coverage)[edge].mean() < 0.12
    assert np.count_nonzero(found.mask != (coverage >= 0.5)) < 0.2 * edge.sum()


@pytest.mark.parametrize("channels", [1, 2, 4, 7])
def test_an_object_that_shows_in_the_last_channel_alone(find_object, channels):
    image = np.random.default_rng(0).normal(110, 3, (*SHAPE, channels))
    image[BALL, -1] += 70
    assert dice(find_object(image.astype(np.uint8)).mask, BALL) > 0.98


@pytest.mark.parametrize("shape", [(3, 40), (2, 2), (9, 7), (12, 3000), (3000, 12)])
def test_odd_sizes(find_object, shape):
    truth = np.zeros(shape, bool)
    truth[shape[0] // 3 : -(shape[0] // 3) or None, shape[1] // 2 : shape[1] * 3 // 4 + 1] = True
    y, x = np.argwhere(truth).mean(axis=0)
    assert dice(find_object(paint((truth, RED), noise=0), circle=(x, y, 1)).mask, truth) > 0.7


@pytest.mark.parametrize(
    "levels",
    [
        np.full(SHAPE, 90),
        128 + 127 * X,
        np.dstack([128 + 127 * X, 128 + 100 * Y, 128 + 60 * (X + Y)]),
        255 - 170 * np.hypot(X, Y),
        128 + 25 * NOISE,
        128 + 100 * X + 3 * NOISE[..., 0],
        np.random.default_rng(2).uniform(0, 256, (*SHAPE, 3)),
        np.zeros((1, 1)),
    ],
)
def test_an_image_with_no_object_is_an_error(find_object, levels):
    with pytest.raises(NoObjectError, match="no object"):
        find_object(levels.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(("step", "noise"), [(8, 0), (50, 20)])
def test_a_faint_object_is_still_an_object(find_object, step, noise):
    image = paint((BALL, (110 + step,) * 3), ground=(110,) * 3, noise=noise)
    assert dice(find_object(image).mask, BALL) > 0.95


def test_threads_agree(find_object):
    image = paint((LARGE, RED), (SMALL, BLUE), noise=20)
    first, *others = parallel_map(find_object, [image] * 3)
    assert all(np.array_equal(first.matte, other.matte) for other in others)


def test_a_coarse_region_is_moved_onto_the_edge():
    coarse = disc(121, 91, 49)[22:160:4, 42:200:4]
    mask, matte = refine_region(paint((BALL, RED)), coarse, window=(40, 20, 200, 160))
    assert dice(mask, BALL) > 0.99
    assert np.array_equal(matte >= 128, mask)


def test_refining_an_empty_region_is_an_error():
    with pytest.raises(NoObjectError):
        refine_region(paint((BALL, RED)), np.zeros((8, 8)))


@pytest.mark.parametrize(
    ("name", "kind", "least"),
    [
        ("weizmann", "none", 87.9),
        ("weizmann", "circle", 89.4),
        ("grabcut", "scribbles", 88.9),
        ("berkeley", "box", 82.8),
    ],
)
def test_dice_on_photos_that_the_weights_were_not_fitted_on(data, name, kind, least):
    cases = read_cases(name, "held out")
    assert np.mean([c.dice(find.find_object(c.image, **c.seed(kind)).mask) for c in cases]) > least


def test_objects_on_white_come_out_whole(find_object, data):
    for path in sorted((data / "paper-objects").glob("*.png")):
        image = read_image(path)[..., :3]
        found = find_object(image)
        assert dice(found.mask, ndimage.binary_fill_holes(image.min(axis=2) < 200)) > 0.93, (
            path.name
        )
        assert found.confidence > 0.5, path.name


@pytest.mark.parametrize(("kind", "least"), [("none", 92), ("box", 95)])
@pytest.mark.usefixtures("pretrained")
def test_dice_with_the_backbone_on_cluttered_photos(data, kind, least):
    cases = read_cases("ecssd", "held out")[1::8]
    found = [find.find_object(c.image, backbone="dinov2", **c.seed(kind)) for c in cases]
    assert np.mean([c.dice(each.mask) for c, each in zip(cases, found, strict=True)]) > least


@pytest.mark.usefixtures("pretrained")
def test_a_portrait_has_its_shirt_until_a_stroke_takes_it_off(data):
    photo = read_image(data / "portraits" / "030_03.jpg")
    y, x = np.indices(photo.shape[:2]) / len(photo)
    shirt = (y > 0.93) & (abs(abs(x - 0.5) - 0.3) < 0.04)
    face = np.hypot(x - 0.5, y - 0.5) < 0.12
    whole = find.find_object(photo, backbone="dinov2")
    assert whole.mask[shirt | face].all()
    assert whole.confidence > 0.5
    stroke = shirt & (abs(y - 0.96) < 0.005)
    head = find.find_object(photo, backbone="dinov2", scribbles=(stroke & False, stroke)).mask
    assert head[face].all()
    assert not head[shirt].any()


@pytest.mark.usefixtures("pretrained")
def test_a_right_stroke_on_a_white_wall_takes_nothing_from_a_white_object():
    image = paint((BALL, (240,) * 3), (disc(120, 90, 12), RED), ground=(250,) * 3, noise=2)
    stroke = disc(120, 90, 64) & ~disc(120, 90, 61) & (X > 0.4)
    plain, stroked = (
        find.find_object(image, box=(60, 30, 180, 150), backbone="dinov2", scribbles=given).mask
        for given in (None, (NOTHING, stroke))
    )
    assert dice(plain, BALL) > 0.95 and dice(stroked, plain) > 0.99


@pytest.mark.usefixtures("pretrained")
def test_an_underexposed_portrait_keeps_its_outline(data):
    photo = read_image(data / "portraits" / "044_03.jpg")
    bright, dark = (find.find_object(image, backbone="dinov2") for image in (photo, photo // 7))
    assert dice(dark.mask, bright.mask) > 0.985


@pytest.mark.parametrize("name", ["003_03", "030_03"])
@pytest.mark.usefixtures("pretrained")
def test_a_head_that_the_frame_or_a_box_cuts_is_whole(data, name):
    photo = read_image(data / "portraits" / f"{name}.jpg")
    find_object, crop = partial(find.find_object, backbone="dinov2"), np.s_[130:560, 180:500]
    whole = find_object(photo).mask[crop]
    assert dice(find_object(photo[crop]).mask, whole) > 0.98
    assert dice(find_object(photo, box=(150, 60, 530, 560)).mask[crop], whole) > 0.98


@pytest.mark.usefixtures("pretrained")
def test_two_objects_of_a_size_are_named_as_a_doubt(data):
    pair = [
        read_image(data / "photos" / f"{n}.jpg") for n in ("bear_plushie_02", "shiny_sneaker_02")
    ]
    found = find.find_object(np.hstack(pair)[::2, ::2], backbone="dinov2")
    assert found.confidence < 0.5
    assert "more than one object" in found.doubt
