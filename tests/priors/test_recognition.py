import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import cac
from benchmarks.priors import dice, hide_and_turn, is_whole
from cac.errors import NoObjectError
from cac.priors.examples import ellipse, fish, photograph, walkers
from cac.priors.result import COLUMNS

ORANGE, POLE = (240, 140, 30), (40, 40, 120)


def moved(mask, degrees, zoom):
    """Turned clockwise, resized and put off centre in a wider image."""
    picture = Image.fromarray(mask * np.uint8(255)).resize([round(128 * zoom)] * 2)
    turned = np.asarray(picture.rotate(-degrees, Image.BILINEAR, expand=True)) >= 128
    return np.pad(turned, [(9, 30), (70, 5)])


def behind_pole(mask):
    scene = np.random.default_rng(0).normal((60, 130, 90), 12, (*mask.shape, 3))
    scene[mask] = ORANGE
    middle = round(np.nonzero(mask)[1].mean())
    scene[:, middle - 10 : middle + 10] = POLE
    return scene.clip(0, 255).astype(np.uint8)


def test_hidden_walkers_are_recognised_and_completed(walking, bar):
    for seed, (mask, label) in enumerate(zip(*walkers(10, seed=1), strict=True)):
        hidden = np.roll(bar, 6 * seed - 40, axis=0)
        found = walking.segment(photograph(mask, hidden, seed=seed))
        assert (found.label, found.accepted) == (label, True)
        assert dice(found.mask, mask) > 0.96
        assert dice(found.visible, mask & ~hidden) > 0.97
        assert dice(found.hidden, mask & hidden) > 0.85


def ragged(mask, random):
    """With bites out of its edge, as background subtraction leaves."""
    noise = ndimage.gaussian_filter(random.normal(size=mask.shape), 1.5)
    return ndimage.gaussian_filter(mask.astype(float), 1.5) + 0.8 * noise > 0.5


def test_what_shows_is_kept_and_the_whole_is_one_piece_wherever_the_bar_is():
    random = np.random.default_rng(0)
    masks, labels = walkers(100)
    masks = np.array([ragged(mask, random) for mask in masks])
    masks[::9, 34:58] = False  # a coat that had the background's colour
    models = cac.ShapeModels.fit(masks, labels, order=21)
    for top, mask in zip(range(14, 90, 4), walkers(19, seed=2)[0], strict=True):
        mask, hidden = ragged(mask, random), np.zeros_like(mask)
        hidden[top : top + 25] = True
        found = models.segment(photograph(mask, hidden, seed=top))
        assert is_whole(found.mask), top
        assert (mask & ~hidden & ~found.mask).sum() < 0.04 * mask.sum(), top
        assert (found.mask & mask & hidden).sum() > 0.6 * (mask & hidden).sum(), top


def test_turned_and_hidden_walkers_are_accepted(walking):
    random = np.random.default_rng(0)
    images = (hide_and_turn(mask, random)[0] for mask in walkers(20, seed=4)[0])
    assert np.mean([walking.segment(image).accepted for image in images]) >= 0.9


def test_nothing_is_added_to_a_whole_object(walking, walker):
    found = walking.segment(photograph(walker, noise=0))
    assert dice(found.mask, walker) > 0.995


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 0.6), (20, 1), (-75, 1.5), (160, 7)])
def test_position_scale_and_rotation_are_estimated(walking, walker, bar, degrees, zoom):
    whole = moved(walker, degrees, zoom)
    found = walking.segment(photograph(whole, moved(bar, degrees, zoom)))
    assert (found.label, found.accepted) == ("striding", True)
    assert dice(found.mask, whole) > 0.95
    assert found.pose.angle == pytest.approx(degrees, abs=4)
    assert found.pose.size == pytest.approx(100 * zoom, rel=0.07)


def test_poses_can_be_widened_or_held(walking, walker):
    found = walking.segment(photograph(walker[:, ::-1]), mirror_models=True)
    assert found.accepted and found.pose.mirrored
    found = walking.segment(photograph(np.rot90(walker)), max_rotation=20)
    assert not found.accepted and abs(found.pose.angle) < 20.001


@pytest.mark.parametrize(
    "form",
    [
        lambda grey: 255 - grey,
        lambda grey: grey / 255,
        lambda grey: grey.astype(np.float32),
        lambda grey: grey // 8 + 100,
        lambda grey: np.dstack([grey] * 3),
        lambda grey: np.dstack([grey, grey // 2, 255 - grey]),
        lambda grey: np.dstack([grey] * 3 + [(ndimage.median_filter(grey, 3) > 128) * 255]),
    ],
)
def test_any_form_of_image_will_do(walking, walker, bar, form):
    found = walking.segment(form(photograph(walker, bar, noise=20)))
    assert found.label == "striding"
    assert dice(found.mask, walker) > 0.95


@pytest.mark.parametrize("tone", [0, 128, 192, 255])
def test_an_occluder_may_have_any_tone(walking, walker, bar, tone):
    image = photograph(walker, noise=15)
    image[bar] = tone
    found = walking.segment(image)
    assert found.accepted
    assert dice(found.mask, walker) > 0.94


def test_the_model_counts_for_more_in_heavy_noise(walking, walker, bar):
    assert dice(walking.segment(photograph(walker, bar, noise=120)).mask, walker) > 0.9


def test_strangers_are_refused_and_not_completed(walking, bar):
    for mask in (ellipse(40, 45), *fish(3)[0]):
        found = walking.segment(photograph(mask, bar))
        assert not found.accepted
        segmentation = found.segmentation()
        assert segmentation.doubtful
        assert np.array_equal(segmentation.mask, found.visible)


@pytest.mark.parametrize("noise", [0, 3, 40])
def test_an_image_of_nothing_is_refused(walking, noise):
    image = photograph(np.zeros((90, 120), bool), noise=noise)
    found = walking.segment(image)
    assert (found.label, found.accepted, found.mask.any()) == (None, False, False)
    assert walking.segment_all(image) == []
    with pytest.raises(NoObjectError):
        walking.recognise(image)


def test_each_object_gets_its_own_class_and_seeds_pick_one(swimming):
    masks, labels = fish(3, seed=1)
    hidden = np.zeros((128, 384), bool)
    hidden[:, np.arange(384) % 128 // 12 == 5] = True
    image = photograph(np.hstack(masks), hidden)
    found = sorted(swimming.segment_all(image), key=lambda one: one.pose.x)
    assert [(one.label, one.accepted) for one in found] == [(label, True) for label in labels]
    assert dice(np.any([one.mask for one in found], axis=0), np.hstack(masks)) > 0.98
    strokes = np.zeros((128, 384, 4), np.uint8)
    strokes[62:66, 340:350] = 0, 255, 0, 255
    for seed in ({"box": (256, 20, 384, 110)}, {"circle": (345, 64, 3)}, {"scribbles": strokes}):
        assert swimming.segment(image, **seed).label == "shark"


def test_a_hidden_object_in_colour_can_be_morphed(swimming):
    perch, _, shark = (moved(mask, 15, 2) for mask in fish(3, seed=1)[0])
    image = behind_pole(perch)
    (a, row), (b, _) = (
        swimming.recognise(image, vertices=24),
        swimming.recognise(behind_pole(shark)),
    )
    assert tuple(json.loads(json.dumps(row))) == COLUMNS
    assert (row["label"], row["accepted"], len(a.cage)) == ("perch", True, 24)
    assert dice(a.mask, perch) > 0.97
    assert not a.doubtful
    assert np.array_equal(image, behind_pole(perch))
    assert np.array_equal(a.image[~a.mask], image[~a.mask])
    morph = cac.Morph(a, b)
    body = ndimage.binary_erosion(morph.mask(0.5), iterations=4)
    assert np.abs(morph.frame(0.5)[body] - np.array(ORANGE)).max() < 25


def test_watching_and_threads_change_nothing(walking, walker, bar):
    image, steps = photograph(walker, bar), []
    watched = walking.segment(image, callback=steps.append)
    assert [step.iteration for step in steps] == list(range(len(steps)))
    assert steps[0].weight == 0 < steps[-1].weight
    assert steps[-1].dissimilarities == watched.dissimilarities
    assert tuple(steps[-1].projections) == walking.labels
    assert sum(steps[-1].selection.values()) == pytest.approx(1)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(walking.segment, [image] * 3):
            assert np.array_equal(found.mask, watched.mask)
            assert found.misfit == watched.misfit


def test_small_and_random_images_give_a_result_or_a_clear_error(walking):
    random = np.random.default_rng(0)
    for _ in range(40):
        shape = (*random.integers(4, 40, 2), random.choice([1, 3]))
        image = ndimage.uniform_filter(random.uniform(size=shape), random.integers(1, 5)) > 0.5
        assert walking.segment(image).mask.shape == shape[:2]
    with pytest.raises(cac.CacError, match="too narrow"):
        walking.segment(np.zeros((1, 50)))
