"""How every numba kernel is compiled and cached.

Kernels are serial and release the GIL; `cac.threads` runs them side by side. numba's own
threading layers are avoided because `workqueue` fails under threads and `omp` after a fork.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, overload

from numba.core import config, event

from cac.kernels.compiler import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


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
