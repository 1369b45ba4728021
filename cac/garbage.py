"""Putting off Python's search for garbage, while many objects are made that will stay in use."""

import gc


def defer_collection(objects: int) -> None:
    """Start the next collection only after so many new objects. Later ones come as they did."""
    usual = gc.get_threshold()

    def restore(*_: object) -> None:
        gc.callbacks.remove(restore)
        gc.set_threshold(min(usual[0], gc.get_threshold()[0]))

    gc.set_threshold(objects)
    gc.callbacks.append(restore)
