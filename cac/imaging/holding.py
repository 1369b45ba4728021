"""Keeping what was worked out from a photo's pixels alone, while it is outlined again and again."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeVar
from weakref import WeakValueDictionary

from cac.arrays import Pixels

Result = TypeVar("Result")
_KEPT_RESULTS = 24

_held: "WeakValueDictionary[Hashable, Hold]" = WeakValueDictionary()


def _memory_of(image: Pixels) -> Hashable:
    return image.ctypes.data, image.shape, image.strides


class Hold:
    """A promise that an image stays as it is, for as long as this lives."""

    def __init__(self, image: Pixels) -> None:
        self.result = lru_cache(_KEPT_RESULTS)(lambda work, *arguments: work(image, *arguments))
        _held[_memory_of(image)] = self


def kept(work: Callable[..., Result], image: Pixels, *arguments: Hashable) -> Result:
    """`work(image, *arguments)`, done once if the image is held. Do not change the result."""
    hold = _held.get(_memory_of(image))
    return hold.result(work, *arguments) if hold else work(image, *arguments)
