"""What comes in from the frame: clamps, stands, tape, and the edges of a scanner's glass."""

import numpy as np

from cac.imaging.morphology import connected_to, dilate, opened
from cac.segmentation.plain.clutter import is_text, rows_of
from cac.segmentation.plain.keying import Key, colour_distance
from cac.segmentation.plain.parts import Part, parts_of

_STRIP = 0.035  # of the image's side: the thickest that a scanner's edge gets
_OTHER_COLOUR = 22
_LEAST_FREE = 0.001  # of the image: less is not worth holding


def _is_strip(part: Part) -> bool:
    """A thin line that runs along the frame, and nowhere far from it."""
    limit = _STRIP * max(part.shape)
    inset = np.minimum(part.edge, np.subtract(part.shape[::-1], 1) - part.edge).min(axis=1)
    return bool(inset.max() < limit)


def _is_even(part: Part, key: Key) -> bool:
    colours = key.colours[part.cells][part.core]
    spread = colour_distance(colours, part.median(key.colours).astype(np.uint8))
    return bool(np.quantile(spread, 0.8) < key.tolerance + 0.12 * part.median(key.contrast))


def _released(part: Part, key: Key) -> list[Part]:
    """The part, or else the object in it that a fixture of another colour holds."""
    colours = key.colours[part.cells]
    own = np.median(colours[dilate(part.on_frame, 2) & part.core], axis=0).astype(np.uint8)
    unlike = colour_distance(colours, own)
    rest = unlike[part.core & (unlike > _OTHER_COLOUR + key.tolerance)]
    if not rest.size:
        return [part]
    like = part.mask & (unlike < np.median(rest) / 2)
    held = connected_to(opened(like) | (like & ~dilate(part.core & ~like, 2)), part.on_frame)
    if not held.any():
        return [part]
    # The fixture's blurred edge has neither colour.
    free = part.mask & ~held
    free &= ~dilate(held, key.reach + 1) | dilate(opened(free, key.reach) & ~dilate(held))
    pieces = parts_of(free, 0.05)
    freed = [Part.of(each.mask, part.shape, np.add(part.box, each.box).tolist()) for each in pieces]
    if not freed or freed[0].contact or freed[0].area < _LEAST_FREE * np.prod(part.shape):
        return [part]
    fixtures = [
        Part.of(e.mask, part.shape, np.add(part.box, e.box).tolist()) for e in parts_of(held)
    ]
    joint = np.count_nonzero(dilate(held, 2) & free) / 2 / np.sqrt(freed[0].area)
    # A shirt or a trunk also comes in from the frame, but is neither square nor barely joined.
    square = all(each.squareness > 0.88 or _is_strip(each) for each in fixtures)
    blunt = all(each.contact > 0.8 * min(each.thickness, each.sides[0]) for each in fixtures)
    if not blunt or joint > (1.2 if square else 0.2) or not _is_even(fixtures[0], key):
        return [part]
    # Nor is a neck a fixture, as the face has its colour.
    return [part] if (opened(like) & free).sum() > 0.08 * free.sum() else freed


def without_fixtures(parts: list[Part], key: Key, drawn: bool) -> list[Part]:
    """The parts, less those that come in from the frame beside or on to a free object."""
    inside = [part for part in parts if not (part.contact and _is_strip(part))] or parts
    parts = []
    for part in inside:
        fixed = part.contact and (dilate(part.on_frame, 2) & part.core).any()
        parts += _released(part, key) if fixed and part.area > 50 else [part]
    parts.sort(key=lambda part: -part.area)
    free = next((part for part in parts if not part.contact), None)
    if free is None or free.area < _LEAST_FREE * np.prod(free.shape):
        return parts
    word = next((row for row in rows_of(parts[:50]) if free in row and is_text(row, 3)), [])
    loose = [part for part in parts[:12] if not part.contact and part.area >= 0.05 * free.area]
    colours = np.array([part.median(key.colours) for part in loose or [free]], np.uint8)
    large = [part for part in parts[:12] if part.area >= 0.2 * free.area]

    def is_fixture(part: Part) -> bool:
        if not part.contact or part in word:
            return False
        own = part.median(key.colours).astype(np.uint8)
        unlike = colour_distance(colours, own) > _OTHER_COLOUR
        if part.squareness < 0.88 and not unlike.all():
            return False  # a specimen that runs off the image
        other = bool(unlike.any())
        blunt = part.contact > 0.6 * part.thickness
        if drawn:
            apart = all(part.gap(each) > 0.25 * each.size for each in large if each is not part)
            return (
                blunt
                and not part.encloses(free)
                and sum([apart, other, part.squareness > 0.9]) >= 2
            )
        return part.area < 0.2 * free.area or (other and blunt and _is_even(part, key))

    return [part for part in parts if not is_fixture(part)]
