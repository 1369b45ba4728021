"""What the correspondence tool draws of one pair: exactly, or sketched from small copies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from cac.arrays import Floats, Points, Size
from cac.correspondence.match import Bearings
from cac.correspondence.pins import as_pins
from cac.correspondence.result import Correspondence
from cac.correspondence.turning import turning_function
from cac.geometry.cages import shifted
from cac.geometry.contours import arc_lengths, signed_area
from cac.imaging.resize import fit_within, size_of
from cac.lazy import once
from cac.morphing.canvas import Placement
from cac.morphing.mesh.warp import build_warp
from cac.morphing.morph import Morph, PairSettings
from cac.project.edits import PairEdit
from cac.project.project import Project
from cac.segmentation.result import Segmentation
from cac.stimuli.equalise import Stimulus
from cac.widgets.miniature import focus_on, shrinking, shrunk_segmentation
from cac.widgets.tool import Reply
from cac.widgets.wire import Picture

SKETCH_SIDE = 400
_HALFWAY_SIDE = 720
_PLACES = 240
_BY_OUTLINE = 0.1  # of the object's length
_COARSENESS = 2.0  # of the mesh while a pin is dragged
_SPECK = 0.005  # of the object's area: a smaller hole or part then just fades
# Measuring contrast and detail would take as long as all the drawing.
_PLAINLY: dict[str, Any] = {"keep_contrast": False, "surfaces": "plain"}
_SLOPE_STEP = 3  # pixels to each side

ToPhoto = Sequence[Callable[[Points], Points]]
"""For each end of a morph, how its points become those of the user's photo."""


def _paired_places(in_a: Points, in_b: Points) -> list[Points]:
    """Points on each of two matched outlines, spread evenly over the two together."""
    along = sum(lengths / lengths[-1] for lengths in map(arc_lengths, (in_a, in_b)))
    wanted = np.arange(_PLACES) * (2 / _PLACES)
    closed = (np.vstack([ring, ring[:1]]) for ring in (in_a, in_b))
    return [np.column_stack([np.interp(wanted, along, axis) for axis in c.T]) for c in closed]


def _turning_curve(cage: Points) -> Reply:
    """The staircase in degrees, less its mean: the turning distance ignores a rotation."""
    breaks, angles = turning_function(cage)
    level = np.degrees(angles - (angles * np.diff(breaks)).sum())
    return {"x": np.repeat(breaks, 2)[1:-1], "y": np.repeat(level, 2)}


def _from_ends(morph: Morph) -> ToPhoto:
    return [end.to_photo if isinstance(end, Stimulus) else np.asarray for end in (morph.a, morph.b)]


def _photo_maps(morph: Morph, t: float, to_photo: ToPhoto) -> list[Floats]:
    maps = zip(to_photo, morph.maps(t), strict=True)
    return [convert(where.reshape(-1, 2)).reshape(where.shape) for convert, where in maps]


def _pixel_that_reads(where: Floats, point: Sequence[float]) -> tuple[int, int]:
    gaps = (where[..., 0] - point[0]) ** 2 + (where[..., 1] - point[1]) ** 2
    y, x = divmod(int(gaps.argmin()), where.shape[1])
    return x, y


def _anchors(morph: Morph, edit: PairEdit, to_photo: ToPhoto) -> list[Reply]:
    """Where each pin lies in the halfway frame, and how a move of either end shows there."""
    maps, step = _photo_maps(morph, 0.5, to_photo), _SLOPE_STEP
    anchors = []
    for ends in edit.pins:
        x, y = _pixel_that_reads(maps[0], ends[0])
        left, right = np.clip([x - step, x + step], 0, morph.size[0] - 1)
        up, down = np.clip([y - step, y + step], 0, morph.size[1] - 1)
        jacobians = [
            np.column_stack([m[y, right] - m[y, left], m[down, x] - m[up, x]]) for m in maps
        ]
        matrices = np.linalg.pinv(np.array(jacobians) / (2 * step))
        anchors.append({"ends": ends, "at": (x, y), "matrices": matrices.tolist()})
    return anchors


def _match_reply(morph: Morph, edit: PairEdit, to_photo: ToPhoto) -> Reply:
    match = morph.correspondence
    main = match.outlines[0]
    shift = match.cage_shift if morph.settings.method == "cage" else match.shift
    return {
        "outlines": _paired_places(to_photo[0](main.in_a), to_photo[1](main.in_b)),
        "halfway": Picture(morph.frame(0.5)),
        "focus": np.divide(focus_on(morph.outlines(0.5), morph.size), max(morph.size)).tolist(),
        "warped": list(map(Picture, morph.warped(0.5))) if edit.pins else [],
        "anchors": _anchors(morph, edit, to_photo) if edit.pins else [],
        "scores": match.scores,
        "shift": shift,
        "rotation": np.degrees(match.rotation),
        "turns_round": match.mirrored,
        "turning": [_turning_curve(morph.a.cage), _turning_curve(shifted(morph.b.cage, shift))],
    }


def _pin_faults(morph: Morph) -> list[str]:
    """What is wrong with the pins: those that are missed, and those that leave the object."""
    if morph.warp is None or not len(pins := morph.correspondence.pins):
        return []
    inside, clear = [], []
    for end, points in zip((morph.a, morph.b), pins.swapaxes(0, 1), strict=True):
        x, y = points.round().clip(0, np.subtract(size_of(end.mask), 1)).astype(int).T
        gaps = np.linalg.norm(points[:, None] - end.contour, axis=2).min(axis=1)
        inside.append(end.mask[y, x])
        clear.append(~end.mask[y, x] & (gaps > _BY_OUTLINE * np.ptp(end.contour, axis=0).max()))
    astray = np.flatnonzero(inside[0] & clear[1] | inside[1] & clear[0])
    faults = [f"Pin {k + 1} joins an object to the other's background. Move it." for k in astray]
    return list(filter(None, [*faults, morph.warp.missed(pins)]))


def _without_specks(match: Correspondence) -> Correspondence:
    main = match.outlines[0]
    in_a, in_b = (
        tuple(ring for ring in rings if abs(signed_area(ring) / signed_area(outline)) > _SPECK)
        for rings, outline in ((match.only_in_a, main.in_a), (match.only_in_b, main.in_b))
    )
    return replace(match, only_in_a=in_a, only_in_b=in_b)


class OpenPair:
    """One pair, and the last morphs made of it."""

    def __init__(self, project: Project, source: str, target: str) -> None:
        self._project, self._names = project, (source, target)
        self.morph = lru_cache(2)(lambda edit: project.morph(source, target, edit))
        self._shown = lru_cache(2)(self._resized)
        self._bearings = lru_cache(2)(self._find_bearings)
        self._end_maps = lru_cache(2)(self._maps_at)

    @once
    def ends(self) -> list[Segmentation]:
        """The two photos, with their outlines."""
        return list(map(self._project.segmentation, self._names))

    @once
    def _small_ends(self) -> tuple[Segmentation, Segmentation]:
        first, second = (shrunk_segmentation(end, SKETCH_SIDE) for end in self.ends)
        return first, second

    @once
    def _places(self) -> list[Placement]:
        return [shrinking(end.image, SKETCH_SIDE) for end in self.ends]

    @once
    def _canvas(self) -> Size:
        return self._project.morph(*self._names, PairEdit()).size

    def _resized(self, edit: PairEdit) -> Morph:
        morph = self.morph(edit)
        return morph.resized(fit_within(morph.size, _HALFWAY_SIDE))

    def _maps_at(self, edit: PairEdit, side: int) -> list[Floats]:
        morph = self._shown(edit)
        return _photo_maps(morph, side, _from_ends(morph))

    def partner(self, edit: PairEdit, point: Sequence[float], side: int) -> list[float]:
        """Where the morph takes a point of one photo, in the other."""
        maps = self._end_maps(edit, side)
        x, y = _pixel_that_reads(maps[side], point)
        limit = np.subtract(size_of(self.ends[1 - side].image), 1)
        return maps[1 - side][y, x].astype(float).clip(0, limit).round(2).tolist()

    def exact(self, edit: PairEdit) -> Reply:
        """The match that a run makes with this edit."""
        morph, full = self._shown(edit), self.morph(edit)
        verdict = {"doubt": full.doubt, "confidence": full.confidence, "pins": _pin_faults(full)}
        return _match_reply(morph, edit, _from_ends(morph)) | verdict

    def _small_pins(self, edit: PairEdit) -> Floats:
        pins = np.reshape(edit.pins, (-1, 2, 2))
        small = np.stack([p.to_canvas(pins[:, k]) for k, p in enumerate(self._places)], axis=1)
        return as_pins(small, (self._places[0].box[2:], self._places[1].box[2:]))

    def _small_settings(self, edit: PairEdit) -> dict[str, Any]:
        return self._project.morph_settings() | edit.settings(len(self.ends[1].cage))

    def _find_bearings(self, edit: PairEdit) -> Bearings:
        chosen = PairSettings.parse(self._small_settings(edit))
        a, b = self._small_ends
        return Bearings(a, b, self._small_pins(edit), chosen)

    def sketch(self, edit: PairEdit, dragged: PairEdit | None = None) -> Reply:
        """The match of small copies. Pins that are `dragged` on from `edit` keep its bearings."""
        config, shown = self._project.config, dragged or edit
        if config.changes_images:  # equalised objects have no small copies
            return self.exact(shown)
        a, b = self._small_ends
        match = self._bearings(edit).match(self._small_pins(shown))
        settings = self._small_settings(edit) | (_PLAINLY if dragged else {})
        settings["size"] = fit_within(self._canvas, SKETCH_SIDE)
        morph = Morph(a, b, correspondence=match, **settings)
        if dragged and config.method == "mesh":  # fine detail is aligned once the pin is let go
            rough = _without_specks(match)
            morph.warp = build_warp(a, b, rough, *morph.placements, morph.size, _COARSENESS)
        reply = _match_reply(morph, shown, [place.to_image for place in self._places])
        self._last_sketch = morph  # while it lives, the next one shares its textures
        return reply
