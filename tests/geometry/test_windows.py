import numpy as np
import pytest
from PIL import Image
from skimage import data

from cac.imaging.planes import BICUBIC, BILINEAR, HAMMING, interleaved, resampled
from cac.imaging.windows import enlarged, reduced


@pytest.mark.parametrize("seed", range(30))
def test_blocks_are_averaged_as_pillow_does(seed):
    random = np.random.default_rng(seed)
    height, width, factor = random.integers(1, (60, 60, 20)).tolist()
    image = random.integers(0, 256, (height, width, 3)[: 2 + seed % 2], np.uint8)[
        :, :: 1 - seed % 3 // 2 * 2
    ]
    x0, y0 = random.integers(0, (width, height)).tolist()
    window = x0, y0, *random.integers((x0 + 1, y0 + 1), (width + 1, height + 1)).tolist()
    expected = np.array(Image.fromarray(image).reduce(factor, window), int)
    assert abs(reduced(image, factor, window) - expected).max() <= 1


@pytest.mark.parametrize("seed", range(30))
def test_a_plane_is_enlarged_as_pillow_does(seed):
    random = np.random.default_rng(seed)
    plane = random.integers(0, 256, random.integers(1, 70, 2), np.uint8)
    plane[:, random.integers(70) :] = 255 * (seed % 2)
    size = tuple(int(side * random.uniform(1, 9)) for side in plane.shape[::-1])
    expected = np.array(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR), int)
    assert abs(enlarged(plane, size) - expected).max() <= 2  # Pillow rounds twice


@pytest.mark.parametrize("window", [(0, 0, 600, 400), (101, 37, 600, 399), (7, 9, 57, 49)])
def test_a_window_is_shrunk_in_place(window):
    photo, method = data.coffee(), Image.Resampling.BICUBIC
    expected = np.array(Image.fromarray(photo).resize((50, 40), method, window), int)
    assert abs(interleaved(resampled(photo, window, (50, 40), BICUBIC)) - expected).mean() < 1.5


@pytest.mark.parametrize("seed", range(60))
def test_a_window_is_filtered_as_pillow_does(seed):
    random, cropped = np.random.default_rng(seed), bool(seed % 2)
    name, method = [("BILINEAR", BILINEAR), ("HAMMING", HAMMING), ("BICUBIC", BICUBIC)][seed % 3]
    height, width = random.integers(1, 70, 2).tolist()
    image = random.integers(40, 216, (height, width, 3), np.uint8)  # Pillow clips between passes
    x0, y0 = random.integers(0, (width, height)).tolist()
    window = x0, y0, *random.integers((x0 + 1, y0 + 1), (width + 1, height + 1)).tolist()
    size = tuple(
        int(side * random.uniform(0.4, 3)) + 1 for side in (window[2] - x0, window[3] - y0)
    )
    picture = Image.fromarray(image).crop(window if cropped else None)
    expected = picture.resize(size, Image.Resampling[name], None if cropped else window)
    found = interleaved(resampled(image, window, size, method, cropped=cropped))
    assert abs(found - np.array(expected, int)).max() <= 1
