"""Undo, redo and the difference from what is saved."""

from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
Parts = dict[Any, Any]


def merged(
    base: Parts, mine: Parts, theirs: Parts, lists: Collection[str] = ()
) -> tuple[Parts, bool]:
    """Two sets of changes to `base` together, and whether mine overrule any of theirs.

    Both may add to the parts that are `lists`.
    """
    parts, contested = {}, False
    for key in base | mine | theirs:
        old, own, other = (each.get(key) for each in (base, mine, theirs))
        if own == old:
            parts[key] = other
        elif other in (old, own):
            parts[key] = own
        elif key in lists and all(item in mine[key] or item in theirs[key] for item in base[key]):
            kept = [item for item in theirs[key] if item in mine[key] or item not in base[key]]
            parts[key] = (*kept, *(item for item in mine[key] if item not in (*base[key], *kept)))
        else:
            parts[key], contested = own, True
    return parts, contested


class History(Generic[Value]):
    """The values that one immutable document has had."""

    def __init__(self, saved: Value) -> None:
        self.saved = saved
        self.value = saved
        self.contested = False
        """Whether saving would overrule an edit saved elsewhere, and the user is not yet told."""
        self._past: list[Value] = []
        self._future: list[Value] = []

    def push(self, value: Value) -> None:
        """Make `value` current, as one step that can be undone."""
        if value != self.value:
            self._past.append(self.value)
            self._future.clear()
            self.value = value

    def reload(
        self, saved: Value, merge: Callable[[Value, Value, Value], tuple[Value, bool]]
    ) -> None:
        """Take in what is now on disk, as one step. Unsaved changes follow it as another."""
        if saved != self.saved:
            value, contested = merge(self.saved, self.value, saved)
            self.push(saved)
            self.push(value)
            self.saved, self.contested = saved, self.contested or contested
        self.contested &= self.unsaved

    def undo(self) -> None:
        """Go one step back, if there is one."""
        if self._past:
            self._future.append(self.value)
            self.value = self._past.pop()

    def redo(self) -> None:
        """Go one step forward again, if there is one."""
        if self._future:
            self._past.append(self.value)
            self.value = self._future.pop()

    @property
    def unsaved(self) -> bool:
        """Whether the current value differs from the saved one."""
        return self.value != self.saved

    def describe(self) -> dict[str, bool]:
        """Whether there is a step to undo, and one to redo."""
        return {"undo": bool(self._past), "redo": bool(self._future)}
