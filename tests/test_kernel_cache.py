import gc
import importlib
import os
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import psutil
import pytest

from cac.kernels import cache, kernel

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def test_a_failed_write_or_a_cut_file_only_costs_compiling(tmp_path, monkeypatch):
    assert cache._CACHE_ROOT.name == numba.__version__
    source = tmp_path / "halving.py"
    source.write_text("from cac.kernels import kernel\n@kernel\ndef half(x): return x / 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cache, "_CACHE_ROOT", tmp_path / "cache")

    def is_read(x):
        sys.modules.pop("halving", None)
        half = importlib.import_module("halving").half
        assert half(x) == x / 2
        return bool(half.stats.cache_hits)

    def full_disk(*_):
        raise OSError

    assert [is_read(3), is_read(3)] == [False, True]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full_disk)
        assert not is_read(0.5)
    (code,) = (path for path in (tmp_path / "cache").rglob("*.*.*") if path.suffix == ".nbc")
    assert not list(code.parent.glob("*.partial"))
    code.write_bytes(code.read_bytes()[:100])
    assert [is_read(x) for x in (3, 0.5, 3, 0.5)] == [False, False, True, True]


AHEAD = """
import sys, time
from cac import kernels

@kernels.kernel
def first(x): return x + 1

@kernels.kernel
def later(x): return x + 2

def rehearse():
    later(1)
    open("rehearsed", "w").close()
    time.sleep(600)

def main():
    kernels.core_count = lambda: 2
    kernels.compile_ahead("ahead")
    print(first(1), flush=True)
    sys.stdin.readline()
    print(later(1), sum(later.stats.cache_hits.values()), flush=True)
"""


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


@pytest.mark.parametrize("killed", [False, True])
def test_a_second_process_compiles_ahead_and_ends_with_the_first(tmp_path, killed):
    (tmp_path / "ahead.py").write_text(AHEAD)

    def start():
        command = [sys.executable, "-c", "import ahead; ahead.main()"]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        return psutil.Popen(command, cwd=tmp_path, env=settings, text=True, **pipes)

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    with start() as cold:
        wait_for((tmp_path / "rehearsed").exists)
        (helper,) = cold.children()
        if killed:
            cold.kill()
        else:
            assert cold.communicate("\n")[0] == "2\n3 1\n"
    wait_for(lambda: has_ended(helper))
    with start() as warm:
        assert warm.stdout.readline() == "2\n"
        assert not warm.children()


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


def test_a_fault_is_raised_and_leaves_numba_as_it_was():
    with pytest.raises(numba.TypingError, match="getitem"):
        _tail(1.0, 1)
    assert gc.isenabled()
    assert numba.njit(lambda values: _doubled(values).sum())(np.ones(3)) == 6
    assert numba.cfunc("float64(float64)")(lambda x: max(x, 2.0)).ctypes(1.0) == 2
