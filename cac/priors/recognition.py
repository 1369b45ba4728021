"""From a scene to its objects, one at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cac.arrays import Floats, Mask
from cac.imaging.resize import resize, size_of
from cac.priors.chan_vese import CERTAIN
from cac.priors.descent import WEIGHT, DescentState, complete
from cac.priors.fields import ANGLE, FLIP
from cac.priors.grouping import first_object
from cac.priors.model import Label, ShapeModel
from cac.priors.occlusion import bridges
from cac.priors.outline import MaskOutline, zero_level
from cac.priors.projection import Projection, image_map, mapped
from cac.priors.result import ModelPose, Recognition, RecognitionStep
from cac.priors.scene import Scene
from cac.priors.search import at_rest, search, search_widely
from cac.priors.validation import misfit
from cac.segmentation.finder.refine import refine_region
from cac.segmentation.grid import Grid
from cac.settings.models import RecogniseSettings

_SMALLEST = 0.04  # of the first object's area: anything smaller is not tried as an object
_MOST_OBJECTS = 100
_MUCH_CLUTTER = 0.1
_STICKING_OUT = 5.0  # cells
_SURE = 0.9  # a misfit above this earns a slower search, with so many of the likeliest classes
_RECONSIDERED = 3

Callback = Callable[[RecognitionStep], object]


def _by_label(estimate: DescentState, values: Floats) -> dict[Label, float]:
    labels = (projection.model.label for projection in estimate.projections)
    return dict(zip(labels, values.tolist(), strict=True))


class Reporter:
    """Shows a callback the descent, in the image's pixels."""

    def __init__(self, callback: Callback) -> None:
        self._callback = callback
        self._iterations = count()

    def without_models(self, grid: Grid, inside: Floats) -> None:
        """Report a step with λ = 0."""
        contour = [grid.to_image(ring) for ring in zero_level(inside - 0.5)]
        self._callback(RecognitionStep(next(self._iterations), contour))

    def with_models(self, grid: Grid, estimate: DescentState) -> None:
        """Report a step with the shape term."""
        step = RecognitionStep(
            next(self._iterations),
            [grid.to_image(ring) for ring in zero_level(estimate.inside - 0.5)],
            WEIGHT,
            {p.model.label: list(map(grid.to_image, p.outlines)) for p in estimate.projections},
            _by_label(estimate, estimate.dissimilarities * grid.cell.mean()),
            _by_label(estimate, estimate.selection),
            estimate.chosen.model.label,
        )
        self._callback(step)


def _pose(projection: Projection, grid: Grid) -> ModelPose:
    marks, state = projection.model.landmarks, projection.state
    x, y = grid.to_image(
        mapped(image_map(state), (marks.min(axis=0) + marks.max(axis=0))[None] / 2)
    )[0]
    size = np.ptp(marks, axis=0).max() * projection.scale * grid.cell.mean()
    angle = math.degrees(math.remainder(state[ANGLE], math.tau))
    return ModelPose(float(x), float(y), float(size), angle, bool(state[FLIP] < 0))


def _without_islands(whole: Mask, seen: Mask) -> Mask:
    """`whole` less the small pieces that only the model has, where a thin part broke up."""
    labels, _ = ndimage.label(whole, np.ones((3, 3)))
    areas = np.bincount(labels[whole])
    kept = areas > _SMALLEST * areas.sum()
    kept[labels[seen & whole]] = True
    return kept[labels]


def _at_full_size(scene: Scene, estimate: DescentState, seen: Mask) -> tuple[Mask, Mask]:
    """The whole object and its visible part, in the image's pixels."""
    grid, whole = scene.grid, _without_islands(estimate.outline.mask, seen)
    limbs = bridges(whole, estimate.chosen.model)
    whole, inside = whole | limbs, np.maximum(estimate.inside, limbs)
    mask, visible = np.zeros((2, *scene.pixels.shape[:2]), bool)
    size = size_of(mask[grid.slices])
    if size == grid.size:
        mask[grid.slices], visible[grid.slices] = whole, seen
    else:
        # Where the object shows, the image has a sharper edge than the working grid.
        visible, _ = refine_region(scene.colour, seen, window=grid.window)
        if not visible.any():
            visible[grid.slices] = resize(seen, size) > 0.5
        changed = ndimage.maximum_filter(ndimage.minimum_filter(whole ^ seen, 2), 7)
        smooth = ndimage.gaussian_filter(inside * ndimage.maximum_filter(whole, 3), 0.8)
        mask[grid.slices] = np.where(
            resize(changed, size) > 0.5, resize(smooth, size) > 0.5, visible[grid.slices]
        )
    if scene.seeds.scribbles:
        mask |= scene.seeds.scribbles[0]
    return mask if mask.any() else visible, visible


class _Attempt(NamedTuple):
    seen: MaskOutline
    estimate: DescentState
    misfit: float


def objects(
    models: Sequence[ShapeModel],
    scene: Scene,
    settings: RecogniseSettings,
    reporter: Reporter | None = None,
    *,
    aligned: bool,
) -> Iterator[Recognition]:
    """The scene's objects: the one that the seeds mark, and then the rest from the largest."""
    if not scene.seen.any():
        yield Recognition(scene.pixels, None, *np.zeros((2, *scene.pixels.shape[:2]), bool))
        return
    grid = scene.grid
    width, height = np.rint(size_of(scene.pixels) / grid.cell).astype(int).tolist()
    report = partial(reporter.with_models, grid) if reporter else None

    def poses(outline: MaskOutline) -> list[Projection]:
        if aligned:
            return search(models, outline, (width, height), settings)
        return [at_rest(model, model.frame, outline) for model in models if model.frame]

    def descend(seen: MaskOutline, projections: list[Projection]) -> _Attempt:
        # Other objects count as background, behind which the model may complete this one.
        evidence = np.where(scene.seen & ~seen.mask, np.float32(-CERTAIN), scene.evidence)
        estimate = complete(evidence, seen, projections, report)
        return _Attempt(seen, estimate, misfit(estimate.chosen, estimate.outline, seen))

    def attempt(pieces: Mask) -> _Attempt:
        first = descend(*first_object(pieces, scene.marked, poses))
        if first.misfit <= _SURE or not aligned:
            return first
        likeliest = np.argsort(-first.estimate.selection, kind="stable")[:_RECONSIDERED]
        projections = list(first.estimate.projections)
        again = search_widely([models[index] for index in likeliest], first.seen, settings)
        for index, projection in zip(likeliest, again, strict=True):
            projections[index] = projection
        return min(first, descend(first.seen, projections), key=lambda tried: tried.misfit)

    def without_occluder(pieces: Mask, first: _Attempt) -> _Attempt:
        """An occluder that was taken for the object gives its colours away where it sticks out."""
        seen, chosen = first.seen.mask, first.estimate.chosen
        near = chosen.laid_out(chosen.distances, seen.shape) > -_STICKING_OUT * chosen.scale
        whole = first.estimate.outline.mask & near
        body, clutter = seen & whole, seen & ~whole
        if not body.any() or np.count_nonzero(clutter) < _MUCH_CLUTTER * np.count_nonzero(body):
            return first
        occluder = scene.look_alikes(clutter, body)
        rest = (pieces & ~ndimage.maximum_filter(occluder, 3)) | (scene.marked & pieces)
        if not occluder.any() or not rest.any():
            return first
        return min(first, attempt(rest), key=lambda tried: tried.misfit)

    remaining, smallest = scene.seen, 0.0
    for _ in range(_MOST_OBJECTS):
        seen, estimate, score = without_occluder(remaining, attempt(remaining))
        if np.count_nonzero(seen.mask) < smallest:
            return
        claimed = seen.mask
        if score <= 1 and (claimed & estimate.outline.mask).any():
            claimed = claimed & estimate.outline.mask
        yield Recognition(
            scene.pixels,
            estimate.chosen.model.label,
            *_at_full_size(scene, estimate, claimed),
            score,
            _by_label(estimate, estimate.dissimilarities * grid.cell.mean()),
            _pose(estimate.chosen, grid),
        )
        smallest = smallest or max(_SMALLEST * np.count_nonzero(claimed), 30)
        remaining = remaining & ~ndimage.maximum_filter(claimed, 3)
        if np.count_nonzero(remaining) < smallest:
            return
