"""What the elastic match knows of each point: how high the rest stands above its tangent.

These are height functions (Wang, Bai, You, Liu and Latecki 2012), measured along straight lines
and along inner paths, on the outline and on its simpler versions. One more view holds only the
lengths of the inner paths, which bending leaves alone. A description is an array of (views,
heights, samples). That of a mirror image has the heights and the samples in reverse.
"""

import numpy as np

from cac.arrays import Floats, Points
from cac.geometry.contours import arc_lengths, points_along, resample
from cac.geometry.gaussian import smoothed
from cac.kernels import kernel
from cac.shapes.inner import inner_offsets
from cac.shapes.outlines import standard_pose
from cac.shapes.views import sealed_and_core

HEIGHTS, SAMPLES = 16, 128
_DENSE, _DENSE_BLUR = 1024, 4
_SAMPLE_BLUR = 1.2  # so that neither pixels nor where the samples fall matter much
_NEARNESS = 2.2
# These make each view's distance about as large: a third, between unrelated shapes.
_OUTLINE_WEIGHTS, _SIMPLER_WEIGHTS = np.array([0.1, 0.2, 0.14]), np.array([0.163, 0.125])
_TINY = 1e-12


def _soft_stretches() -> Floats:
    """(heights, samples): overlapping stretches of the outline ahead, shorter near the point."""
    ahead = np.arange(SAMPLES) / SAMPLES
    from_nearer_end = (2 * np.minimum(ahead, 1 - ahead)) ** (1 / _NEARNESS) / 2
    place = np.where(ahead <= 0.5, from_nearer_end, 1 - from_nearer_end) * (HEIGHTS + 1)
    weights = np.maximum(0, 1 - abs(place - np.arange(1, HEIGHTS + 1)[:, None]))
    return weights / weights.sum(axis=1, keepdims=True)


_STRETCHES = _soft_stretches()
_INDEX = np.arange(SAMPLES)
# Variation under this, a share of each stretch's distance on a circle, is taken for noise.
_NOISE = 0.16 * (np.sin(np.pi * _INDEX / SAMPLES) * _STRETCHES).sum(axis=1)


def sampled(polygon: Points) -> tuple[Points, Floats]:
    """Even samples of the lightly smoothed outline, and their fractions of its own perimeter."""
    dense = smoothed(resample(polygon, _DENSE), _DENSE_BLUR)
    samples, lengths = points_along(dense, _INDEX / SAMPLES), arc_lengths(dense)
    fractions = np.interp(_INDEX / SAMPLES, lengths / lengths[-1], np.linspace(0, 1, _DENSE + 1))
    return samples / np.sqrt(samples.var(axis=0).sum()), fractions


@kernel(reorder=True)
def _sum_stretches(table: Floats, ahead: Floats, sums: Floats) -> None:
    for point in range(SAMPLES):
        for step in range(SAMPLES):
            ahead[step] = table[point, (point + step) % SAMPLES]
        for height in range(HEIGHTS):
            total = 0.0
            for step in range(SAMPLES):
                total += ahead[step] * _STRETCHES[height, step]
            sums[point, height] = total


def _by_stretch(table: Floats) -> Floats:
    """(samples, stretches): what a table of all pairs of samples holds for each stretch ahead."""
    sums = np.empty((SAMPLES, HEIGHTS))
    _sum_stretches(table, np.empty(SAMPLES), sums)
    return smoothed(sums, _SAMPLE_BLUR)


def _heights(samples: Points, offsets: tuple[Floats, Floats] | None = None) -> Floats:
    """Along straight lines, unless other `offsets` between the samples are given."""
    x, y = samples.T
    across, down = offsets or (x - x[:, None], y - y[:, None])
    tangents = samples.take(_INDEX + 1, axis=0, mode="wrap") - samples[_INDEX - 1]
    tangents /= np.maximum(np.hypot(*tangents.T), _TINY)[:, None]
    return _by_stretch(tangents[:, :1] * down - tangents[:, 1:] * across)


def _levelled(values: Floats, centred: bool = False) -> Floats:
    """Give near and far stretches one weight. `centred` keeps only how the samples differ."""
    values = values - centred * values.mean(axis=0)
    return (values / np.sqrt((values**2).mean(axis=0) + _NOISE**2)).T


def outline_views(samples: Points) -> Floats:
    """The outline as it is: by straight heights, inner heights and the lengths of inner paths."""
    paths = inner_offsets(samples)
    inner, lengths = _levelled(_heights(samples, paths)), np.sqrt(paths[0] ** 2 + paths[1] ** 2)
    views = [
        _levelled(_heights(samples), centred=True),
        np.sign(inner) * np.sqrt(abs(inner)),
        _levelled(_by_stretch(lengths), centred=True),
    ]
    return _OUTLINE_WEIGHTS[:, None, None] * np.stack(views)


def all_views(pose: Points) -> Floats:
    """The views of an outline in standard pose, then of its sealed version and of its core."""
    simpler = sealed_and_core(resample(pose, 4 * _DENSE))
    sealed, core = (sampled(standard_pose(view))[0] for view in simpler)
    views = [_levelled(_heights(sealed, inner_offsets(sealed))), _levelled(_heights(core))]
    more = _SIMPLER_WEIGHTS[:, None, None] * np.stack(views)
    return np.concatenate([outline_views(sampled(pose)[0]), more])
