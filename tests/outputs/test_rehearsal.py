import subprocess
import sys

import numba
import pytest

CODE = """
import sys
import numpy as np
import cac
from cac.outputs.rehearsal import rehearse

def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("cac.")]
    found = (value for module in modules for value in vars(module).values())
    return {k: len(k.signatures) for k in found if type(k).__name__ == "Kernel" and k.signatures}

rehearse()
rehearsed = signatures()
y, x = np.indices((90, 120))
masks = np.hypot(x - 60, y - 45) < 25, (abs(x - 55) < 30) & (abs(y - 45) < 18)
noise = np.random.default_rng(0).integers(0, 100, (2, 90, 120, 3), np.uint8)
photos = noise + np.uint8(150) * np.array(masks)[..., None]
a, b = (cac.segment(photo, mask=mask) for photo, mask in zip(photos, masks))
cac.Morph(a, b, backbone="none").save(sys.argv[1], frames=5)
print(len(rehearsed), [k.__name__ for k, count in rehearsed.items() if signatures()[k] > count])
"""


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_a_morph_calls_the_rehearsed_kernels_with_the_rehearsed_types(tmp_path):
    command = [sys.executable, "-c", CODE, tmp_path / "morph.mp4"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    count, compiled_again = result.stdout.split(maxsplit=1)
    assert int(count) >= 10
    assert compiled_again == "[]\n"
