"""Keeping what was worked out from one photo or object alone, while it is used again and again."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar
from weakref import WeakValueDictionary

import numpy as np

Result = TypeVar("Result")
_KEPT_RESULTS = 24

_held: "WeakValueDictionary[Hashable, Hold]" = WeakValueDictionary()


def _identity(thing: object) -> Hashable:
    """Any view of the same pixels is the same image."""
    if isinstance(thing, np.ndarray):
        return thing.ctypes.data, thing.shape, thing.strides
    return id(thing)


class Hold:
    """A promise that an image or an object stays as it is, for as long as this lives."""

    def __init__(self, thing: object) -> None:
        self.result = lru_cache(_KEPT_RESULTS)(lambda work, *arguments: work(thing, *arguments))
        _held[_identity(thing)] = self


@contextmanager
def holding(thing: object) -> Iterator[None]:
    """A `Hold` for one block."""
    _hold = Hold(thing)
    yield


def kept(work: Callable[..., Result], thing: object, *arguments: Hashable) -> Result:
    """`work(thing, *arguments)`, done once if the thing is held. Do not change the result."""
    hold = _held.get(_identity(thing))
    return hold.result(work, *arguments) if hold else work(thing, *arguments)
