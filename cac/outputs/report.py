"""`report.html`: one offline page, made from names and relative paths alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, TypeVar
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from cac.files import PathLike, write_file
from cac.segmentation.result import DOUBTFUL_BELOW

# What browsers play, best first. A <video> costs nothing until it is seen, and can be paused.
_VIDEOS = (".mp4", ".webm")
_MOVING_PICTURES = (".webp", ".gif", ".apng", ".svg")
_GALLERIES = {
    "Averages, warps and blends": ("average", "warp", "sheet"),
    "Stimuli": ("stimulus",),
    "Controls": ("symmetrised", "phase", "diffeomorphic"),
}


@dataclass(frozen=True)
class ImageEntry:
    name: str
    overlay: str
    confidence: float
    doubt: str = ""
    size: Sequence[int] = ()
    """The upright photo's (width, height), by which a box on the overlay becomes a seed."""

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW


@dataclass(frozen=True)
class PairEntry:
    source: str
    target: str
    strip: str
    match: str
    files: Sequence[str] = ()
    """The pair's animations."""
    steps: int = 0
    """How many numbered PNGs it has."""
    confidence: float = 1.0
    doubt: str = ""
    turns: bool = False
    """Whether the object turns round, as the two face opposite ways."""

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW


Entry = TypeVar("Entry", ImageEntry, PairEntry)


@dataclass(frozen=True)
class Failure:
    name: str
    message: str


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _playable(files: Sequence[str]) -> str | None:
    best_first = (f for suffix in _VIDEOS + _MOVING_PICTURES for f in files if _suffix(f) == suffix)
    return next(best_first, None)


def _shown(value: Any) -> str:
    """A setting as `config.yaml` would have it."""
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_shown, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value)


def _doubtful_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: min(entry.confidence, DOUBTFUL_BELOW))


def write_page(path: PathLike, template: str, **values: Any) -> None:
    """Fill in `report.html`, or a template that extends it."""
    pages = Environment(
        loader=PackageLoader("cac.outputs"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {
        "url": lambda relative: quote(relative, errors="surrogateescape"),
        "suffix": _suffix,
        "playable": _playable,
        "shown": _shown,
    }
    write_file(path, pages.get_template(template).render(values).encode(errors="replace"))


def write_report(
    path: PathLike,
    *,
    images: Iterable[ImageEntry],
    pairs: Iterable[PairEntry],
    failures: Iterable[Failure] = (),
    reels: Sequence[str] = (),
    stills: Sequence[Mapping[str, Any]] = (),
    notes: Sequence[str] = (),
    compared: bool = False,
    settings: Mapping[str, Any],
) -> None:
    """Write the page. Every path is relative to it, with forward slashes.

    `stills` are rows of the manifest. Those of a gallery's kinds are shown.
    """
    outlines = _doubtful_first(images)
    galleries = {
        title: [row for kind in kinds for row in stills if row["kind"] == kind]
        for title, kinds in _GALLERIES.items()
    }
    write_page(
        path,
        "report.html",
        images=outlines,
        doubtful={entry.name for entry in outlines if entry.doubtful},
        pairs=_doubtful_first(pairs),
        galleries={title: rows for title, rows in galleries.items() if rows},
        notes=notes,
        compared=compared,
        failures=list(failures),
        reels=reels,
        settings=settings,
        videos=_VIDEOS,
    )
