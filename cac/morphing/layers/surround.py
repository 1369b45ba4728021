"""The gentle warp with which each background follows the object.

Next to the object a background moves with its outline, so shadows stay attached and the filled
hole stays covered. Further out, and at the image's border, it comes to rest.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Box, Floats, Indices, Points, Size
from cac.geometry.contours import arc_lengths, signed_area
from cac.kernels import kernel
from cac.morphing.render.frames import drift_shape
from cac.morphing.render.lanes import WIDTH, clamp, lane_numbers, repeat, root, store, where
from cac.morphing.render.textures import Texture, add_scaled, channels_of

_SAMPLES = 48
_STEEPEST = 0.6  # the most that the movement may change from one pixel to the next
_SHORTEST_REACH = 0.8  # in radii of the object


class Surround(NamedTuple):
    """The points of the outline that the backgrounds follow."""

    samples: Indices
    ends: Floats
    """(K, 4): where they lie on the canvas in the first image and in the second."""
    boxes: Floats
    """(4, 2): for each of those coordinates, the lowest and highest within its image."""
    radius: float
    strength: float

    def drift(self, outline: Points, size: Size) -> Array:
        """How far from itself each 16th pixel reads, when the object has this outline."""
        drift = np.zeros(drift_shape(size), np.float32)
        if self.strength:
            points = outline[self.samples]
            wanted = (self.ends - points[:, [0, 1, 0, 1]]) * self.strength
            moves = np.empty_like(wanted)
            _spread(points, wanted, self.boxes, _SHORTEST_REACH * self.radius, moves, drift)
        return drift


def plan_surround(
    outlines: tuple[Points, Points],
    boxes: tuple[Box, Box],
    backgrounds: tuple[Texture, Texture],
    size: Size,
) -> Surround:
    """Choose how the backgrounds follow an outline that has these two ends."""
    lengths = (arc_lengths(outlines[0]) + arc_lengths(outlines[1]))[:-1]
    samples = np.unique(np.searchsorted(lengths, np.arange(_SAMPLES) / _SAMPLES * lengths[-1]))
    ends = np.hstack([outline[samples] for outline in outlines])
    radius = math.sqrt(sum(abs(signed_area(outline)) for outline in outlines) / (2 * math.pi)) + 1
    # An object that travels far leaves its surroundings behind rather than drag the whole scene.
    travel = np.hypot(*(ends[:, 2:] - ends[:, :2]).T).mean() / radius
    strength = 0.0 if _same_scene(*backgrounds, size) else min(max(3 - 2 * float(travel), 0.0), 1.0)
    bounds = [
        (max(box[axis], 0), min(box[axis + 2], size[axis]) - 1) for box in boxes for axis in (0, 1)
    ]
    return Surround(samples, ends, np.array(bounds, float), radius, strength)


def _same_scene(first: Texture, second: Texture, size: Size) -> bool:
    """Whether two backgrounds agree in their detail, which any movement would double."""
    if len(first.pixels) == 1 or len(second.pixels) == 1:
        return False
    step = max(1, min(size) // 48)
    a, b = (
        channels_of(texture)[-texture.top :, -texture.left :][
            : size[1] : step, : size[0] : step, :3
        ].astype(np.int16)
        for texture in (first, second)
    )
    aligned, shifted = (np.abs(a[1:, 1:] - part).sum(axis=2) for part in (b[1:, 1:], b[:-1, :-1]))
    return bool(np.count_nonzero(2 * aligned + 3 < shifted) > 0.3 * aligned.size)


@kernel
def _spread(
    points: Points, wanted: Floats, boxes: Floats, shortest: float, moves: Floats, drift: Array
) -> None:
    count = len(points)
    # The mean of the two Lipschitz envelopes keeps a movement that is gentle enough as it is.
    reach_a = reach_b = shortest
    for k in range(count):
        for c in range(4):
            low = high = wanted[k, c]
            for other in range(count):
                dx, dy = points[k, 0] - points[other, 0], points[k, 1] - points[other, 1]
                slack = _STEEPEST * math.sqrt(dx * dx + dy * dy)
                low, high = max(low, wanted[other, c] - slack), min(high, wanted[other, c] + slack)
            place = points[k, c % 2]
            room = _STEEPEST * max(min(place - boxes[c, 0], boxes[c, 1] - place), 0.0)
            moves[k, c] = min(max(0.5 * (low + high), -room), room)
            if c < 2:
                reach_a = max(reach_a, 1.5 / _STEEPEST * abs(moves[k, c]))
            else:
                reach_b = max(reach_b, 1.5 / _STEEPEST * abs(moves[k, c]))
    soft = ((points[0, 0] - points[1, 0]) ** 2 + (points[0, 1] - points[1, 1]) ** 2) / 4 + 64.0
    rows, _, columns = drift.shape
    zero = repeat(0.0)
    for row in range(rows):
        y = repeat(row * WIDTH)
        for column in range(0, columns, WIDTH):
            x = (lane_numbers() + column) * WIDTH
            sums, total, nearest = (zero, zero, zero, zero), zero, repeat(1e30)
            for k in range(count):
                dx, dy = x - points[k, 0], y - points[k, 1]
                squared = dx * dx + dy * dy
                nearest = where(squared < nearest, squared, nearest)
                weight = soft / (squared + soft)
                weight = weight * weight
                move = (
                    repeat(moves[k, 0]),
                    repeat(moves[k, 1]),
                    repeat(moves[k, 2]),
                    repeat(moves[k, 3]),
                )
                sums, total = add_scaled(sums, move, weight), total + weight
            away = root(nearest)
            for c in range(4):
                place = y if c % 2 else x
                border = where(
                    place - boxes[c, 0] < boxes[c, 1] - place,
                    place - boxes[c, 0],
                    boxes[c, 1] - place,
                )
                border = clamp(border, 0.0, 1e30)
                way = clamp(away / (reach_a if c < 2 else reach_b), 0.0, 1.0)
                fade = (1.0 - way) * (1.0 - way) * (1.0 + 2.0 * way)
                edge = border / (border + away + 1.0)
                fade = where(edge < fade, edge, fade)
                store(drift, (row * 4 + c) * columns + column, sums[c] / total * fade)
