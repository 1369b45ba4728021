"""Products of bytes beside NumPy's, in each instruction that this processor can run."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from llvmlite import binding

from cac.backbone.parameters import _rounded
from cac.kernels.byte_products import LARGEST_WEIGHT, RUN, has_neon_dot, level_offset, multiply

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="lanes exist only when compiled")


@numba.njit
def product(weights, group, levels, in_runs=False):
    sums = np.empty((16, 16), np.int32)
    multiply(weights, group, levels, len(levels), sums, in_runs)
    return sums, level_offset()


@pytest.mark.parametrize("depth", [1, 7, 384])
def test_sums_are_exact_even_at_the_extremes(depth):
    rng = np.random.default_rng(depth)
    weights = rng.integers(-LARGEST_WEIGHT, LARGEST_WEIGHT + 1, (3, depth, 16, 4), np.int8)
    levels = rng.integers(0, 256, (depth, 16, 4), np.uint8)
    weights[:, :, 0], weights[:, :, 1], levels[:, 0] = LARGEST_WEIGHT, -LARGEST_WEIGHT, 255
    for group in range(3):
        sums, offset = product(weights.view(np.int32)[..., 0], group, levels.view(np.int32)[..., 0])
        wanted = np.einsum("drb,dlb->rl", weights[group], levels.astype(int) - int(offset))
        assert np.array_equal(sums, wanted)


@pytest.mark.parametrize("tails", [1, 30])
def test_weights_that_are_rounded_for_runs_sum_exactly_under_the_worst_levels(tails):
    matrix = np.random.default_rng(tails).standard_t(tails, (16, 12 * RUN))
    matrix[0], matrix[1] = 1, -1
    whole = _rounded(matrix)[0].astype(np.int8)
    weights = whole.view(np.int32).T[None].copy()
    for levels in 255 * (whole > 0), 255 * (whole < 0):
        sums, offset = product(weights, 0, np.uint8(levels).view(np.int32).T.copy(), True)
        assert np.array_equal(sums, whole @ (levels - int(offset)).T)


@pytest.mark.parametrize(
    ("triple", "name", "has"),
    [
        ("arm64-apple-darwin", "apple-m1", True),
        ("aarch64-linux-gnu", "neoverse-n1", True),
        ("aarch64-linux-gnu", "cortex-a72", False),
        ("x86_64-linux-gnu", "core2", False),
    ],
)
def test_arms_instruction_is_known_by_the_processors_name(triple, name, has):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        target = binding.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip("this LLVM lacks the target")
    assert has_neon_dot(target.create_target_machine(name)) == has


@pytest.mark.parametrize("features", [[], ["avx2"], ["avx2", "avxvnni"]], ids=str)
def test_the_same_on_an_older_processor(features):
    if not all(map(binding.get_host_cpu_features().get, features)):
        pytest.skip("this processor lacks them")
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not older"]
    chosen = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": ",".join(f"+{f}" for f in features),
    }
    result = subprocess.run(command, env=os.environ | chosen, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
