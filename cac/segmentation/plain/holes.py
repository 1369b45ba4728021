"""Whether an enclosed patch of the backdrop's colour is a hole, or paint and glare."""

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.imaging.morphology import connected_to, dilate, erode, filled, opened
from cac.segmentation.plain.keying import Key, colour_distance
from cac.segmentation.plain.parts import Part, parts_of

_OUTLINE = 0.04  # of the object's size: a line this thin outlines a shape, and is not one
_RING = 0.08  # of the object's area: the least hole of a ring or frame
_GLARE = 0.03  # of that area
_BURNT_OUT = 250  # only a backdrop this light can have the colour of glare
_PALE = 0.5  # of the object's contrast
_LEAST_PATCH = 6  # cells: JPEG smears the hue of anything thinner
_MOST_HOLES = 400


class _Walls:
    """One object's cells, and what they say of each patch that they enclose."""

    def __init__(self, part: Part, key: Key, drawn: bool) -> None:
        self.part, self.key, self.drawn = part, key, drawn
        self.colours, self.contrast = key.colours[part.cells], key.contrast[part.cells]
        self.area = np.count_nonzero(part.solid)
        self.holes = parts_of(part.solid & ~part.mask)[:_MOST_HOLES]
        self.inks: dict[bytes, tuple[Mask, float]] = {}
        self.widths: dict[int, Floats] = {}

    @property
    def seamless(self) -> bool:
        """Whether hardly an edge runs within the object."""
        part, key = self.part, self.key
        seams = key.roughness[part.cells][part.depth > key.reach + 1.5] > 12 + 0.1 * key.level
        return bool(np.count_nonzero(seams) < 0.1 * part.size)

    def ink(self, colour: Pixels) -> tuple[Mask, float]:
        """The cells of this colour, and the thickness of the broadest patch of any other."""
        name = (colour // 16).tobytes()
        if name not in self.inks:
            # An edge mixes the ink with the backdrop, which makes no new colour.
            behind = self.key.behind[self.part.cells][0, 0]
            full = max(int(colour_distance(colour[None], behind)[0]), 1)
            same = self.part.mask & (colour_distance(self.colours, colour) < 12 + 0.12 * full)
            other = parts_of(opened(self.part.mask & ~same, self.key.reach))
            broadest = max((each.thickness for each in other[:4]), default=0)
            self.inks[name] = same, broadest * (broadest >= _LEAST_PATCH)
        return self.inks[name]

    def _width(self, ink: Mask, patch: Mask) -> float:
        """The usual width of the ink round a patch, up to twice that of an outline."""
        if (name := id(ink)) not in self.widths:
            depth = Part(self.part.box, ink, self.part.shape).depth
            self.widths[name] = 2 * dilate(depth, 2 + round(_OUTLINE * self.part.size))
        return float(np.median(self.widths[name][dilate(patch) & ~patch]))

    def is_open(self, hole: Part) -> bool:
        """Whether the backdrop shows through."""
        part, key = self.part, self.key
        (x0, y0, x1, y1), margin = hole.box, 3 * key.reach + 4
        near = np.s_[max(y0 - margin, 0) : y1 + margin, max(x0 - margin, 0) : x1 + margin]
        inside = np.zeros_like(part.mask)
        inside[hole.cells] = hole.mask
        contrast, own = self.contrast[near], inside[near]
        rim = dilate(own) & ~own
        close, far = (np.median(dilate(contrast, by)[rim]) for by in (key.reach, margin))
        if np.quantile(contrast[own], 0.2) > key.tolerance + 0.4 * close:
            return False
        if not self.drawn:  # the backdrop is flat, though a real light casts shadows into a hole
            shade = (0.03 if key.tolerance < 7 else 0.2) * key.level
            if np.median(self.contrast[hole.cells][hole.core]) > 0.6 * key.tolerance + shade:
                return False
        wall = dilate(own, key.reach + 1) & part.mask[near]
        wall &= contrast >= dilate(contrast) * 0.9
        if not wall.any():
            return False
        colour = np.median(self.colours[near][wall], axis=0).astype(np.uint8)
        ink, others = self.ink(colour)
        if self.drawn and not others:
            return True
        burnt = key.behind[part.cells][0, 0].min() >= _BURNT_OUT
        fading = close < 0.6 * far  # as glare is
        if fading and hole.area < (_RING if burnt else _GLARE) * self.area:
            return False

        outside = dilate(np.pad(~part.solid, 1, constant_values=True), round(_OUTLINE * part.size))
        bare = outside[1:-1, 1:-1][near][rim].mean()  # the share with only a line round it
        island = np.count_nonzero(hole.solid) > hole.area
        offset = np.abs(hole.centre + part.box[:2] - part.centre).max() / part.size
        large = hole.area > max(_RING * self.area, 0.6 * (self.area - part.area))
        walled = bare < 0.15 or (bare > 0.85 and others < 1.25 * _OUTLINE * part.size)
        if offset < 0.08 and large and walled:
            return True
        even = ink[near][wall].mean() > 0.6
        width = self._width(ink, inside)
        if self.drawn and part.thickness < 1.8 * self._width(part.mask, inside):  # linked rings
            return True
        thin = width < min(_OUTLINE * part.size, 0.5 * hole.thickness + 2)
        if even and thin and others > 2 * width and (self.drawn or colour.max() < 110):
            return False
        if not self.drawn:
            crisp = close > 0.8 * key.level and far < 1.15 * close
            return bool(crisp or not burnt or hole.area > _GLARE * self.area)
        if self.seamless:
            return True
        # Among a drawing's colours, only a letter's counter is open: one or two in a stroke.
        piece = connected_to(ink, dilate(inside, key.reach + 1))
        if island or not even or not piece.any():
            return False
        line = Part.of(piece, part.shape)
        counters = parts_of(line.solid & ~line.mask, 0.1)
        return 1 <= len(counters) <= 2 and hole.thickness > 0.3 * line.thickness


def _with_glare(part: Part, key: Key) -> Part:
    """The part, with the small holes and narrow-mouthed bays where a pale surface burns out."""
    margin = key.reach + 2
    mask, contrast = np.pad(part.mask, margin), np.pad(key.contrast[part.cells], margin)
    pale = opened(mask & (contrast < _PALE * key.level))
    if not pale.any():
        return part
    near = dilate(pale, key.reach + 2)
    closed = erode(dilate(mask, margin - 1), margin - 1)
    mouths = dilate(~filled(closed))
    for bay in parts_of(filled(closed) & ~mask)[:_MOST_HOLES]:
        if 4 < bay.area < _GLARE * part.area:
            rim = bay.mask & (bay.depth < 1.5)
            if near[bay.cells][rim].mean() > 0.4 and mouths[bay.cells][rim].mean() < 0.13:
                mask[bay.cells] |= bay.mask
    return Part(part.box, mask[margin:-margin, margin:-margin], part.shape)


def with_paint(part: Part, key: Key, drawn: bool, strokes: list[Mask]) -> Part:
    """The part, with the patches that are not holes filled in.

    `strokes` are the key's cells under the object's strokes and the background's, if there are any.
    One that lies clear within a patch settles it.
    """
    if not drawn and key.behind[part.cells][0, 0].min() >= _BURNT_OUT:
        part = _with_glare(part, key)
    if np.array_equal(part.solid, part.mask):
        return part
    walls, mask = _Walls(part, key, drawn), part.solid.copy()
    for hole in walls.holes:
        marks = [each[part.cells][hole.cells] & hole.mask for each in strokes]
        green, red = [m.any() and hole.depth[m].min() > 1 for m in marks] or (False, False)
        if red or (not green and hole.area > 2 and walls.is_open(hole)):
            mask[hole.cells] &= ~hole.mask
    return Part(part.box, mask, part.shape)
