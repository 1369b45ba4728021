"""GIF, APNG and WebP store what changes, and large ones are mentioned."""

import warnings
from types import SimpleNamespace

import numpy as np
import pytest

from tests.outputs.samples import SlidingDisc, decode, difference

NOISE = np.random.default_rng(0).integers(0, 2, (256, 384, 3), np.uint8) * np.uint8(255)


class DotOnNoise(SlidingDisc):
    def frame(self, t, appearance=None):
        frame = np.tile(NOISE, (self.size[1] // 256, self.size[0] // 384, 1))
        frame[100:120, (left := 20 + round(300 * t)) : left + 20] = 255, 0, 0
        return frame


@pytest.mark.parametrize("fps", [25, 120])
@pytest.mark.parametrize("suffix", ["gif", "apng", "webp"])
def test_a_still_background_is_stored_once(tmp_path, suffix, fps):
    morph = DotOnNoise((384, 256))
    short, long = (
        morph.save(tmp_path / f"{count}.{suffix}", frames=count, fps=fps, quality="best")[0]
        for count in (2, 31)
    )
    assert long.stat().st_size < 2 * short.stat().st_size
    expected = [morph.frame(step / 30) for step in range(31)]
    for frame in decode(long)[0]:
        assert min(difference(frame[..., :3], own).max() for own in expected) == 0


def test_a_large_file_is_mentioned_unless_its_size_was_chosen(tmp_path, monkeypatch):
    monkeypatch.setattr("cac.outputs.streaming._LARGE", 0.05)
    morph = DotOnNoise((768, 512))
    morph.settings = SimpleNamespace(size=None)
    with pytest.warns(
        UserWarning, match=r"a\.gif is 0\.\d MB at 768×512\. To shrink it, set 'size'"
    ):
        morph.save(tmp_path / "a.gif", frames=2)
    morph.settings.size = 768
    with warnings.catch_warnings(action="error"):
        morph.save(tmp_path / "a.gif", frames=2)
