"""Catching the warnings of a tool's work, which Jupyter would put in a log that nobody has open.

The work runs on many threads at once, so `warnings.catch_warnings` does not serve.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cac.morphing.mesh.warp import MissedPinsWarning

_lock = threading.Lock()
_listening: dict[object, list[str]] = {}
_usual = [warnings.showwarning]


def _show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
    if category is UserWarning:
        for texts in list(_listening.values()):
            texts.append(str(message))
    elif category is not MissedPinsWarning:  # those are shown beside their own pair
        _usual[0](message, category, *place, **more)


@contextmanager
def cautions() -> Iterator[list[str]]:
    """The warnings for the user that any thread raises meanwhile."""
    with _lock:
        if not _listening:
            _usual[0], warnings.showwarning = warnings.showwarning, _show
        _listening[key := object()] = []
    try:
        yield _listening[key]
    finally:
        with _lock:
            del _listening[key]
            if not _listening:
                warnings.showwarning = _usual[0]
