"""Settings of what is saved."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cac.limits import MAX_FRAMES
from cac.settings.base import Settings
from cac.settings.colours import Colour
from cac.settings.easing import Easing

Format = Literal["mp4", "webm", "mov", "gif", "webp", "apng", "svg", "lottie", "png"]
Quality = Literal["draft", "standard", "best"]
Level = Annotated[float, Field(ge=-2, le=3)]


class AnimationSettings(Settings):
    """Animations"""

    frames: int = Field(
        default=60, ge=2, le=MAX_FRAMES, description="Frames of each morph, with both ends."
    )
    duration: float | None = Field(
        default=None, gt=0, le=86_400, description="Seconds of each morph. Overrides frames."
    )
    fps: float = Field(default=30, ge=0.1, le=240, description="Frames a second.")
    easing: Easing = Field(
        default="linear",
        description="Pace: 'smooth' starts and ends slowly, 'in' starts slowly, 'out' ends slowly. "
        "Also as in CSS: ease, ease-in, ease-out, ease-in-out or cubic-bezier(x1, y1, x2, y2).",
    )
    hold: float = Field(default=0, ge=0, le=600, description="Seconds to rest on each object.")
    there_and_back: bool = Field(
        default=False, description="Return to the first object, so that the animation loops."
    )
    quality: Quality = Field(
        default="standard", description="'draft' is quick to write; 'best' is slow and large."
    )
    flatten_onto: Colour = Field(
        default="white", description="The colour behind transparent pixels in MP4 and JPEG."
    )

    @property
    def frame_count(self) -> int:
        """The frames from one object to the next, with both ends and no holds."""
        return max(2, round(self.duration * self.fps)) if self.duration else self.frames

    @property
    def hold_count(self) -> int:
        """The extra frames spent on each object."""
        return round(self.hold * self.fps)

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.frame_count + self.hold_count > MAX_FRAMES:
            raise ValueError(
                f"A morph of {self.frame_count + self.hold_count} frames is past the limit of "
                f"{MAX_FRAMES}. Lower 'frames', 'duration', 'hold' or 'fps'"
            )
        return self


class StepSettings(Settings):
    """Numbered steps"""

    steps: int | None = Field(
        default=None,
        ge=2,
        le=MAX_FRAMES,
        description="Save this many evenly spaced PNGs, with both ends.",
    )
    levels: tuple[Level, ...] = Field(
        default=(),
        description="Save PNGs at exactly these levels: 0 is the first object, 1 the second, and "
        "levels outside are caricatures. Overrides steps.",
    )
    appearance_levels: tuple[Level, ...] = Field(
        default=(),
        description="Save every step's shape with each of these appearances. One value fixes the "
        "appearance, in animations too.",
    )
    spacing: Literal["even", "measured"] = Field(
        default="even", description="'measured' spaces levels by equal change in the picture."
    )
    save_masks: bool = Field(default=False, description="Save the object's mask at each step.")
    save_outlines: bool = Field(
        default=False, description="Save the outline's coordinates at each step."
    )

    @property
    def names_levels(self) -> bool:
        """Whether the steps are chosen levels, as opposed to the frames of an animation."""
        return bool(self.steps or self.levels or self.appearance_levels)


class SaveSettings(StepSettings, AnimationSettings):
    """Saving"""

    @model_validator(mode="after")
    def _steps_within_limit(self) -> Self:
        count = len(self.levels) or self.steps or self.frame_count
        count *= len(self.appearance_levels) or 1
        if count > MAX_FRAMES:
            raise ValueError(
                f"{count} steps are past the limit of {MAX_FRAMES}. Give fewer 'steps', 'levels' "
                "or 'appearance_levels'"
            )
        return self


class OutputSettings(SaveSettings):
    """Saving"""

    formats: tuple[Format, ...] = Field(
        default=("mp4",),
        min_length=1,
        description="What to save for each pair; 'png' is a folder of numbered steps.",
    )

    @property
    def animation_formats(self) -> tuple[str, ...]:
        """The suffixes of the formats that are one moving file, each once."""
        suffixes = ("json" if name == "lottie" else name for name in self.formats if name != "png")
        return tuple(dict.fromkeys(suffixes))

    @property
    def writes_steps(self) -> bool:
        """Whether numbered steps are asked for, by name or by any setting that only they have."""
        return "png" in self.formats or self.names_levels or self.save_masks or self.save_outlines
