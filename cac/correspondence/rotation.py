"""Whether the object should turn, and how far, as its outline alone would have it."""

import math

import numpy as np

from cac.arrays import Array, Floats, Points
from cac.correspondence.elastic import STRETCH_PENALTY
from cac.correspondence.features import Costs, features_of
from cac.correspondence.ordering import cheapest_path, start_totals
from cac.correspondence.rings import Pose, Ring, pose_of
from cac.geometry.complex_plane import as_complex

_POINTS = 64
_BAND = 14
_ANGLES = tuple(math.radians(degrees) for degrees in range(-160, 181, 20))
_POLISHED = 3
# Costs below this are the noise of an outline, and no evidence for turning.
_NOISE = 0.02
# Turning must divide the cost by the first number, plus the second for each half turn.
_HANDICAPS = {"auto": (1.8, 3.0), "free": (1.0, 0.02)}
_PIN_WEIGHT = 2.0
_DOMINANT_SHARE = 0.7


def fitted_angle(first: Array, second: Array) -> float:
    """The rotation that best carries complex points onto their partners."""
    return float(np.angle(((first - first.mean()).conj() * (second - second.mean())).sum()))


def _hull(rings: list[Ring]) -> Points:
    """Nearly the convex hull of all the parts."""
    points = np.vstack([ring.points for ring in rings])
    directions = np.exp(-1j * math.tau * np.arange(90) / 90)
    return points[(as_complex(points)[:, None] * directions).real.argmax(axis=0)]


def _coarse_costs(rings: tuple[list[Ring], list[Ring]]) -> tuple[Costs, list[Pose]]:
    """Of the main outlines if they are most of both objects, and else of the hulls."""
    whole = all(side[0].area > _DOMINANT_SHARE * sum(r.area for r in side) for side in rings)
    outlines = [side[0].points if whole else _hull(side) for side in rings]
    poses = [pose_of([outline]) for outline in outlines]
    sides = zip(outlines, poses, strict=True)
    return Costs(*(features_of(*side).blurred(_POINTS) for side in sides)), poses


def _totals(costs: Costs, angle: float) -> Floats:
    return start_totals(costs.turned(angle), STRETCH_PENALTY, _BAND) / (2 * _POINTS)


def upright_cost(rings: tuple[list[Ring], list[Ring]]) -> float:
    """What it costs to match two objects' outlines without turning."""
    return float(_totals(_coarse_costs(rings)[0], 0.0).min()) + _NOISE


def choose_rotation(
    rings: tuple[list[Ring], list[Ring]], pins: Floats, suggested: list[float], rotation: str
) -> float:
    """The angle by which the first object turns into the second, under the `rotation` setting.

    The angles `suggested` by the shift search are tried beside an even spread, as a sparse cage
    can miss what the outline shows.
    """
    if rotation == "upright":
        return 0.0
    costs, poses = _coarse_costs(rings)
    here, there = (pose.units(pins[:, k]) for k, pose in enumerate(poses))
    least, per_half_turn = _HANDICAPS[rotation]

    def trial(angle: float) -> tuple[float, float, int]:
        totals = _totals(costs, angle)
        misses = abs(here * np.exp(1j * angle) - there) ** 2
        cost = totals.min() + _NOISE + _PIN_WEIGHT * misses.sum() / max(len(pins), 3)
        handicap = least + per_half_turn * abs(angle) / math.pi if angle else 1.0
        return float(cost * handicap), angle, int(totals.argmin())

    def polished(angle: float, start: int) -> tuple[float, float, int]:
        path = cheapest_path(np.roll(costs.turned(angle), -start, 1), STRETCH_PENALTY, _BAND)
        return trial(costs.best_angle(path[:, 0], (path[:, 1] + start) % _POINTS))

    best = sorted(trial(angle) for angle in (*suggested, *_ANGLES))[:_POLISHED]
    for _ in range(2):
        best = [min(found, polished(*found[1:])) for found in best]
    return min(trial(0.0), *best)[1]
