"""Growing, shrinking and labelling masks and levels.

SciPy's filters and labels take several times as long, and longer to import than a photo to outline.
"""

import numpy as np

from cac.arrays import Array, Indices, Mask


def _extreme(plane: Array, reach: int, largest: bool) -> Array:
    """By steps that triple the reach."""
    from cac.imaging.morphology_kernels import extreme_of_nine

    if reach < 1 or not plane.size:
        return plane.copy()
    rows = np.require(plane, requirements=["C", "W"]).reshape(len(plane), -1)
    rows = rows.view(np.uint8) if plane.dtype == np.bool_ else rows
    channels, done = rows.shape[1] // plane.shape[1], 0
    line = np.empty(rows.shape[1] + 2 * reach * channels, rows.dtype)
    while done < reach:
        step, before, rows = min(2 * done + 1, reach - done), rows, np.empty_like(rows)
        extreme_of_nine(before, channels, int(step), largest, line, rows)
        done += step
    return rows.view(plane.dtype).reshape(plane.shape)


def dilate(plane: Array, reach: int = 1) -> Array:
    """The largest value in the square that reaches this far round each cell."""
    return _extreme(plane, reach, largest=True)


def erode(plane: Array, reach: int = 1) -> Array:
    """The smallest value in that square. Nothing comes in from beyond the frame."""
    return _extreme(plane, reach, largest=False)


def opened(plane: Array, reach: int = 1) -> Array:
    """The plane without the peaks and parts that are too narrow to hold that square."""
    return dilate(erode(plane, reach), reach)


def rim_of(plane: Array) -> Array:
    """The cells along the frame."""
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def frame_of(shape: tuple[int, ...]) -> Mask:
    """The mask of those cells."""
    frame = np.ones(shape, bool)
    frame[1:-1, 1:-1] = False
    return frame


class Pieces:
    """The connected pieces of a mask, numbered from 1 in reading order, as runs along its rows."""

    def __init__(self, mask: Mask, diagonal: bool = True) -> None:
        from cac.imaging.morphology_kernels import number_runs

        self._shape = height, width = mask.shape
        cells = np.zeros(height * (width + 1) + 1, bool)
        cells[1:].reshape(height, width + 1)[:, :-1] = mask
        starts, stops = np.flatnonzero(cells[1:] != cells[:-1]).reshape(-1, 2).T.copy()
        self._numbers, self._rows = np.arange(len(starts)), starts // (width + 1)
        self.count = number_runs(starts, stops, width + 1, int(diagonal), self._numbers)
        self._spans = np.column_stack([starts, stops]) - self._rows[:, None]

    def painted(self, values: Array) -> Array:
        """The plane in which piece k has `values[k]`, and the rest `values[0]`."""
        along = np.full(self._spans.size + 1, values[0])
        along[1::2] = values[self._numbers]
        lengths = np.diff(self._spans.ravel(), prepend=0, append=np.prod(self._shape))
        return along.repeat(lengths).reshape(self._shape)

    def holding(self, marks: Mask) -> Mask:
        """For 0 and each piece, whether any of `marks` lies on it."""
        hit = np.logical_or.reduceat(np.append(marks, False), self._spans.ravel())[::2]
        return np.bincount(self._numbers[hit], minlength=self.count + 1) > 0

    @property
    def areas(self) -> Indices:
        """From piece 1 on."""
        return np.bincount(self._numbers - 1, np.diff(self._spans)[:, 0]).astype(np.int64)

    @property
    def boxes(self) -> Indices:
        """(count, 4): x0, y0, x1 and y1, from piece 1 on."""
        left, right = self._spans.T - self._rows * self._shape[1]
        boxes = np.full((4, self.count), max(self._shape))
        for side, along in zip(boxes, (left, self._rows, -right, -1 - self._rows), strict=True):
            np.minimum.at(side, self._numbers - 1, along)
        return abs(boxes.T)

    def labels(self) -> Indices:
        """Each cell's piece, or 0."""
        return self.painted(np.arange(self.count + 1, dtype=np.min_scalar_type(self.count)))


def label(mask: Mask, diagonal: bool = True) -> tuple[Indices, int]:
    """A number from 1 for each connected piece of the mask, 0 elsewhere, and their count."""
    pieces = Pieces(mask, diagonal)
    return pieces.painted(np.arange(pieces.count + 1, dtype=np.int32)), pieces.count


def windows_of(mask: Mask) -> list[tuple[slice, slice]]:
    """The rows and columns that each piece of `label` spans, from piece 1 on."""
    return [np.s_[y0:y1, x0:x1] for x0, y0, x1, y1 in Pieces(mask).boxes.tolist()]


def connected_to(mask: Mask, marks: Mask) -> Mask:
    """The pieces of `mask` that hold any of `marks`. Diagonal neighbours are not joined."""
    pieces = Pieces(mask, diagonal=False)
    return pieces.painted(pieces.holding(marks))


def filled(mask: Mask) -> Mask:
    """The mask with its holes closed."""
    gaps = Pieces(np.pad(~mask, 1, constant_values=True), diagonal=False)
    return gaps.painted(np.arange(gaps.count + 1) != 1)[1:-1, 1:-1]
