"""Each operation on lanes beside NumPy's, on this processor and on a generic one."""

import operator
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from cac.arrays import aligned_empty
from cac.kernels import lanes
from cac.kernels.lanes import WIDTH, load, store

RNG = np.random.default_rng(0)
X, Y = RNG.normal(0, 100, (2, WIDTH)).astype(np.float32)
Y[3] = X[3]
M, N = RNG.integers(-(2**31), 2**31, (2, WIDTH), np.int32)
pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="lanes exist only when compiled")


def on_lanes(function, *arrays, dtype=np.float32):
    compiled, result = numba.njit(function), np.zeros(WIDTH, dtype)

    @numba.njit
    def run(first, second, result):
        store(result, 0, compiled(load(first, 0), load(second, 0)))

    run(*arrays, result)
    return result


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv"])
def test_arithmetic(name):
    apply = getattr(operator, name)
    found = on_lanes(lambda x, y: apply(apply(3, x), apply(y, 0.5)), X, Y)
    np.testing.assert_allclose(found, apply(apply(3, X), apply(Y, 0.5)), rtol=1e-6)


def test_integers_wrap_and_shift_without_their_sign():
    found = on_lanes(lambda m, n: ((m * 3 - n) >> 5 & n | 9) + (m << 7), M, N, dtype=np.int32)
    shifted = ((M * 3 - N).view(np.uint32) >> 5).view(np.int32)
    assert np.array_equal(found, (shifted & N | 9) + (M << 7))


@pytest.mark.parametrize("name", ["lt", "gt", "ge", "ne"])
def test_comparisons_choose_lanes(name):
    compare = getattr(operator, name)
    for first, second in (X, Y), (M, N):
        found = on_lanes(
            lambda x, y: lanes.where(compare(x, y), x, 7), first, second, dtype=first.dtype
        )
        assert np.array_equal(found, np.where(compare(first, second), first, 7))


def test_functions():
    def function(x, y):
        whole = lanes.to_float(lanes.truncate(x)) + lanes.lane_numbers() + lanes.largest(y)
        flags = lanes.any_lane((x > 0.0) & (y > 0.0)) + 2 * lanes.any_lane((x > 1e9) | (y > 1e9))
        return lanes.mix(whole, lanes.root(y * y), lanes.repeat(0.25)) + flags

    wanted = 0.75 * (np.trunc(X) + np.arange(WIDTH) + Y.max()) + 0.25 * np.abs(Y) + 1
    np.testing.assert_allclose(on_lanes(function, X, Y), wanted, rtol=1e-5)


def test_clamping_makes_any_position_safe():
    values = np.array([np.nan, np.inf, -np.inf, *X[3:]], np.float32)
    found = on_lanes(lambda x, _: lanes.clamp(x, -5.0, 50.0), values, values)
    assert np.array_equal(found, [-5, 50, -5, *X[3:].clip(-5, 50)])


def test_alpha_is_squeezed_out():
    found = on_lanes(lambda m, _: lanes.without_alpha(m), M, M, dtype=np.int32).view(np.uint8)
    assert np.array_equal(found[: 3 * WIDTH], M.view(np.uint8).reshape(-1, 4)[:, :3].ravel())


@pytest.mark.parametrize(("gather", "count"), [(lanes.gather_two, 2), (lanes.gather_four, 4)])
@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_gathers(gather, count, dtype):
    @numba.njit
    def run(values, indices, result):
        for k, found in enumerate(gather(values, 5, indices, 3)):
            store(result, k * WIDTH, found)

    values, indices = RNG.permutation(200).astype(dtype), RNG.integers(0, 190, 20, np.int32)
    result = np.zeros((count, WIDTH), dtype)
    run(values, indices, result)
    assert np.array_equal(result, values[5 + indices[3:19] + np.arange(count)[:, None]])


def test_lanes_as_bits():
    def function(x, y):
        bits = lanes.as_bits(x > y)
        return lanes.ceiling(x) + bits + 100 * lanes.first_lane(bits) - lanes.last_lane(bits)

    chosen = np.flatnonzero(X > Y)
    wanted = np.ceil(X) + (2**chosen).sum() + 100 * chosen[0] - chosen[-1]
    assert np.array_equal(on_lanes(function, X, Y), wanted)


def test_weighing_bytes():
    @numba.njit
    def run(first, second, weights, result):
        for k, found in enumerate(
            lanes.weigh_bytes(load(first, 0), load(second, 0), load(weights, 0))
        ):
            store(result, k * WIDTH, found)

    pixels = RNG.integers(0, 256, (2, WIDTH, 4), np.uint8)
    weights = RNG.integers(-(2**15), 2**15, (WIDTH, 2), np.int16)
    result = np.zeros((4, WIDTH), np.int32)
    run(*pixels.view(np.int32), weights.view(np.int32), result)
    assert np.array_equal(result, np.einsum("slc,ls->cl", pixels.astype(int), weights))


def test_writes_touch_nothing_else():
    @numba.njit
    def run(arrays):
        source, masked, copied, begun = arrays
        lanes.prefetch(source, 10**6)
        lanes.store_where(masked, 3, load(source, 0), load(source, 0) > 0.0)
        lanes.store_first(begun, 0, load(source, 0), 99)
        lanes.store_first(begun, 16, load(source, 0), 5)
        lanes.copy_bytes(copied, 2, source, 20)

    masked, copied, begun = np.ones((3, 24), np.float32)
    run((X, masked, copied, begun))
    assert np.array_equal(begun, [*X, *X[:5], 1, 1, 1])
    assert np.array_equal(masked, np.pad(np.where(X > 0, X, 1), (3, 5), constant_values=1))
    assert np.array_equal(copied, np.pad(X[:5], (2, 17), constant_values=1))


def test_aligned_arrays_start_on_a_cache_line():
    for count in range(1, 20):
        array = aligned_empty((count, 3), np.int32)
        assert (array.ctypes.data % 64, array.shape, array.dtype) == (0, (count, 3), np.int32)


def test_all_of_these_on_a_generic_processor(tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not generic"]
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
