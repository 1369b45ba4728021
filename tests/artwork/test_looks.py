"""What a designer would object to, each on a pair that invites it."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import cac
from benchmarks.artwork import letter
from cac.io.encoders.beziers import fit_beziers
from cac.morphing.artwork.centre_lines import centre_lines
from cac.morphing.artwork.corners import corners_of, sharpened
from cac.morphing.artwork.cuts import chords, cut
from cac.morphing.artwork.fill_layers import Colouring
from cac.morphing.artwork.inks import read_inks
from cac.morphing.artwork.paths import nearest, rings_of, spaced, vertices_of
from cac.morphing.artwork.renderer import mixed_colour
from cac.morphing.artwork.sheet import Sheet
from tests.artwork.pictures import (
    CROSS,
    HOUSE,
    MENU,
    PAUSE,
    SQUARE,
    counts,
    drawn,
    line,
    morph,
    picture,
    thickness,
)

LEVELS = 0.25, 0.5, 0.75
BARS = '<path d="M3 6h18v2H3zM3 11h18v2H3zM3 16h18v2H3z"/>'
RED, BLUE, YELLOW = (255, 0, 0), (0, 0, 255), (255, 204, 0)


def letters(a, b, font="DejaVuSans"):
    return cac.Morph(*(cac.segment(letter(name, font)) for name in (a, b)))


def tiles(*patches):
    return "".join(f'<path d="{path}" fill="rgb{colour}"/>' for path, colour in patches)


@pytest.mark.parametrize(("pair", "font"), [("RS", "DejaVuSerif"), ("GH", "DejaVuSans")])
def test_unlike_letters_grow_no_blot(pair, font):
    masks = list(map(letters(*pair, font).mask, (0, 1, *LEVELS)))
    assert max(map(thickness, masks[2:])) < 1.25 * max(map(thickness, masks[:2]))


def test_a_limb_keeps_its_width_as_it_is_drawn_in():
    pair = letters("E", "F")
    widths = []
    for mask in pair.mask(0), pair.mask(0.5):
        foot = mask[165:]
        widths.append(foot[:, np.flatnonzero(foot.any(axis=0))[-5]].sum())
    assert widths[1] == pytest.approx(widths[0], abs=2)


def test_bars_that_cross_part_into_rectangles():
    labels, count = ndimage.label(morph(PAUSE, BARS).mask(0.5))
    assert count == 6
    assert all((labels[box] > 0).mean() > 0.9 for box in ndimage.find_objects(labels))


def test_square_ends_are_not_chamfered():
    cross = '<path d="M6 6l12 12M18 6L6 18" stroke="#000" stroke-width="2"/>'
    rings = rings_of(morph(BARS, cross).matte(0.5) / 255)
    assert [vertices_of(sharpened(z, 1, 0.5), 0.6)[1:].sum() for z in rings[:2]] == [7, 7]


@pytest.mark.parametrize("seed", range(4))
def test_traced_corners_are_restored(seed):
    angles = 2 * np.pi * (np.arange(5) + np.random.default_rng(seed).uniform(0, 0.4, 5)) / 5
    corners = 12 + 12j + 9 * np.exp(1j * angles)
    path = "L".join(f"{z.real} {z.imag}" for z in corners)
    (traced,) = rings_of(picture(f'<path d="M{path}z"/>')[..., 3] / 255)
    ring = sharpened(traced, 1, 0.5)
    found = ring[corners_of(ring, True)]
    assert len(found) == 5 and nearest(8 * corners - (0.5 + 0.5j), found)[0].max() < 0.2


def test_a_small_disc_stays_round():
    dot = '<circle cx="5" cy="19" r="1.8"/>'
    pair = morph('<path d="M9 3h12v12H9z"/>' + dot, '<path d="M9 3h12v12H9zM3 17h4v4H3z"/>')
    assert np.abs(pair.matte(0.001) - pair.matte(0).astype(int)).max() < 100  # of a pixel's 255


def test_fitted_curves_have_knots_on_corners_and_straight_sides():
    (ring,) = zip(
        *(morph(SQUARE, '<circle cx="12" cy="12" r="8"/>').drawing(t)[0].lines for t in (0, 1)),
        strict=True,
    )
    square = fit_beziers(np.array(ring), 0.25)[0] - (95.5 + 95.5j)
    assert nearest(56 * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]), square[::3])[0].max() < 0.1
    assert np.maximum(abs(square.real), abs(square.imag)) == pytest.approx(56, abs=0.1)


def test_abutting_colours_find_their_own_and_leave_no_slivers():
    a = tiles(("M4 4h8v16H4z", RED), ("M12 4h8v8h-8z", BLUE), ("M12 12h8v8h-8z", YELLOW))
    b = tiles(("M4 4h16v8H4z", RED), ("M4 12h8v8H4z", YELLOW), ("M12 12h8v8h-8z", BLUE))
    frame = morph(a, b).frame(0.8)
    pure = [(frame == (*colour, 255)).all(axis=2) for colour in (RED, BLUE, YELLOW)]
    assert np.sum(pure) > 0.95 * np.count_nonzero(frame[..., 3] == 255)
    for patch in pure:
        assert counts(patch) == (1, 0)
        assert ndimage.binary_opening(patch, np.ones((5, 5))).sum() > 0.98 * patch.sum()


def test_a_line_runs_straight_into_an_acute_junction():
    envelope = line("M5 5h14q2 0 2 2v10q0 2-2 2H5q-2 0-2-2V7q0-2 2-2zM3 7l9 6 9-6")
    lines = centre_lines(picture(envelope)[..., 3] / 255)
    found = np.concatenate([spaced(own.points, 0.1) for own in lines])
    flap = spaced(8 * np.array([3 + 7j, 12 + 13j, 21 + 7j]) - (0.5 + 0.5j), 0.5)
    assert nearest(flap, found)[0].max() < 1.2


def test_a_line_into_one_that_crosses_itself_stays_whole():
    wave, loop = "M3 12C6 2 9 2 12 12S18 22 21 12", "M3 18C22 16 17 4 12 4S2 16 21 18"
    pair = morph(line(wave, 0.4), line(loop, 0.4))
    assert {counts(pair.mask(t))[0] for t in LEVELS} == {1}


def test_a_ring_flattens_into_a_bar():
    mask = morph(line("M4 12a8 8 0 0 0 16 0a8 8 0 0 0-16 0z"), line("M4 12h16")).mask(0.5)
    assert counts(mask) == (1, 1) and mask.any(axis=0).sum() > 140


def test_overshoot_regrows_no_withdrawn_line():
    assert counts(morph(line(MENU), line(CROSS)).mask(1.1))[0] == 1
    widths = [patch.width for patch in morph(line(MENU), line(CROSS)).drawing(1.1)]
    assert sorted(width > 0 for width in widths) == [False, True]


def test_an_exaggerated_colour_keeps_its_direction():
    a, b = ends = np.array([(100.0, 100, 100), (200, 130, 90)])
    assert mixed_colour(ends, 1.2)[:3] == pytest.approx(b + 0.2 * (b - a))
    assert mixed_colour(ends, 3)[:3] == pytest.approx(b + 0.55 * (b - a), abs=2)


def test_a_spare_part_changes_colour_with_the_rest():
    a = tiles(("M3 3h12v12H3z", RED), ("M19 19h2v2h-2z", RED))
    frame = morph(a, tiles(("M3 3h13v12H3z", BLUE))).frame(0.3)
    assert counts(frame[..., 3] > 127)[0] == 2
    assert len(np.unique(frame[frame[..., 3] == 255], axis=0)) == 1


def test_a_ring_of_uneven_weight_does_not_jump_to_an_even_pen():
    ring = "M4 12a8 8 0 1 0 0-.01zM6.1 12a5.9 6.2 0 1 0 0-.01z"
    pair = morph(f'<path fill-rule="evenodd" d="{ring}"/>', line(CROSS))
    assert np.abs(pair.matte(0.001) - pair.matte(0).astype(int)).sum() < 0.02 * pair.matte(0).sum()


@pytest.mark.parametrize(("size", "width"), [(128, 0.1), (192, 0.09), (2400, 0.01)])
def test_lines_thinner_than_a_cell_keep_their_ink(size, width):
    pair = cac.Morph(*(drawn(line(path, width), size=size) for path in (HOUSE, CROSS)))
    first, second, last = (pair.frame(t)[..., 3].mean() for t in (0, 0.02, 0.98))
    assert pair.artwork and second == pytest.approx(first, rel=0.3)
    assert last == pytest.approx(pair.frame(1)[..., 3].mean(), rel=0.3)


@pytest.mark.parametrize("width", [0.15, 1.5])
def test_an_outline_fills_in_whole(width):
    star = '<path d="M12 3l2.6 6.2 6.8.5-5 4.3 1.6 6.8-6-3.6-6 3.6L7.6 14l-5-4.3 6.8-.5z"/>'
    pair = morph(line(HOUSE, width), star)
    assert [counts(pair.mask(t))[0] for t in LEVELS] == [1, 1, 1]


def colouring(image):
    inks = read_inks(cac.segment(image, backbone="none"), False)
    return Colouring(Sheet(inks), inks.shares, inks.colours)


@pytest.mark.parametrize("shift", range(4))
def test_colours_abut_wherever_their_edges_lie_on_the_grid(shift):
    image = np.zeros((360, 360, 4), np.uint8)
    image[20:200, 20:340] = *RED, 255
    image[200 : 300 + shift // 2, 160 : 200 + shift % 2] = *BLUE, 255
    whole = colouring(image)
    assert whole.abuts(whole.parts()[0])


def test_a_piece_has_its_own_colour_and_not_that_of_the_part_it_was_cut_from():
    whole = colouring(picture(tiles(("M4 4h16v12H4z", RED), ("M4 16h16v4H4z", BLUE))))
    (part,) = whole.parts()
    foot = min(cut(part, chords(part, 0.35j, 1)), key=lambda piece: piece.area)
    assert whole.within(foot).colours.round().tolist() == [list(BLUE)]


def test_no_ground_shows_between_the_inks_of_a_jpeg():
    face = '<circle cx="12" cy="12" r="9" fill="#fc3"/><circle cx="9" cy="10" r="3" fill="#321"/>'
    Image.fromarray(picture(face, "#fff", 400)).save(file := io.BytesIO(), "JPEG", quality=80)
    cover = colouring(cac.read_image(file.getvalue())).shares.sum(axis=0)
    assert (
        cover[ndimage.binary_erosion(ndimage.binary_fill_holes(cover > 0.5), iterations=12)].min()
        > 0.9
    )


@pytest.mark.parametrize("lower", ["M6 12h12v6H6z", "M10 9h4v4h-4z"], ids=["abutting", "inner"])
def test_a_spare_part_starts_in_the_colour_that_it_grows_from(lower):
    dots = "".join(f"M{x} {y}h1v1h-1z" for x in (2, 21) for y in (2, 21))
    logo = tiles(("M6 6h12v12H6z", YELLOW), (lower, RED))
    frame = morph(logo, f'<path d="M6 6h12v12H6z{dots}"/>').frame(0.4)
    assert frame[frame[..., 3] == 255][:, 0].min() > 100
