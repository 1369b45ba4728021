"""Settings that make the objects of a set alike, and their blends and controls."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from cac.settings.base import Settings
from cac.settings.colours import Colour

Property = Literal[
    "facing", "position", "size", "orientation", "luminance", "contrast", "histogram", "spectrum"
]
_POSE = frozenset({"position", "size", "orientation"})


class StimulusSettings(Settings):
    """Stimulus sets"""

    equalise: tuple[Property, ...] = Field(
        default=(), description="What to make the same in every object and every step."
    )
    object_area: float | None = Field(
        default=None,
        ge=0.001,
        lt=1,
        description="The share of the canvas that each object covers. Equalises size.",
    )
    object_luminance: float | None = Field(
        default=None,
        ge=0,
        le=255,
        description="Each object's mean grey level, 0 to 255. Equalises luminance.",
    )
    object_contrast: float | None = Field(
        default=None,
        ge=0,
        le=100,
        description="The standard deviation of each object's grey levels. Equalises contrast.",
    )
    align: tuple[Annotated[int, Field(ge=0)] | Literal["all"], ...] = Field(
        default=(),
        description="Move, turn and scale each image so that these landmarks, counted from 0, "
        "meet the set's: two or more, such as 0,1 for the pupils of a WebMorph template, or all.",
    )
    align_to: tuple[float, ...] = Field(
        default=(),
        description="Where those landmarks go on the canvas: x,y for each. By default, to their "
        "mean places.",
    )
    oval: tuple[Annotated[float, Field(gt=0)] | Literal["auto"], ...] = Field(
        default=(),
        description="Show each object through one oval: its centre, width and height on the "
        "canvas, such as 256,256,300,400, or 'auto' to fit it to the landmarks or the objects.",
    )
    look: Literal["colour", "grey", "silhouette"] = Field(
        default="colour", description="Draw objects in colour, in greyscale or as flat shapes."
    )
    silhouette_colour: Colour = Field(default="black", description="The colour of silhouettes.")

    @field_validator("oval", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return {"true": ["auto"], "false": []}.get(str(value).casefold(), value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numbered = len(set(self.align) - {"all"})
        if self.align not in ((), ("all",)) and not numbered == len(self.align) >= 2:
            raise ValueError("'align' takes two or more different landmarks, such as 0,1, or 'all'")
        if self.align_to and len(self.align_to) != 2 * numbered:
            raise ValueError("'align_to' needs an x and a y for each landmark that 'align' numbers")
        if self.align and (clash := sorted(self.equalised & _POSE)):
            raise ValueError(
                f"'align' sets each object's {clash[0]}, so it cannot be equalised too"
            )
        if self.oval not in ((), ("auto",)) and (len(self.oval) != 4 or "auto" in self.oval):
            raise ValueError("'oval' takes x,y,width,height in pixels of the canvas, or 'auto'")
        return self

    @property
    def equalised(self) -> frozenset[str]:
        """The properties to equalise: those named, and those that were given a value."""
        values = {
            "size": self.object_area,
            "luminance": self.object_luminance,
            "contrast": self.object_contrast,
        }
        return frozenset(self.equalise) | {name for name in values if values[name] is not None}

    @property
    def moves_objects(self) -> bool:
        """Whether the objects are put on one canvas. Otherwise each image keeps its size."""
        return bool(self.equalised & {*_POSE, "spectrum"} or self.align or self.oval)

    @property
    def changes_images(self) -> bool:
        """Whether these settings ask for anything."""
        return bool(self.equalised) or self.moves_objects or self.look != "colour"


class BlendSettings(Settings):
    """Blends"""

    blend_corners: tuple[str, ...] = Field(
        default=(),
        description="Images or subfolders at the corners of a morph space, in OUT/blends: three "
        "for a triangle, or four for a grid, in reading order.",
    )
    blend_steps: int = Field(
        default=5, ge=2, le=41, description="The blends along each side of that space."
    )

    @field_validator("blend_corners", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        """Only commas part names, which may hold spaces."""
        if not isinstance(value, str):
            return value
        return [name.strip() for name in value.strip("[] ").split(",") if name.strip()]

    @field_validator("blend_corners")
    @classmethod
    def _corners(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        if len(value) not in (0, 3, 4):
            raise ValueError("name three images for a triangle, or four for a grid")
        return value


class ControlSettings(Settings):
    """Controls"""

    controls: tuple[Literal["symmetrised", "phase", "diffeomorphic"], ...] = Field(
        default=(),
        description="Versions of each object to write in OUT/controls: made symmetrical, with "
        "scrambled phases, or smoothly warped.",
    )
    scramble_levels: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        default=(1.0,),
        min_length=1,
        description="How far to scramble, from 0 (not at all) to 1 (past recognition).",
    )
    scramble_seed: int = Field(
        default=0, ge=0, description="Gives each image its own seed, which the manifest records."
    )

    @property
    def control_levels(self) -> list[tuple[str, float | None]]:
        """Each control of an object, with its level if it is scrambled."""
        return [
            (control, level)
            for control in dict.fromkeys(self.controls)
            for level in (
                [None] if control == "symmetrised" else dict.fromkeys(self.scramble_levels)
            )
        ]

    def still_paths(self, stem: str) -> list[str]:
        """Where a run writes an object, and then each of its `control_levels`."""
        return [f"stimuli/{stem}.png"] + [
            f"controls/{control}/{stem}{'' if level is None else f'_{level}'}.png"
            for control, level in self.control_levels
        ]
