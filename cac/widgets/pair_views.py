"""What the correspondence tool draws of one pair: exactly, or sketched from small copies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cac.arrays import Floats, Points, Size
from cac.correspondence.turning import turning_function
from cac.geometry.cages import shifted
from cac.geometry.contours import arc_lengths
from cac.imaging.resize import fit_within, size_of
from cac.lazy import once
from cac.morphing.mesh.warp import build_warp
from cac.morphing.morph import Morph
from cac.project.edits import PairEdit
from cac.project.project import Project
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.stimuli.equalise import Stimulus
from cac.widgets.miniature import focus_on, shrinking, shrunk_segmentation
from cac.widgets.tool import Reply
from cac.widgets.wire import Picture

SKETCH_SIDE = 400
_HALFWAY_SIDE = 720
_PLACES = 240
_FARTHEST_MOVE, _BY_OUTLINE = 0.2, 0.1  # in radii of the object
_COARSENESS = 1.6  # of the mesh while a pin is dragged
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


def _still_holds(matched: Morph, pins: Floats) -> bool:
    """Whether a match serves for these pins too: none has moved far, or near an outline."""
    before = matched.correspondence.pins
    if before.shape != pins.shape:
        return False
    for side, end in enumerate((matched.a, matched.b)):
        radius = np.sqrt(np.count_nonzero(end.mask) / np.pi)
        for old, new in zip(before[:, side], pins[:, side], strict=True):
            move, gap = np.hypot(*(new - old)), np.hypot(*(end.contour - old).T).min()
            if move > 0 and move > min(_FARTHEST_MOVE * radius, gap - _BY_OUTLINE * radius):
                return False
    return True


class OpenPair:
    """One pair, and the last morphs made of it."""

    def __init__(self, project: Project, source: str, target: str) -> None:
        self._project, self._names = project, (source, target)
        self.morph = lru_cache(2)(lambda edit: project.morph(source, target, edit))
        self._shown = lru_cache(2)(self._resized)
        self._last_matched: Morph | None = None
        self._end_maps = lru_cache(2)(self._maps_at)

    @once
    def ends(self) -> list[Segmentation]:
        """The two photos, with their outlines."""
        return list(map(self._project.segmentation, self._names))

    @once
    def _small_ends(self) -> list[Segmentation]:
        return [shrunk_segmentation(end, SKETCH_SIDE) for end in self.ends]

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

    def sketch(self, edit: PairEdit, *, dragged: bool = False) -> Reply:
        """The match of small copies. For a `dragged` pin, often only the mesh is solved again."""
        config = self._project.config
        if config.changes_images:  # equalised objects have no small copies
            return self.exact(edit)
        places = [shrinking(end.image, SKETCH_SIDE) for end in self.ends]
        pins = np.reshape(edit.pins, (-1, 2, 2))
        pins = np.stack([place.to_canvas(pins[:, k]) for k, place in enumerate(places)], axis=1)
        settings = config.given(MatchSettings) | config.given(MorphSettings)
        settings |= edit.settings(len(self.ends[1].cage))
        settings["size"] = fit_within(self._canvas, SKETCH_SIDE)
        # While the last sketch lives, the next one shares its textures.
        settings["keep_contrast"] = False  # measuring it takes as long as all the drawing
        morph, last = Morph(*self._small_ends, pins=pins, **settings), self._last_matched
        if dragged and last and last.settings == morph.settings and _still_holds(last, pins):
            morph.correspondence = replace(last.correspondence, pins=pins)
        else:
            self._last_matched = morph
        if dragged and config.method == "mesh":  # fine detail is aligned once the pin is let go
            morph.warp = build_warp(
                morph.a, morph.b, morph.correspondence, *morph.placements, morph.size, _COARSENESS
            )
        return _match_reply(morph, edit, [place.to_image for place in places])
