"""The mixing of surfaces that have nothing in common."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_erosion

from cac.imaging.bilinear import read_at
from cac.morphing.layers.guiding import DetailPlan
from cac.morphing.morph import Morph
from tests.morphing.scenes import BLUE, GREEN, RED, photo

SIZE = 300, 240
Y, X = np.indices(SIZE[::-1])
ACROSS, DOWN = np.sin(X * 1.1), np.sin(Y * 0.9)
LEFT, RIGHT = np.s_[90:150, 60:120], np.s_[90:150, 180:240]


def disc(grey):
    return photo(grey[..., None].repeat(3, axis=2), GREEN, (150, 120), (130, 100), SIZE)


@pytest.fixture(scope="module")
def pair():
    """Upright stripes that are stronger on the left, and level ones stronger on the right."""
    strong = X < 150
    return disc(110 + np.where(strong, 50, 20) * ACROSS), disc(
        150 + np.where(strong, 20, 50) * DOWN
    )


def unrelated(a, b, likeness=0.0, **settings):
    settings |= {"align_interiors": False, "backbone": "none", "rotation": "upright"}
    settings["artwork"] = False
    warp = replace(Morph(a, b, **settings).warp, likeness=likeness)
    return Morph(a, b, warp=warp, **settings)


def amplitude(frame, pattern, part):
    grey = frame[part][..., 1]
    return 2 * np.mean((grey - grey.mean()) * pattern[part])


def test_halfway_each_place_has_the_stronger_detail_alone(pair):
    frame = unrelated(*pair).frame(0.5)
    for part, wins, loses in (LEFT, ACROSS, DOWN), (RIGHT, DOWN, ACROSS):
        assert amplitude(frame, wins, part) == pytest.approx(50, abs=6)
        assert abs(amplitude(frame, loses, part)) < 2
        assert frame[part].mean() == pytest.approx(131, abs=3)


def test_a_large_canvas_reads_the_guide_sparsely_to_the_same_effect(pair, monkeypatch):
    morph = unrelated(*pair, size=1500)
    sparse = morph.frame(0.4)
    # A scale of 4 on both the guide and its coordinates leaves no block short enough.
    guide = morph._renderer._detail.guide(0.4)
    planes = np.moveaxis(guide.cells[..., None].view(np.uint8), 2, 0)
    finer = read_at(planes, np.indices(np.multiply(guide.cells.shape, 4))[::-1] / 4) + 0.5
    cells = np.dstack(list(finer)).astype(np.uint8, order="C").view(np.int32)[..., 0]
    dense = guide._replace(cells=cells, to_cells=guide.to_cells * 4)
    monkeypatch.setattr(DetailPlan, "guide", lambda *_: dense)
    gaps = np.abs(morph.frame(0.4).astype(int) - sparse)
    assert 0 < gaps.mean() < 0.3
    assert np.quantile(gaps, 0.999) <= 5


def test_detail_changes_gradually_and_one_way(pair):
    morph = unrelated(*pair)
    amounts = [amplitude(morph.frame(t), ACROSS, LEFT) for t in np.linspace(0, 1, 61)]
    assert -5.5 < np.diff(amounts).min() < np.diff(amounts).max() < 1


def test_matched_objects_keep_the_plain_mix(pair):
    plain = unrelated(*pair, surfaces="plain").frame(0.5)
    assert amplitude(plain, DOWN, LEFT) > 8
    assert np.array_equal(unrelated(*pair, likeness=1.0).frame(0.5), plain)


def test_a_part_that_agrees_keeps_the_plain_mix():
    a = disc(128 + 50 * ACROSS)
    b = disc(128 + np.where(X < 150, 20 * ACROSS, 50 * DOWN))
    frame = unrelated(a, b, keep_contrast=False).frame(0.5)
    assert amplitude(frame, ACROSS, LEFT) == pytest.approx(35, abs=2)


def test_flat_colours_mix_as_ever():
    a, b = photo(RED, GREEN), photo(BLUE, GREEN)
    inside = binary_erosion(a.mask, iterations=3)
    mixed, plain = (unrelated(a, b, surfaces=how).frame(0.5) for how in ("auto", "plain"))
    assert np.abs(mixed.astype(int) - plain)[inside].max() <= 1
