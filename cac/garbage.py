"""Putting off Python's search for garbage, while many objects are made that will stay in use."""

import gc

_usual: list[int] = []  # the threshold to go back to, while one is put off


def _restore(*_: object) -> None:
    if _usual:
        gc.set_threshold(min(_usual.pop(), gc.get_threshold()[0]))


def defer_collection(objects: int) -> None:
    """Start the next collection only after so many new objects. Later ones come as they did."""
    if _restore not in gc.callbacks:  # it stays, as one that left would make Python skip the next
        gc.callbacks.append(_restore)
    _usual[:] = _usual or gc.get_threshold()[:1]
    gc.set_threshold(objects)
