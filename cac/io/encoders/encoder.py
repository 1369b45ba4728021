"""What the encoders of all animation formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from cac.arrays import Pixels, Size
from cac.settings.output import AnimationSettings

if TYPE_CHECKING:
    from cac.morphing.artwork.painting import Patch


class AnimationFrame(Protocol):
    """One moment of an animation. Each part is made only if an encoder reads it."""

    @property
    def pixels(self) -> Pixels: ...

    @property
    def drawing(self) -> "list[Patch]": ...

    @property
    def before(self) -> "AnimationFrame | None":
        """The moment that it follows in the same morph."""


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

    def __init__(self, fps: float, ticks_a_second: int, longest: int = 0xFFFF) -> None:
        self._longest = longest
        self._ticks_a_frame = ticks_a_second / fps
        self._shortest = ticks_a_second // 50
        self._frames = self._ticks = 0

    def next(self, repeats: int, key: bool) -> list[int]:
        """The delays of a picture's copies: usually one, none to drop it, more for long holds."""
        self._frames += repeats
        due = round(self._frames * self._ticks_a_frame) - self._ticks
        if due < self._shortest and not key:
            return []
        due = max(due, self._shortest)
        self._ticks += due
        copies = -(-due // self._longest)
        return [(due + copy) // copies for copy in range(copies)]


def changed_area(pixels: Pixels, before: Pixels | None, step: int = 1) -> tuple[slice, slice]:
    """The rows and columns that hold every difference, in whole blocks of `step`."""
    if before is None or before.shape != pixels.shape:
        return slice(0, pixels.shape[0]), slice(0, pixels.shape[1])
    differs = (pixels != before).reshape(len(pixels), -1)
    rows = np.flatnonzero(differs.any(axis=1))
    columns = np.flatnonzero(differs.any(axis=0)) // (differs.shape[1] // pixels.shape[1])
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    (top, bottom), (left, right) = (found[[0, -1]] // step + (0, 1) for found in (rows, columns))
    return slice(int(top) * step, int(bottom) * step), slice(int(left) * step, int(right) * step)


class ChangeEncoder(Encoder):
    """For formats with a delay for each picture, which store only what changes."""

    delays: Delays
    _shown: Pixels | None = None

    @abstractmethod
    def encode(self, pixels: Pixels, before: Pixels | None) -> Any:
        """What takes the screen from `before`, or from anything, to `pixels`."""

    @abstractmethod
    def show(self, encoded: Any, delay: int) -> None:
        """Write a picture."""

    def pack(self, picture: AnimationFrame) -> tuple[Pixels, Pixels | None, Any]:
        pixels = picture.pixels
        before = picture.before.pixels if picture.before else None
        return pixels, before, self.encode(pixels, before)

    def write(self, packed: tuple[Pixels, Pixels | None, Any], repeats: int, key: bool) -> None:
        pixels, before, encoded = packed
        for delay in self.delays.next(repeats, key):
            if before is not None and before is not self._shown:  # that one was left out
                before, encoded = self._shown, self.encode(pixels, self._shown)
            self.show(encoded, delay)
            self._shown, before = pixels, None
