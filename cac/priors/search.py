"""Finding each model's pose: many starts race with the mean alone, and the best get modes."""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from cac.arrays import Array, Floats, Points, Size
from cac.errors import CacError
from cac.imaging.resize import size_of
from cac.priors.fields import CENTRE, FIRST_MODE, GRID, LOG_SCALE
from cac.priors.model import FEW, Frame, ShapeModel
from cac.priors.outline import MaskOutline
from cac.priors.projection import Freedom, Projection, improve
from cac.settings.models import RecogniseSettings

Complexes = Array  # points as x + iy

_COST = attrgetter("cost")
_TURNS = 16
# A start matches the outline's box to the mean's. If an end is hidden, the mean is larger and
# shares one side of the box; if clutter is attached, it is smaller.
_SIDES = np.array([0, 1, -1, 1j, -1j])
_GROWTHS = np.array([1.0] + [1.35] * 4 + [0.7] * 4)
_ANCHORS = np.concatenate([_SIDES, _SIDES[1:]])
_FINALISTS, _WIDE_FINALISTS = 4, 32
_FIRST_MODES = 8
# A free pose pays for its freedom, and a shape of the class costs something in any pose.
_CONVINCING, _CONVINCING_PER_ERROR = 25.0, 140.0


def _box(points: Complexes) -> tuple[Complexes, Complexes]:
    """The centre and diagonal of the box round each row of complex points."""
    low = points.real.min(axis=-1) + 1j * points.imag.min(axis=-1)
    high = points.real.max(axis=-1) + 1j * points.imag.max(axis=-1)
    return (low + high)[..., None] / 2, (high - low)[..., None]


def _starts(
    model: ShapeModel, points: Points, angles: Floats, flip: float, scale: float | None = None
) -> Floats:
    """States that lay the mean over `points` at each angle, with this scale or a fitting one."""
    turns = np.exp(1j * angles)[:, None]
    centre, extent = _box((points[:, 0] + 1j * points[:, 1]) / turns)
    marks = model.landmarks - CENTRE
    own_centre, own_extent = _box(flip * marks[:, 0] + 1j * marks[:, 1])
    scales = np.abs(extent) / np.abs(own_extent) * _GROWTHS if scale is None else scale
    anchors = _ANCHORS if scale is None else _SIDES
    slack = (scales * own_extent - extent) / 2
    shift = anchors.real * slack.real + 1j * anchors.imag * slack.imag
    return _states(model, flip, (centre - scales * own_centre + shift) * turns, scales, angles)


def _thickest(distances: Floats) -> tuple[complex, float]:
    """The centre and radius of the largest disc inside a shape."""
    y, x = divmod(int(distances.argmax()), distances.shape[1])
    return complex(x, y), max(float(distances[y, x]), 0.5)


def _core_starts(model: ShapeModel, outline: MaskOutline, angles: Floats, flip: float) -> Floats:
    """States that match the thickest parts, which thin clutter does not move however long it is."""
    (centre, radius), (own_centre, own_radius) = _thickest(outline.distances), _thickest(model.mean)
    offset = complex(flip * (own_centre.real - CENTRE), own_centre.imag - CENTRE)
    scale = radius / own_radius
    return _states(
        model, flip, centre - scale * offset * np.exp(1j * angles)[:, None], scale, angles
    )


def _states(
    model: ShapeModel, flip: float, positions: Complexes, scales: Floats | float, angles: Floats
) -> Floats:
    states = np.zeros((*positions.shape, FIRST_MODE + model.order))
    pose: list[Array | float] = [
        flip,
        positions.real,
        positions.imag,
        np.log(scales),
        angles[:, None],
    ]
    for column, values in enumerate(pose):
        states[..., column] = values
    return states.reshape(-1, states.shape[-1])


class _Race:
    """Starting states compete to fit one outline."""

    def __init__(self, outline: MaskOutline, cell: float | None = None) -> None:
        self._outline, self._samples = outline, outline.samples(64)
        self.points = self._samples[:, :2]
        self._cell = cell or outline.diameter / (0.85 * GRID)

    def heats(self, model: ShapeModel, states: Floats, freedom: Freedom) -> Floats:
        """The states after a few steps with the mean alone, best first."""
        few, reaches = np.ascontiguousarray(self._samples[::2]), self._cell * np.array([9, 6, 5])
        costs, _ = improve(model, states, freedom, few, self._outline, reaches, 0)
        return states[np.argsort(costs, kind="stable")]

    def final(self, model: ShapeModel, states: Floats, freedom: Freedom, order: int) -> Projection:
        """The best of the states, after more steps with so many modes."""
        outline, reaches = self._outline, self._cell * np.array([8, 6, 4, 3])
        costs, shares = improve(model, states, freedom, self._samples, outline, reaches, order)
        best = costs.argmin()
        return Projection(model, states[best], freedom, costs[best], *shares[best])

    def winner(self, model: ShapeModel, states: Floats, freedom: Freedom) -> Projection:
        """The heats, and then the final of the best few."""
        states = self.heats(model, states, freedom)[:_FINALISTS]
        if model.order:
            # From the mean, the edge of an occluder can pass for the object's. Start beyond it too.
            states = np.vstack([states, states[0], states[0]])
            states[-2:, FIRST_MODE] = -1.5, 1.5
        return self.final(model, states, freedom, _FIRST_MODES)


def _free_starts(
    model: ShapeModel, outline: MaskOutline, points: Points, settings: RecogniseSettings
) -> Floats:
    limit = math.radians(settings.max_rotation)
    angles = np.linspace(-limit, limit, 2 * math.ceil(_TURNS * limit / (2 * math.pi)) + 1)
    flips = (1.0, -1.0) if settings.mirror_models else (1.0,)
    starts = [_starts(model, points, angles, flip) for flip in flips]
    return np.vstack(starts + [_core_starts(model, outline, angles, flip) for flip in flips])


def search(
    models: Sequence[ShapeModel], outline: MaskOutline, size: Size, settings: RecogniseSettings
) -> list[Projection]:
    """Each model's best pose on `outline`, which lies in an image of this size."""
    race = _Race(outline)
    points, free = race.points, Freedom(max_angle=math.radians(settings.max_rotation))

    def as_framed(model: ShapeModel) -> Projection | None:
        """An image framed as the training masks were probably shows the object at their size."""
        pose = model.frame.pose_in(size) if model.frame and model.count >= FEW else None
        if pose is None:
            return None
        states = _starts(model, points, np.zeros(1), 1.0, math.exp(pose[LOG_SCALE]))
        return race.winner(model, states, Freedom(resizes=False))

    framed = [as_framed(model) for model in models]
    best = min(filter(None, framed), key=_COST, default=None)
    convincing = best and best.cost <= _CONVINCING + _CONVINCING_PER_ERROR * best.model.habits.error

    def best_pose(model: ShapeModel, rival: Projection | None) -> Projection:
        if convincing and rival:
            if rival is not best:
                return rival
            states = rival.state[None].copy()  # a cropped or padded image changes only the size
        else:
            states = _free_starts(model, outline, points, settings)
        found = race.winner(model, states, free)
        return rival if rival and rival.cost <= found.cost else found

    return list(map(best_pose, models, framed))


def search_widely(
    models: Sequence[ShapeModel], outline: MaskOutline, settings: RecogniseSettings
) -> list[Projection]:
    """As `search`, but slower: it trusts no frame, and starts from the exemplars as well."""
    race, free = _Race(outline), Freedom(max_angle=math.radians(settings.max_rotation))

    def best_pose(model: ShapeModel) -> Projection:
        finalists = []
        stand_ins = zip([(), *model.exemplars], [model, *model.exemplar_models], strict=True)
        for weights, shape in stand_ins:
            starts = _free_starts(shape, outline, race.points, settings)
            poses = race.heats(shape, starts, free)
            poses = poses[: _FINALISTS // 2 if weights else _WIDE_FINALISTS, :FIRST_MODE]
            finalists += [np.append(pose, weights or np.zeros(model.order)) for pose in poses]
        return race.final(model, np.array(finalists), free, model.order)

    return list(map(best_pose, models))


def at_rest(model: ShapeModel, frame: Frame, outline: MaskOutline) -> Projection:
    """A model's projection in its fixed pose, as in the paper."""
    pose = frame.pose_in(size_of(outline.mask))
    if pose is None:
        raise CacError(
            f"These models were fitted with align off, to {frame.width}×{frame.height} masks, so "
            "the image needs that aspect ratio. Crop it, or fit them again with align on."
        )
    states = np.append(pose, np.zeros(model.order))[None]
    fixed = Freedom(moves=False, resizes=False)
    return _Race(outline, math.exp(pose[LOG_SCALE])).winner(model, states, fixed)
