"""Attributes that are worked out on first use."""

import threading
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class once(cached_property[Value]):
    """A `cached_property` for which threads wait, instead of each repeating the work."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        name = f"_lock_{self.attrname}"
        try:
            with vars(instance).setdefault(name, threading.Lock()):
                return super().__get__(instance, owner)
        finally:
            vars(instance).pop(name, None)  # a lock would stop the instance from being pickled
