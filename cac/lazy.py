"""Attributes that are worked out on first use."""

import threading
from functools import cached_property
from typing import Any, TypeVar

from cac.threads import lending_core

Value = TypeVar("Value")


class once(cached_property[Value]):
    """A `cached_property` for which threads wait, instead of each repeating the work.

    Each instance has its own lock. Python 3.11's has one for all, so that threads take turns.
    """

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        known, name = vars(instance), f"_lock_{self.attrname}"
        lock = known.setdefault(name, threading.Lock())
        if not lock.acquire(blocking=False):
            with lending_core():
                lock.acquire()
        try:
            if self.attrname not in known:
                known[self.attrname] = self.func(instance)
            return known[self.attrname]
        finally:
            known.pop(name, None)  # a lock would stop the instance from being pickled
            lock.release()
