from dataclasses import replace

import numpy as np
import pytest

import cac
from cac.outputs.figures.previews import match_picture, overlay, strip
from tests.outputs.samples import BACKDROP, RED, difference, drawn_object


@pytest.mark.parametrize(("confidence", "colour"), [(0.9, (0, 230, 118)), (0.1, (255, 145, 0))])
def test_the_overlay_draws_on_the_outline_and_dims_the_rest(confidence, colour):
    disc = drawn_object(90, (160, 160), centre=(300, 200), size=(600, 400), alpha=False)
    picture = overlay(replace(disc, confidence=confidence), longest=300)
    assert picture.shape == (200, 300, 3)
    ys, xs = np.nonzero(difference(picture, colour).max(axis=2) < 30)
    assert len(xs) > 300 and np.abs(np.hypot(xs - 149.75, ys - 99.75) - 80).max() < 2
    assert picture[0, 0, 1] < 0.7 * BACKDROP[1] and picture[100, 150, 0] > 0.55 * RED[0]


def test_previews_of_a_pair_are_small_and_show_both_ends():
    a = drawn_object(4, (100, 80), centre=(240, 120), size=(480, 240))
    b = drawn_object(30, (60, 90), centre=(240, 120), size=(480, 240), colour=(0, 0, 255))
    morph = cac.Morph(a, b)
    row, match = strip(morph, count=3), match_picture(morph)
    assert (row.shape, match.shape) == ((120, 728, 3), (180, 724, 3))
    for picture, side in ((row, 240), (match, 360)):
        assert picture[side // 4, side // 2].argmax() == 0
        assert picture[side // 4, -side // 2].argmax() == 2
        assert picture[0, 0].min() > 200  # transparency shows as checks, not as black
    green = (match[..., 1] > 230) & (match[..., [0, 2]].max(axis=2) < 90)
    assert green[:, :360].any() and green[:, 364:].any()


def test_an_overlays_lines_do_not_bury_small_objects():
    y, x = np.indices((800, 1200))
    mask = np.hypot(x % 100 - 50, y % 100 - 50) < 12
    image = np.where(mask[..., None], (200, 0, 0), 255).astype(np.uint8)
    shown = overlay(cac.segment(image, mask=mask), 1200)
    assert (shown[mask] == (200, 0, 0)).all(axis=1).mean() > 0.7
