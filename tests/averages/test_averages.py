import csv
import json

import numpy as np
import pytest
from scipy import ndimage

import cac
from cac.geometry.coordinates import deform
from cac.imaging.colour import to_linear, to_srgb
from tests.workflow import folders

Y, X = np.mgrid[:160, :200]


def ellipse(x, y, wide, tall, colour):
    inside = np.hypot((X - x) / wide, (Y - y) / tall) < 1
    return cac.segment((inside[..., None] * np.array([*colour, 255])).astype(np.uint8))


def place_and_size(mask):
    return (*ndimage.center_of_mass(mask)[::-1], np.sqrt(mask.sum() / np.pi))


@pytest.fixture(scope="module")
def discs():
    return [
        ellipse(60, 60, 20, 20, (200, 30, 30)),
        ellipse(120, 70, 50, 50, (30, 200, 30)),
        ellipse(100, 110, 35, 35, (30, 30, 200)),
    ]


def test_place_size_and_light_are_weighted_means(discs):
    weights = np.array([1, 2, 5])
    mean = cac.average(discs, weights)
    expected = weights @ [place_and_size(disc.mask) for disc in discs] / weights.sum()
    assert place_and_size(mean.mask) == pytest.approx(expected, abs=0.6)
    light = weights @ to_linear((30 + 170 * np.eye(3)) / 255) / weights.sum()
    assert np.median(mean.image[mean.mask], axis=0) == pytest.approx(
        [*255 * to_srgb(light), 255], abs=1.5
    )


def test_the_order_does_not_matter_and_zero_weights_drop_out(discs):
    forward, backward = cac.average(discs, [1, 2, 5]), cac.average(discs[::-1], [5, 2, 1])
    assert np.array_equal(forward.image, backward.image)
    assert np.array_equal(cac.average(discs, [1, 0, 1]).image, cac.average(discs[::2]).image)


def test_an_average_is_an_end_of_a_morph(discs):
    mean = cac.average(discs)
    assert np.array_equal(cac.Morph(mean, discs[0]).frame(0), mean.image)


@pytest.mark.parametrize("weights", [[1, 2], [1, -2, 1], [0, 0, 0], [1, np.nan, 1]])
def test_bad_weights_are_refused(discs, weights):
    with pytest.raises(cac.CacError, match="eights"):
        cac.average(discs, weights)


def test_the_average_of_faces_has_sharp_eyes(data):
    paths = sorted((data / "faces").glob("*.jpg"))
    images = [np.roll(cac.read_image(p), (15 * k, -20 * k), (0, 1)) for k, p in enumerate(paths)]

    def sharpness(image, k):
        eyes = image[560 + 15 * k : 660 + 15 * k, 500 - 20 * k : 850 - 20 * k, 1].astype(float)
        return ndimage.gaussian_gradient_magnitude(eyes, 2).std()

    usual = np.mean([sharpness(image, k) for k, image in enumerate(images)])
    assert sharpness(cac.average(list(map(cac.segment, images))).image, 2) > 0.85 * usual
    assert sharpness(np.mean(images, axis=0), 2) < 0.5 * usual


def test_a_warp_has_the_targets_shape_and_the_sources_colour(discs):
    target = ellipse(100, 80, 70, 30, (0, 0, 0))
    bent = cac.warp(discs[0], target)
    assert np.mean((bent[..., 3] > 127) != target.mask) < 0.003
    assert bent[80, 100].tolist() == [200, 30, 30, 255]


def test_a_warp_to_a_cage_follows_equation_5(discs):
    ramps = cac.segment(np.dstack([X, Y, 0 * X]).astype(np.uint8), mask=discs[1].mask)
    moved = ramps.cage * (1.2, 0.9) + 4 * np.sin(ramps.cage[:, ::-1] / 25)
    rows, columns = np.nonzero(discs[1].mask)
    expected = deform(np.column_stack([columns, rows]), moved, ramps.cage)
    assert np.abs(cac.warp(ramps, moved)[rows, columns, :2] - expected).max() < 0.8


def test_commands_and_workflow_agree_with_python(tmp_path):
    photos = folders.draw_folder(tmp_path / "photos", ["a.png", "b.png", "c.png"], frames=3)
    objects = [cac.segment(cac.read_image(photos / f"{name}.png")) for name in "abc"]
    out = tmp_path / "out"
    folders.cac("average", photos, "--weights", "1,2,3", "-o", tmp_path / "mean.png")
    folders.cac("warp", photos / "a.png", photos / "b.png", "-o", tmp_path / "bent.png")
    folders.cac(
        "run", photos, "-o", out, "--pairs", "average", "--weights", "1,2,3", "--warp-to", "b"
    )
    for path in tmp_path / "mean.png", out / "average.png":
        assert np.array_equal(cac.read_image(path), cac.average(objects, [1, 2, 3]).image)
    for path in tmp_path / "bent.png", out / "warps/a.png":
        assert np.array_equal(cac.read_image(path), cac.warp(*objects[:2]))
    with (out / "manifest.csv").open(newline="") as file:
        listed = {row["path"] for row in csv.DictReader(file)}
    assert {"average.png", "warps/c.png", "morphs/average--c.mp4"} <= listed

    stored = json.loads((out / "segments/a/cage.json").read_text())
    stored["cage"][0][0] += 9
    (tmp_path / "edited.json").write_text(json.dumps(stored))
    folders.cac("warp", photos / "a.png", tmp_path / "edited.json", "-o", tmp_path / "caged.png")
    assert np.array_equal(
        cac.read_image(tmp_path / "caged.png"), cac.warp(objects[0], stored["cage"])
    )


def test_an_unedited_cage_leaves_the_image_as_it_is_whatever_seed_made_it(tmp_path):
    folders.draw(tmp_path / "a.png", 1)
    folders.cac("segment", "a.png", "--box", "20,10,50,60", "--vertices", 12, cwd=tmp_path)
    folders.cac("warp", "a.png", "segments/a/cage.json", cwd=tmp_path)
    assert np.array_equal(*(cac.read_image(tmp_path / name) for name in ("a.png", "warped.png")))
