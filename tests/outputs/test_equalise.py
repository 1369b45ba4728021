import json

import numpy as np
import pytest
from PIL import Image
from skimage.measure import regionprops

import cac
from cac.errors import CacError
from cac.geometry.contours import signed_area
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalise import equalise
from cac.stimuli.looks import with_tone
from cac.stimuli.measures import moments
from cac.stimuli.targets import equalise_set, set_targets
from tests.outputs.samples import BACKDROP, difference, drawn_object

EVERYTHING = ["position", "size", "orientation", "luminance", "contrast"]
LEVELS = [-0.2, 0, 0.25, 0.5, 0.8, 1, 1.2]


@pytest.fixture(scope="module", params=[True, False], ids=["cut-outs", "photos"])
def objects(request):
    alpha = request.param
    return [
        drawn_object(4, (44, 20), angle=0.5, centre=(50, 45), alpha=alpha),
        drawn_object(30, (28, 15), angle=-0.2, colour=(60, 90, 250), size=(150, 100), alpha=alpha),
        drawn_object(6, (50, 25), angle=0.9, centre=(70, 60), colour=(250, 240, 200), alpha=alpha),
    ]


def described(image, mask):
    """What a researcher would measure, by other means than the product's."""
    (region,) = regionprops(mask.astype(int))
    grey = image[mask][:, :3] @ [0.2126, 0.7152, 0.0722]
    return {
        "size": region.area,
        "position": complex(*region.centroid[::-1]),
        "orientation": np.degrees(region.orientation) % 180,
        "luminance": grey.mean(),
        "contrast": grey.std(),
    }


def spread(descriptions, name):
    values = np.array([description[name] for description in descriptions])
    return np.abs(values - values.mean()).max() / (values.mean() / 100 if name == "size" else 1)


TOLERANCES = {"size": 1.5, "position": 0.3, "orientation": 0.7, "luminance": 0.5, "contrast": 0.5}


@pytest.mark.parametrize("name", EVERYTHING)
def test_each_property_is_equalised_alone(objects, name):
    made = [described(item.image, item.mask) for item in equalise_set(objects, equalise=name)]
    for other in EVERYTHING:
        assert (spread(made, other) <= TOLERANCES[other]) == (other == name), other


@pytest.mark.parametrize("background", [128, "blend"])
def test_every_step_is_equalised(objects, background):
    a, b, c = equalise_set(objects, equalise=EVERYTHING, size=160)
    morphs = [cac.Morph(*pair, background=background) for pair in ((a, b), (b, c))]
    steps = [described(morph.frame(t), morph.mask(t)) for morph in morphs for t in LEVELS]
    for name in EVERYTHING:
        assert spread(steps, name) <= TOLERANCES[name], name
    if background == 128:
        assert (morphs[0].frame(0.5)[:4] == 128).all()


def test_the_ends_are_the_equalised_images(objects):
    a, b = equalise_set(objects[:2], equalise=EVERYTHING)
    morph = cac.Morph(a, b)
    assert np.array_equal(morph.frame(0), a.image) and np.array_equal(morph.frame(1), b.image)


def test_given_targets_are_met(objects):
    given = {"object_area": 0.1, "object_luminance": 110, "object_contrast": 20, "look": "grey"}
    for item in equalise_set(objects, size="200x180", **given):
        found = described(item.image, item.mask)
        assert item.mask.shape == (180, 200)
        assert found["size"] == pytest.approx(3600, rel=0.015)
        assert (found["luminance"], found["contrast"]) == pytest.approx((110, 20), abs=0.5)
        assert not np.ptp(item.image[..., :3], axis=2).any()


def test_no_object_leaves_the_canvas(objects):
    thin = drawn_object(4, (60, 4), centre=(64, 8))
    for wanted in (["size"], ["size", "position"], ["orientation"], ["position", "orientation"]):
        for before, item in zip(
            [*objects, thin], equalise_set([*objects, thin], equalise=wanted), strict=True
        ):
            placed = item.from_photo(np.argwhere(before.mask)[:, ::-1])
            assert (placed >= -0.6).all() and (placed <= np.array(item.mask.shape[::-1])).all()
    with pytest.raises(CacError, match=r"'object_area' cannot be 0.3.*at most 0.0"):
        equalise_set([*objects, thin], object_area=0.3)


def test_points_cages_and_pixels_move_together(objects):
    for before, item in zip(objects, equalise_set(objects, equalise=EVERYTHING[:3]), strict=True):
        was, now = moments(before.mask), moments(item.mask)
        assert item.from_photo([was.x, was.y]) == pytest.approx([now.x, now.y], abs=0.2)
        assert np.allclose(item.to_photo(item.cage), before.cage)
        assert item.from_photo(np.zeros((3, 2, 2))).shape == (3, 2, 2)
        if item.image.shape[2] == 3:
            assert difference(item.image[0, 0], BACKDROP).max() <= 1


def test_a_ball_is_not_turned():
    ball, stick = drawn_object(60, (30, 30)), drawn_object(4, (40, 10), angle=1)
    placement = equalise_set([ball, stick], equalise="orientation")[0].placement
    assert placement[1, 0] == 0


def test_a_step_that_reaches_past_the_canvas_is_measured_whole():
    wide, tall = drawn_object(4, (54, 30)), drawn_object(4, (50, 45))
    a, b = equalise_set([tall, wide], object_area=0.22, equalise="position", size=128)
    # The fine flow moves the drawn edge off the outline, and a caricature magnifies that.
    morph = cac.Morph(a, b, rotation="upright", align_interiors=False)
    outline = morph.outline(2.3)
    assert outline[:, 0].min() < -2
    assert signed_area(outline) == pytest.approx(0.22 * 128 * 112, rel=0.01)


def test_targets_survive_json_and_ignore_order(objects):
    settings = StimulusSettings.parse({"equalise": EVERYTHING})
    targets = json.loads(json.dumps(set_targets(objects[::-1].__getitem__, 3, settings)))
    direct = equalise_set(objects, equalise=EVERYTHING)[0]
    assert targets == direct.targets
    assert np.array_equal(equalise(objects[0], targets, settings).image, direct.image)


@pytest.mark.parametrize("background", ["blend", "white"])
def test_silhouettes_have_no_ghosts(objects, background, tmp_path):
    a, b = equalise_set(objects[::2], look="silhouette", silhouette_colour="#0000ff")
    morph = cac.Morph(a, b, background=background, method="cage")
    frame = np.array(Image.open(*morph.save(tmp_path / "half.png")))
    cover = frame[..., 3] if background == "blend" else 255 - frame[..., 0]
    assert (frame[cover > 0, 2] == 255).all()
    assert np.array_equal(cover >= 128, morph.mask(0.5))
    (region,) = regionprops(morph.mask(0.5).astype(int))
    assert ((cover > 0) & (cover < 255)).sum() < 2.2 * region.perimeter


def test_tone_is_reached_despite_clipping():
    image = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    matte = np.full((300, 300), 255, np.uint8)
    found = described(with_tone(image, matte, {"luminance": 200, "contrast": 55}), matte > 0)
    assert (found["luminance"], found["contrast"]) == pytest.approx((200, 55), abs=0.5)
    flat = with_tone(np.full_like(image, 90), matte, {"luminance": 120, "contrast": 30})
    assert (flat == 120).all()


def test_grey_arrays_are_equalised_too():
    objects = [drawn_object(sides, (40, 25), alpha=False) for sides in (3, 8)]
    grey = [
        cac.segment(item.image[..., i].copy(), mask=item.mask) for i, item in enumerate(objects)
    ]
    made = [described(item.image, item.mask) for item in equalise_set(grey, equalise=EVERYTHING)]
    assert spread(made, "luminance") <= TOLERANCES["luminance"]
