"""One rule finds a mask's object, whether the file is given as a mask or as an image."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from cac.errors import CacError
from cac.imaging.silhouettes import silhouette_mask
from cac.io.images import read_image, read_mask

Y, X = np.mgrid[:200, :240]
DISC = np.hypot(X - 110, Y - 95) < 60
OUTSIDE = np.minimum.reduce([X, Y, 239 - X, 199 - Y])
STAR = np.hypot(X - 120, Y - 100) < 42 + 12 * np.cos(5 * np.arctan2(Y - 100, X - 120))
SHAPES = {
    "disc": DISC,
    "small": np.hypot(X - 60, Y - 50) < 9,
    "ring": DISC & (np.hypot(X - 110, Y - 95) > 40),
    "at the foot": np.hypot(X - 120, Y - 150) < 75,
    "in a corner": np.hypot(X - 20, Y - 20) < 110,
    "across": abs(Y - 100) < 45,
    "bust": (np.hypot(X - 120, Y - 80) < 55) | (120 + abs(X - 120) // 3 < Y),
    "a tight T": (Y < 9) | (abs(X - 120) < 5),
    "nearly full": OUTSIDE > 2,
    "a padded H": (OUTSIDE > 2) & ((abs(X - 120) > 60) | (abs(Y - 100) < 20)),
    "a padded E": (OUTSIDE > 0) & ((X < 50) | (Y % 80 < 40)),
    "a square ring": (OUTSIDE > 19) & (OUTSIDE < 50),
    "a washer": (OUTSIDE > 35) & (np.hypot(X - 120, Y - 100) > 30),
    "a pinhole": (OUTSIDE > 35) & (abs(X - 120) + abs(Y - 100) > 8),
}
FRAMES = {
    "hairline": OUTSIDE < 1,
    "thick": OUTSIDE < 9,
    "two sides": (X < 4) | (Y < 3),
    "one side": X > 233,
    "aslant": (Y < 1 + X // 40) | (X < 6 - Y // 40),
    "wedge": Y < X // 30 - 2,
    "ragged": np.random.default_rng(0).integers(2, 5, X.shape) > OUTSIDE,
}


def both_ways(path):
    return read_mask(path), silhouette_mask(read_image(path))


def saved(tmp_path, levels, name="mask.png", **options):
    Image.fromarray(levels).save(tmp_path / name, **options)
    return tmp_path / name


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("on_white", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_an_object_may_touch_the_edge(tmp_path, name, on_white):
    for found in both_ways(saved(tmp_path, SHAPES[name] ^ on_white)):
        assert np.array_equal(found, SHAPES[name])


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("tones", [(0, 255, 255), (255, 0, 0), (240, 20, 120), (0, 1, 255)])
@pytest.mark.parametrize("shape", ["disc", "small", "ring", "at the foot"])
@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_or_a_scanners_edge_is_no_object(tmp_path, frame, shape, tones, suffix):
    if (frame, shape) == ("thick", "small"):
        shape = "disc"  # a small one could be a hole, and is refused
    if suffix == "jpg" and tones[1] == 1:
        tones = (0, 200, 255)
    levels = np.uint8(tones)[np.where(FRAMES[frame], 2, SHAPES[shape])]
    for found in both_ways(saved(tmp_path, levels, f"mask.{suffix}", quality=90)):
        assert overlap(found, SHAPES[shape] & ~FRAMES[frame]) > 0.95


@pytest.mark.parametrize("on_white", [False, True])
@pytest.mark.parametrize(
    "frame",
    [
        OUTSIDE < 20,
        abs(Y - 100) > 65,
        (X > 185) | (Y > 165),
        (X < 30 + Y // 50) | (OUTSIDE < 2),
        OUTSIDE == 3,
        (OUTSIDE == 0) | (OUTSIDE == 3),
    ],
    ids=["wide", "bars", "a small page", "a wide edge aslant", "set in", "double"],
)
def test_a_frame_may_be_wide_or_set_in(tmp_path, frame, on_white):
    for found in both_ways(saved(tmp_path, (STAR | frame) ^ on_white)):
        assert np.array_equal(found, STAR)


@pytest.mark.parametrize("on_white", [False, True])
def test_an_object_may_hide_one_line_of_its_frame(tmp_path, on_white):
    dome = np.hypot(X - 120, Y - 199) < 112
    for found in both_ways(saved(tmp_path, (dome | (OUTSIDE < 1)) ^ on_white)):
        assert overlap(found, dome) > 0.97


def test_a_scanners_shadow_is_no_object(tmp_path):
    for found in both_ways(saved(tmp_path, np.uint8(~STAR * np.minimum(255, 32 * X)))):
        assert np.array_equal(found, STAR)


def test_a_class_inside_a_rectangle_is_not_framed(tmp_path):
    for found in both_ways(saved(tmp_path, np.uint8(OUTSIDE > 19) + STAR)):
        assert np.array_equal(found, OUTSIDE > 19)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.int32, np.float32])
@pytest.mark.parametrize("labels", [(1, 1), (1, 2), (3, 40), (85, 255), (1, 255), (128, 64)])
def test_every_class_of_a_label_image_counts(tmp_path, labels, kind):
    path = saved(tmp_path, (DISC * np.where(X < 110, *labels)).astype(kind), "labels.tif")
    for found in both_ways(path):
        assert np.array_equal(found, DISC)


@pytest.mark.parametrize("labels", [(1, 2, 3), (2, 1, 3), (0, 1, 1000), (0, 1, 65535)])
def test_labels_may_count_from_one_or_lie_far_apart(tmp_path, labels):
    for found in both_ways(saved(tmp_path, np.uint16(labels)[DISC * np.where(X < 110, 1, 2)])):
        assert np.array_equal(found, DISC)


def test_a_framed_scan_may_be_noisy(tmp_path):
    noise = np.random.default_rng(0).normal(0, 6, X.shape)
    scan = np.where(STAR | (OUTSIDE < 3), 25, 230) + noise
    for found in both_ways(saved(tmp_path, scan.clip(0, 255).astype(np.uint8))):
        assert np.array_equal(found, STAR)


def test_a_faint_class_may_reach_the_edge(tmp_path):
    labels = np.uint8(3 * SHAPES["bust"])
    labels[ndimage.morphological_gradient(labels, 3) > 0] = 255
    for found in both_ways(saved(tmp_path, labels)):
        assert overlap(found, SHAPES["bust"]) > 0.97


def test_hundreds_of_instances_count(tmp_path):
    labels = (DISC * (1 + X // 8 + 30 * (Y // 8))).astype(np.uint16)
    assert np.array_equal(read_mask(saved(tmp_path, labels)), DISC)


@pytest.mark.parametrize("palette", [None, [0, 0, 0, 128, 0, 0, 0, 128, 0]])
def test_a_void_edge_is_shared_between_its_sides(tmp_path, palette):
    labels = np.uint8(DISC * np.where(X < 110, 1, 2))
    labels[ndimage.morphological_gradient(labels, 5) > 0] = 255
    picture = Image.fromarray(labels)
    if palette:
        picture.putpalette(palette + [0] * (765 - len(palette)) + [224, 224, 192])
    picture.save(tmp_path / "labels.png")
    found = read_mask(tmp_path / "labels.png")
    assert overlap(found, DISC) > 0.97 and ndimage.label(found)[1] == 1


@pytest.mark.parametrize("on_white", [False, True])
@pytest.mark.parametrize("blur", [0.7, 3, 10])
def test_a_soft_edge_is_cut_halfway(tmp_path, blur, on_white):
    soft = np.rint(ndimage.gaussian_filter(255.0 * (DISC ^ on_white), blur)).astype(np.uint8)
    assert np.array_equal(read_mask(saved(tmp_path, soft)), (soft > 127) ^ on_white)


AMBIGUOUS = {
    "halves": X < 120,
    "sky and ground": Y < 90,
    "a tight L": (X < 40) | (Y > 160),
    "a tight E": (X < 50) | (Y % 80 < 40),
    "a tight H": (abs(X - 120) > 60) | (abs(Y - 100) < 20),
    "a tight dark H": (abs(X - 120) < 60) & (abs(Y - 100) > 20),
    "a nearly full plate with a hole": (OUTSIDE > 8) & ~SHAPES["small"],
    "a nearly full square ring": (OUTSIDE > 4) & (OUTSIDE < 25),
    "a disc in a wide frame": DISC | (OUTSIDE < 20),
    "a stencil": (OUTSIDE > 35) & ~STAR,
    "a framed corner": (np.hypot(X, Y) < 190) | (OUTSIDE < 1),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_mask_says_so_and_its_remedy_works(tmp_path, name):
    mask = AMBIGUOUS[name]
    path = saved(tmp_path, mask)
    with pytest.raises(CacError, match=r"mask.png: .*ambiguous.*transparent"):
        read_mask(path)
    with pytest.raises(CacError, match="ambiguous"):
        silhouette_mask(read_image(path))
    assert np.array_equal(read_mask(saved(tmp_path, mask[..., None] * np.uint8([0, 255]))), mask)
