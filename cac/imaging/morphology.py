"""Growing, shrinking and labelling masks and levels.

SciPy is imported late, as it takes longer to load than a photo takes to outline.
"""

import numpy as np

from cac.arrays import Array, Indices, Mask


def _extreme(plane: Array, reach: int, pick: np.ufunc) -> Array:
    """Doubling steps, several times as fast as SciPy's filters on bytes."""
    result = plane.copy()
    for view in (result, result.swapaxes(0, 1)):
        done = 0
        while done < reach:
            step = min(done + 1, reach - done)
            before = view.copy("K")
            pick(view[step:], before[:-step], out=view[step:])
            pick(view[:-step], before[step:], out=view[:-step])
            done += step
    return result


def dilate(plane: Array, reach: int = 1) -> Array:
    """The largest value in the square that reaches this far round each cell."""
    return _extreme(plane, reach, np.maximum)


def erode(plane: Array, reach: int = 1) -> Array:
    """The smallest value in that square. Nothing comes in from beyond the frame."""
    return _extreme(plane, reach, np.minimum)


def opened(plane: Array, reach: int = 1) -> Array:
    """The plane without the peaks and parts that are too narrow to hold that square."""
    return dilate(erode(plane, reach), reach)


def rim_of(plane: Array) -> Array:
    """The cells along the frame."""
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def label(mask: Mask, diagonal: bool = True) -> tuple[Indices, int]:
    """A number from 1 for each connected piece of the mask, 0 elsewhere, and their count."""
    from scipy import ndimage

    return ndimage.label(mask, np.ones((3, 3)) if diagonal else None)


def windows_of(labels: Indices) -> list[tuple[slice, slice]]:
    """The rows and columns that each numbered piece spans, from piece 1 on."""
    from scipy import ndimage

    return ndimage.find_objects(labels)  # type: ignore[return-value]


def connected_to(mask: Mask, marks: Mask) -> Mask:
    """The pieces of `mask` that hold any of `marks`. Diagonal neighbours are not joined."""
    labels, count = label(mask, diagonal=False)
    wanted = np.zeros(count + 1, bool)
    wanted[labels[marks & mask]] = True
    return wanted.take(labels)


def filled(mask: Mask) -> Mask:
    """The mask with its holes closed."""
    labels, _ = label(np.pad(~mask, 1, constant_values=True), diagonal=False)
    return labels[1:-1, 1:-1] != 1
