"""Which way round each specimen goes, where its outline fits the others' in more than one.

A leaf's tip is much like its stalk. Each way is scored, in log odds, by how like the other
specimens it makes this one: in shape, in what the backbone sees along its edge, and in how it lies.
"""

import cmath
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image

from cac.arrays import Array, Floats, Indices, Mask, Points
from cac.backbone.features import Backbone, load_backbone
from cac.geometry.complex_plane import as_complex
from cac.imaging.resize import size_of
from cac.shapes.matching import Way, fitted
from cac.shapes.specimen import BACKDROP, Specimen
from cac.threads import parallel_map

_SURE = 1.5  # the lead in log odds under which a specimen is ambiguous
# The log odds that halving a squared difference from the others is worth, over log 2.
_FOR_SHAPE, _FOR_LOOKS = 2.0, 20.0
_SHAPE_NOISE, _LOOKS_NOISE = 3e-4, 0.02  # squared differences that tell nothing
_FOR_LYING = 1.25
# How well directions agree if the specimens were strewn and then made to agree, and if laid out.
_STREWN, _LAID_OUT = 0.7, 0.82
_ODD, _FAR = 2.5, 0.02  # squared differences from the mean shape: over the median, and outright
_WITNESSES = 12  # settled specimens whose looks are consulted
_STATIONS, _INWARD, _PATCHES, _SIDE = 32, 0.2, 192, 400
_LAYER = 3  # an early one sees the run of veins and scales; later ones see only a leaf
_OUT_OF_THE_RUNNING = 8.0  # times the least squared difference from the mean shape
_ANCHORS, _MOST_SWEEPS = 4, 10


def _looks(specimen: Specimen, way: Way, frame: Array, backbone: Backbone) -> Floats:
    """The features just inside the matched points, with the picture turned to lie as `frame`.

    Features depend on direction and place, so every way is seen in that one pose.
    """
    assert specimen.picture is not None
    zoom = size_of(specimen.picture)[0] / (specimen.box[2] - specimen.box[0])
    own = as_complex((way.points - specimen.box[:2] + 0.5) * zoom)
    centre, offsets = own.mean(), own - own.mean()
    offsets = offsets.conj() if way.flipped else offsets
    step = fitted(frame - frame.mean(), offsets)
    across, down = (step.conjugate(), -1j * step.conjugate()) if way.flipped else (step, 1j * step)
    start = centre - across * frame.mean().real - down * frame.mean().imag
    size = round(2 * frame.mean().real), round(2 * frame.mean().imag)
    matrix = across.real, down.real, start.real, across.imag, down.imag, start.imag
    turned = Image.fromarray(specimen.picture).transform(
        size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=(BACKDROP,) * 3
    )
    features = backbone.features(np.asarray(turned), patches=_PATCHES, depth=_LAYER).unit(_LAYER)
    stations = offsets[np.arange(_STATIONS) * len(own) // _STATIONS]
    stations = frame.mean() + stations / step * (1 - _INWARD)
    rows, columns = (
        np.clip(along * count / side, 0, count - 1).astype(int)
        for along, count, side in zip(
            (stations.imag, stations.real), features.shape, size[::-1], strict=False
        )
    )
    seen = features[rows, columns]
    seen -= seen.mean(axis=0)  # what the whole specimen has tells neither end
    return (seen / (np.linalg.norm(seen) + 1e-9)).astype(np.float16).ravel()


def _frame(mean: Points) -> Array:
    """The mean on end, about the centre of a picture whose corner is the origin."""
    plane = as_complex(mean - mean.mean(axis=0))
    plane *= cmath.exp(0.5j * (np.pi - np.angle(np.square(plane).sum())))
    half = 1.15 * complex(abs(plane.real).max(), abs(plane.imag).max())
    return (plane + half) * _SIDE / (2 * max(half.real, half.imag))


class _Cue:
    """A unit vector for each way of some specimens, and the sum of the chosen ones."""

    def __init__(self, vectors: dict[int, Floats], weight: float, noise: float) -> None:
        self._vectors, self._weight, self._noise = vectors, weight, noise

    def most_like(self, anchor: int, count: int) -> Indices:
        """The way of each of `count` specimens that is most like the first way of this one."""
        chosen = np.zeros(count, int)
        for index, ways in self._vectors.items() if anchor in self._vectors else ():
            chosen[index] = np.square(ways - self._vectors[anchor][0]).sum(axis=1).argmin()
        return chosen

    def start(self, chosen: Indices) -> None:
        self._sum = sum(ways[chosen[i]].astype(float) for i, ways in self._vectors.items())

    def count(self, index: int, way: int, sign: int) -> None:
        if index in self._vectors:
            self._sum += sign * self._vectors[index][way]

    def scores(self, index: int) -> Floats | float:
        """Of each way of a specimen that is not counted in the sum."""
        if index not in self._vectors or len(self._vectors) < 2:
            return 0.0
        others = self._sum / (len(self._vectors) - 1)
        squares = np.square(self._vectors[index] - others).sum(axis=1)
        return -self._weight * np.log(squares + self._noise)


def _lying(directions: Sequence[Array], chosen: Indices) -> list[Floats]:
    """Each way's score for pointing as the others do, as far as they point one way."""
    taken = np.array([ways[way] for ways, way in zip(directions, chosen, strict=True)])
    others = (taken.sum() - taken) / max(len(taken) - 1, 1)
    trust = np.interp(abs(taken.mean()), (_STREWN, _LAID_OUT), (0, _FOR_LYING))
    return [
        trust * (ways * np.exp(-1j * np.angle(rest))).real
        for ways, rest in zip(directions, others, strict=True)
    ]


def _settled(
    chosen: Indices, cues: Sequence[_Cue], directions: Sequence[Array]
) -> tuple[float, Indices, Mask]:
    """Each specimen in turn takes its best way, until none changes. The total score comes first."""
    for cue in cues:
        cue.start(chosen)
    for _ in range(_MOST_SWEEPS):
        before, total, leads = chosen.copy(), 0.0, np.full(len(chosen), np.inf)
        for index, lying in enumerate(_lying(directions, chosen)):
            for cue in cues:
                cue.count(index, chosen[index], -1)
            scores = lying + sum(cue.scores(index) for cue in cues)
            chosen[index], total = scores.argmax(), total + scores.max()
            if len(scores) > 1:
                leads[index] = scores.max() - np.sort(scores)[-2]
            for cue in cues:
                cue.count(index, chosen[index], 1)
        if (chosen == before).all():
            break
    return total, chosen, leads < _SURE


def _in_the_running(ways: Sequence[Way], mean: Points) -> list[Way]:
    squares = np.array([np.square(way.laid_on(mean) - mean).sum() for way in ways]) + _SHAPE_NOISE
    return list(compress(ways, squares <= _OUT_OF_THE_RUNNING * squares.min()))


def choose_ways(
    specimens: Sequence[Specimen],
    ways: Sequence[Sequence[Way]],
    mean: Points,
    backbone: str | Path,
    *,
    strewn: bool,
) -> tuple[list[Way], Mask]:
    """One of each specimen's `ways` onto `mean`, and whether another is about as likely.

    How `strewn` specimens lie says nothing.
    """
    ways = [_in_the_running(own, mean) for own in ways]
    open_ones = [index for index, own in enumerate(ways) if len(own) > 1]
    if not open_ones or len(ways) < 2:
        return [own[0] for own in ways], np.zeros(len(ways), bool)
    shapes = {i: np.array([way.laid_on(mean).ravel() for way in own]) for i, own in enumerate(ways)}
    cues = [_Cue(shapes, _FOR_SHAPE, _SHAPE_NOISE)]
    pictured = [index for index, each in enumerate(specimens) if each.picture is not None]
    asked = [index for index in pictured if len(ways[index]) > 1]
    if asked and (model := load_backbone(backbone)):
        asked += [index for index in pictured if len(ways[index]) == 1][:_WITNESSES]
        frame = _frame(mean)
        looks = parallel_map(
            lambda i: np.array([_looks(specimens[i], way, frame, model) for way in ways[i]]), asked
        )
        cues.append(_Cue(dict(zip(asked, looks, strict=True)), _FOR_LOOKS, _LOOKS_NOISE))
    directions = [np.array([way.direction for way in own]) for own in ways]
    # Specimens that agree hold each other in place, so several starts compete.
    starts = [np.zeros(len(ways), int)] + [
        np.array([(own * first.conjugate()).real.argmax() for own in directions])
        for first in directions[open_ones[0]]
    ]
    starts += [cues[-1].most_like(index, len(ways)) for index in open_ones[:_ANCHORS]]
    heeded = [own * (not strewn) for own in directions]
    _, chosen, ambiguous = max(
        (_settled(start, cues, heeded) for start in starts), key=lambda result: result[0]
    )
    # A fragment, or one of another kind, has no ends that answer to the others'.
    squares = np.square([shapes[i][way] - mean.ravel() for i, way in enumerate(chosen)]).sum(axis=1)
    is_odd = squares > max(_ODD * np.median(squares), _FAR)
    ambiguous[open_ones] |= is_odd[open_ones]
    return [own[way] for own, way in zip(ways, chosen, strict=True)], ambiguous
