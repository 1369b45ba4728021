import gc
import importlib
import sys

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from cac.kernels import cache, kernel


def test_a_failed_write_never_leaves_older_code_listed(tmp_path, monkeypatch):
    assert cache._CACHE_ROOT.name == numba.__version__
    source = tmp_path / "halving.py"
    source.write_text("from cac.kernels import kernel\n@kernel\ndef half(x): return x / 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cache, "_CACHE_ROOT", tmp_path / "cache")

    def half(x):
        sys.modules.pop("halving", None)
        return importlib.import_module("halving").half(x)

    def full_disk(*_):
        raise OSError

    assert half(3) == 1.5
    for index in (tmp_path / "cache").rglob("*.nbi"):
        index.unlink()  # as numba does with an index that is out of date
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full_disk)
        assert half(0.5) == 0.25
    assert half(0.5) == 0.25


@kernel
def _tail(values, start):
    return values[start:]


@kernel
def _doubled(values):
    return values * 2


@kernel
def _sum_of_new_arrays(values):
    return _doubled(_tail(values, 1))[0] + _tail(values, 2)[0]


@kernel
def _views(values):
    return values[1:], values[:1]


def test_kernels_may_make_and_return_arrays():
    for _ in "compiling", "compiled":  # numba's errors hold on to the first
        values = np.arange(4.0)
        references = sys.getrefcount(values)
        assert _sum_of_new_arrays(values) == 4
        assert _tail(values, 3).tolist() == [3]
        assert [view.tolist() for view in _views(values)] == [[1, 2, 3], [0]]
    assert sys.getrefcount(values) == references


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_a_fault_is_raised_and_leaves_numba_as_it_was():
    with pytest.raises(numba.TypingError, match="getitem"):
        _tail(1.0, 1)
    assert gc.isenabled()
    assert numba.njit(lambda values: _doubled(values).sum())(np.ones(3)) == 6
    assert numba.cfunc("float64(float64)")(lambda x: max(x, 2.0)).ctypes(1.0) == 2
