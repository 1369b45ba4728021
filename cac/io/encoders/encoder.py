"""What the encoders of all animation formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

from cac.arrays import Pixels, Points, Size
from cac.settings.output import AnimationSettings


class AnimationFrame(Protocol):
    """One moment of an animation. Each part is made only if an encoder reads it."""

    @property
    def pixels(self) -> Pixels: ...

    @property
    def outlines(self) -> list[Points]: ...


class Encoder(ABC):
    """Writes one animation as its pictures arrive, keeping none of them.

    The work is split so that it can use every core: `pack` does what needs only one picture, in
    any thread and any order, and `write` then receives the results in order.
    """

    def __init__(self, path: Path, size: Size, alpha: bool, settings: AnimationSettings) -> None:
        self.path, self.size, self.alpha, self.settings = path, size, alpha, settings

    @property
    def stored_size(self) -> Size:
        """The size that a player reports."""
        return self.size

    @abstractmethod
    def open(self, resources: ExitStack) -> None:
        """Start the file, leaving to `resources` whatever must be closed."""

    def preview(self, pictures: Iterable[AnimationFrame]) -> None:  # noqa: B027
        """Take note of a sample of the pictures that come next."""

    @abstractmethod
    def pack(self, picture: AnimationFrame) -> Any:
        """Prepare one picture for `write`."""

    @abstractmethod
    def write(self, packed: Any, repeats: int, key: bool) -> None:
        """Show a picture for `repeats` frames. A `key` picture starts a leg of the animation."""

    @abstractmethod
    def finish(self) -> None:
        """Complete the file."""


class Delays:
    """Whole-number delays that add up to the true duration, for formats with a delay per picture.

    Browsers slow any picture shorter than 20 ms down to 100 ms, so at higher rates some pictures
    get no delay and are left out.
    """

    def __init__(self, fps: float, ticks_a_second: int) -> None:
        self._ticks_a_frame = ticks_a_second / fps
        self._shortest = ticks_a_second // 50
        self._frames = self._ticks = 0

    def next(self, repeats: int, key: bool, longest: int = 0xFFFF) -> list[int]:
        """The delays of a picture's copies: usually one, none to drop it, more for long holds."""
        self._frames += repeats
        due = round(self._frames * self._ticks_a_frame) - self._ticks
        if due < self._shortest and not key:
            return []
        due = max(due, self._shortest)
        self._ticks += due
        copies = -(-due // longest)
        return [(due + copy) // copies for copy in range(copies)]
