"""Which levels an animation shows, in what order and for how long."""

from collections.abc import Sequence
from typing import NamedTuple

from cac.settings.easing import eased
from cac.settings.output import SaveSettings


class Shot(NamedTuple):
    """One picture of an animation."""

    level: float
    appearance: float | None
    repeats: int = 1
    key: bool = False
    """Whether it starts a leg. Videos can be cut there."""


def eased_levels(count: int, easing: str) -> list[float]:
    """`count` levels from exactly 0 to exactly 1."""
    return [eased(easing, index / (count - 1)) for index in range(count)]


def frame_levels(settings: SaveSettings) -> list[float]:
    """An animation's levels: from 0 to 1, and on to any caricature among `levels`."""
    first, last = min((0.0, *settings.levels)), max((1.0, *settings.levels))
    times = eased_levels(settings.frame_count, settings.easing)
    return [(1 - time) * first + time * last for time in times]


def fixed_appearance(settings: SaveSettings) -> float | None:
    """The appearance that an animation keeps, or None if it follows the shape."""
    return settings.appearance_levels[0] if len(settings.appearance_levels) == 1 else None


def legs(levels: Sequence[float], settings: SaveSettings) -> tuple[list[Shot], list[Shot]]:
    """The way out, which stops short of the second object, and the rest.

    The rest is that object alone, or else the way back, which stops short of the first. So a reel
    can string legs together and never show a frame twice.
    """
    appearance = fixed_appearance(settings)

    def leg(first: float, *others: float) -> list[Shot]:
        held = Shot(first, appearance, 1 + settings.hold_count, key=True)
        return [held, *(Shot(level, appearance) for level in others)]

    return leg(*levels[:-1]), leg(*levels[:0:-1]) if settings.there_and_back else leg(levels[-1])


def reel_order(count: int, loop: bool, there_and_back: bool) -> list[tuple[int, int]]:
    """(morph, leg) for each part of a reel of `count` morphs; `loop` if it ends where it began."""
    out = [(index, 0) for index in range(count)]
    if there_and_back:
        return out + [(index, 1) for index in reversed(range(count))]
    return out if loop else [*out, (count - 1, 1)]
