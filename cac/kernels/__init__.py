"""How every numba kernel is compiled and cached.

Kernels are serial and release the GIL; `cac.threads` runs them side by side. numba's own
threading layers are avoided because `workqueue` fails under threads and `omp` after a fork.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, overload

from numba.core import config

from cac.garbage import defer_collection
from cac.kernels.cache import on_first_miss
from cac.kernels.compiler import Kernel
from cac.threads import core_count

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}
_OBJECTS_OF_COMPILING = 2_000_000
# Its input closes when the process that started it ends in any way, and then it ends too.
_HELPER = """
import gc, os, sys, threading
gc.disable()
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
module, sys.path[:] = sys.argv[1], sys.argv[2:]
__import__(module, fromlist=["rehearse"]).rehearse()
os._exit(0)
"""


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
        options = {
            "nopython": True,
            "nogil": True,
            "error_model": "numpy",
            "fastmath": _REORDER if reorder else False,
            "forceinline": inline,
            "no_cfunc_wrapper": True,
        }
        return function if vars(config)["DISABLE_JIT"] else Kernel(function, options)

    return compile_lazily(function) if function else compile_lazily


def announce_compiling() -> None:
    """Say so on standard error, once, if any kernel has to be compiled, and spare it the
    garbage collector, which would take a tenth of its time."""

    def announce(_: bool) -> None:
        from tqdm import tqdm

        defer_collection(_OBJECTS_OF_COMPILING)
        tqdm.write("Compiling for this machine, once for each feature used.", sys.stderr)

    on_first_miss.append(announce)


def compile_ahead(module: str) -> None:
    """If any kernel has to be compiled, have a second process call `rehearse()` of this module.

    numba compiles on one core. What that process leaves in the cache, this one need only read.
    """

    def start(has_cache: bool) -> None:
        if has_cache and core_count() > 1:
            command = [sys.executable, "-P", "-c", _HELPER, module, *map(os.fspath, sys.path)]
            pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
            with suppress(OSError):
                helper = subprocess.Popen(command, stdin=pipe, stdout=nowhere, stderr=nowhere)
                atexit.register(helper.communicate)

    on_first_miss.append(start)
