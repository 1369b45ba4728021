"""The images of a folder, in natural order, and the names that outputs and tables call them."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

from cac.errors import CacError, suggestion
from cac.files import PathLike
from cac.limits import MAX_IMAGES

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif"}
    | {".tif", ".tiff", ".gif", ".bmp", ".ppm", ".pgm", ".pbm", ".jp2", ".svg"}
)
_UNREAD_SUFFIXES = (".cr2", ".cr3", ".nef", ".arw", ".dng", ".raf", ".psd", ".jxl")
# File systems allow 255 bytes; outputs add a level and a suffix.
_LONGEST_STEM_BYTES = 190
# Snakemake reads {name} and <name> in a path as placeholders, and cannot match a line break.
_PLACEHOLDER = re.compile(r"[{}\n]|<(?=[a-z][a-z0-9_]*>)")


def folded(name: str) -> str:
    """`name` without the differences of case and accent encoding that file systems ignore."""
    return unicodedata.normalize("NFC", name).casefold()


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", folded(path.stem))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def _is_image(path: Path) -> bool:
    hidden = path.name.startswith(".")
    return path.suffix.lower() in IMAGE_SUFFIXES and not hidden and not path.is_dir()


def _distinct_names(paths: list[Path]) -> list[str]:
    """Stems, or whole file names where stems would clash."""
    names = [path.stem.rstrip(". ") or path.name for path in paths]
    while True:
        uses = Counter(map(folded, names))
        longer = [p.name if uses[folded(n)] > 1 else n for p, n in zip(paths, names, strict=True)]
        if longer == names:
            return names
        names = longer


def name_images(paths: Iterable[Path]) -> dict[str, Path]:
    """Give each image its name, keeping their order."""
    paths = list(paths)
    named: dict[str, Path] = {}
    for name, path in zip(_distinct_names(paths), paths, strict=True):
        if re.search("[\ud800-\udfff]", name):
            raise CacError(
                f"{str(path)!a}: the name is not valid in this system's encoding. "
                "Set PYTHONUTF8=1, or rename the file."
            )
        if named.setdefault(name, path) != path:
            raise CacError(f"{path}: has the same name as {named[name]}. Rename one.")
    return named


def list_images(folder: PathLike) -> dict[str, Path]:
    """The images directly in `folder` by name, with 2 before 10. Hidden files are skipped."""
    folder = Path(folder)
    if not folder.is_dir():
        cause = "is a file, not a folder" if folder.exists() else "no such folder"
        raise CacError(f"{folder}: {cause}. Give the folder that holds the images.")
    paths = list(filter(_is_image, folder.iterdir()))
    if len(paths) > MAX_IMAGES:
        raise CacError(
            f"{folder}: has {len(paths):,} images, over the limit of {MAX_IMAGES:,}. Split it."
        )
    return name_images(sorted(paths, key=_natural))


def entry(folder: Path, name: str) -> Path | None:
    """The file or folder called `name` in any letter case, if `folder` has one."""
    found: Path | None = folder / name
    if not os.path.lexists(folder / name):
        found = min((path for path in folder.iterdir() if folded(path.name) == name), default=None)
    if found and not found.exists():
        raise CacError(
            f"{found}: is a link to {found.readlink()}, which is not there. Mount its drive, or "
            "remove the link."
        )
    return found


def overlooked(folder: Path) -> list[str]:
    """A note on each file that looks meant as an input, but is not read."""
    notes = []
    for path in sorted(folder.iterdir()):
        name = folded(path.name)
        meant = re.fullmatch(r"(seed|pair|config)s?\.(csv|ya?ml|txt|tsv|xlsx?|ods)(\.txt)?", name)
        if meant and name not in ("seeds.csv", "pairs.csv", "config.yaml", "config.yml"):
            proper = "config.yaml" if meant[1] == "config" else f"{meant[1]}s.csv"
            notes.append(f"{path} is not read. To use it, save it as {proper}.")
        elif name in ("mask", "scribble", "edit") and path.is_dir():
            notes.append(f"{path} is not read. To use it, rename it {name}s.")
        elif path.suffix.lower() in _UNREAD_SUFFIXES and not name.startswith("."):
            notes.append(f"{path} is not read. To use it, save it as JPEG or PNG.")
    return notes


def file_stem(*names: str, distinguish: bool = False) -> str:
    """`A--B` for a pair. A hash of the names ends it if it must be changed or told apart."""
    stem, changes = _PLACEHOLDER.subn("_", "--".join(names))
    if len(stem.encode()) <= _LONGEST_STEM_BYTES and not (distinguish or changes):
        return stem
    tag = hashlib.sha256("/".join(names).encode()).hexdigest()[:8]
    return f"{stem.encode()[: _LONGEST_STEM_BYTES - 9].decode(errors='ignore')}~{tag}"


def _without_zeros(name: str) -> str:
    """Spreadsheets turn the name 007 into 7."""
    return name.lstrip("0") if name.isdigit() else folded(name)


class NameIndex:
    """Finds the image that a user means, with or without its suffix, in any letter case."""

    def __init__(self, images: dict[str, Path]) -> None:
        self._images = images
        self._tiers: list[tuple[Callable[[str], str], dict[str, list[str]]]] = []
        for simplify in (str, folded, _without_zeros):
            for part in ("name", "stem"):
                matches = defaultdict(list)
                for name, path in images.items():
                    matches[simplify(getattr(path, part))].append(name)
                self._tiers.append((simplify, matches))

    def matches(self, typed: str) -> list[str]:
        """The names of the images that `typed` could mean, by the strictest reading that fits."""
        spellings = (typed, typed.removeprefix("'"), PureWindowsPath(typed).name)
        for spelling in spellings:
            for simplify, matches in self._tiers:
                if found := matches.get(simplify(spelling)):
                    return found
        return []

    def nearest(self, typed: str) -> str:
        """A sentence that offers the most similar file name, if any is similar."""
        files = {path.stem: path.name for path in self._images.values()}
        offer = suggestion(PureWindowsPath(typed).stem, files, likeness=0.5)
        return re.sub("'(.*)'", lambda stem: f"'{files[stem[1]]}'", offer, flags=re.DOTALL)

    def resolve(self, typed: str, place: object) -> str:
        """The name of the one image that `typed` means; errors start with `place`."""
        if not typed:
            raise CacError(f"{place}: names no image. Fill in the name, or remove the row.")
        found = self.matches(typed)
        if not found:
            raise CacError(
                f"{place}: there is no image '{typed}'. {self.nearest(typed)} "
                "Correct the name, or remove the row if that image is gone."
            )
        if len(found) > 1:
            files = " or ".join(f"'{self._images[name].name}'" for name in found)
            raise CacError(f"{place}: '{typed}' could be {files}. Use the whole file name.")
        return found[0]
