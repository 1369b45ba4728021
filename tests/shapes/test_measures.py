"""Sizes, scales and Fourier coefficients against their formulas."""

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from pyefd import reconstruct_contour
from scipy.special import ellipe
from skimage.measure import regionprops

from cac.errors import CacError
from cac.geometry.regions import fill_outlines
from cac.io.resolution import stored_scale
from cac.io.tps import write_tps
from cac.outputs.comparison import measurements
from cac.shapes.comparison import Comparison
from cac.shapes.distances import shape_distances
from cac.shapes.measures import mask_measures, polygon_measures
from tests.shapes.drawn import blob, flower, mask_of, moved


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
def test_an_ellipse_has_its_true_sizes_at_any_angle(angle):
    mask = fill_outlines([moved(flower(0, 0, 2.5), angle, 40, (120.3, 120.6))], (240, 240))
    found = mask_measures(mask)
    truth = np.pi * 4000, 400 * ellipe(1 - 0.4**2), 200, 80
    assert (found.area, found.perimeter, found.length, found.width) == pytest.approx(
        truth, rel=0.01
    )
    ratios = found.ratios()
    assert ratios["roundness"] == pytest.approx(0.4, abs=0.005)
    assert ratios["rectangularity"] == pytest.approx(np.pi / 4, abs=0.01)
    assert min(ratios["solidity"], ratios["convexity"]) > 0.99


def test_holes_are_counted_apart_and_specks_not_at_all():
    mask = np.pad(mask_of(blob(3), 300), 40)
    plain, (reference,) = mask_measures(mask), regionprops(mask.astype(int))
    assert plain.length == pytest.approx(reference.feret_diameter_max, rel=0.015)
    assert plain.ratios()["solidity"] == pytest.approx(reference.solidity, abs=0.015)
    mask[180:200, 180:190], mask[2:5, 2:5] = False, True
    found = mask_measures(mask)
    assert found == pytest.approx(plain._replace(area=plain.area - 200, hole_area=200), abs=1)


def test_a_rectangle_in_millimetres():
    found = polygon_measures(moved(np.array([[0, 0], [40, 0], [40, 30], [0, 30]]), 1)).scaled(10)
    assert found == pytest.approx((12, 0, 14, 5, 3, 12, 14))


def test_units_follow_the_scales_that_are_known():
    def sizes(scales):
        rows = measurements(Comparison("ab", [np.ones((20, 30), bool), blob(1)], scales=scales))
        return [{key: row[key] for key in row if key.startswith("area")} for row in rows]

    assert sizes(None)[0] == {"area_px": 600}
    assert sizes(10)[0] == {"area_mm2": 6}
    first, second = sizes([10, float("nan")])
    assert (first, second["area_mm2"]) == ({"area_mm2": 6, "area_px": 600}, None)
    for scales, message in (([1], "1 scales for 2"), ([1, -2], "above 0"), (["x", 1], "above 0")):
        with pytest.raises(CacError, match=message):
            sizes(scales)


def test_tps_has_millimetres_to_a_pixel_and_no_scale_that_is_unknown(tmp_path):
    write_tps(tmp_path / "a.tps", "abc", np.zeros((3, 1, 2)), [200, None, 1e5])
    lines = [line for line in (tmp_path / "a.tps").read_text().split() if line[0] in "IS"]
    assert lines == ["ID=a", "SCALE=0.005", "ID=b", "ID=c", "SCALE=0.00001"]


def exif(**tags):
    found = Image.Exif()
    found.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[k]: v for k, v in tags.items()})
    return found


@pytest.mark.parametrize(
    ("suffix", "options", "dpi"),
    [
        *[(suffix, {"dpi": (300, 300)}, 300) for suffix in ("jpg", "png", "tif", "bmp")],
        *[(suffix, {}, None) for suffix in ("jpg", "png", "tif", "bmp", "gif")],
        *[("png", {"dpi": (dpi, dpi)}, None) for dpi in (1, 72, 96, 144)],
        ("tif", {"resolution": 100, "resolution_unit": 3}, 254),
        ("jpg", {"dpi": (300, 600)}, None),
        ("jpg", {"dpi": (300, 300), "exif": exif(ExposureTime=0.01)}, None),
        ("jpg", {"dpi": (300, 300), "exif": exif(ExifImageWidth=2400)}, None),
        ("jpg", {"dpi": (300, 300), "exif": exif(ExifImageWidth=8)}, 300),
    ],
)
def test_only_a_measured_resolution_is_a_scale(tmp_path, suffix, options, dpi):
    Image.new("RGB", (8, 6)).save(tmp_path / f"a.{suffix}", **options)
    assert stored_scale(tmp_path / f"a.{suffix}") == (dpi and pytest.approx(dpi / 25.4))


def test_a_calibration_by_imagej_is_a_scale(tmp_path):
    options = {"imagej": True, "resolution": (0.5, 0.5), "metadata": {"unit": "micron"}}
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4), np.uint16), **options)
    assert stored_scale(tmp_path / "a.tif") == pytest.approx(500)


@pytest.mark.parametrize("stretch", [1, 2])
def test_fourier_coefficients_are_the_shape_whatever_its_pose(stretch):
    shape = (flower(3, 0.15) + 0.15 * flower(4, 1) + 0.1 * np.roll(flower(1, 1), 30, 0)) * (
        stretch,
        1,
    )
    poses = [moved(shape, turn, 1 + turn, (turn, 3), 37 * turn) for turn in range(7)]
    found = Comparison("abcdefgh", [*poses, shape * (-1, 1)], mirror=True, harmonics=20).fourier
    assert abs(found - found[0]).max() < 0.01
    if stretch > 1:
        assert found[:, 0, :3] == pytest.approx(np.tile([1, 0, 0], (8, 1)), abs=1e-9)
    redrawn = reconstruct_contour(found[0])[:-1]
    assert shape_distances([shape, redrawn], "procrustes", mirror=True)[0, 1] < 0.02
