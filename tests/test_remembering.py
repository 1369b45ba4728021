import weakref

import numpy as np

import cac
from cac.segmentation import remembering as module


def test_objects_past_the_limit_are_let_go_and_come_back_the_same(monkeypatch):
    monkeypatch.setattr(module, "_PIXELS_KEPT", 64 * 64)
    photos = [np.pad(np.full((64 - 2 * rim,) * 2, 255, np.uint8), rim) for rim in (10, 20)]
    alive = []

    def find(index):
        found = cac.segment(photos[index])
        alive.append(weakref.ref(found))
        return found

    load = module.remembering(find, photos.__getitem__)
    for index in (0, 1, 0, 1):
        found, fresh = load(index), cac.segment(photos[index])
        for field in ("image", "mask", "matte"):
            assert np.array_equal(getattr(found, field), getattr(fresh, field))
    assert [ref() is not None for ref in alive] == [True, False]
