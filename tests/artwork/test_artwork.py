import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import ConvexHull

import cac
from benchmarks.artwork import faults, letter
from cac.geometry.regions import fill_outlines
from cac.morphing.artwork.centre_lines import centre_lines
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.partition import Partition
from cac.morphing.artwork.paths import closed, nearest, spaced
from tests.artwork.pictures import (
    BADGE,
    CART,
    CROSS,
    DISC,
    HOUSE,
    MENU,
    PAUSE,
    PLAY,
    PLUS,
    SQUARE,
    TARGET,
    counts,
    drawn,
    line,
    morph,
    picture,
    thickness,
)

LEVELS = np.linspace(0, 1, 11)[1:-1]
PAIRS = [(line(HOUSE), line(CART)), (line(MENU), line(CROSS)), (PLAY, PAUSE), (line(HOUSE), DISC)]


@pytest.mark.parametrize("seed", range(4))
def test_coverage_is_the_area_in_each_cell(seed):
    rng = np.random.default_rng(seed)
    ring = closed(6 + 5j + rng.uniform(2, 9, 9) * np.exp(2j * np.pi * np.arange(9) / 9))
    fine = np.column_stack([ring.real, ring.imag])[:-1] * 32 + 15.5
    expected = fill_outlines([fine], (320, 384)).reshape(10, 32, 12, 32).mean(axis=(1, 3))
    assert coverage([ring], None, (10, 12)) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_single_links_are_paired_as_an_assignment_would(seed):
    from scipy.optimize import linear_sum_assignment

    costs = np.random.default_rng(seed).uniform(0, 1, (7, 7))
    costs[-1] = costs[:, -1] = 5
    uses = np.eye(6, 7, dtype=bool)
    found = sum(costs[pair] for pair in Partition((uses, uses)).cheapest(costs))
    assert found == pytest.approx(costs[linear_sum_assignment(costs[:6, :6])].sum(), abs=0.06)


@pytest.mark.parametrize(("a", "b"), PAIRS, ids=["house", "menu", "play", "mixed"])
def test_ink_stays_solid_and_leaves_its_ends_smoothly(a, b):
    pair = morph(a, b)
    assert faults(pair, is_line="stroke" in b) == []
    for end, near in (0, 0.001), (1, 0.999):
        assert np.array_equal(pair.frame(end), picture((a, b)[end]))
        assert (
            np.abs(pair.matte(near) - pair.matte(end).astype(int)).sum()
            < 0.03 * pair.matte(end).sum()
        )


def test_centre_lines_are_where_the_pen_went():
    lines = centre_lines(picture(line(HOUSE))[..., 3] / 255)
    wall, door = (
        [4 + 11j, 12 + 4j, 20 + 11j, 20 + 20j, 4 + 20j, 4 + 11j],
        [20j, 14j, 4 + 14j, 4 + 20j],
    )
    pen = np.concatenate(
        [spaced(8 * z - (0.5 + 0.5j), 0.1) for z in (np.array(wall), np.add(door, 10))]
    )
    found = np.concatenate([spaced(own.points, 0.1) for own in lines])
    assert max(nearest(found, pen)[0].max(), nearest(pen, found)[0].max()) < 1
    assert [own.radius for own in lines] == pytest.approx([8] * 3, abs=0.2)


def test_a_part_splits_into_two_of_like_size():
    labels, count = ndimage.label(morph(PLAY, PAUSE).mask(0.3))
    sizes = np.bincount(labels.ravel())[1:]
    assert count == 2 and sizes.min() > 0.3 * sizes.max()
    assert [len(ring) for ring in morph(PLAY, PAUSE).drawing(0.3)[0].lines] == [5, 5]  # trapezoids


def test_c_closes_its_gap_into_o():
    pair = cac.Morph(*(cac.segment(letter(name)) for name in "CO"))
    assert {counts(pair.mask(t)) for t in LEVELS} == {(1, 0)}


def test_a_letter_keeps_the_weight_of_its_strokes():
    pair = cac.Morph(*(cac.segment(letter(name)) for name in "FG"))
    assert max(thickness(pair.mask(t)) for t in LEVELS) < 1.2 * thickness(pair.mask(1))


@pytest.mark.parametrize(
    ("a", "b"),
    [("M3 14q5-9 9-2t9-3", "M3 9q4 9 9 3t9 4"), ("M5 12a7 8 0 1 0 0-.01z", "M12 4l7 15-7-4-7 4z")],
)
def test_a_thin_line_stays_one_thin_line(a, b):
    pair = cac.Morph(*(drawn(line(path, 0.375), "#fff") for path in (a, b)))
    for t in LEVELS:
        ink = pair.frame(t)[..., 0] < 128
        assert counts(ink) == (1, a.endswith("z"))
        assert thickness(ink) <= 1.4 * max(
            thickness(pair.frame(end)[..., 0] < 128) for end in (0, 1)
        )


def test_a_square_keeps_straight_sides_while_its_corners_round_off():
    pair = morph(SQUARE, DISC)
    for t in LEVELS:
        outline, matte = pair.outline(t), pair.matte(t) / 255
        planes = ConvexHull(outline).equations
        assert (outline @ planes[:, :2].T + planes[:, 2]).max(axis=1).min() > -0.2
        side, radius = 112 * (1 - t), 64 * t
        assert matte.sum() == pytest.approx(side**2 + 4 * side * radius + np.pi * radius**2, 0.005)


@pytest.mark.parametrize(
    ("a", "b"), [(line(MENU), line(CROSS)), (PAUSE, DISC), (line(HOUSE), SQUARE)]
)
def test_symmetry_is_kept(a, b):
    matte = morph(a, b).matte(0.5).astype(int)
    assert np.abs(matte - matte[:, ::-1]).sum() < 0.02 * matte.sum()


def test_the_same_shape_at_another_angle_turns():
    def cross(degrees):
        return f'<g transform="rotate({degrees} 12 12)">{line(PLUS)}</g>'

    def misses(**settings):
        halfway = morph(cross(0), cross(40), **settings).matte(0.5).astype(int)
        return np.abs(halfway - picture(cross(20))[..., 3]).sum() / halfway.sum()

    assert misses() < 0.02 < misses(rotation="upright")


def test_colours_keep_crisp_edges():
    frame = morph(TARGET, BADGE).frame(0.5)
    inks = np.array([(204, 0, 0), (255, 255, 255), (0, 51, 170)])
    gaps = np.abs(frame[..., None, :3] - inks).max(axis=3)
    assert ((gaps < 3) & (frame[..., 3:] == 255)).sum(axis=(0, 1)).min() > 100
    assert not ndimage.binary_erosion(
        (gaps.min(axis=2) > 3) & (frame[..., 3] > 0), np.ones((3, 3))
    ).any()


def test_swapped_black_and_white_are_never_grey():
    pair = cac.Morph(drawn(f'<g fill="#fff">{PLAY}</g>', "#000"), drawn(DISC, "#fff"))
    for t in LEVELS:
        frame = pair.frame(t)[..., 0]
        assert np.mean((frame > 20) & (frame < 235)) < 0.03 and frame.std() > 60


def test_shape_appearance_and_background_are_separate():
    red, blue = f'<g fill="#f00">{PLAY}</g>', f'<g fill="#00f">{PAUSE}</g>'
    pair = morph(red, blue, background="#0f0")
    for appearance, colour in (0, (255, 0, 0)), (1, (0, 0, 255)):
        frame = pair.frame(0.4, appearance)
        assert (frame[pair.matte(0.4) == 255] == colour).all()
        assert (frame[pair.matte(0.4) == 0] == (0, 255, 0)).all()


def test_levels_past_an_end_exaggerate_and_bring_nothing_back():
    small = '<circle cx="12" cy="12" r="4"/>'
    assert morph(small, DISC).matte(1.5).sum() / 255 == pytest.approx(np.pi * 80**2, rel=0.01)
    holed = '<path fill-rule="evenodd" d="M5 5h14v14H5zM11 11h2v2h-2z"/>'
    assert counts(morph(holed, SQUARE).mask(1.8)) == (1, 0)


@pytest.mark.parametrize(("a", "b"), PAIRS[1:3], ids=["menu", "play"])
def test_outlines_and_maps_follow_the_frames(a, b):
    pair = morph(a, b, size=150)
    assert [len(o) for o in pair.outlines(0)] == [len(o) for o in pair.outlines(0.7)]
    mask = pair.mask(0.7)
    assert (fill_outlines(pair.outlines(0.7), mask.shape) != mask).sum() < 0.03 * mask.sum()
    for source, places in zip((pair.a, pair.b), pair.maps(0.7), strict=True):
        x, y = np.rint(places[ndimage.binary_erosion(mask)]).astype(int).T
        assert source.mask[y, x].mean() > 0.95


def test_enlarged_artwork_is_sharp_at_its_ends_too():
    pair = morph(PLAY, PAUSE)
    large = pair.resized(768)
    assert large.artwork is pair.artwork
    assert np.count_nonzero(large.matte(0) % 255) < 6 * np.count_nonzero(pair.matte(0) % 255)


def test_a_jpeg_of_a_logo_is_artwork():
    saved = io.BytesIO()
    Image.fromarray(picture(BADGE.replace("#fff", "#fd0"), "#fff")).save(saved, "JPEG", quality=90)
    logo = cac.segment(cac.read_image(saved.getvalue()), mask=picture(BADGE)[..., 3] > 127)
    assert cac.Morph(logo, drawn(DISC)).artwork


@pytest.mark.parametrize(
    "body",
    [
        '<linearGradient id="g"><stop/><stop offset="1" stop-color="#888"/></linearGradient>'
        '<circle cx="12" cy="12" r="8" fill="url(#g)"/>',
        '<circle cx="12" cy="12" r="8" fill="#e43"/><circle cx="9" cy="9" r="2" fill="#f98"/>'
        '<circle cx="15" cy="14" r="3" fill="#b32"/>',
        '<circle cx="12" cy="12" r="8" opacity=".5"/>',
    ],
    ids=["gradient", "shaded", "translucent"],
)
def test_other_drawings_keep_the_mesh_unless_forced(body):
    assert morph(body, PLAY).artwork is None
    assert morph(body, PLAY, artwork=True).matte(0.5).max() == 255


def test_what_needs_the_mesh_gets_it():
    for settings in {"artwork": False}, {"method": "cage"}, {"pins": [[(60, 50), (60, 50)]]}:
        assert morph(PLAY, SQUARE, **settings).artwork is None
    beside = cac.segment(
        picture(PAUSE, "#fff"), mask=picture('<path d="M6 5h4v14H6z"/>')[..., 3] > 0
    )
    assert cac.Morph(beside, drawn(DISC)).artwork is None
    silhouettes = cac.equalise_set([drawn(PLAY), drawn(DISC)], look="silhouette")
    assert cac.Morph(*silhouettes).artwork is None


def test_equalised_icons_stay_equalised_artwork():
    pair = cac.Morph(*cac.equalise_set([drawn(PLAY), drawn(PAUSE)], equalise=["size", "position"]))
    assert pair.artwork
    assert pair.mask(0.5).sum() == pytest.approx(pair.mask(0).sum(), rel=0.02)


def test_photos_are_turned_away_without_the_planner_or_its_libraries():
    script = """
import sys, numpy as np, cac
image = np.random.default_rng(0).integers(0, 256, (90, 90, 4), np.uint8)
image[..., 3] = np.pad(np.full((60, 60), 255), 15)
photo = cac.segment(image)
assert cac.Morph(photo, photo).artwork is None
assert not {"scipy.ndimage", "scipy.spatial", "cac.morphing.artwork.inks"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
