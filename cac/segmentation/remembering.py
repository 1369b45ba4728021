"""Going through many objects more than once, without finding them again."""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from cac.arrays import Pixels
from cac.segmentation.result import Segmentation

Name = TypeVar("Name", bound=Hashable)
_PIXELS_KEPT = 20_000_000  # at five or six bytes each
_NOTHING = np.empty((0, 0), np.uint8)


def remembering(
    find: Callable[[Name], Segmentation], read: Callable[[Name], Pixels | None]
) -> Callable[[Name], Segmentation]:
    """`find`, run once for each name. Past the first objects, only outlines stay in memory, and
    photos are `read` again."""
    room = _PIXELS_KEPT

    @cache
    def loader(name: Name) -> Callable[[], Segmentation]:
        nonlocal room
        found = find(name)
        if found.matte.size > room:
            return _packed(found, partial(read, name))
        room -= found.matte.size
        return lambda: found

    return lambda name: loader(name)()


def _packed(found: Segmentation, read: Callable[[], Pixels | None]) -> Callable[[], Segmentation]:
    """What gives `found` again, and holds none of it that `read` can give."""
    layers, photo = np.array([found.mask, found.matte], np.uint8), read()
    image = _NOTHING if photo is not None and np.array_equal(found.image, photo) else found.image
    bare = replace(found, image=image, mask=_NOTHING > 0, matte=_NOTHING)
    shape, data = layers.shape, zlib.compress(layers.data, 1)

    def unpack() -> Segmentation:
        mask, matte = np.frombuffer(zlib.decompress(data), np.uint8).reshape(shape)
        image = bare.image if bare.image.size else np.asarray(read())
        return replace(bare, image=image, mask=mask > 0, matte=matte.copy())

    return unpack
