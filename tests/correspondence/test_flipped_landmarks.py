import warnings
from dataclasses import replace

import pytest

import cac


@pytest.mark.usefixtures("pretrained")
def test_a_template_whose_y_axis_is_flipped_is_named(data):
    a, b = (
        cac.segment(cac.read_image(path), landmarks=cac.read_landmarks(path.with_suffix(".tem")))
        for path in sorted((data / "portraits").glob("*.jpg"))[:2]
    )
    with warnings.catch_warnings(action="error"):
        cac.correspond(a, b)
    flipped = replace(b, landmarks=b.landmarks * (1, -1) + (0, len(b.mask) - 1))
    with pytest.warns(UserWarning, match="upside down"):
        cac.correspond(a, flipped)
