"""Objects of one kind that lie differently."""

import warnings

import numpy as np
import pytest
from PIL import Image

import cac

pytestmark = pytest.mark.usefixtures("pretrained")


def objects(data, kind, change=lambda picture: picture):
    paths = sorted((data / "paper-objects").glob(f"{kind}?.png"))
    return [cac.segment(np.array(change(Image.open(path).convert("RGB")))) for path in paths]


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: picture,
        lambda picture: picture.convert("L"),
        lambda picture: picture.rotate(15, Image.Resampling.BICUBIC, fillcolor="white"),
    ],
    ids=["as given", "grey", "turned"],
)
def test_a_stalk_at_the_other_end_tears_no_banana(data, change):
    bananas = objects(data, "banana", change)
    with warnings.catch_warnings(action="ignore"):
        mean = cac.average(bananas).matte
    for matte in cac.Morph(bananas[1], bananas[0]).matte(0.5), mean:
        assert np.mean(matte[matte > 30] > 225) > 0.85


def test_eagles_that_leave_a_ghost_in_their_average_are_named(data):
    with pytest.warns(UserWarning, match="parts out of place"):
        cac.average(objects(data, "eagle"))
