"""How every numba kernel is compiled and cached.

Kernels are serial and release the GIL; `cac.threads` runs them side by side. numba's own
threading layers are avoided because `workqueue` fails under threads and `omp` after a fork.
"""

import hashlib
import sys
from collections import UserDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its stubs lack its config and some of njit's options

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}
_CACHE_ROOT = Path(_numba.config.CACHE_DIR or user_cache_path("cac"), "kernels", numba.__version__)
_COMPILED = (Dispatcher, _Intrinsic)
_fingerprints: dict[str, str] = {}


def _fingerprint(module_name: str) -> str:
    """A hash of a module's source, its constants, and every module whose kernels it imports.

    numba watches only a kernel's own file, so its cache would outlive a change to a callee.
    """
    if module_name not in _fingerprints:
        module = sys.modules[module_name]
        values = vars(module).values()
        callees = {value.__module__ for value in values if isinstance(value, _COMPILED)}
        digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
        digest.update(repr([value for value in values if isinstance(value, int | float)]).encode())
        for callee in sorted(callees - {module_name}):
            digest.update(_fingerprint(callee).encode())
        _fingerprints[module_name] = digest.hexdigest()[:16]
    return _fingerprints[module_name]


class _SharedCache(FunctionCache):
    """numba's cache, made safe for processes that compile at the same time.

    Unlocked, two that save different signatures pick one file name, and one is later misloaded.
    """

    def save_overload(self, sig: object, data: object) -> None:
        from filelock import FileLock

        # A full disk only costs compiling again.
        with suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            try:
                super().save_overload(sig, data)
            except BaseException:
                # numba lists the code before it writes it, so the list may now point at older code.
                Path(vars(self)["_cache_file"]._index_path).unlink(missing_ok=True)
                raise


class _HelpersByRounding(UserDict[Any, Any]):
    """numba's compiled helpers, such as complex division, kept apart for kernels that reorder.

    It would share them, so that results depended on which kernel happened to compile first.
    """

    def _key(self, key: object) -> tuple[object, str]:
        return key, str(getattr(ConfigStack.top_or_none(), "fastmath", None))

    def get(self, key: object, default: Any = None) -> Any:
        return self.data.get(self._key(key), default)

    def __getitem__(self, key: object) -> Any:
        return self.data[self._key(key)]

    def __setitem__(self, key: object, helper: object) -> None:
        self.data[self._key(key)] = helper


cpu_target.target_context.cached_internal_func = _HelpersByRounding()


def _enable_cache(compiled: Any) -> None:
    previous = _numba.config.CACHE_DIR
    _numba.config.CACHE_DIR = str(_CACHE_ROOT / _fingerprint(compiled.__module__))
    try:
        with suppress(RuntimeError):  # no writable folder: compile in each process
            compiled._cache = _SharedCache(compiled.py_func)
    finally:
        _numba.config.CACHE_DIR = previous


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, reorder: bool = False, inline: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, reorder: bool = False, inline: bool = False) -> Any:
    """Compile a function with numba on first use, and keep the result between runs.

    `reorder` allows floating-point reassociation. `inline` has LLVM inline a small helper into
    the kernels that call it. Import another file's kernels by name, so that the cache sees them.
    """

    def compile_lazily(function: Function) -> Any:
        compiled = _numba.njit(
            nogil=True,
            error_model="numpy",
            fastmath=_REORDER if reorder else False,
            forceinline=inline,
            no_cfunc_wrapper=True,
        )(function)
        if not _numba.config.DISABLE_JIT:
            _enable_cache(compiled)
        return compiled

    return compile_lazily(function) if function else compile_lazily


def announce_compiling() -> None:
    """Say so on standard error, once, if any kernel has to be compiled."""

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                from tqdm import tqdm

                self.said = True
                tqdm.write("Compiling for this machine, once for each feature used.", sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
