"""Bringing the objects of a set to the targets that they agree on."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cac.arrays import Floats, Pixels, Points, Size
from cac.errors import CacError
from cac.geometry.affine import moved
from cac.imaging.resize import fit_within, resize, size_of
from cac.morphing.canvas import Placement
from cac.morphing.layers.fill import fill_smoothly
from cac.morphing.layers.image_layers import in_colour
from cac.morphing.typicality import fingerprint
from cac.segmentation.mirroring import mirrored
from cac.segmentation.result import Segmentation
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.equalising_morphs import FrameEqualiser
from cac.stimuli.looks import in_grey, oval_cover, silhouette, through, with_tone
from cac.stimuli.measures import ROUND, Targets, measure, placement, similarity

_SURROUNDINGS_SIDE = 128


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stimulus(Segmentation):
    """An equalised object. A morph between two of one set keeps every step equalised."""

    targets: Targets
    settings: StimulusSettings
    placement: Floats
    """(2, 3): takes points of the photo to this image."""
    aligned: bool
    """Whether its long axis was laid along the set's. A round object has none."""
    whole: "Stimulus | None" = None
    """What lies under its oval. Morphs and blends are made of that, so the oval stays still."""

    @property
    def mirrored(self) -> bool:
        """Whether the photo was mirrored, to face as the rest of its set does."""
        return bool(np.linalg.det(self.placement[:, :2]) < 0)

    def is_of_set(self, other: Segmentation) -> bool:
        """Whether both were equalised together."""
        if not isinstance(other, Stimulus):
            return False
        return other.targets == self.targets and other.settings.look == self.settings.look

    def like(self, other: Segmentation) -> "Stimulus":
        """Something made from objects of this set, on their canvas, equalised as they are."""
        again = equalise(other, self.targets | {"mirrored": [], "zoom": 1}, self.settings)
        whole = again.whole and replace(again.whole, targets=self.targets)
        return replace(again, targets=self.targets, whole=whole)

    def ends(self, other: Segmentation) -> tuple[Segmentation, Segmentation]:
        """What a morph into `other` is made between."""
        return (unmasked(self), unmasked(other)) if self.is_of_set(other) else (self, other)

    def equaliser(
        self, other: Segmentation, size: Size, placement: Placement, background: str
    ) -> FrameEqualiser | None:
        """What keeps a morph into `other` equalised, if that is of the same set."""
        if not (isinstance(other, Stimulus) and self.is_of_set(other)):
            return None
        aligned = self.aligned and other.aligned
        return FrameEqualiser(self.targets, self.settings, aligned, size, placement, background)

    def from_photo(self, points: ArrayLike) -> Points:
        """Where points (..., 2) of the photo, such as pins, lie in this image."""
        return moved(np.asarray(points, float), self.placement)

    def to_photo(self, points: ArrayLike) -> Points:
        """Where points (..., 2) of this image lie in the photo."""
        return moved(np.asarray(points, float), _inverse(self.placement))


def unmasked(source: Segmentation) -> Segmentation:
    """An object without its oval, if it has one."""
    return (source.whole or source) if isinstance(source, Stimulus) else source


def _inverse(matrix: Floats) -> Floats:
    (xx, xy, x), (yx, yy, y) = matrix
    return np.array([[yy, -xy, xy * y - yy * x], [-yx, xx, yx * x - xx * y]]) / (xx * yy - xy * yx)


def _surroundings(photo: Pixels, margins: list[tuple[int, int]]) -> Pixels:
    """A smooth picture, larger by these margins, that meets the photo's border."""
    padded = np.pad(photo, margins, "edge")
    small = fit_within(size_of(padded), _SURROUNDINGS_SIDE)
    outside = np.pad(np.zeros(photo.shape[:2], np.float32), margins[:2], constant_values=1)
    # Only the border counts, or the object's colour would leak into the surroundings.
    share = resize(outside, small)
    known = ((share > 0) & (share < 0.999)).astype(np.float32)
    filled = fill_smoothly(np.dstack([resize(padded, small), known]).astype(np.float32), known)
    return resize(np.rint(filled[..., :3]).astype(np.uint8), size_of(padded))


def _scaled(image: Pixels, scale: float, shift: Floats, size: Size) -> Pixels:
    """`image` on a canvas, at `scale * point + shift`. A photo's border is continued."""
    corner, sides = shift + 0.5 - scale / 2, np.array(size_of(image))
    first = np.ceil(corner - 1e-6).clip(0, np.subtract(size, 1)).astype(int)
    last = np.floor(corner + scale * sides + 1e-6).clip(first + 1, size).astype(int)
    box = np.ravel([((end - corner) / scale).clip(0, sides) for end in (first, last)])
    part = Image.fromarray(image).resize(
        tuple((last - first).tolist()), Image.Resampling.LANCZOS, tuple(box.tolist())
    )
    margins = [(first[1], size[1] - last[1]), (first[0], size[0] - last[0]), (0, 0)]
    if part.mode != "RGB" or part.size == size:
        return np.pad(np.asarray(part), margins[: image.ndim])
    canvas = Image.fromarray(_surroundings(np.asarray(part), margins))
    canvas.paste(part, tuple(first.tolist()))
    return np.array(canvas)


def _placed(image: Pixels, matrix: Floats, size: Size) -> Pixels:
    """`image` through a similarity: scaled first, which filters properly, and then turned."""
    scale = math.hypot(*matrix[:, 0])
    if not matrix[1, 0]:
        return _scaled(image, scale, matrix[:, 2], size)
    side = math.ceil(math.hypot(*size)) + 4
    middle = (np.array(size) - 1) / 2
    shift = (side - 1) / 2 - scale * moved(middle, _inverse(matrix))
    upright = Image.fromarray(_scaled(image, scale, shift, (side, side)))
    # Pillow's matrix reads from the output, and has pixel corners on integers.
    turn = math.atan2(matrix[1, 0], matrix[0, 0])
    reading = similarity(1, -turn, (middle + 0.5).tolist(), (side / 2, side / 2)).ravel().tolist()
    turned = upright.transform(size, Image.Transform.AFFINE, reading, Image.Resampling.BICUBIC)
    return np.array(turned)


def faced(source: Segmentation, targets: Targets) -> Segmentation:
    """The object itself, or its mirror image if it faces the other way from its set."""
    is_apart = targets.get("mirrored") and fingerprint(source) in targets["mirrored"]
    return mirrored(source) if is_apart else source


def equalise(segmentation: Segmentation, targets: Targets, settings: StimulusSettings) -> Stimulus:
    """One object, brought to the targets that `set_targets` found for its set."""
    source = faced(segmentation, targets)
    turned_round = source is not segmentation
    image, matte = in_colour(source.image), source.matte
    matrix: Floats = np.eye(2, 3)
    aligned = False
    if "canvas" in targets:
        measures, (width, height) = measure(source), targets["canvas"]
        matrix = placement(measures, targets)
        aligned = "angle" in targets and measures["elongation"] >= ROUND
        image, matte = (_placed(layer, matrix, (width, height)) for layer in (image, matte))
        source = replace(source, close_window=None)
    kept = {field.name: getattr(source, field.name) for field in fields(Segmentation)}
    for name in "cage", "contour", "landmarks":
        kept[name] = None if kept[name] is None else moved(kept[name], matrix)
    if turned_round:
        last = moved(np.array([source.matte.shape[1] - 1.0, 0]), matrix)
        matrix = np.column_stack([-matrix[:, 0], matrix[:, 1], last])

    def stimulus(image: Pixels, matte: Pixels, whole: Stimulus | None = None) -> Stimulus:
        layers: dict[str, Any] = kept | {"image": image, "matte": matte, "mask": matte >= 128}
        return Stimulus(
            **layers,
            targets=targets,
            settings=settings,
            placement=matrix,
            aligned=aligned,
            whole=whole,
        )

    image, whole = in_grey(image) if settings.look == "grey" else image, None
    if "oval" in targets:
        whole = stimulus(np.dstack([image[..., :3], matte]), matte)
        image = through(whole.image, oval_cover(size_of(matte), targets["oval"]), "transparent")
        matte = image[..., 3].copy()
    if matte.max() < 128:
        raise CacError("No part of an object is left in view. Check 'align_to', 'oval' and 'size'.")
    if settings.look == "silhouette":
        image = silhouette(matte, settings.silhouette_colour)
        return stimulus(image, image[..., 3].copy(), whole)
    return stimulus(with_tone(image, matte, targets), matte, whole)
