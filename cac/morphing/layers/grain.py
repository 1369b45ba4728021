"""Fine detail for a filled hole, borrowed from patches of the background around it.

A smooth fill among grass or gravel would stand out as a ghost of the object.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cac.arrays import Array, Floats, Mask, Pixels
from cac.kernels import kernel
from cac.kernels.lanes import WIDTH, clamp, lane_numbers, load, repeat, root
from cac.morphing.render.textures import Colours, add_scaled, scaled, unpack

_PATCHES = 24  # along the longer side
_CANDIDATES = 200
_SHORTLIST = 16


class Grain(NamedTuple):
    """Overlapping patches, centred on a square grid."""

    spacing: int
    shifts: Array
    """(rows, columns) int64: the flat distance from each patch's pixels to those it borrows."""
    tones: Array
    """(rows, columns, 4) float32: the mean colour of those, and how much of their detail to use."""


def choose_grain(
    colours: Pixels, fill: Floats, usable: Mask, hole: Mask, step: int, shape: tuple[int, ...]
) -> Grain:
    """Choose patches for a texture of this `shape`, from its cells of `step` pixels."""
    spacing = WIDTH * max(1, round(max(shape) / (_PATCHES * WIDTH)))
    nodes = shape[0] // spacing + 2, shape[1] // spacing + 2
    grain = Grain(spacing, np.zeros(nodes, np.int64), np.zeros((*nodes, 4), np.float32))
    side = 4 * -(-spacing // (2 * step))
    corners = _whole_windows(usable, side)
    if not len(corners) or not hole.any():
        return grain
    corners = corners[:: -(-len(corners) // _CANDIDATES)]
    windows = sliding_window_view(colours, (side, side), (0, 1))[*corners.T, :3]
    parts = windows.reshape(-1, 3, 4, side // 4, 4, side // 4).swapaxes(3, 4)
    parts = parts.reshape(-1, 3, 16, side**2 // 16).astype(np.float32)
    part_means, local = parts.mean(axis=3), parts.var(axis=3).mean(axis=1)
    # Edges and shading vary at the scale of the patch, and would not join up. Texture is finer.
    means, broad = part_means.mean(axis=2), part_means.var(axis=2).mean(axis=1)
    variances = broad + local.mean(axis=1)
    trust = ((0.75 - broad / (variances + 1e-3)) / 0.25).clip(0, 1)
    # It is also even, where a line or a mark lies in only some parts of its patch.
    trust *= (4 * np.median(local + 1, axis=1) / (local + 1).mean(axis=1) - 1.4).clip(0, 1)

    cells = np.argwhere(hole[:: side // 4, :: side // 4]) * (side // 4 * step) // spacing
    needed = np.zeros(nodes, bool)
    for down, right in np.ndindex(4, 4):
        needed[*(cells + np.array([down - 1, right - 1])).clip(0, np.subtract(nodes, 1)).T] = True
    centres = np.argwhere(needed) * spacing
    wanted = fill[*(centres // step).clip(0, np.subtract(hole.shape, 1)).T]
    sources = corners * step + spacing
    costs = 400 * (1.25 - trust) + sum((wanted[:, [c]] - means[:, c]) ** 2 for c in range(3)) / 3
    apart = np.hypot(*(centres.T[:, :, None] - sources.T[:, None])) / max(shape)
    shortlists = (costs * (apart + 0.05) ** 2).argsort(axis=1, kind="stable")[:, :_SHORTLIST]
    # Chance keeps neighbours from all choosing the same patch, which would make a pattern.
    ranks = np.random.default_rng(0).integers(shortlists.shape[1], size=len(centres))
    chosen = shortlists[np.arange(len(ranks)), ranks]
    # Detail that most of the shortlist lacks is a feature, which must not be strewn about.
    usual = np.sort((variances * trust**2)[shortlists], axis=1)[:, shortlists.shape[1] // 4]
    amounts = np.minimum(trust[chosen], 1.3 * np.sqrt(usual / (variances[chosen] + 1e-3)))
    grain.shifts[needed] = ((sources[chosen] - centres) * (shape[1], 1)).sum(axis=1)
    grain.tones[needed] = np.column_stack([means[chosen], amounts])
    return grain


def _whole_windows(usable: Mask, side: int) -> Array:
    """The (row, column) corners of squares of usable cells, on a grid of half their side."""
    half = side // 2
    rows, columns = usable.shape[0] // half, usable.shape[1] // half
    whole: Array = (
        usable[: rows * half, : columns * half].reshape(rows, half, columns, half).min((1, 3))
    )
    return np.argwhere(whole[1:, 1:] & whole[1:, :-1] & whole[:-1, 1:] & whole[:-1, :-1]) * half


@kernel(inline=True)
def grain_at(grain: Grain, pixels: Array, x: int, y: int) -> Colours:
    """What to add to the smooth fill of a texture's 16 pixels from (x, y)."""
    spacing, shifts, tones = grain
    across = clamp((lane_numbers() + x % spacing) * (2 / spacing) - 0.5, 0.0, 1.0)
    down = clamp(repeat(y % spacing * (2 / spacing) - 0.5), 0.0, 1.0)
    zero = repeat(0.0)
    total, power = (zero, zero, zero, zero), zero
    for corner in range(4):
        row, column = y // spacing + corner // 2, x // spacing + corner % 2
        weight = (across if corner % 2 else 1.0 - across) * (down if corner // 2 else 1.0 - down)
        red, green, blue, _ = unpack(load(pixels, y * pixels.shape[1] + x + shifts[row, column]))
        red, green = red - tones[row, column, 0], green - tones[row, column, 1]
        detail = red, green, blue - tones[row, column, 2], zero
        total, power = (
            add_scaled(total, detail, weight * tones[row, column, 3]),
            power + weight * weight,
        )
    return scaled(total, 1.0 / root(power))  # unrelated details would partly cancel
