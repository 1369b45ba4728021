"""Settings of the whole process, which a command may choose and a library may not."""

import atexit
import ctypes
import gc
import os
import platform
import sys

from cac.garbage import defer_collection

# glibc's M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_KEEP_FREED_MEMORY = {-1: 1 << 30, -3: 1 << 25, -8: 1}
_OBJECTS_OF_IMPORTS = 400_000


def tune_process() -> None:
    """Spare the threads, the garbage collector and the allocator needless work."""
    # Our own threads fill the cores; a second pool inside BLAS would only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A thread that returns from a kernel would wait 5 ms for one that is running Python.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(50_000)
    defer_collection(_OBJECTS_OF_IMPORTS)
    atexit.register(gc.freeze)  # collecting numba's objects on the way out takes 0.2 s
    if platform.libc_ver()[0] == "glibc":  # else each video's frames and encoder get fresh pages
        for option, value in _KEEP_FREED_MEMORY.items():
            ctypes.CDLL(None).mallopt(option, value)
