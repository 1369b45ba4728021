import importlib
import sys

import numba
from numba.core.caching import IndexDataCacheFile

from cac import kernels


def test_a_failed_write_never_leaves_older_code_listed(tmp_path, monkeypatch):
    assert kernels._CACHE_ROOT.name == numba.__version__
    source = tmp_path / "halving.py"
    source.write_text("from cac.kernels import kernel\n@kernel\ndef half(x): return x / 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kernels, "_CACHE_ROOT", tmp_path / "cache")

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
