"""Frames, bars and scanners' edges round a mask, and the objects that only look like them.

A frame round an object is also a margin round a plate with a hole, so shapes must tell them apart.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Mask
from cac.imaging.morphology import filled, label, rim_of, windows_of
from cac.imaging.tones import (
    CLEAR_VOTE,
    NOISE,
    SAME_TONE,
    background_of,
    contrast_of,
    corners_of,
    distance,
    flat_share,
    main_tones,
    rim_share,
    unlike,
)

Window = tuple[slice, slice]

# Shares of the image's side.
_HAIRLINE, _WIDEST_LINE, _WIDEST_FRAME, _WIDEST_MOUNT = 0.01, 0.06, 0.125, 0.35
_SLANT = 0.02
# Shares of an area.
_LEAST_FRAMED = 0.002  # anything less inside a frame is specks
_PINHOLE, _SMALL_HOLE, _LARGE_HOLE = 0.02, 0.125, 0.5
_SOLID = 0.8  # of its bounding box
_LEAST_PIECE = 0.1
_NEARLY_ALL = 0.98
_MISFIT = 0.07  # by which a drawn disc or rectangle may differ from a true one

_BLOCKY = 0.7  # of an outline
_LEAST_GAPS = 0.1  # of the picture's edge
_LEAST_SIDE = 16  # pixels
_MOST_LINES = 3  # a double line, or one that is set in from the edge


class Framed(NamedTuple):
    """The part of a mask within its frame, and whether the frame may be an object's margin."""

    window: Window
    ambiguous: bool = False


def _sides(levels: Array) -> list[Array]:
    """Views whose first row is the top, bottom, left and right edge."""
    across = levels.swapaxes(0, 1)
    return [levels, levels[::-1], across, across[::-1]]


def _inset(levels: Array, margins: Array) -> Window:
    top, bottom, left, right = map(int, margins)
    return slice(top, levels.shape[0] - bottom), slice(left, levels.shape[1] - right)


def _hairline(levels: Array) -> float:
    return max(2, _HAIRLINE * min(levels.shape[:2]))


def _pieces(mask: Mask) -> list[tuple[Mask, Window]]:
    """The pieces that are more than specks, largest first, and the window that each spans."""
    labels, _ = label(mask)
    areas, windows = np.bincount(labels[mask])[1:], windows_of(mask)
    largest = np.argsort(-areas, kind="stable")
    return [
        (labels == k + 1, windows[k]) for k in largest if areas[k] >= _LEAST_PIECE * areas.max()
    ]


def _is_rectangle(piece: Mask) -> bool:
    return bool(piece.mean() >= 1 - _MISFIT)


def _is_disc(piece: Mask) -> bool:
    y, x = np.ogrid[: piece.shape[0], : piece.shape[1]]
    from_centre = np.hypot(y - (len(y) - 1) / 2, x - (x.size - 1) / 2)
    misfit = np.mean(piece != (from_centre <= max(piece.shape) / 2))
    return bool(misfit <= _MISFIT + 1 / max(piece.shape))


def _is_blocky(mask: Mask) -> bool:
    """Whether most of its outline runs along rows and columns."""
    run = max(2, min(mask.shape) // 32)
    cracks = [np.diff(view, axis=0) for view in (mask, mask.T)]
    straight = sum(np.count_nonzero(row[:, run:] & row[:, :-run]) for row in cracks)
    return bool(straight >= _BLOCKY * sum(map(np.count_nonzero, cracks)))


def _sides_reached(found: Mask) -> list[set[int]]:
    """For each piece, the sides of the picture that it reaches."""
    pieces = (_sides(piece) for piece, _ in _pieces(found))
    return [{k for k, side in enumerate(sides) if side[0].any()} for sides in pieces]


def may_be_gaps(found: Mask, on_light: bool) -> bool:
    """Whether `found` may be the gaps of a tightly cropped H, E or L, which holds the edge.

    Light pieces on one side of a dark ground are taken at their word, as most masks are that way.
    """
    if corners_of(found).sum() > 1:  # chips there are the rounded corners of the other tone
        pieces = np.any([corners_of(piece) for piece, _ in _pieces(found)], axis=0)
        if (corners_of(found) & ~pieces).sum() > 1 and len(_pieces(~found)) == 1:
            return True
    if not rim_of(found).any() or not _is_blocky(found):
        return False
    sides = _sides_reached(found)
    if not all(sides) or len(_pieces(~found)) > 1:
        return False
    if len(sides) > 1 or not on_light:
        return on_light or not set.intersection(*sides)
    piece, window = _pieces(found)[0]
    if piece[window].mean() < _SOLID:
        return bool(rim_of(found).mean() >= _LEAST_GAPS)
    return bool(len(sides[0]) > 1 and found.mean() > 0.5)


def _are_notches(found: Mask) -> bool:
    """Whether what is joined to a line is the gaps of an object, and the line its margin."""
    reached = _sides_reached(found)
    return (all(reached) and not set.intersection(*reached)) or may_be_gaps(found, on_light=True)


def _framed_object(inner: Array, tone: Array, tolerance: float) -> Mask | None:
    """What lies inside a frame of `tone`, or None if that is no object on a ground of its own."""
    ground = background_of(inner)
    if ground is None or distance(ground, tone) <= tolerance:
        return None
    found = unlike(inner, ground)
    faint = contrast_of(inner) <= tolerance and flat_share(inner[..., 0], found) < 0.5
    surrounded = rim_share(inner, ground, tolerance) >= CLEAR_VOTE
    return found if surrounded and not faint and found.mean() >= _LEAST_FRAMED else None


def _line_width(side: Array, tone: Array, tolerance: float) -> int:
    """The width of a line of `tone` along this side, which may be ragged or aslant, or else 0."""
    widest, ends = (max(2, int(_WIDEST_LINE * length)) for length in side.shape[:2])
    other = distance(side[: widest + 1, ends:-ends], tone) > tolerance
    depths = other.argmax(axis=0)[other.any(axis=0)]
    if np.count_nonzero(depths) < max(other.shape[1] / 4, len(depths) / 2):
        return 0
    # Where an object meets the line, a few columns run deeper.
    return int(min(depths.max(), 2 * np.quantile(depths, 0.75)))


def _line_widths(sides: list[Array], tone: Array, tolerance: float) -> list[int]:
    """An object may hide one line of a frame, or two. Those are as wide as the others."""
    lines = [_line_width(side, tone, tolerance) for side in sides]
    seen = [line for line in lines if line]
    if len(seen) < 2 or min(seen) < max(seen):
        return lines
    all_round = all((distance(side[: seen[0]], tone) <= tolerance).all() for side in sides)
    return [seen[0]] * 4 if all_round else lines


def _soft_edge(side: Array, width: int, tone: Array, tolerance: float) -> int:
    """The rows after a line that fade from it, as a lid's shadow does. A second line is not one."""
    rows = side[width : width + len(side) // 8 + 1]
    steps = np.diff(np.median(distance(rows, tone), axis=1))
    rising = (steps > NOISE * tolerance) & (steps < 2 * tolerance)
    return 0 if steps[0] < -tolerance else 1 + int(np.argmin(rising))


def _line_margins(levels: Array) -> Array:
    """How much of each side is a thin line round an object."""
    tolerance = SAME_TONE * contrast_of(levels)
    sides = _sides(levels)
    tones = [tone for side in sides for tone in main_tones(side[0], tolerance)]
    for tone in {tone.tobytes(): tone for tone in tones}.values():
        lines = _line_widths(sides, tone, tolerance)
        if not any(lines):
            continue
        margins = np.array(
            [
                line and line + _soft_edge(side, line, tone, tolerance)
                for side, line in zip(sides, lines, strict=True)
            ]
        )
        found = _framed_object(levels[_inset(levels, margins)], tone, tolerance)
        if found is None:
            continue
        if not any(line and side[0].any() for line, side in zip(lines, _sides(found), strict=True)):
            return margins
        if (all(lines) or max(lines) <= _hairline(levels)) and not _are_notches(found):
            return margins
    return np.zeros(4, int)


def _within_lines(levels: Array) -> Window | None:
    margins = np.zeros(4, int)
    for _ in range(_MOST_LINES):
        inner = levels[_inset(levels, margins)]
        if min(inner.shape[:2]) < _LEAST_SIDE or not (more := _line_margins(inner)).any():
            break
        margins += more
    return _inset(levels, margins) if margins.any() else None


def _may_hide_a_frame(levels: Array) -> bool:
    """Whether a hairline runs along whole sides, and the rest of it may be lost in an object."""
    tolerance, tone = SAME_TONE * contrast_of(levels), levels[0, 0]
    lines = _line_widths(_sides(levels), tone, tolerance)
    if not all(lines) or max(lines) > _hairline(levels):
        return False
    found = distance(levels[_inset(levels, np.array(lines))], tone) <= tolerance
    whole_sides = sum(not side[0].any() for side in _sides(found))
    return bool(whole_sides > 1 and found.mean() >= _LEAST_PIECE and not _are_notches(found))


class _Panel(NamedTuple):
    """A rectangle that holds `found`, with straight margins of one tone on some of its sides."""

    window: Window
    found: Mask
    margin: float  # as a share of the side, if three sides have more than a hairline, or else 0
    plate: bool  # whether its edge is exact, and `found` has the tone that a hole would show


def _panel(levels: Array) -> _Panel | None:
    tolerance = SAME_TONE * contrast_of(levels)
    edges = (main_tones(side[0], tolerance) for side in _sides(levels))
    tone = next((tones[0] for tones in edges if len(tones) == 1), None)
    if tone is None or not (other := distance(levels, tone) > tolerance).any():
        return None
    rows, columns = other.mean(axis=1), other.mean(axis=0)
    profiles = [rows, rows[::-1], columns, columns[::-1]]
    margins = np.array([np.argmax(profile > profile.max() / 2) for profile in profiles])
    lengths = np.repeat(other.shape, 2)
    if not margins.any():
        return None

    def is_straight(slack: Array) -> bool:
        within = other[_inset(other, margins + slack * (margins > 0))]
        beyond = other.sum() - other[_inset(other, (margins - slack).clip(0))].sum()
        rims = [side[0].mean() for side, m in zip(_sides(within), margins, strict=True) if m]
        return bool(min(rims) >= _NEARLY_ALL and beyond <= (1 - _NEARLY_ALL) * other.sum())

    slack = np.ceil(_SLANT * lengths).astype(int)
    window = _inset(levels, margins + slack * (margins > 0))
    if min(other[window].shape) < _LEAST_SIDE or not is_straight(slack):
        return None
    if (found := _framed_object(levels[window], tone, tolerance)) is None:
        return None
    shows_margin = bool(np.median(distance(levels[window][found], tone)) <= tolerance)
    if not tone.any() and not shows_margin:
        return None  # one class inside another, on a ground of zero
    wide = np.where(margins > _hairline(levels), margins / lengths, 0)
    return _Panel(window, found, np.sort(wide)[1], shows_margin and is_straight(0 * slack))


def inside_frame(levels: Array) -> Framed:
    """The part of a mask within a drawn frame, bars or a scanner's edge, if it has any."""
    whole = _inset(levels, np.zeros(4))
    if min(levels.shape[:2]) < _LEAST_SIDE:
        return Framed(whole)
    if (panel := _panel(levels)) is None or panel.margin > _WIDEST_MOUNT:
        lines = _within_lines(levels)
        return Framed(lines) if lines else Framed(whole, _may_hide_a_frame(levels))
    if panel.margin and panel.plate:  # a plate's holes are round or rectangular
        piece, window = _pieces(panel.found)[0]
        hole = filled(piece[window])
        disc, rectangle, size = _is_disc(hole), _is_rectangle(hole), hole.sum() / piece.size
        if panel.margin > _WIDEST_LINE and (disc or rectangle):
            return Framed(whole, disc and panel.margin <= _WIDEST_FRAME)
        if ((disc or rectangle) and size < _SMALL_HOLE) or (rectangle and size > _LARGE_HOLE):
            return Framed(whole, True)
    lines = _within_lines(levels)
    # Lines are cut more closely, but may be only some of the margins.
    if lines and all(
        max(abs(a.start - b.start), abs(a.stop - b.stop)) <= 2 * _SLANT * length + 1
        for a, b, length in zip(lines, panel.window, levels.shape, strict=False)
    ):
        return Framed(lines)
    if panel.found.mean() < _PINHOLE:
        return Framed(whole, panel.margin <= _WIDEST_FRAME)
    return Framed(panel.window, panel.margin > _WIDEST_FRAME)
