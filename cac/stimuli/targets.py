"""What all the objects of a set are brought to."""

import statistics
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from cac.arrays import Size
from cac.correspondence.facing import faces_opposite
from cac.errors import CacError, naming
from cac.geometry.cages import regular_polygon
from cac.imaging.bilinear import read_at
from cac.imaging.colour import to_grey
from cac.morphing.morph_space import Load
from cac.morphing.typicality import likeness, most_typical
from cac.segmentation.mirroring import mirrored
from cac.segmentation.result import Segmentation
from cac.settings.backbone import BackboneSettings
from cac.settings.morph import MorphSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.aligning import check_alignable
from cac.stimuli.equalise import Stimulus, equalise, faced
from cac.stimuli.grey_levels import histogram, rescaled, spectrum
from cac.stimuli.looks import TONES, tone
from cac.stimuli.measures import Targets, measure, placement_targets
from cac.threads import parallel_map

_WITNESSES = 3  # the objects that each other one's facing is judged by
_OVAL_OF_OBJECT = 0.8
_NARROWINGS = np.linspace(1, 0.75, 11)


def _facing_apart(load: Load, order: list[int], backbone: Any) -> list[int]:
    """The objects that face the other way from most. In a tie, the most typical one stays."""
    witnesses: list[Segmentation] = []

    def is_opposite(source: Segmentation) -> bool:
        return sum(faces_opposite(other, source, backbone) for other in witnesses) > 0

    def opposite() -> list[int]:
        return list(compress(order, parallel_map(lambda index: is_opposite(load(index)), order)))

    for source in map(load, order[:_WITNESSES]):
        witnesses.append(mirrored(source) if is_opposite(source) else source)
    if not (apart := opposite()):
        return apart
    # An object that faces neither way is opposite to neither, so both ways are counted.
    witnesses = list(map(mirrored, witnesses))
    return min(apart, opposite(), key=len)


def _fitted_oval(item: Segmentation) -> list[float]:
    """The oval that is spread as the landmarks are, or else a little less than the object, and is
    narrowed until it lies within the object."""
    marks = np.empty((0, 2)) if item.landmarks is None else item.landmarks
    points, share = marks[np.isfinite(marks).all(axis=1)], 1.0
    if len(points) < 20:  # too few to show an extent
        points, share = np.argwhere(item.mask)[:, ::-1].astype(float), _OVAL_OF_OBJECT
    centre, (width, height) = points.mean(axis=0), 4 * share * points.std(axis=0)
    for narrowed in width * _NARROWINGS:
        rim = centre + regular_polygon(64) * (narrowed / 2, height / 2)
        if (read_at(item.matte[None], rim.T) >= 128).all():
            break
    return [*centre, narrowed, height]


def _tone_targets(objects: Load, order: list[int], settings: StimulusSettings) -> Targets:
    wanted = settings.equalised

    def measured(index: int) -> list[Any]:
        item = objects(index)
        grey = to_grey(item.image[item.mask])
        amplitudes = spectrum(grey, item.mask) if "spectrum" in wanted else None
        return [*tone(item.image, item.mask), histogram(grey), amplitudes]

    means, deviations, histograms, spectra = zip(*parallel_map(measured, order), strict=True)
    targets: Targets = {}
    given = settings.object_luminance, settings.object_contrast
    for name, value, each in zip(
        ("luminance", "contrast"), given, (means, deviations), strict=True
    ):
        if name in wanted:
            targets[name] = statistics.fmean(each) if value is None else value
    if "histogram" in wanted:
        shares = np.mean(histograms, axis=0)
        targets["histogram"] = rescaled(
            shares, *map(targets.get, ("luminance", "contrast"))
        ).tolist()
    if "spectrum" in wanted:
        targets["spectrum"] = np.ma.masked_invalid(spectra).mean(axis=0).tolist()
    return targets


def set_targets(
    load: Load,
    count: int,
    settings: StimulusSettings,
    *,
    size: Size | int | None = None,
    names: Sequence[str] = (),
    **match: Any,
) -> Targets:
    """What every object of a set is brought to, whatever their order.

    `size` is the setting of that name. Of the other keywords, those of a match, `backbone` counts.
    Each step measures the objects as the steps before it leave them.
    """
    if not count:
        raise CacError("There are no objects to equalise.")
    objects = parallel_map(lambda index: likeness(load(index)), range(count))
    order = most_typical(objects)
    targets: Targets = {}
    if "facing" in settings.equalised:
        apart = _facing_apart(load, order, match.get("backbone", "auto"))
        targets["mirrored"] = sorted(objects[index].fingerprint for index in apart)
    if settings.moves_objects:
        measures = parallel_map(lambda index: measure(faced(load(index), targets)), order)
        for index, own in zip(order, measures, strict=True) if settings.align else ():
            with naming(names[index] if names else f"object {index + 1}"):
                check_alignable(own["landmarks"], settings)
        targets |= placement_targets(measures, settings, size)

    def so_far(index: int) -> Stimulus:
        return equalise(load(index), targets, StimulusSettings())

    if settings.oval == ("auto",):
        ovals = parallel_map(lambda index: _fitted_oval(so_far(index)), order)
        targets["oval"] = np.mean(ovals, axis=0).tolist()
        targets["oval"][2] = float(np.min(ovals, axis=0)[2])
    elif settings.oval:
        targets["oval"] = list(settings.oval)
    if settings.equalised & TONES:
        targets |= _tone_targets(so_far, order, settings)
    return targets


def equalise_set(
    segmentations: Iterable[Segmentation],
    *,
    size: Size | int | str | None = None,
    backbone: Any = "auto",
    **settings: Any,
) -> list[Stimulus]:
    """The objects, made alike as the stimulus settings ask.

    `size` is the canvas that they share if they are moved. Each result's `from_photo(points)`
    carries (K, 2) points of its photo, such as pins, onto that canvas.

    >>> a, b = cac.equalise_set([apple, pear], equalise=["size"], size="256x256")
    >>> round(float(a.mask.sum() / b.mask.sum()), 1)
    1.0
    """
    objects, parsed = list(segmentations), StimulusSettings.parse(settings)
    canvas = MorphSettings.parse({"size": size}).size
    match = BackboneSettings.parse({"backbone": backbone}).given()
    targets = set_targets(objects.__getitem__, len(objects), parsed, size=canvas, **match)
    return parallel_map(lambda item: equalise(item, targets, parsed), objects)
