import numpy as np
import pytest

from cac import Morph
from cac.io.stages import load_warp, save_warp
from tests.outputs.samples import drawn_object


@pytest.mark.parametrize("method", ["mesh", "cage"])
def test_a_stored_warp_draws_the_same_frames_on_any_canvas(tmp_path, method):
    morph = Morph(drawn_object(3, (40, 40)), drawn_object(5, (45, 25)), method=method)
    save_warp(morph.warp, tmp_path / "warp.npz")
    stored = {"correspondence": morph.correspondence, "warp": load_warp(tmp_path / "warp.npz")}
    for size in (morph.size, (150, 90)):
        again = Morph(morph.a, morph.b, method=method, size=size, **stored)
        fresh = Morph(morph.a, morph.b, method=method, size=size)
        assert all(np.array_equal(again.frame(t), fresh.frame(t)) for t in (-0.5, 0.3, 1.4))
