"""What one comparison keeps for the next: each photo's specimens, and what was made of them."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from cac.files import checksum, write_file
from cac.io.records import Record
from cac.shapes.measures import Measures
from cac.shapes.specimen import Specimen

_VERSION = 1


class LastComparison(Record):
    """Tells whether a folder's results are those of its specimens as they now are."""

    FORMAT = "cac comparison"

    key: str
    checksums: dict[str, str]
    findings: list[str]
    warnings: list[str]

    @classmethod
    def of(cls, folder: Path, key: str, findings: list[str], warnings: list[str]) -> Self:
        """The record of every file in `folder`."""
        files = sorted(filter(Path.is_file, folder.rglob("*")))
        checksums = {path.relative_to(folder).as_posix(): checksum(path) for path in files}
        return cls(key=key, checksums=checksums, findings=findings, warnings=warnings)

    def is_intact(self, folder: Path) -> bool:
        """Whether every file is there as it was written."""
        paths = {folder / name: known for name, known in self.checksums.items()}
        return all(path.is_file() and checksum(path) == known for path, known in paths.items())


class Outlined(NamedTuple):
    """What was found in one photo."""

    specimens: dict[str, Specimen]
    doubts: dict[str, str]
    """Why each outline may be wrong, or nothing."""
    overlay: bytes
    """A JPEG of the outlines on the photo."""
    width: int
    """The photo's."""


def save_outlined(path: Path, outlined: Outlined) -> None:
    """Write an `.npz` file, which holds every value exactly."""
    arrays: dict[str, Any] = {
        "version": _VERSION,
        "doubts": list(outlined.doubts.values()),
        "overlay": np.frombuffer(outlined.overlay, np.uint8),
        "width": outlined.width,
    }
    for index, each in enumerate(outlined.specimens.values()):
        parts = {name: getattr(each, name) for name in Specimen.__dataclass_fields__}
        arrays |= {f"{name}{index}": part for name, part in parts.items() if part is not None}
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_file(path, content.getvalue())


def load_outlined(path: Path, names: Iterable[str]) -> Outlined | None:
    """What `save_outlined` wrote, under these names, or None if the file is missing or damaged."""
    # zipfile reports damage with many kinds of exception.
    with suppress(Exception), np.load(io.BytesIO(path.read_bytes())) as stored:
        doubts = dict(zip(names, stored["doubts"].tolist(), strict=True))
        specimens = {
            name: Specimen(
                stored[f"points{index}"],
                bool(stored[f"traced{index}"]),
                Measures(*stored[f"measures{index}"].tolist()),
                stored.get(f"landmarks{index}"),
                stored.get(f"picture{index}"),
                tuple(stored[f"box{index}"].tolist()),
            )
            for index, name in enumerate(doubts)
        }
        if stored["version"] == _VERSION:
            return Outlined(specimens, doubts, stored["overlay"].tobytes(), int(stored["width"]))
    return None
