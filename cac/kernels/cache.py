"""Where compiled kernels are kept, for all processes to share."""

import hashlib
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
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_config: Any = vars(numba)["config"]  # its stubs lack it
_Cache: Any = FunctionCache  # and this one's private parts
_CACHE_ROOT = Path(_config.CACHE_DIR or user_cache_path("cac"), "kernels", numba.__version__)
_COMPILED = (Dispatcher, _Intrinsic)
_LONGEST_WAIT = 60  # seconds, for a process that may have been suspended
claimed = ExitStack()  # the lock on the kernel that this process is compiling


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
    folder = _CACHE_ROOT / _fingerprint("cac.kernels.compiler") / _fingerprint(function.__module__)

    def open_cache() -> Any:
        previous, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
        try:
            return _SharedCache(function)
        except RuntimeError:  # no writable folder: compile in each process
            return NullCache()
        finally:
            _config.CACHE_DIR = previous

    return open_cache


class _SharedCache(_Cache):
    """numba's cache, made quick to read and safe for processes that compile at the same time."""

    def load_overload(self, sig: object, target_context: Any) -> Any:
        """The compiled kernel. With none, it is `claimed`, and other processes wait for it."""
        # numba would first import and register all that it can compile, SciPy's BLAS included.
        rtsys.initialize(target_context)
        with suppress(OSError):
            if found := self._load_overload(sig, target_context):
                return found
            from filelock import FileLock

            claimed.enter_context(FileLock(f"{self._cache_file._index_path}.lock", _LONGEST_WAIT))
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: object, data: object) -> None:
        from filelock import FileLock

        # Unlocked, two that save different signatures pick one file name, and one is misloaded.
        # A full disk only costs compiling again.
        with suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            try:
                super().save_overload(sig, data)
            except BaseException:
                # numba lists the code before it writes it, so the list may now point at older code.
                Path(self._cache_file._index_path).unlink(missing_ok=True)
                raise
