"""Going through many objects more than once, without finding them again."""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache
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
    whole: dict[Name, Segmentation] = {}
    room = _PIXELS_KEPT

    @cache
    def packed(name: Name) -> tuple[Segmentation, tuple[int, ...], bytes] | None:
        nonlocal room
        found = find(name)
        if found.matte.size <= room:
            whole[name], room = found, room - found.matte.size
            return None
        layers = np.array([found.mask, found.matte], np.uint8)
        photo = read(name)
        image = (
            _NOTHING if photo is not None and np.array_equal(found.image, photo) else found.image
        )
        bare = replace(found, image=image, mask=_NOTHING > 0, matte=_NOTHING)
        return bare, layers.shape, zlib.compress(layers.data, 1)

    def load(name: Name) -> Segmentation:
        if (stored := packed(name)) is None:
            return whole[name]
        bare, shape, data = stored
        mask, matte = np.frombuffer(zlib.decompress(data), np.uint8).reshape(shape)
        image = bare.image if bare.image.size else np.asarray(read(name))
        return replace(bare, image=image, mask=mask > 0, matte=matte.copy())

    return load
