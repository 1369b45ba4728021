import numpy as np
import pytest
from PIL import ImageFilter

from benchmarks.easy_scenes import Scene, tray
from cac.segmentation import regions
from cac.segmentation.grid import overlap
from cac.segmentation.regions import has_plain_backdrop
from cac.segmentation.segment import segment, segment_all


def test_a_glow_on_black_needs_no_finder(monkeypatch):
    scene = Scene(0, 400)
    scene.picture.paste((0, 0, 0), (0, 0, *scene.picture.size))
    scene.leaf(50, 50, 60, (0, 0, 0))
    leaf = scene.truth.copy()
    scene.picture.paste((40, 40, 40), mask=leaf.filter(ImageFilter.GaussianBlur(50)))
    scene.paint(leaf, scene.texture((180, 180, 180)), True)
    monkeypatch.delattr(regions, "find_object")
    found = segment(np.array(scene.picture.reduce(3)))
    assert overlap(found.mask, np.array(leaf.reduce(3)) > 127) > 0.99


@pytest.mark.parametrize(
    ("box", "colour"),
    [
        ((70, 70, 90, 90), (242, 242, 242)),
        ((80, 80, 88, 86), (20, 20, 20)),
        ((60.6, 30, 90, 50), (20, 20, 20)),
    ],
    ids=["pale", "small", "close"],
)
def test_a_second_specimen_is_not_missed(box, colour):
    scene = Scene(0, 400)
    scene.picture.paste((255, 255, 255), (0, 0, *scene.picture.size))
    scene.draw("ellipse", (10, 20, 60, 60), (60, 125, 45))
    assert not has_plain_backdrop(np.array(scene.picture.reduce(3)), several=True)
    scene.draw("ellipse", box, colour)
    assert has_plain_backdrop(np.array(scene.picture.reduce(3)), several=True)


def test_a_scan_that_is_changed_in_place_is_keyed_again():
    image, _ = tray(0, 600)
    original, found = image.copy(), segment_all(image, backbone="none")
    image[:230] = image[0, 0]
    assert len(segment_all(image, backbone="none")) == 3
    again = segment_all(original, backbone="none")
    assert all(np.array_equal(a.matte, b.matte) for a, b in zip(found, again, strict=True))
