"""The one rule for a mask's object: all that is neither its background nor a frame round it.

Frames, bars and a scanner's edge are dropped if an object lies inside them. It may touch a frame of
up to 6% of the side. The background is the tone that holds most of the edge and the corners, where
black needs a smaller majority. In a close case, the tone that gathers in the middle is the object.
Every other class is object, and so is a soft edge up to halfway.

Some masks have two readings and are refused: half black and half white, a tightly cropped blocky
letter, a nearly full rectangle with a small round or a large square hole, a disc in a frame of 6 to
12.5%, and an object that covers a corner of a hairline frame.
"""

import numpy as np

from cac.arrays import Array, Mask
from cac.errors import CacError, NoObjectError
from cac.imaging.mask_frames import inside_frame, may_be_gaps
from cac.imaging.tones import background_of, unlike


def mask_object(levels: Array, background: Array | None = None) -> Mask:
    """The object in (H, W, C) levels, whose `background` tone is found unless it is given."""
    if not levels.any():
        raise NoObjectError("the mask is empty. Mark the object in white.")
    if levels.dtype.kind == "i":
        levels = levels.astype(np.int64)  # so that no difference overflows
    if background is not None:
        return unlike(levels, background)
    if (levels[0] == levels[0, 0]).all() and (levels == levels[0]).all():
        return np.ones(levels.shape[:2], bool)
    window, ambiguous = inside_frame(levels)
    if ambiguous:
        raise CacError(
            "The mask is ambiguous: it could be an object inside a frame, or what lies between "
            "the two. Paint the frame out, or save the mask with a transparent background."
        )
    inner, found = levels[window], np.zeros(levels.shape[:2], bool)
    if (background := background_of(inner)) is not None:
        found[window] = unlike(inner, background)
    if background is None or may_be_gaps(found[window], background.mean() > inner.mean()):
        raise CacError(
            "The mask is ambiguous: its dark and its light part both reach much of its edge, so "
            "either could be the object. Save it with a transparent background."
        )
    return found
