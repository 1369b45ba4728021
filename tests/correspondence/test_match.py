import numpy as np
import pytest

import cac
from cac.correspondence.match import correspond
from cac.correspondence.rings import pose_of, winding
from cac.correspondence.simplify import simplify
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.contours import crosses_itself, resample, signed_area
from cac.geometry.regions import fill_outlines
from cac.project.drawings import apple, pear
from tests.correspondence.drawings import FLAG, blob, disc, drawing, partners, star, turned

SQUARE = [(50, 50), (200, 50), (200, 200), (50, 200)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SQUARE, [(15, 95), (240, 95), (240, 160), (15, 160)]),
        (SQUARE, [(110, 50), (150, 50), (240, 200), (15, 200)]),
        ([(128, 20), (230, 225), (25, 225)], [(60, 40), (235, 165), (45, 210)]),
        (
            star([115, 45] * 5),
            star(
                [80, 50, 120, 40, 100, 55, 120, 35, 85, 45],
                [10, 40, 60, 100, 150, 185, 225, 250, 300, 340],
            ),
        ),
    ],
)
def test_corners_go_to_corners(first, second):
    match = correspond(drawing(first), drawing(second), rotation="upright").outlines[0]
    assert np.linalg.norm(partners(match, first) - second, axis=1).max() < 3


def test_the_sunken_stem_of_an_apple_goes_to_the_raised_one_of_a_pear():
    def stem(outline):
        """Its tip, and its two sharp inward corners."""
        points = as_complex(resample(outline, 1000))
        turns = np.angle((np.roll(points, -8) - points) / (points - np.roll(points, 8)))
        tip = points.imag.argmin()
        sides = [(tip + way * np.arange(120)) % 1000 for way in (-1, 1)]
        return as_real(points[[tip, *(side[turns[side].argmin()] for side in sides)]])

    match = correspond(cac.segment(apple()), cac.segment(pear())).outlines[0]
    misses = np.linalg.norm(partners(match, stem(match.in_a)) - stem(match.in_b), axis=1)
    assert misses.max() < 0.03 * np.ptp(match.in_b[:, 1])


@pytest.mark.parametrize("seed", range(4))
def test_the_match_follows_both_masks_once_round_in_order(seed):
    a, b = drawing(blob(seed)), drawing(blob(seed + 10))
    match = correspond(a, b).outlines[0]
    for side, outline in (a, match.in_a), (b, match.in_b):
        assert not crosses_itself(outline)
        assert np.mean(fill_outlines([outline], side.mask.shape) != side.mask) < 0.001
        assert signed_area(outline) == pytest.approx(side.mask.sum(), rel=0.005)


@pytest.mark.parametrize("degrees", [-150, -90, 37, 90, 179])
def test_a_turned_copy_turns_back(degrees):
    target = turned(FLAG, degrees, 0.8)
    match = correspond(drawing(FLAG), drawing(target))
    assert abs(np.exp(1j * match.rotation) - np.exp(1j * np.radians(degrees))) < 0.05
    assert np.linalg.norm(partners(match.outlines[0], FLAG) - target, axis=1).max() < 2.5


def test_a_symmetric_shape_turns_the_shortest_way():
    points = star([110, 45] * 5)
    match = correspond(drawing(points), drawing(turned(points, 100)))
    assert np.degrees(match.rotation) == pytest.approx(100 - 72, abs=2)


def test_unlike_objects_stay_upright_unless_set_free():
    a, b = drawing(FLAG), drawing(blob(1))
    assert correspond(a, b).rotation == 0
    assert abs(correspond(a, b, rotation="free").rotation) > 0.2
    assert correspond(a, drawing(turned(FLAG, 90)), rotation="upright").rotation == 0


def test_a_chosen_shift_turns_a_disc_by_its_share():
    a = drawing(disc(90))
    count = len(a.cage)
    match = correspond(a, a, shift=count + count // 4)
    assert match.shift == match.cage_shift == count // 4
    assert np.degrees(match.rotation) == pytest.approx(90, abs=2)
    assert partners(match.outlines[0], [(218, 128)])[0] == pytest.approx((128, 218), abs=8)


def test_every_shift_is_scored_and_the_cage_method_gets_the_best():
    a = drawing(FLAG)
    match = correspond(a, a)
    assert len(match.scores) == len(a.cage)
    assert match.shift == match.cage_shift == match.scores.argmin() == 0


def test_cages_of_different_sizes_can_be_matched():
    a = drawing(FLAG)
    match = correspond(a, cac.segment(a.image, vertices=9))
    assert len(match.scores) == 9
    assert match.outlines[0].in_b == pytest.approx(match.outlines[0].in_a, abs=0.5)


def test_holes_pair_by_place_and_the_rest_close():
    a = drawing(disc(110), holes=[disc(25, (80, 128)), disc(20, (190, 128))])
    b = drawing(SQUARE, holes=[disc(12, (90, 120))])
    match = correspond(a, b)
    assert match.outlines[1].in_a.mean(axis=0) == pytest.approx((80, 128), abs=4)
    assert match.outlines[1].in_b.mean(axis=0) == pytest.approx((90, 120), abs=4)
    assert [signed_area(ring) for ring in match.only_in_a] == pytest.approx([-np.pi * 400], 0.05)
    assert not match.only_in_b


def test_parts_keep_their_sides_whichever_is_larger():
    a = drawing(disc(50, (65, 128)), disc(45, (190, 128)))
    b = drawing(disc(30, (60, 128)), disc(55, (175, 128)))
    outlines = correspond(a, b).outlines
    assert len(outlines) == 2
    assert all((o.in_a[:, 0].mean() < 120) == (o.in_b[:, 0].mean() < 120) for o in outlines)


def test_specks_are_left_out():
    match = correspond(drawing(disc(90), disc(1, (10, 10)), holes=[disc(1)]), drawing(SQUARE))
    assert (len(match.outlines), match.only_in_a) == (1, ())


@pytest.mark.parametrize("seed", range(8))
def test_pins_on_the_outline_become_points_of_the_match(seed):
    first, second = blob(seed), blob(seed + 20)
    places = (seed * 23 + np.array([0, 70, 130])) % 200
    pins = np.stack([first[places], second[(places + 8) % 200]], axis=1).round()
    b = drawing(second)
    match = correspond(drawing(first), b, pins=pins).outlines[0]
    assert np.array_equal(partners(match, pins[:, 0]), pins[:, 1])
    assert np.mean(fill_outlines([match.in_b], b.mask.shape) != b.mask) < 0.002


def test_pins_can_ask_for_a_turn():
    a = drawing(disc(100))
    points = np.array([(80, 100), (170, 100), (128, 190)])
    match = correspond(a, a, pins=np.hstack([points, turned(points, 120)]))
    assert np.degrees(match.rotation) == pytest.approx(120, abs=10)


@pytest.mark.parametrize(
    ("pins", "message"),
    [
        ([1, 2, 3], "shape"),
        ([[1, 2], [3]], "not an array"),
        ([[10, 10, 300, 10]], "Pin 1 .* outside the second image of 256×256"),
        ([[10, np.nan, 10, 10]], "outside the first"),
        (np.zeros((501, 4)), "limit"),
    ],
)
def test_bad_pins_are_explained(pins, message):
    a = drawing(FLAG)
    with pytest.raises(CacError, match=message):
        correspond(a, a, pins=pins)


def test_a_repeated_pin_counts_once():
    a = drawing(FLAG)
    assert len(correspond(a, a, pins=[[80, 80, 82, 82]] * 2).pins) == 1


def test_winding_tells_inside_from_outside():
    y, x = np.indices((256, 256))[:, ::3, ::3]
    found = winding(as_complex(blob(3)), (x + 1j * y).ravel())
    assert np.array_equal(found, fill_outlines([blob(3)], (256, 256))[y, x].ravel())
    assert np.array_equal(winding(as_complex(blob(3)[::-1]), (x + 1j * y).ravel()), -found)


def test_the_pose_of_a_disc_is_its_centre_and_radius():
    assert pose_of([disc(40, (70, 20))], np.pi / 2) == pytest.approx((70 + 20j, 40j), abs=0.05)


def test_simplifying_keeps_the_tolerance_or_the_budget():
    curve = disc(100)
    kept = simplify(curve, 1.0, 1000)
    widest = np.diff(kept, append=len(curve)).max() * 2 * np.pi / len(curve)
    assert 0.2 < 100 * (1 - np.cos(widest / 2)) <= 1
    assert len(simplify(curve, 0.0, 17)) == 17
