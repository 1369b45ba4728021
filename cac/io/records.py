"""Versioned JSON files, checked field by field when they are read."""

import json
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cac.errors import CacError
from cac.files import PathLike, write_file

Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Point = tuple[Coordinate, Coordinate]


class Record(BaseModel):
    """The content of one JSON file. Raise `VERSION` with any change that old files would miss."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1
    EARLIER_VERSIONS: ClassVar[tuple[int, ...]] = ()
    """Those that are still read, as they only lack fields."""
    REMEDY: ClassVar[str] = "Delete it and make it again."

    def to_json(self) -> str:
        """One line for each field. Floats are written in full, so they read back exactly."""
        fields = {"format": self.FORMAT, "version": self.VERSION} | self.model_dump(mode="json")
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def from_json(cls, content: bytes | str, source: object) -> Self:
        """Parse and check `content`; errors name `source`."""

        def refuse(cause: str) -> CacError:
            return CacError(f"{source}: {cause}. {cls.REMEDY}")

        try:
            fields: Any = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise refuse(f"not valid JSON ({error})") from None
        if not isinstance(fields, dict) or fields.pop("format", None) != cls.FORMAT:
            raise refuse(f"not a '{cls.FORMAT}' file")
        if (version := fields.pop("version", None)) not in (cls.VERSION, *cls.EARLIER_VERSIONS):
            raise CacError(
                f"{source}: has format version {version!r}, but this release reads version "
                f"{cls.VERSION}. Upgrade cac."
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise refuse(f"damaged at '{place}' ({problem['msg']})") from None

    def save(self, path: PathLike) -> None:
        """Write the file atomically."""
        write_file(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read and check a file."""
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise CacError(f"{path}: {error.strerror}. Check the path.") from None
        return cls.from_json(content, path)
