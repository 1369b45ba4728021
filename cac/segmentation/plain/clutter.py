"""Telling specimens from what else lies on a backdrop: rulers, scale bars, labels and dust."""

import numpy as np

from cac.arrays import Floats, Pixels
from cac.segmentation.plain.parts import Part, joined

_LONG = 3.5  # a bar's length over its width
_TICKS = 8
_SPECK = 0.002  # of the main part's area
_SMALL = 0.015  # of that area: too small to be a specimen beside it
_SAME_PEN = 1.6  # strokes within this ratio of thickness belong to one drawing
_SMALL_PRINT = 0.27  # of the object's size: taller writing is part of a logo
_SHORT_LABEL = 6  # characters, as in "10 mm"


def _places(part: Part) -> Floats:
    """(2, N): how far across and along its rectangle each cell lies, holes included."""
    (axes, low, high), (y, x) = part.rectangle, np.nonzero(part.solid)
    places = np.einsum("ac,cn->an", axes, [x + part.box[0], y + part.box[1]]) - low[:, None]
    return places[np.argsort(high - low)].clip(0)


def _is_bar(part: Part) -> bool:
    """Long, with a straight spine, and blunt at both ends or flat along one side."""
    width, length = part.sides
    if length < _LONG * width:
        return False
    across, along = _places(part)
    spine = np.flatnonzero(np.bincount(np.rint(across).astype(int)) >= 0.85 * length)
    if not spine.size:
        return False
    ends = along <= 0.04 * length + 1, along >= 0.96 * length - 2
    blunt = all(end.any() and np.ptp(across[end]) + 1 >= 0.75 * width for end in ends)
    return blunt or min(spine[0], width - 1 - spine[-1]) <= 0.1 * width


def _is_marked(part: Part, contrast: Pixels | None) -> bool:
    """Whether ticks or print alternate along it."""
    (y, x), (across, along) = np.nonzero(part.solid), _places(part)
    # An open comb varies in width, and a solid ruler in tone.
    if part.squareness > 0.8:
        values = part.mask[y, x] * (1 if contrast is None else contrast[part.cells][y, x])
        least = 0.04 * values.mean()
    else:
        values, least = across, 0.5 + 0.03 * part.sides[0]
    bins = np.rint(along).astype(int)
    counts = np.bincount(bins)
    profile = np.bincount(bins, values)[counts > 0] / counts[counts > 0]
    swing = profile - np.convolve(np.pad(profile, 4, "edge"), np.ones(9) / 9, "valid")
    blocks = profile - (profile.max() + profile.min()) / 2
    chequered = part.squareness > 0.9 and _turns(blocks, 0.3 * profile.max()) >= 3
    return bool(chequered or _turns(swing, least) >= 2 * _TICKS)


def _turns(values: Floats, least: float) -> int:
    """How often the values swing from beyond `least` on one side of 0 to the other."""
    return int(np.count_nonzero(np.diff(np.sign(values[np.abs(values) > least]))))


def _is_square_rule(part: Part, contrast: Pixels | None) -> bool:
    """Two straight arms at a right angle, with ticks that notch them or change their tone."""
    width, length = part.sides
    if (
        part.squareness > 0.5
        or part.thickness < 12
        or width < 0.3 * length
        or part.thickness > 0.35 * width
    ):
        return False
    if part.area > 1.15 * part.thickness * (width + length):
        return False
    places = _places(part)
    for along, extent, other in ((places[0], width, length), (places[1], length, width)):
        full = np.flatnonzero(np.bincount(np.rint(along).astype(int)) >= 0.85 * other)
        if not full.size or min(full[0], extent - 1 - full[-1]) > 0.05 * extent:
            return False
    tones = np.ones(1) if contrast is None else contrast[part.cells][part.depth >= 4]
    printed = (np.abs(tones - np.median(tones)) > 0.2 * np.median(tones)).mean() > 0.015
    return bool(printed or np.count_nonzero(part.depth == 1) > 2.8 * (width + length))


def _block_scale(parts: list[Part]) -> list[Part]:
    """Three or more like blocks in a line, which are a chequered scale bar."""
    blocks = [part for part in parts[:30] if part.squareness > 0.97 and part.thickness > 4]
    for first in blocks:
        alike = [each for each in blocks if np.allclose(each.sides, first.sides, rtol=0.2)]
        if len(alike) >= 3 and joined(alike).sides[0] < 1.2 * first.sides[0]:
            return alike
    return []


def is_stroke(part: Part) -> bool:
    """Whether it is made of lines, as a letter is."""
    return part.area > 2.5 * part.thickness**2 and part.area < 0.7 * part.sides.prod()


def rows_of(parts: list[Part]) -> list[list[Part]]:
    """The parts in clusters whose members lie as close together as the letters of a line."""
    if len(parts) < 2:
        return [parts] * len(parts)
    boxes, sizes = np.array([part.box for part in parts]), np.array([part.size for part in parts])
    gaps = np.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:])
    larger, smaller = np.maximum.outer(sizes, sizes), np.minimum.outer(sizes, sizes)
    close = (gaps.max(axis=2) < np.minimum(0.8 * larger, 2 * smaller)) & (gaps.min(axis=2) < 0)
    (one, other), firsts = np.nonzero(close), np.arange(len(parts))
    while (firsts[one] != firsts[other]).any():  # SciPy's components are slow to import
        np.minimum.at(firsts, firsts[one], firsts[other])
        firsts = firsts[firsts]
    return [[parts[i] for i in np.flatnonzero(firsts == first)] for first in np.unique(firsts)]


def is_text(row: list[Part], least: int = 2) -> bool:
    """Whether a cluster of parts reads as writing."""
    strokes = sum(part.area for part in row if is_stroke(part))
    return len(row) >= least and strokes >= 0.4 * sum(part.area for part in row)


def nested(parts: list[Part]) -> list[Part]:
    """Each part with those in its holes. A thin dish or keyline round specimens is left out."""
    outer: list[Part] = []
    inner: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: -part.mask.size):
        home = next((i for i, each in enumerate(outer[:64]) if each.encloses(part)), None)
        if home is None:
            outer.append(part)
            inner.append([])
        else:
            inner[home].append(part)
    wholes = []
    for part, held in zip(outer, inner, strict=True):
        wide = min(np.divide(part.mask.shape, part.shape)) > 0.85
        keyline = wide and part.thickness < 0.025 * part.size and part.squareness > 0.95
        if keyline and any(each.thickness > 4 * part.thickness for each in held):
            wholes += nested(held)
        else:
            wholes.append(joined([part, *held]))
    return sorted(wholes, key=lambda part: -part.area)


def _is_centred(part: Part, main: Part, reach: float) -> bool:
    """Whether it stands close by on one of the main part's axes, as in an icon or a logo."""
    offset = np.abs(part.centre - main.centre).min()
    return bool(offset < 0.08 * main.size and part.gap(main) < reach * main.size)


def _belongs(bar: Part, main: Part, bars: list[Part], parts: list[Part]) -> bool:
    """Whether a bar is a stroke of the same drawing as the main part."""
    if main.thickness < _SAME_PEN * bar.thickness and main.area > 2 * main.thickness**2:
        return True
    strokes = [each for each in parts if each is not bar and each.thickness > 0.7 * bar.thickness]
    if any(
        bar.gap(each) < min(2.2 * bar.thickness, 0.3 * bar.size)
        for each in strokes[:20]
        if each.size > 0.55 * bar.size or not _labels(each, bar, main)
    ):
        return True
    alike = [each for each in bars if 0.6 < each.sides[1] / bar.sides[1] < 1.7]
    if len(alike) >= 2 and bar.gap(main) < 0.3 * main.size:  # rays, rain or whiskers
        return True
    label = [each for each in parts if each is not bar and _labels(each, bar, main)]
    rows = [row for row in rows_of(parts[:60]) if any(each in label for each in row)]
    label = [each for row in rows for each in row if each is not bar and each is not main]
    if is_text(label) and len(label) <= _SHORT_LABEL and joined(label).size < 1.2 * bar.size:
        return False
    return _is_centred(bar, main, 1 if len(label) > _SHORT_LABEL else 0.15)


def _is_alike(bar: Part, main: Part) -> bool:
    """Whether a bar is one more long specimen, and less square than a drawn scale would be."""
    as_thick = 1 / _SAME_PEN < bar.thickness / main.thickness < _SAME_PEN
    return bool(as_thick and main.sides[1] > _LONG * main.sides[0] and bar.squareness < 0.95)


def _is_letter(bar: Part, word: list[Part]) -> bool:
    height, width = bar.mask.shape
    tall = sum(0.6 < part.mask.shape[0] / height < 1.6 for part in word)
    return bar in word and ((height > width and tall > 1) or bar.size < 0.7 * word[0].size)


def _labels(part: Part, gauge: Part, main: Part) -> bool:
    """Whether a part is one of a gauge's ticks or characters."""
    if part.thickness > 0.4 * main.thickness or part.size > 0.8 * max(gauge.size, main.size / 2):
        return False
    if part.size > 0.6 * main.size and part.area > 0.25 * main.area:
        return False  # a slender specimen, such as a rib
    if part.area >= _SMALL * main.area and part.squareness < 0.9 and not is_stroke(part):
        return False  # a small specimen
    return part.gap(gauge) < min(max(3 * part.size, 0.3 * gauge.size), part.gap(main))


def without_clutter(parts: list[Part], one_drawing: bool, contrast: Pixels | None) -> list[Part]:
    """The parts that are not clutter, largest first.

    The parts of `one_drawing` may themselves be bars, letters and dots, so there clutter must
    also stand apart. `contrast` is each cell's from the backdrop, where the image has tones.
    """
    if len(parts) < 2:
        return parts
    large = [part for part in parts[:200] if part.area >= _SPECK * parts[0].area]
    bars = [part for part in large if _is_bar(part)]
    if one_drawing:  # an l or an I is no bar
        words = [row for row in rows_of(large) if is_text(row)]
        bars = [bar for bar in bars if not any(_is_letter(bar, word) for word in words)]
    cards = [part for part in large if part in bars or part.squareness > 0.93]
    rulers = [part for part in cards if _is_marked(part, contrast)]
    rulers += [part for part in large[:10] if _is_square_rule(part, contrast)]
    rulers += [part for part in _block_scale(large) if part not in rulers]
    others = [part for part in large if part not in bars and part not in rulers]
    main = max(others, key=lambda part: part.area * part.thickness, default=None)
    if main is None or main.thickness < 5 or (rulers and is_stroke(main) and main.size < 40):
        main, bars, rulers = parts[0], [], []
    # A bar far larger than anything else is the specimen, unless it has a ruler's ticks.
    scales = [bar for bar in bars if bar.area < 3 * main.area and not _is_alike(bar, main)]
    gauges = [bar for bar in bars if bar in rulers or bar in scales]
    gauges += [card for card in rulers if card not in bars]
    if one_drawing:
        lines = is_stroke(main) and main.area > 3.5 * main.thickness**2
        ruled = [
            each
            for each in rulers
            if each.gap(main) > 0.05 * main.size
            and not (lines and 1 / _SAME_PEN < each.thickness / main.thickness < _SAME_PEN)
        ]
        gauges = [g for g in gauges if g in ruled or not _belongs(g, main, bars, large)]
    kept = [part for part in parts if part not in gauges]
    main = max(kept, key=lambda part: part.area * part.thickness)
    if not one_drawing:
        kept = [part for part in kept if part.area >= _SPECK * main.area]
    kept = [part for part in kept if not any(_labels(part, each, main) for each in gauges[:8])]
    return _without_small_print(kept, main, one_drawing, contrast is None)


def _without_small_print(
    parts: list[Part], main: Part, one_drawing: bool, in_mask: bool
) -> list[Part]:
    """The parts, less labels, fibres and dust. A mask keeps the crumbs near its object."""
    fine = [p for p in parts if p.thickness < 0.3 * main.thickness and p.size < 0.6 * main.size]
    kept = [part for part in parts if part not in fine]
    rows = [(row, joined(row)) for row in rows_of(fine)]
    if not one_drawing:
        for row, whole in rows:
            if not is_text(row) and not (is_stroke(whole) and whole.area < 0.05 * main.area):
                kept += row
        return sorted(kept, key=lambda part: -part.area)
    body = joined(kept)
    for row, whole in sorted(rows, key=lambda pair: pair[1].gap(main)):
        gap = whole.gap(body) / body.size
        if is_text(row):
            reach = 0.12 if whole.sides[0] < _SMALL_PRINT * body.size else 0.6
            belongs = gap < reach or _is_centred(whole, body, 0.4)
        else:
            belongs = whole.area >= 2 * _SPECK * main.area or (in_mask and gap < 0.15)
        if belongs:
            kept += row
            body = joined([body, whole]) if whole.area >= _SPECK * main.area else body
    return sorted(kept, key=lambda part: -part.area)


def specimens(parts: list[Part]) -> list[Part]:
    """The parts that are large enough to be objects in their own right."""
    return [part for part in parts if part.area >= _SMALL * parts[0].area]
