"""A set of shape models, one for each class, that recognises objects and completes them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from cac.errors import CacError, naming, suggestion
from cac.imaging.resize import size_of
from cac.priors.alignment import TrainingShape, align
from cac.priors.clusters import cluster
from cac.priors.model import Label, ShapeModel, learn_model
from cac.priors.recognition import Callback, Reporter, objects
from cac.priors.result import Recognition
from cac.priors.scene import observe
from cac.priors.validation import learn_habits
from cac.segmentation.result import Segmentation
from cac.segmentation.seeds import check_mask
from cac.settings.models import MAX_CLASSES, MAX_LABEL, MAX_SHAPES, FitSettings, RecogniseSettings
from cac.settings.segment import SegmentSettings

Labelled = tuple[Segmentation, dict[str, Any]]


def _training_shapes(masks: Iterable[ArrayLike | Segmentation]) -> list[TrainingShape]:
    shapes: list[TrainingShape] = []
    for index, mask in enumerate(masks):
        if index == MAX_SHAPES:
            raise CacError(f"There are more than the limit of {MAX_SHAPES:,} masks. Give fewer.")
        levels = np.asarray(mask.mask if isinstance(mask, Segmentation) else mask)
        with naming(f"masks[{index}]"):
            if not levels.size:
                raise CacError("The mask has no pixels. Give an (H, W) bool array.")
            shapes.append(TrainingShape(check_mask(levels, size_of(np.atleast_2d(levels)))))
    if not shapes:
        raise CacError("There are no masks to learn from. Give at least one for each class.")
    return shapes


def _checked_labels(labels: Iterable[Any], count: int) -> list[Label]:
    """Plain strings or integers, as a model file stores them."""
    checked: list[Label] = []
    for given in labels:
        label = given.item() if isinstance(given, np.generic) else given
        if isinstance(label, bool) or (isinstance(label, float) and label.is_integer()):
            label = int(label)
        if not isinstance(label, str | int) or len(str(label)) > MAX_LABEL:
            raise CacError(
                f"A label must be a whole number or a string of up to {MAX_LABEL} characters, but "
                f"one is {given!r:.80}."
            )
        checked.append(label)
    if len(checked) != count:
        raise CacError(f"There are {count} masks but {len(checked)} labels. Give one for each.")
    if len(set(checked)) > MAX_CLASSES:
        raise CacError(f"There are more than the limit of {MAX_CLASSES} classes. Merge some.")
    return checked


def _learn(label: Label, shapes: Sequence[TrainingShape], settings: FitSettings) -> ShapeModel:
    aligned = align(shapes, settings)
    model = learn_model(label, aligned.distances, settings.order, settings.variance)
    habits = learn_habits(model, aligned.distances)
    return replace(model, frame=aligned.frame, upright=aligned.upright, habits=habits)


class ShapeModels:
    """PCA models of several classes of shape (Lecumberry, Pardo and Sapiro 2009).

    `models[label].mask([2, -1])` draws a class so many standard deviations along its first modes.

    >>> from cac.priors.examples import fish, photograph
    >>> masks, labels = fish(30)
    >>> models = cac.ShapeModels.fit(masks, labels)
    >>> found = models.segment(photograph(masks[0]))
    >>> found.label == labels[0], found.accepted
    (True, True)
    """

    def __init__(
        self,
        models: Iterable[ShapeModel],
        training_labels: Iterable[Label] = (),
        *,
        aligned: bool = True,
    ) -> None:
        self._models = {model.label: model for model in models}
        self.training_labels = tuple(training_labels)
        """The class of each mask that was learnt from, in their order."""
        self.aligned = aligned
        """Whether poses are estimated."""

    @classmethod
    def fit(
        cls,
        masks: Iterable[ArrayLike | Segmentation],
        labels: Iterable[Any] | None = None,
        order: int | None = None,
        **settings: Any,
    ) -> Self:
        """Learn a model for each label from masks, or segmentations, of any size and pose.

        With no labels, the shapes are first split into `classes` clusters, labelled 0, 1, 2...
        A class of n shapes has at most n − 1 modes. With `align=False` no pose is estimated.
        """
        chosen = FitSettings.parse(settings | {"order": order})
        shapes = _training_shapes(masks)
        if not chosen.align and len({shape.size for shape in shapes}) > 1:
            raise CacError("With align off, all masks need one size. Turn it on, or resize them.")
        with threadpool_limits(1):  # or the last bits would depend on the core count
            if labels is None:
                labels = cluster(align(shapes, chosen).distances, chosen.classes)
            checked = _checked_labels(labels, len(shapes))
            classes: dict[Label, list[TrainingShape]] = {}
            for label, shape in zip(checked, shapes, strict=True):
                classes.setdefault(label, []).append(shape)
            in_order = sorted(classes, key=lambda label: (isinstance(label, str), label))
            models = [_learn(label, classes[label], chosen) for label in in_order]
        return cls(models, checked, aligned=chosen.align)

    def save(self, path: Path | str) -> None:
        """Write the models to one file. The same models always give the same bytes."""
        from cac.io.shape_models import save_models

        save_models(self, path)

    @staticmethod
    def load(path: Path | str) -> "ShapeModels":
        """Read a file that `save` wrote. Nothing in it is run."""
        from cac.io.shape_models import load_models

        return load_models(path)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, sorted."""
        return tuple(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def __iter__(self) -> Iterator[ShapeModel]:
        return iter(self._models.values())

    def __getitem__(self, label: Label) -> ShapeModel:
        if label not in self._models:
            nearest = suggestion(str(label), map(str, self._models))
            raise CacError(f"There is no class {label!r}. {nearest}")
        return self._models[label]

    def __repr__(self) -> str:
        classes = ", ".join(f"{model.label!r}: order {model.order}" for model in self)
        return f"ShapeModels({classes})"

    def _objects(
        self,
        image: ArrayLike,
        seeds: dict[str, Any],
        callback: Callback | None,
        settings: dict[str, Any],
        last_channel: str = "auto",
    ) -> Iterator[Recognition]:
        chosen = RecogniseSettings.parse(settings)
        reporter = None if callback is None else Reporter(callback)
        report = reporter.without_models if reporter else None
        scene = observe(
            image, **seeds, whole=not self.aligned, last_channel=last_channel, report=report
        )
        return objects(list(self), scene, chosen, reporter, aligned=self.aligned)

    def segment(
        self,
        image: ArrayLike,
        *,
        box: ArrayLike | None = None,
        circle: ArrayLike | None = None,
        scribbles: ArrayLike | None = None,
        callback: Callback | None = None,
        **settings: Any,
    ) -> Recognition:
        """The `Recognition` of the object that the seeds point at, or else of the largest.

        A box need only hold what shows. `callback` is given the contour and each model's projection
        at every step.
        """
        seeds = {"box": box, "circle": circle, "scribbles": scribbles}
        return next(self._objects(image, seeds, callback, settings))

    def segment_all(
        self,
        image: ArrayLike,
        *,
        box: ArrayLike | None = None,
        circle: ArrayLike | None = None,
        scribbles: ArrayLike | None = None,
        callback: Callback | None = None,
        **settings: Any,
    ) -> list[Recognition]:
        """As `segment`, for every object that looks like the first, each with its own class."""
        seeds = {"box": box, "circle": circle, "scribbles": scribbles}
        found = self._objects(image, seeds, callback, settings)
        return [one for one in found if one.label is not None]

    def _recognised(self, image: ArrayLike, arguments: dict[str, Any]) -> Iterator[Labelled]:
        seeds = {name: arguments.pop(name, None) for name in ("box", "circle", "scribbles")}
        own = {n: arguments.pop(n) for n in RecogniseSettings.model_fields if n in arguments}
        last_channel = SegmentSettings.parse(arguments).last_channel
        for found in self._objects(image, seeds, None, own, last_channel):
            yield found.segmentation(**arguments), found.row()

    def recognise(self, image: ArrayLike, **arguments: Any) -> Labelled:
        """The object's segmentation and its row of a table of labels.

        `arguments` are seeds, `RecogniseSettings` and `SegmentSettings`.
        """
        return next(self._recognised(image, arguments))

    def recognise_all(self, image: ArrayLike, **arguments: Any) -> list[Labelled]:
        """As `recognise`, for every object."""
        return list(self._recognised(image, arguments))
