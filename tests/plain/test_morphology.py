import numpy as np
import pytest
from scipy import ndimage

from cac.imaging.morphology import Pieces, connected_to, dilate, erode, filled, label, windows_of

SHAPES = [(1, 1), (1, 40), (40, 1), (2, 2), (23, 70)]


@pytest.mark.parametrize("shape", [*SHAPES, (19, 31, 3)])
@pytest.mark.parametrize("reach", [0, 1, 2, 5, 14, 50])
def test_extremes_are_scipys(shape, reach):
    levels = np.random.default_rng(reach).integers(256, size=shape, dtype=np.uint8)
    for plane in (levels, levels > 250, levels[::-1].swapaxes(0, 1)):
        square = {"size": 2 * reach + 1, "axes": (0, 1), "mode": "nearest"}
        assert np.array_equal(dilate(plane, reach), ndimage.maximum_filter(plane, **square))
        assert np.array_equal(erode(plane, reach), ndimage.minimum_filter(plane, **square))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0, 0.2, 0.45, 0.6, 1])
def test_pieces_are_scipys(shape, share):
    mask, marks = np.random.default_rng(1).random((2, *shape)) < [[[share]], [[0.03]]]
    for diagonal in (False, True):
        labels, count = ndimage.label(mask, np.ones((3, 3)) if diagonal else None)
        assert np.array_equal(label(mask, diagonal)[0], labels)
        assert label(mask, diagonal)[1] == count
    assert windows_of(mask) == ndimage.find_objects(labels)
    assert np.array_equal(Pieces(mask).areas, np.bincount(labels.ravel())[1:])
    assert np.array_equal(filled(mask), ndimage.binary_fill_holes(mask))
    reached = ndimage.binary_propagation(marks & mask, mask=mask)
    assert np.array_equal(connected_to(mask, marks), reached)
