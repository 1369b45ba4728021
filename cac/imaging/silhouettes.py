"""Telling a plain silhouette from a photo."""

import numpy as np

from cac.arrays import Mask, Pixels
from cac.errors import NoObjectError
from cac.imaging.mask_frames import inside_frame
from cac.imaging.masks import mask_object
from cac.imaging.morphology import dilate, erode, rim_of
from cac.imaging.tones import NOISE, flat_share

# The share of the object that may be neither tone nor part of a soft edge.
_STRAY = 0.01
_EDGE_PIXELS = 3
_PROBES = 128  # along each side, in the search for colour

_FLAT = 0.75  # the share of a label image's labelled pixels that are like their neighbours
_MOST_LABELS = 32


def _is_two_tones(grey: Pixels) -> bool:
    """Whether a grey image holds two tones, and others only between them."""
    light = grey > (int(grey.min()) + int(grey.max())) // 2
    if not light.any():
        return False
    dark_tone, light_tone = np.median(grey[~light]), np.median(grey[light])  # as scans are noisy
    margin = NOISE * (light_tone - dark_tone)
    between = (grey > int(dark_tone + margin)) & (grey < int(np.ceil(light_tone - margin)))
    if between.any():
        between &= ~(dilate(light, _EDGE_PIXELS) & dilate(~light, _EDGE_PIXELS))
    lit, stray = int(np.count_nonzero(light)), int(np.count_nonzero(between))
    return stray <= _STRAY * min(lit, light.size - lit)


def _is_labels(grey: Pixels) -> bool:
    """Whether a grey image holds a few flat areas on a ground of zero, or all are numbers."""
    ground = np.median(rim_of(grey)) if grey.max() <= _MOST_LABELS else 0
    if np.mean(rim_of(grey) == ground) < 0.5 or flat_share(grey, grey != ground) < _FLAT:
        return False
    return len(np.unique(grey)) <= _MOST_LABELS


def _is_shaded(grey: Pixels) -> bool:
    """Whether a sample from the middle of a large image shows it to be neither of those kinds."""
    step = min(grey.shape) // _PROBES
    if step < 2:
        return False
    sample = grey[len(grey) // 8 : -len(grey) // 8 : step, ::step]
    low, high = erode(sample), dilate(sample)
    margin = 2 * NOISE * int(np.ptp(sample))
    between = (low > sample.min() + margin) & (high < sample.max() - margin)
    shades = np.count_nonzero(np.bincount(sample[between]))
    return bool(shades > _MOST_LABELS and between.sum() > 4 * _STRAY * between.size)


def silhouette_mask(image: Pixels) -> Mask | None:
    """The object of a grey image that is a mask, as `read_mask` finds it; None for any other image.

    An image with transparency is a cut-out, not a silhouette. A blank one raises `NoObjectError`.
    """
    channels = np.atleast_3d(image)
    if channels.shape[2] == 4 and channels[..., 3].min() < 255:
        return None
    channels = channels[..., :3]
    if (channels[0] == channels[0, 0]).all() and (channels == channels[0]).all():
        raise NoObjectError("The image is blank, so its mask is empty. Replace or remove it.")
    coarse = channels[:: -(-len(channels) // _PROBES), :: -(-channels.shape[1] // _PROBES)]
    if np.ptp(np.moveaxis(coarse, 2, 0).copy(), axis=0).max() > 255 * NOISE:
        return None
    grey = np.ascontiguousarray(channels[..., channels.shape[2] // 2])
    if _is_shaded(grey):
        return None
    inner = grey[inside_frame(grey[..., None]).window]
    return mask_object(grey[..., None]) if _is_two_tones(inner) or _is_labels(inner) else None
