"""The pace of an animation: a name, or a cubic Bézier curve as CSS writes it."""

import math
import re
from typing import Annotated, Any

from pydantic import PlainValidator

_CURVES = {
    "linear": (1 / 3, 1 / 3, 2 / 3, 2 / 3),
    "smooth": (1 / 3, 0, 2 / 3, 1),
    "in": (1 / 3, 0, 2 / 3, 1 / 3),
    "out": (1 / 3, 2 / 3, 2 / 3, 1),
    "ease": (0.25, 0.1, 0.25, 1),
    "ease-in": (0.42, 0, 1, 1),
    "ease-out": (0, 0, 0.58, 1),
    "ease-in-out": (0.42, 0, 0.58, 1),
}


def _checked(value: Any) -> str:
    typed = (",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)).lower()
    if (typed := typed.strip("; ")) in _CURVES:
        return typed
    x1, y1, x2, y2 = _control_points(typed)
    if not (0 <= x1 <= 1 and 0 <= x2 <= 1 and -2 <= y1 <= 3 and -2 <= y2 <= 3):
        raise ValueError(
            "the curve's x1 and x2 must be from 0 to 1, and its y1 and y2 from -2 to 3"
        )
    return f"cubic-bezier({x1:g}, {y1:g}, {x2:g}, {y2:g})"


def _control_points(easing: str) -> tuple[float, ...]:
    try:
        numbers = re.sub(r"^cubic-bezier\s*\((.*)\)$", r"\1", easing).replace(",", " ").split()
        x1, y1, x2, y2 = _CURVES.get(easing) or map(float, numbers)
    except ValueError:
        raise ValueError(f"use {', '.join(_CURVES)} or cubic-bezier(x1, y1, x2, y2)") from None
    return x1, y1, x2, y2


Easing = Annotated[str, PlainValidator(_checked, json_schema_input_type=str | list[float])]


def eased(easing: str, time: float) -> float:
    """The progress at a time from 0 to 1. It leaves that range where the curve overshoots."""
    if easing == "linear" or time in (0, 1):
        return time
    x1, y1, x2, y2 = _control_points(easing)

    def along(u: float, first: float, second: float) -> float:
        return 3 * u * (1 - u) * ((1 - u) * first + u * second) + u**3

    low, high = 0.0, 1.0
    while not math.isclose(low, high, rel_tol=0, abs_tol=1e-15):
        middle = (low + high) / 2
        low, high = (middle, high) if along(middle, x1, x2) < time else (low, middle)
    return round(along(high, y1, y2), 12)
