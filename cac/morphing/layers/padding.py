"""Continuing a photo's background to the edges of a canvas that it does not fill."""

import numpy as np

from cac.arrays import Box, Indices
from cac.morphing.render.textures import RIM, Texture, new_texture

_NARROWEST = 0.15  # of the photo's side: a narrower strip would repeat as a pattern


def padded(background: Texture, box: Box, hole: Box, extent: Box, mirror: bool) -> Texture:
    """A background that lies on `box`, on the larger `extent`: mirrored, or else left clear.

    Only the strips beside the `hole` are mirrored, so that its fill is not shown again.
    """
    if box == extent:
        return background
    whole = new_texture(extent)
    places = [
        np.arange(count) + start
        for count, start in zip(whole.pixels.shape[::-1], (whole.left, whole.top), strict=True)
    ]
    x, y = (_mirrored(places[axis], box[axis::2], hole[axis::2]) for axis in (0, 1))
    background.pixels[y - box[1] + RIM].take(
        x - box[0] + RIM, axis=1, out=whole.pixels, mode="clip"
    )
    if not mirror:
        whole.pixels[y != places[1]] = whole.pixels[:, x != places[0]] = 0
    return whole


def _mirrored(places: Indices, ends: tuple[int, ...], hole: tuple[int, ...]) -> Indices:
    """Places along one axis, reflected to and fro within the strip at each end."""
    low, high = ends
    least = max(1, round(_NARROWEST * (high - low)))

    def folded(beyond: Indices, strip: int) -> Indices:
        strip = min(max(strip, least), high - low)
        return np.minimum(beyond % (2 * strip), (-1 - beyond) % (2 * strip))

    before = low + folded(low - 1 - places, hole[0] - low)
    after = high - 1 - folded(places - high, high - hole[1])
    return np.where(places < low, before, np.where(places >= high, after, places))
