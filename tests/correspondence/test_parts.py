from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import cac
from benchmarks.faces import miss, read_portraits
from benchmarks.morph_quality import halfway
from cac.correspondence.facing import faces_opposite
from cac.correspondence.field import Pairs
from cac.errors import CacError
from cac.geometry.regions import fill_outlines
from cac.io.stages import load_correspondence, load_warp, save_correspondence, save_warp
from cac.project import drawings
from cac.project.demo import write_demo
from cac.segmentation.grid import overlap
from cac.segmentation.mirroring import mirrored
from tests.correspondence.drawings import FLAG, disc, drawing, star, turned


def scattered(count, seed=0):
    return np.random.default_rng(seed).uniform(-5, 5, (count, 2)) @ [1, 1j]


def test_the_field_is_a_weighted_affine_fit_at_each_point():
    first, points = scattered(60), scattered(5, 1)
    weights = np.random.default_rng(2).random(60)
    pairs = Pairs(first, 2j * first + np.sin(first.real) + 3, weights)
    factor, offset = pairs.similarity()
    for point, found in zip(points, pairs.carry(points, 2.0), strict=True):
        gaps = (first - point) / 2
        shares = weights / (1 + abs(gaps) ** 2 / 3) ** 4
        shares /= shares.sum()
        rows = np.column_stack([np.ones(60), gaps.real, gaps.imag])
        ridge = 0.05 * (1 + abs(shares @ gaps) ** 2) * np.diag([0, 1, 1])
        rest = pairs.second - factor * first - offset
        fit = np.linalg.solve(rows.T * shares @ rows + ridge, rows.T * shares @ rest)
        assert found == pytest.approx(factor * point + offset + fit[0])


def test_the_field_keeps_a_similarity_far_from_its_pairs():
    first, far = scattered(9), 100 * scattered(9, 1)
    pairs = Pairs(first, (1 + 2j) * first - 4, np.ones(9))
    assert pairs.carry(far, 0.5) == pytest.approx((1 + 2j) * far - 4)
    assert Pairs(first[:1], first[:1] + 3, np.ones(1)).carry(far, 1) == pytest.approx(far + 3)


@cache
def fishes():
    """A fish, and a taller one of other colours. Both face the same way."""
    image = drawings.fish()
    rows = (np.arange(len(image) * 1.2) / 1.2).astype(int)
    return cac.segment(image), cac.segment(image[rows][..., [2, 0, 1]])


@pytest.mark.usefixtures("pretrained")
def test_objects_that_face_opposite_ways_turn_round(tmp_path):
    a, b = fishes()
    morph = cac.Morph(a, mirrored(b), size=200)
    assert morph.correspondence.mirrored
    assert not cac.correspond(a, b).mirrored
    y, x = np.nonzero(a.mask)
    truth = np.column_stack([b.mask.shape[1] - 1 - x, 1.2 * y])[::50]
    misses = np.linalg.norm(morph.warp.carry(np.column_stack([x, y])[::50]) - truth, axis=1)
    assert misses.mean() < 0.02 * np.ptp(x)
    end = morph.warp.mesh(1)
    assert end.points == pytest.approx(morph.placements[1].to_canvas(end.in_b), abs=1e-6)
    areas = [morph.mask(t).sum() for t in (0, 0.5, 0.65, 0.9)]
    assert min(areas[1], areas[3]) > 0.9 * areas[0] > areas[2] > 0.2 * areas[0]

    save_correspondence(morph.correspondence, tmp_path / "match.json")
    save_warp(morph.warp, tmp_path / "warp.npz")
    match = load_correspondence(tmp_path / "match.json")
    for warp in None, load_warp(tmp_path / "warp.npz"):
        again = cac.Morph(a, morph.b, size=200, correspondence=match, warp=warp)
        assert np.array_equal(again.frame(0.7), morph.frame(0.7))
        assert again.confidence == morph.confidence


@pytest.mark.usefixtures("pretrained")
def test_upright_never_turns_round_and_the_cage_says_that_it_cannot():
    a, b = fishes()[0], mirrored(fishes()[1])
    held = cac.correspond(a, b, rotation="upright")
    assert (held.mirrored, held.rotation, len(held.ties)) == (False, 0, 0)
    assert "opposite ways" in cac.Morph(a, b, method="cage").doubt


@pytest.mark.parametrize("backbone", ["auto", "none"])
def test_facing_is_told_by_parts_or_by_outline(backbone):
    a, b = fishes()
    assert faces_opposite(a, b, backbone) < 0 < faces_opposite(a, mirrored(b), backbone)


def test_a_symmetric_object_faces_no_way():
    assert faces_opposite(drawing(star([100, 50] * 5)), drawing(disc(70))) < 0


def test_unrelated_objects_go_by_outline_and_are_no_fault():
    a, b = cac.segment(drawings.pear()), fishes()[0]
    morph, by_outline = cac.Morph(a, b), cac.correspond(a, b, backbone="none")
    assert np.array_equal(morph.correspondence.outlines[0].in_b, by_outline.outlines[0].in_b)
    assert (morph.confidence, morph.doubt) == (1, "")


def test_silhouettes_gradients_and_copies_need_no_backbone(tmp_path):
    fish = fishes()[0]
    shaded = drawing(disc(80)).image.copy()
    shaded[..., 0] = np.arange(256)
    for a, b in (drawing(FLAG), fish), (cac.segment(shaded), fish), (fish, fish):
        assert cac.correspond(a, b, backbone=tmp_path).kinship == 0
    with pytest.raises(CacError, match="backbone"):
        cac.correspond(*fishes(), backbone=tmp_path)


def test_a_pin_wins_over_the_parts():
    a, b = fishes()
    here = np.argwhere(a.mask).mean(axis=0)[::-1].round()
    there = here * (1, 1.2) + (25, -10)
    assert cac.Morph(a, b, pins=[(here, there)]).warp.carry(here) == pytest.approx(there, abs=0.5)


def marked(source, points):
    return replace(source, landmarks=np.array(points, float))


def test_landmarks_may_coincide_be_missing_or_lie_outside():
    first = np.array([(90, 100), (160, 100), (128, 150), (128, 150), (np.nan, 5), (240, 128)])
    second = np.array([(80, 110), (170, 95), (128, 160), (128, 162), (60, 60), (250, 135)])
    morph = cac.Morph(marked(drawing(disc(100)), first), marked(drawing(disc(110)), second))
    misses = np.linalg.norm(morph.warp.carry(first) - second, axis=1)
    assert np.isnan(misses[4])
    assert misses[[0, 1, 5]].max() < 0.5
    assert misses[2:4].sum() < 2.1  # one point cannot go to two that are 2 apart
    assert halfway(morph)[1] == 0
    assert not morph.doubtful


def test_landmarks_choose_the_turn_and_the_facing():
    a = drawing(disc(100))
    points = np.array([(70, 100), (170, 90), (128, 190), (110, 120)])
    match = cac.correspond(marked(a, points), marked(a, turned(points, 100)))
    assert (np.degrees(match.rotation), match.mirrored) == (pytest.approx(100), False)
    assert cac.correspond(marked(a, points), marked(a, points * (-1, 1) + (255, 0))).mirrored


def test_landmarks_that_do_not_belong_together_are_named():
    a, points = drawing(disc(100)), star([30, 50, 70, 90] * 5)
    shuffled = np.random.default_rng(0).permutation(points)
    assert "same order" in cac.Morph(marked(a, points), marked(a, shuffled)).doubt
    with pytest.raises(CacError, match="20 landmarks and the other 19"):
        cac.correspond(marked(a, points), marked(a, points[1:]))
    assert not len(cac.correspond(marked(a, points), a).landmarks)


@pytest.fixture(scope="module")
def portraits(data):
    faces = read_portraits()
    return cache(lambda k: (faces[k], cac.segment(faces[k].image)))


@pytest.mark.usefixtures("pretrained")
def test_eyes_meet_with_the_backbone_and_are_flagged_without(portraits):
    (a, first), (b, second) = portraits(17), portraits(18)
    good, bad = cac.Morph(first, second), cac.Morph(first, second, backbone="none")
    assert miss(good.maps(0)[1], a, b) < 4 < 8 < miss(bad.maps(0)[1], a, b)
    assert halfway(good)[1] < 0.001
    assert (good.doubtful, bad.doubtful) == (False, True)
    assert "backbone" in bad.doubt


@pytest.mark.usefixtures("pretrained")
def test_hair_does_not_take_an_ear_for_its_partner(portraits):
    (a, first), (b, second) = portraits(5), portraits(6)
    ears = slice(115, 125)
    morph = cac.Morph(first, second)
    misses = morph.warp.carry(a.landmarks[ears]) - b.landmarks[ears]
    assert np.linalg.norm(misses, axis=1).mean() < 30  # 62 if the outlines must meet
    for t, end in enumerate((first, second)):
        assert overlap(fill_outlines(morph.outlines(t), end.mask.shape), end.mask) > 0.98


@pytest.mark.usefixtures("pretrained")
def test_an_edge_that_the_frame_cuts_is_no_outline(portraits):
    face, whole = portraits(2)
    cut = cac.segment(face.image[:600], mask=whole.mask[:600])
    chest = np.column_stack([np.arange(240, 440, 20), np.full(10, 585)])
    assert np.abs(cac.Morph(cut, whole).warp.carry(chest) - chest).max() < 5


@pytest.mark.filterwarnings("ignore:These pins are missed")
def test_a_whole_template_is_met_as_landmarks_or_as_pins(portraits):
    (a, first), (b, second) = portraits(5), portraits(6)
    as_pins = cac.Morph(first, second, pins=np.hstack([a.landmarks, b.landmarks]))
    for morph in as_pins, cac.Morph(marked(first, a.landmarks), marked(second, b.landmarks)):
        assert miss(morph.maps(0)[1], a, b) < 1
        assert halfway(morph)[1] < 0.001


@pytest.mark.usefixtures("pretrained")
def test_outlines_of_unlike_creatures_hold_even_where_parts_lead(tmp_path):
    match = cac.Project(write_demo(tmp_path)).morph("3-fish", "4-horse").correspondence
    assert match.likeness > 0.5
    assert match.outlines[0].firmness.min() > 0.5
