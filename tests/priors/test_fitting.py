import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import cac
from benchmarks.priors import dice, posed
from cac.priors.examples import ellipse, fish, photograph, walkers


def test_unlabelled_shapes_fall_into_their_kinds():
    for (masks, labels), classes in ((fish(30), 3), (walkers(100), 5)):
        models = cac.ShapeModels.fit(masks, classes=classes)
        assert models.labels == tuple(range(classes))
        assert adjusted_rand_score(labels, models.training_labels) > 0.75


def test_masks_of_any_size_and_pose_give_as_tight_a_model(swimming):
    random = np.random.default_rng(0)
    masks, labels = fish(30)
    pictures = (Image.fromarray(m).resize([random.integers(120, 400)] * 2) for m in masks)
    scattered = [np.asarray(p.rotate(random.uniform(0, 360), expand=True)) for p in pictures]
    models = cac.ShapeModels.fit(scattered, labels)
    for model in models:
        assert not model.upright
        assert model.habits.error < swimming[model.label].habits.error + 0.05
    for mask, label in zip(*fish(3, seed=1), strict=True):
        found = models.segment(photograph(mask))
        assert (found.label, found.accepted) == (label, True)


def test_each_class_chooses_its_order_from_the_variance():
    masks = [ellipse(across, 30) for across in range(27, 35)] + list(fish(24)[0][::3])
    models = cac.ShapeModels.fit(masks, ["oval"] * 8 + ["perch"] * 8, variance=0.9)
    assert models["oval"].order == 1 < models["perch"].order
    explained = models["perch"].explained
    assert sum(explained[:-1]) < 0.9 <= sum(explained)


def test_a_class_has_no_more_modes_than_its_shapes_allow(walker, bar):
    masks = [walker, *fish(9)[0][::3], ellipse(30, 20), ellipse(30, 20)]
    models = cac.ShapeModels.fit(masks, [7, "few", "few", "few", "same", "same"], order=21)
    assert {model.label: model.order for model in models} == {7: 0, "few": 2, "same": 0}
    found = models.segment(photograph(walker, bar))
    assert (found.label, found.accepted) == (7, True)
    assert dice(found.mask, walker) > 0.97


@pytest.mark.parametrize("copies", [1, 6])
def test_a_training_shape_is_accepted_however_it_is_framed(copies):
    mask = ellipse(50, 44) | np.roll(ellipse(9, 16), (-40, 20), (0, 1))
    models = cac.ShapeModels.fit([mask] * copies, ["fruit"] * copies)
    framings = [np.pad(mask, margin) for margin in (5, 10, 20)] + [mask[5:-5, 5:-5]]
    for image in framings + [posed(mask, degrees, 1) for degrees in (15, 100, 170)]:
        found = models.segment(image)
        assert found.accepted and dice(found.mask, image) > 0.99


def test_the_odd_ones_of_a_mixed_class_are_accepted_in_any_pose(walker):
    masks = [*fish(6)[0], walker, ellipse(50, 12) | ellipse(12, 50)]
    models = cac.ShapeModels.fit(masks, ["mixed"] * len(masks))
    for index, mask in enumerate(masks):
        assert models.segment(posed(mask, 50 * index, 1.3)).accepted, index


def test_modes_change_the_shape(walking):
    model = walking["striding"]
    assert 0.6 < dice(model.mask([2]), model.mask([-2])) < 0.95
    assert len(model.outlines([0, 1])[0]) > 100
    with pytest.raises(cac.CacError, match="19 modes"):
        model.mask([0] * 20)
    with pytest.raises(cac.CacError, match="Did you mean 'striding'"):
        walking["stridng"]


def test_labels_become_plain_values():
    models = cac.ShapeModels.fit([ellipse(20, 30), ellipse(40, 9)], np.array([1.0, 0.0]))
    assert [type(label) for label in models.labels] == [int, int]
    assert models.training_labels == (1, 0)


@pytest.mark.parametrize("align", [True, False])
def test_odd_masks_still_give_models(align, walker):
    dot, line, corners = np.zeros((3, 128, 128), bool)
    dot[5, 5] = line[60] = corners[0, 0] = corners[-1, -1] = True
    masks = [dot, line, corners, np.ones_like(dot)]
    for labels in ("abcd", "aaaa"):
        models = cac.ShapeModels.fit(masks, labels, align=align)
        assert all(np.isfinite(model.field).all() for model in models)
        assert models.segment(photograph(walker)).mask.any()


OVAL = ellipse(20, 30)


@pytest.mark.parametrize(
    ("masks", "labels", "settings", "message"),
    [
        ([], [], {}, "no masks"),
        ([OVAL, OVAL & False], "ab", {}, r"masks\[1\]: The mask is empty"),
        ([np.zeros((0, 0))], "a", {}, "no pixels"),
        (OVAL, "a", {}, r"\(H, W\) bool array"),
        ([OVAL], "ab", {}, "1 masks but 2 labels"),
        ([OVAL], [0.5], {}, "whole number or a string"),
        ([OVAL], "a", {"order": -1}, "'order' cannot be -1"),
        ([OVAL], "a", {"oder": 1}, "Did you mean 'order'"),
        ([OVAL] * 9, None, {}, "1 different shapes cannot make 5 classes"),
        ([OVAL, OVAL[1:]], "ab", {"align": False}, "need one size"),
    ],
)
def test_bad_input_is_explained(masks, labels, settings, message):
    with pytest.raises(cac.CacError, match=message):
        cac.ShapeModels.fit(masks, labels, **settings)
