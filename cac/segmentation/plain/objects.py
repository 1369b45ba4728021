"""The objects on a plain backdrop, and whether colour alone can be trusted to outline them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np
from imagecodecs import zlibng_crc32

from cac.arrays import Box, Mask, Pixels, blank_plane
from cac.errors import NoObjectError
from cac.geometry.regions import bounding_box
from cac.imaging.morphology import connected_to, dilate, erode, filled, label, opened
from cac.imaging.resize import resize, size_of
from cac.segmentation.grid import grown, overlap
from cac.segmentation.plain import doubts
from cac.segmentation.plain.backdrop import Backdrop, fit_backdrop
from cac.segmentation.plain.clutter import is_text, nested, rows_of, specimens, without_clutter
from cac.segmentation.plain.fixtures import without_fixtures
from cac.segmentation.plain.holes import with_paint
from cac.segmentation.plain.keying import Key, colour_distance, key_out, matte_of, without_ringing
from cac.segmentation.plain.parts import Part, joined, parts_of
from cac.segmentation.plain.shadows import only_glows, without_cast_shadow, without_shadow
from cac.segmentation.plain.touching import parted
from cac.segmentation.result import Region
from cac.segmentation.seeds import Seeds

_LEAST_PART = 0.0002  # of the largest
_LEAST_OBJECT = 12  # cells
_EVEN = 4  # levels: no lighting is this even
_MOST_STRAY = 0.11  # of the image may be dust and haze
_MOST_HAZE = 0.16  # of the image: more is a real wall or floor, and only the frame is plain
_PREVAILS = 0.85  # of the band along the frame
_CLEAN = 0.7  # levels of noise: no camera leaves less, so the backdrop was drawn or burnt out
_CLEAN_TOLERANCE = 5.5  # the contrast that such noise reaches
_HELD = 0.93  # a box that holds this much of a part means all of it
_RIVAL = 0.4  # of the object's area
_PALE = 0.04  # of that area: less haze than this is not worth asking the finder about
_MOSTLY_PALE = 0.12  # of that area
_FAINT = 0.12  # of the object's contrast
_AGREEMENT = 0.88  # of the key with the finder
_FUR = 0.8  # cells of fine strands for each cell of outline
_SURE = 0.97

# Each object of a scan is outlined by itself, in a box, and must not key the whole scan again.
_scans: dict[tuple[tuple[int, ...], int], "Spread"] = {}
_MOST_SCANS = 4

Find = Callable[[Box | None], Region]
"""Seeks the object by other means, in a box or in the whole image."""


def _median_level(levels: Pixels) -> float:
    return float(np.median(levels[:: 1 + len(levels) // 8000]))


def _is_drawn(parts: list[Part], key: Key) -> bool:
    """Whether the parts are as flat as the backdrop, as in artwork."""
    clear = key.roughness[::4, ::4][~dilate(key.mask, 4)[::4, ::4]]
    grain = _median_level(clear) if clear.size else 0
    flat = 0
    for part in parts[:12]:
        deep = (
            part.deeper_than(7)
            if part.thickness > 40
            else part.depth >= min(8, part.thickness / 2.5)
        )
        rough = _median_level(key.roughness[part.cells][deep])
        # Compression rings all through a thin stroke.
        share = 0.03 + min(10 * key.ringing, 0.22) * (part.thickness < 32)
        ringing = key.level * (1 if part.thickness < 7 else share)
        blurred = key.reach > 1 and part.thickness >= 24  # as a lens leaves it
        flat += part.area * bool(rough <= 1.5 * grain + (1 if blurred else 3 + ringing))
    return 2 * flat > sum(part.area for part in parts[:12])


@dataclass(frozen=True, eq=False)
class Spread:
    """What lies on a plain backdrop."""

    rgb: Pixels
    key: Key
    drawn: bool
    """Whether it is artwork, whose parts make one object, and not a photo or scan."""
    exact: bool
    """Whether colour alone outlines the objects. Otherwise it only says where they are."""
    parts: list[Part]
    """All but the fixtures, largest first."""
    touching: tuple[Part, ...] = ()
    """Those that were parted from one another."""
    _objects: list[Part] = field(default_factory=list)  # which copies for the same scan share

    @classmethod
    def of(cls, rgb: Pixels) -> Self | None:
        """None if the backdrop is not plain, or what lies on it is scenery."""
        if (backdrop := fit_backdrop(rgb)) is None:
            return None
        content = rgb.shape, zlibng_crc32(np.ascontiguousarray(rgb))  # type: ignore[arg-type]
        if known := _scans.get(content):
            return cast(Self, replace(known, rgb=rgb))
        spread = cls._against(rgb, backdrop)
        if spread and len(spread.parts) > 1:
            _scans[content] = replace(spread, rgb=rgb[:0].copy())
            for old in list(_scans)[:-_MOST_SCANS]:
                _scans.pop(old, None)
        return spread

    @classmethod
    def _against(cls, rgb: Pixels, backdrop: Backdrop) -> Self | None:
        key = key_out(rgb, backdrop)
        parts = parts_of(key.mask, _LEAST_PART)
        if not parts or parts[0].area < _LEAST_OBJECT:
            return None
        if np.count_nonzero(key.haze) > max(_MOST_HAZE * key.haze.size, key.mask.sum() / 2):
            return None
        clean = backdrop.noise < _CLEAN
        even = bool(np.ptp(np.quantile(key.behind[::8, ::8, 1], [0.05, 0.95])) <= _EVEN)
        drawn = (clean or even) and key.level > 3 * key.tolerance and _is_drawn(parts, key)
        if drawn:
            key = without_ringing(key)
            parts = parts_of(key.mask, _LEAST_PART) or parts
        stray = np.count_nonzero(key.mask if clean else key.mask | key.haze)
        stray -= sum(part.area for part in parts if part.area >= 0.05 * parts[0].area)
        pure = clean and even
        if stray > _MOST_STRAY * key.mask.size and not (drawn and pure):
            return None
        # A coloured surface tints the object's edge and its shadow, so more contrast is needed.
        margin = 4 if even else 8 if np.ptp(key.behind[0, 0]) < 30 else 14
        may_be_exact = pure or key.level > margin * key.tolerance
        if not may_be_exact and backdrop.share <= _PREVAILS:
            return None
        parts = nested(without_fixtures(parts, key, drawn))
        if not (drawn and pure) and _is_scenery(_large(parts), key, solidly=True):
            return None  # a portrait, say: known before the costly search for shadows
        parts = [without_shadow(p, key) if p.area > 0.01 * parts[0].area else p for p in parts]
        if not (drawn and pure) and _is_scenery(_large(parts), key):
            return None
        exact = pure or (may_be_exact and _is_bold(_large(parts), key, margin))
        if not exact:
            return cls(rgb, key, drawn, False, parts) if backdrop.share > _PREVAILS else None
        large = specimens(parts)
        parts = [without_cast_shadow(p, key) if p in large else p for p in parts]
        parts.sort(key=lambda part: -part.area)
        spread = cls(rgb, key, drawn, True, parts)
        # Two pieces are too few to tell a spread of flat specimens from one drawing.
        lumps = parted(spread.objects) if len(large) > 1 + drawn else {}
        pieces = [piece for part in parts for piece in lumps.get(part, [part])]
        touching = tuple(piece for own in lumps.values() for piece in own)
        pieces.sort(key=lambda part: -part.area)
        return cls(rgb, key, drawn, True, pieces, touching) if lumps else spread

    @property
    def objects(self) -> list[Part]:
        """Each specimen by itself, largest first."""
        if not self._objects:
            found = specimens(without_clutter(self.parts, False, self.key.contrast))
            self._objects[:] = [p for p in found if self.exact or p.area > 0.1 * found[0].area]
        return self._objects

    @property
    def cluttered(self) -> bool:
        """Whether it holds a ruler or the like that could be taken for the object."""
        kept = self.objects
        large = [part for part in self.parts if part.area > 0.15 * kept[0].area]
        return any(part not in kept and part.squareness > 0.9 for part in large)

    def subject(self) -> tuple[list[Part], str]:
        """The parts of the one object, and any doubt about that choice."""
        if not self.drawn:
            main, *others = without_clutter(self.parts, False, self.key.contrast)
            if not any(main in row and is_text(row, 3) for row in rows_of(self.parts[:50])):
                loose = [part for part in others if part.area < 0.2 * main.area]
                own = [part for part in loose if part.gap(main) < 0.04 * main.size]
                rivals = sum(part.area >= _RIVAL * main.area for part in others)
                return [main, *own], _several(rivals + 1, "the largest was taken") if rivals else ""
        parts = without_clutter(self.parts, True, self.key.contrast)
        large = [part for part in parts if part.area >= _RIVAL * parts[0].area]
        apart = 1 < len(large) < 4 and all(p.gap(large[0]) > 0.5 * large[0].size for p in large[1:])
        blobs = all(part.area < 4 * part.thickness**2 for part in large)
        return parts, _several(len(large), "they were taken as one") if apart and blobs else ""

    def seeded(self, seeds: Seeds) -> list[Part]:
        """The parts that the seeds choose. None if they mean something within a part."""
        factor, parts = self.key.factor, self.parts
        if seeds.box:
            x0, y0, x1, y1 = (round(side / factor) for side in seeds.box)
            boxed = np.zeros(self.key.mask.shape, bool)
            boxed[y0:y1, x0:x1] = True
            shares = {
                part: np.count_nonzero(boxed[part.cells] & part.mask) / part.area for part in parts
            }
            parts = [part for part in parts if shares[part] > _HELD]
            cut = sum(part.area * share for part, share in shares.items() if share <= _HELD)
            if cut >= sum(part.area for part in parts):
                return []

        def under(marks: Mask) -> list[Part]:
            cells = resize(marks, size_of(self.key.mask)) > 0.2 / factor**2
            return [part for part in parts if (cells[part.cells] & part.solid).any()]

        if seeds.scribbles:
            red = resize(seeds.scribbles[1], size_of(self.key.mask)) > 0
            parts = [p for p in parts if not (red[p.cells] & p.mask & (p.depth > 2)).any()]
        if (seeds.circle or seeds.scribbles) and (marked := seeds.on_object(self.rgb.shape)).any():
            touched = under(marked)
            if not (seeds.box and touched):
                return touched
            own = self._among(parts).subject()[0]
            return [part for part in parts if part in touched or part in own]
        if not parts:
            return []
        if seeds.box:
            return without_clutter(parts, self.drawn, self.key.contrast)
        return self._among(parts).subject()[0]

    def _among(self, parts: list[Part]) -> Self:
        return replace(self, parts=parts, _objects=[])

    def region(self, parts: list[Part], find: Find, seeds: Seeds, doubt: str = "") -> Region:
        """The region of one object's parts."""
        key = self.key
        strokes = [resize(each, size_of(key.mask)) > 0 for each in seeds.scribbles or ()]
        whole = joined([with_paint(part, key, self.drawn, strokes) for part in parts])
        if not self.exact:
            found = find(self.box_round(whole))
            return replace(found, confidence=doubts.UNSURE, doubt=doubt) if doubt else found
        chosen, confidence = np.zeros(key.mask.shape, bool), _SURE
        chosen[whole.cells] = whole.mask
        if (extent := self._pale_extent(whole, chosen)) is not None:
            with suppress(NoObjectError):
                alone = extent.contact and len(self.objects) == 1
                found = find(None if alone else self.box_round(extent))
                seen = resize(found.matte, size_of(chosen)) >= 128
                chosen |= self._pale_parts(chosen, seen)
                apart = overlap(filled(chosen), filled(seen)) < _AGREEMENT and not self.drawn
                added = np.count_nonzero(chosen) / whole.area - 1
                # The key has missed a white shirt, say, or taken a patch of floor or wall.
                if (alone and added > _MOSTLY_PALE) or (apart and found.confidence > 0.8):
                    return found
                confidence = min(found.confidence, _SURE) if added > _MOSTLY_PALE else 0.9
        whole = Part.of(chosen, chosen.shape)
        x0, y0, x1, y1 = window = grown(whole.box, 0.02, size_of(key.mask))
        matte = matte_of(self.rgb, key, chosen[y0:y1, x0:x1], window)
        doubt = doubt or self._doubt(parts, whole, bool(strokes))
        mask = blank_plane(matte.shape, bool, whole.mask.size * key.factor**2)
        pixels = np.s_[y0 * key.factor : y1 * key.factor, x0 * key.factor : x1 * key.factor]
        mask[pixels] = matte[pixels] >= 128
        return Region(
            mask, matte, min(confidence, doubts.UNSURE) if doubt else confidence, doubt=doubt
        )

    def _doubt(self, parts: list[Part], whole: Part, corrected: bool) -> str:
        """Why the object that these parts make may be wrong, if it may."""
        if not self.drawn and (doubt := doubts.cut_off(whole)):
            return doubt
        if corrected:
            return ""
        if len(parts) == 1 and parts[0] in self.touching:
            return doubts.PARTED
        if len(parts) == 1 and (doubt := doubts.coin(whole, self.objects)):
            return doubt
        doubt = doubts.white_parts(whole) if self.drawn else ""
        # Noise can hide a photo's texture, so only a clean drawing may be any shape and colour.
        if doubt or (self.drawn and (self.key.tolerance < _CLEAN_TOLERANCE or len(parts) > 1)):
            return doubt
        return doubts.sharp_shadow(whole, self.key) or doubts.two_in_one(whole, self.objects)

    def is_furry(self, mask: Mask) -> bool:
        """Whether much of a region's edge is fine strands, whose matte the key leaves too hard."""
        key, cells = self.key, np.ascontiguousarray(mask[:: self.key.factor, :: self.key.factor])
        if not self.exact or not cells.any():
            return False
        x0, y0, x1, y1 = bounding_box(cells, 14)
        cells, contrast = cells[y0:y1, x0:x1], key.contrast[y0:y1, x0:x1]
        body = opened(cells, 2)
        if np.count_nonzero(body) < 0.6 * np.count_nonzero(cells):
            return False
        thin = contrast - opened(contrast) > key.tolerance + 0.1 * key.level
        strands = np.count_nonzero(thin & dilate(body, 10) & ~dilate(body))
        return bool(strands > _FUR * np.count_nonzero(body & ~erode(body)))

    def box_round(self, part: Part) -> Box:
        """A box in the image that holds a part with room to spare."""
        x0, y0, x1, y1 = (self.key.factor * side for side in part.box)
        return grown((x0, y0, x1, y1), 0.06, size_of(self.rgb))

    def _pale_extent(self, whole: Part, chosen: Mask) -> Part | None:
        """The object with the haze beside it, if much of it may have the backdrop's colour."""
        key = self.key
        if only_glows(whole, key):
            return None
        x0, y0, x1, y1 = grown(whole.box, 0.25, size_of(chosen))
        near = np.s_[y0:y1, x0:x1]
        haze = opened(key.haze[near] & ~chosen[near], 1 + whole.size // 60)
        own, contrast, reach = chosen[near], key.contrast[near], 2 + whole.size // 30
        bays = erode(dilate(own, reach), reach) & ~dilate(own) & (contrast > 0.7 * key.tolerance)
        faint = erode(own, key.reach + 1) & (contrast < key.tolerance + _FAINT * key.level)
        faint = (faint | dilate(bays) & ~own) & (not self.drawn)
        if np.count_nonzero(haze | faint) < _PALE * whole.area:
            return None
        vague = dilate(key.haze | key.mask, 2 * key.reach)
        return Part.of(connected_to(vague, chosen) & (key.haze | key.mask | chosen), chosen.shape)

    def _pale_parts(self, chosen: Mask, seen: Mask) -> Mask:
        """What the finder has `seen` beyond the key's object, less shadows and clear backdrop."""
        key = self.key
        # Of a shadow the finder takes only the dark end.
        labels, count = label(key.haze & ~chosen)
        sizes = np.bincount(labels.ravel(), minlength=count + 1)
        shadows = np.bincount(labels[seen], minlength=count + 1) < 0.6 * sizes
        shadows[0] = False
        clear = opened(~chosen & (key.contrast < 0.6 * key.tolerance), 2)
        clear = connected_to(clear, ~seen) | opened(clear, 4 + round(np.sqrt(chosen.sum()) / 20))
        extra = seen & ~chosen & ~dilate(shadows.take(labels), 3 * key.reach) & ~dilate(clear)
        # A sliver along the outline is only where the two place the edge.
        sliver = dilate(~(chosen | extra), 2) & ~opened(extra, 2)
        return connected_to(chosen | (extra & ~sliver), chosen)


def _several(count: int, outcome: str) -> str:
    return (
        f"The image shows {count} objects, and {outcome}. Draw a box round the one you mean, "
        "or set 'objects: all'."
    )


def _large(parts: list[Part]) -> list[Part]:
    return [part for part in parts if part.area >= 0.1 * parts[0].area]


def _is_scenery(parts: list[Part], key: Key, solidly: bool = False) -> bool:
    """Whether much runs off the image, other than specimens like those that lie whole in it.

    `solidly` counts only what does so along too much of the frame to be a shadow.
    """
    if not (
        cut := [part for part in parts if part.contact > (0.3 if solidly else 0.05) * part.size]
    ):
        return False
    free = [part for part in parts if part not in cut]
    if sum(part.area for part in cut) > sum(part.area for part in free):
        return True
    colours = np.array([part.median(key.colours) for part in [free[0], *cut]], np.uint8)
    return bool(colour_distance(colours, colours[0]).max() > 0.2 * key.level)


def _is_bold(parts: list[Part], key: Key, margin: float) -> bool:
    """Whether the parts are far from the backdrop's colour all over, and all round their edges.

    Haze is allowed if their contrast is twice `margin` times what noise can reach.
    """
    whole = joined(parts)
    edge = whole.solid & ~erode(np.pad(whole.solid, 1))[1:-1, 1:-1]
    contrast = key.contrast[whole.cells]
    return bool(
        (dilate(contrast, key.reach + 1)[edge] > 0.4 * key.level).mean() > 0.96
        and (contrast[whole.mask] > 2 * key.tolerance).mean() > 0.96
        and (
            key.level > 2 * margin * key.tolerance or key.haze[whole.cells].sum() < 0.1 * whole.area
        )
    )
