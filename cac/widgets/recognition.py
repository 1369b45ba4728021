"""The tool that hides part of a shape, and shows shape models recognise and complete it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Mask, Pixels
from cac.errors import CacError
from cac.geometry.regions import bounding_box, trace_outlines
from cac.imaging.resize import size_of
from cac.priors.examples import photograph
from cac.priors.models import ShapeModels
from cac.priors.result import Recognition, RecognitionStep
from cac.project.edits import Stroke
from cac.project.strokes import stroke_masks
from cac.settings.models import RecogniseSettings
from cac.widgets.history import History
from cac.widgets.own_shapes import staged
from cac.widgets.tool import Reply, Tool, action, view
from cac.widgets.wire import Picture

_SIDE = 160
_NOISE = 40.0


def _bar(mask: Mask) -> tuple[Stroke, ...]:
    """A first occluder, across the lower half of the shape."""
    x0, y0, x1, y1 = bounding_box(mask)
    y, radius = y0 + 0.62 * (y1 - y0), 0.09 * (y1 - y0)
    return (Stroke(on_object=False, radius=radius, points=((x0, y), (x1, y))),)


class RecognitionTool(Tool):
    """Draw an occluder on one of `masks`, add noise, and watch `models` complete the shape.

    `labels` are the true classes, if they are known, and `names` what the masks are called.
    The keywords are those of `models.segment`.
    """

    SCRIPT = "recognition.js"

    def __init__(
        self,
        models: ShapeModels,
        masks: Sequence[ArrayLike],
        labels: Sequence[object] | None = None,
        names: Sequence[str] | None = None,
        **settings: Any,
    ) -> None:
        if not len(masks) or any(
            len(each) != len(masks) for each in (labels, names) if each is not None
        ):
            raise CacError("Give at least one mask to try, and one label and name for each if any.")
        self._names = names or [f"Shape {number + 1}" for number in range(len(masks))]
        self.models, self._masks = models, masks
        self._labels = None if labels is None else list(map(str, labels))
        self._settings = RecogniseSettings.parse(settings).given()
        self._index, self._noise, self._mask = 0, _NOISE, staged(masks[0], _SIDE)
        self._occluder = History(_bar(self._mask))
        super().__init__()

    def describe(self) -> Reply:
        return {
            "index": self._index,
            "subject": self._index,
            "classes": list(map(str, self.models.labels)),
            "noise": self._noise,
            "strokes": [stroke.model_dump(mode="json") for stroke in self._occluder.value],
            "edited": bool(self._occluder.value),
            "history": self._occluder.describe(),
        }

    @view
    def labels(self) -> list[str]:
        """What each shape is called."""
        known = self._labels or [""] * len(self._masks)
        return [
            name + (label and f": {label}") for name, label in zip(self._names, known, strict=True)
        ]

    @action
    def go_to(self, index: int) -> None:
        """Put another shape behind the occluder."""
        self._mask, self._index = staged(self._masks[index], _SIDE), index

    @action
    def set_noise(self, noise: float) -> None:
        """Set the noise's standard deviation. Shape and background are 128 grey levels apart."""
        self._noise = abs(float(noise))

    @action
    def add_stroke(self, points: Sequence[Sequence[float]], radius: float, on_object: bool) -> None:
        """Hide what lies under a stroke, or with `on_object` uncover it again."""
        stroke = Stroke.model_validate({"points": points, "radius": radius, "on_object": on_object})
        self._occluder.push((*self._occluder.value, stroke))

    @action
    def reset(self) -> None:
        """Take the occluder away."""
        self._occluder.push(())

    @action
    def undo(self) -> None:
        """Take back the last stroke."""
        self._occluder.undo()

    @action
    def redo(self) -> None:
        """Draw an undone stroke again."""
        self._occluder.redo()

    def _scene(self) -> tuple[Mask, Mask, Pixels]:
        """The whole shape, the occluder, and the noisy picture of what is left."""
        mask = self._mask
        hidden = stroke_masks(self._occluder.value, size_of(mask))[1]
        return mask, hidden, photograph(mask, hidden, self._noise)

    @property
    def recognition(self) -> Recognition:
        """What the models make of the picture that is shown."""
        return self.models.segment(self._scene()[2], **self._settings)

    @view
    def descent(self) -> Reply:
        """The picture, every step of the descent on it, and the verdict."""
        truth, (mask, hidden, image) = self._labels and self._labels[self._index], self._scene()
        steps: list[RecognitionStep] = []
        found = self.models.segment(image, callback=steps.append, **self._settings)
        classes = self.models.labels
        return {
            "picture": Picture(np.dstack([image] * 3)),
            "truth": trace_outlines(mask),
            "occluder": trace_outlines(hidden) if hidden.any() else [],
            "steps": [
                {
                    "contour": step.contour,
                    "projections": [step.projections.get(label, []) for label in classes],
                    "dissimilarities": np.array(
                        [step.dissimilarities.get(label, np.nan) for label in classes]
                    ),
                    "chosen": None if step.label is None else classes.index(step.label),
                }
                for step in steps
            ],
            "label": None if found.label is None else str(found.label),
            "true_label": truth,
            "accepted": found.accepted,
            "dice": 2 * (found.mask & mask).sum() / (found.mask.sum() + mask.sum()),
        }
