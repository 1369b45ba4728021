"""A part of the image at working size, with the seeds that fall in it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cac.arrays import Array, Box, Floats, Indices, Mask, Pixels, Size
from cac.imaging.bilinear import read_at
from cac.imaging.holding import kept
from cac.imaging.planes import HAMMING, resampled
from cac.imaging.resize import size_of
from cac.lazy import once

_SHORTEST_SIDE = 24
_PAPER_TOLERANCE = 2.0


def _no_points() -> Indices:
    return np.empty((2, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Hints:
    """What the user gave. Marks are (2, n): the x and y of each scribbled pixel."""

    box: Box | None = None
    circle: tuple[float, float, float] | None = None
    object_marks: Indices = field(default_factory=_no_points)
    background_marks: Indices = field(default_factory=_no_points)

    @classmethod
    def of(
        cls,
        box: Box | None,
        circle: tuple[float, float, float] | None,
        scribbles: tuple[Mask, Mask] | None,
    ) -> "Hints":
        marks = [
            np.array(np.divmod(np.flatnonzero(marked), marked.shape[1])[::-1])
            for marked in scribbles or ()
        ]
        return cls(box, circle, *marks)

    @once
    def on_object(self) -> Floats:
        """(2, n): the object's marks and the circle's centre."""
        centre = [np.array(self.circle[:2])[:, None]] if self.circle else []
        return np.hstack([self.object_marks, *centre], dtype=float)


def opponent_colours(planes: Array) -> Floats:
    """(3, H, W): lightness in 0..100, red against green, and yellow against blue.

    Shade scales all three alike, so their ratios tell a shadow from another surface.
    """
    red, green, blue = planes.astype(np.float32, copy=False)
    return np.stack(
        [
            0.12 * red + 0.2 * green + 0.072 * blue,
            0.6 * (red - green),
            0.25 * (red + green) - 0.5 * blue,
        ]
    )


def resample(plane: Floats, covers: Box, window: Box, size: Size) -> Floats:
    """`plane`, which covers one box of the image, as seen in another at `size`; 0 beyond it."""
    x, y = (
        (low + (np.arange(count) + 0.5) * (high - low) / count - start) / (stop - start)
        for count, low, high, start, stop in zip(
            size, window[:2], window[2:], covers[:2], covers[2:], strict=True
        )
    )
    places = np.empty((2, *size[::-1]), np.float32)
    places[0], places[1] = x * plane.shape[1] - 0.5, y[:, None] * plane.shape[0] - 0.5
    seen = read_at(np.pad(plane, (0, 1), "edge")[None], places)[0]
    seen[np.abs(y - 0.5) > 0.5] = seen[:, np.abs(x - 0.5) > 0.5] = 0
    return seen


def with_margin(box: Box, share: float, size: Size, least: float = 4) -> Box:
    """`box`, with a margin of `share` of its mean side, within an image of `size`."""
    margin = math.ceil(max(share * math.sqrt((box[2] - box[0]) * (box[3] - box[1])), least))
    return (
        max(box[0] - margin, 0),
        max(box[1] - margin, 0),
        min(box[2] + margin, size[0]),
        min(box[3] + margin, size[1]),
    )


def size_for(window: Box, area: int) -> Size:
    """The size of about `area` pixels that has the window's shape."""
    width, height = window[2] - window[0], window[3] - window[1]
    scale = math.sqrt(area / (width * height))
    columns, rows = (
        min(max(round(side * scale), _SHORTEST_SIDE), area // _SHORTEST_SIDE)
        for side in (width, height)
    )
    return columns, rows


class View:
    """The `window` of an image, resampled to a size, or to about a number of pixels."""

    def __init__(self, rgb: Pixels, window: Box, size: Size | int) -> None:
        self.window, self.image_size = window, size_of(rgb)
        self.size = size_for(window, size) if isinstance(size, int) else size
        self.pixel_size = (np.subtract(window[2:], window[:2]) / self.size)[:, None]
        self.colour = opponent_colours(kept(resampled, rgb, window, self.size, HAMMING))

    def backdrop(self, belief: Floats) -> tuple[Floats, float]:
        """The background's median colour, (3, 1), and from 0 to 1 how like plain paper it is."""
        sparse = belief[::5, ::5]
        sample = self.colour[:, ::5, ::5][:, sparse <= sparse.min() + 0.2]
        middle = sample.shape[1] // 2
        paper = np.partition(sample, middle, axis=1)[:, middle, None]
        return paper, float(np.mean(np.abs(sample - paper).sum(axis=0) < _PAPER_TOLERANCE) ** 2)

    def off_backdrop(self, colours: Floats, belief: Floats) -> Floats:
        """(3, n): how plain the background is, and if so how far (3, n) colours stand out from it.

        On paper of one exact colour, even a white part differs by more than the paper ever does.
        """
        paper, plainness = self.backdrop(belief)
        distance = np.abs(colours - paper).sum(axis=0)
        scales = [np.ones_like(distance), np.tanh(distance / 4), np.tanh(distance / 30)]
        return np.float32(plainness) * np.array(scales)

    def to_image(self, points: Floats) -> Floats:
        """Where (2, n) points of the view lie in the image."""
        return (points + 0.5) * self.pixel_size + np.array(self.window[:2])[:, None] - 0.5

    def box_in_image(self, box: Box) -> Box:
        """The pixels of the image that a box of the view covers."""
        low, high = self.to_image(np.reshape(box, (2, 2)).T - 0.5).T + 0.5
        (x0, y0), (x1, y1) = np.floor(low + 1e-6), np.ceil(high - 1e-6)
        return int(x0), int(y0), int(x1), int(y1)

    def marked(self, points: Array) -> Mask:
        """The view's pixels that hold any of (2, n) points of the image."""
        x, y = np.floor((points + 0.5 - np.array(self.window[:2])[:, None]) / self.pixel_size)
        seen = (x >= 0) & (x < self.size[0]) & (y >= 0) & (y < self.size[1])
        marked = np.zeros(self.size[::-1], bool)
        marked[y[seen].astype(int), x[seen].astype(int)] = True
        return marked

    def rims(self) -> tuple[Mask, Mask]:
        """The view's outermost pixels: where the image goes on beyond them, and where it ends."""
        within, at_frame = np.zeros((2, *self.size[::-1]), bool)
        sides: list[Any] = [np.s_[:, 0], np.s_[0], np.s_[:, -1], np.s_[-1]]
        for side, edge, end in zip(sides, self.window, (0, 0, *self.image_size), strict=True):
            (at_frame if edge == end else within)[side] = True
        return within, at_frame

    def outside(self, box: Box | None) -> Mask:
        """The view's pixels that lie wholly outside a box of the image."""
        outside = np.full(self.size[::-1], box is not None)
        if box is not None:
            low, high = ((np.reshape(box, (2, 2)) - self.window[:2]) / self.pixel_size.T).clip(0)
            outside[int(low[1]) : math.ceil(high[1]), int(low[0]) : math.ceil(high[0])] = False
        return outside
