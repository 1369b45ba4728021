"""Settings of a morph's frames."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from cac.limits import MAX_PIXELS
from cac.settings.base import Settings
from cac.settings.colours import to_hex

_BACKGROUNDS = ("blend", "transparent", "first")
_LONGEST_SIDE = 32_768


class MorphSettings(Settings):
    """Morphing"""

    method: Literal["mesh", "cage"] = Field(
        default="mesh", description="'cage' is the paper's equations 14-16, literally."
    )
    artwork: bool | Literal["auto"] = Field(
        default="auto",
        description="Redraw flat artwork, such as icons, letters and logos, as solid shapes and "
        "strokes. auto recognises it; true and false force it either way.",
    )
    size: tuple[int, int] | int | None = Field(
        default=None,
        description="The frames' size in pixels, such as 1920x1080, or their longer side, such "
        "as 512. By default, the smallest that holds both images.",
    )
    fit: Literal["contain", "cover", "none"] = Field(
        default="contain",
        description="How an image of another size lies in the frame: all of it, with its "
        "background continued; filling the frame, cropped; or centred at its own scale.",
    )
    background: str = Field(
        default="blend",
        description="What lies behind the object: 'blend' of both backgrounds, the 'first' held "
        "still, 'transparent', or a colour such as white, #3366cc or the grey level 128.",
    )
    align_interiors: bool = Field(
        default=True,
        description="Bring like contents together inside the outline, such as eyes or wheels.",
    )
    surfaces: Literal["auto", "plain"] = Field(
        default="auto",
        description="Where two objects have nothing in common, 'auto' shows the stronger detail "
        "of the two, so that they read as one surface. 'plain' cross-fades everywhere.",
    )
    keep_contrast: bool = Field(
        default=True,
        description="Restore the contrast that the object loses when two images are mixed.",
    )

    @field_validator("size", mode="plain", json_schema_input_type=list[int] | int | str | None)
    @classmethod
    def _size(cls, value: Any) -> tuple[int, int] | int | None:
        if value is None:
            return None
        typed = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        found = re.fullmatch(
            r"(\d+)(?:\.0)?(?:[x×*, ]+(\d+)(?:\.0)?)?", typed.strip("[]() ").lower()
        )
        if not found:
            raise ValueError("give a width and height such as 1920x1080, or one side such as 512")
        sides = [int(side) for side in found.groups() if side]
        if min(sides) < 2 or max(sides) > _LONGEST_SIDE:
            raise ValueError(f"each side must be from 2 to {_LONGEST_SIDE} pixels")
        if len(sides) == 1:
            return sides[0]
        if sides[0] * sides[1] > MAX_PIXELS:
            raise ValueError(f"the limit is {MAX_PIXELS // 10**6} megapixels")
        return sides[0], sides[1]

    @field_validator("background", mode="plain", json_schema_input_type=str | int | list[int])
    @classmethod
    def _background(cls, value: Any) -> str:
        if isinstance(value, str) and value.strip().casefold() in _BACKGROUNDS:
            return value.strip().casefold()
        try:
            return to_hex(value)
        except ValueError as error:
            raise ValueError(f"use {', '.join(_BACKGROUNDS)} or a colour ({error})") from None
