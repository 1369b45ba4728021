"""Where compiled kernels are kept, for all processes to share."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from cac.files import write_file

_config: Any = vars(numba)["config"]  # its stubs lack it
_Cache: Any = FunctionCache  # and this one's private parts
_CACHE_ROOT = Path(_config.CACHE_DIR or user_cache_path("cac"), "kernels", numba.__version__)
_COMPILED = (Dispatcher, _Intrinsic)
_LONGEST_WAIT = 60  # seconds, for a process that may have been suspended
claimed = ExitStack()  # the lock on the kernel that this process is compiling
on_first_miss: list[Callable[[bool], object]] = []
"""Each is called once, when a kernel is not in the cache, and told whether there is a cache."""


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of a module's source, its constants, and every module whose kernels it imports.

    numba watches only a kernel's own file, so its cache would outlive a change to a callee.
    """
    module = sys.modules[module_name]
    values = vars(module).values()
    callees = {value.__module__ for value in values if isinstance(value, _COMPILED)}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    digest.update(repr([value for value in values if isinstance(value, int | float)]).encode())
    for callee in sorted(callees - {module_name}):
        digest.update(_fingerprint(callee).encode())
    return digest.hexdigest()[:16]


def cache_opener(function: Callable[..., Any]) -> Callable[[], Any]:
    """What opens a function's cache. Opening touches the disk, so it waits for the first call."""
    version = _fingerprint("cac.kernels.compiler") + _fingerprint(function.__module__)

    def open_cache() -> Any:
        previous, _config.CACHE_DIR = _config.CACHE_DIR, str(_CACHE_ROOT)
        try:
            return _SharedCache(function, version)
        except RuntimeError:  # no writable folder: compile in each process
            _report_miss(False)
            return NullCache()
        finally:
            _config.CACHE_DIR = previous

    return open_cache


def keep(path: Path, content: bytes) -> None:
    """Put a file in the cache, whole or not at all. A full disk only costs making it again."""
    with suppress(OSError):
        write_file(path, content)


def _report_miss(has_cache: bool) -> None:
    while on_first_miss:
        on_first_miss.pop()(has_cache)


class _SharedCache(_Cache):
    """numba's cache, made quick to read and safe for processes that compile at the same time.

    numba numbers a function's files in an index, which another process or a kill can leave
    pointing at the wrong code. Here each is named by all that it depends on.
    """

    def __init__(self, function: Callable[..., Any], version: str) -> None:
        super().__init__(function)
        self._version = version

    def _path(self, sig: object, codegen: object) -> Path:
        key = repr((numba.__version__, self._version, self._index_key(sig, codegen)))
        name = f"{self._impl.filename_base}.{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"
        return Path(self.cache_path, name)

    def _read(self, path: Path, target_context: object) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._impl.rebuild(target_context, pickle.loads(path.read_bytes()))

    def load_overload(self, sig: object, target_context: Any) -> Any:
        """The compiled kernel. With none, it is `claimed`, and other processes wait for it."""
        # numba would first import and register all that it can compile, SciPy's BLAS included.
        rtsys.initialize(target_context)
        path = self._path(sig, target_context.codegen())
        if found := self._read(path, target_context):
            return found
        from filelock import FileLock

        _report_miss(True)
        with suppress(OSError):
            claimed.enter_context(FileLock(path.with_suffix(".lock"), _LONGEST_WAIT))
        return self._read(path, target_context)

    def save_overload(self, sig: object, data: Any) -> None:
        if self._impl.check_cachable(data):
            keep(self._path(sig, data.codegen), dumps(self._impl.reduce(data)))
