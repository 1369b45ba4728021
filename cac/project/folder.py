"""A user's folder: what it holds, and what that asks of each stage. No pixels are read here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from cac.errors import CacError, suggestion
from cac.io.files import PathLike, checksum
from cac.project.config import folder_config
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.listing import NameIndex, entry, file_stem, list_images, overlooked
from cac.project.pairs import AVERAGE, PAIRINGS, Pair, arrange_pairs, read_pair_table
from cac.project.seeds import SeedFiles, companion_files, read_seed_table

Edit = TypeVar("Edit", OutlineEdit, PairEdit)


class Folder:
    """The images of a folder with their seeds, pairs, edits and settings.

    Keyword settings override the folder's own `config.yaml`.
    """

    def __init__(self, folder: PathLike, /, **settings: Any) -> None:
        self.images = list_images(folder)
        self.path = Path(folder)
        self.names = list(self.images)
        self.config = folder_config(self.path, settings)
        self.notes: dict[Path | str, str] = {}
        """Things that the user should know, such as an edit that no longer applies."""
        self._index = NameIndex(self.images)

    def checksum(self, path: Path) -> str:
        """The SHA-256 of one of the folder's files."""
        return checksum(path)

    @cached_property
    def seeds(self) -> dict[str, SeedFiles]:
        """The seeds of every image."""
        table = entry(self.path, "seeds.csv")
        rows = read_seed_table(table, self._index) if table else {}
        masks, spare_masks = companion_files(self.path, "masks", self._index)
        scribbles, spare_scribbles = companion_files(self.path, "scribbles", self._index)
        self.notes |= {note: note for note in spare_masks + spare_scribbles + overlooked(self.path)}
        return {
            name: replace(
                rows.get(name, SeedFiles()), mask=masks.get(name), scribbles=scribbles.get(name)
            )
            for name in self.names
        }

    def review(self) -> list[str]:
        """Read every seed and outline edit now, and return the notes on them."""
        for name in self.seeds:
            with suppress(CacError):  # a damaged edit is its own image's error
                self.outline_edit(name)
        return list(self.notes.values())

    def input_files(self) -> list[Path]:
        """Every file of the folder that a result can depend on."""
        drawn = (path for seed in self.seeds.values() for path in (seed.mask, seed.scribbles))
        tables = (entry(self.path, name) for name in ("seeds.csv", "pairs.csv"))
        edits = sorted((self.path / "edits").glob("*/*.json"))
        return [*self.images.values(), *filter(None, (*drawn, *tables)), *edits]

    def pairs_among(self, names: Sequence[str]) -> list[Pair]:
        """The pairs that the `pairs` setting makes of the images in this order."""
        pairing = self.config.pairs
        if pairing not in PAIRINGS:
            if not Path(pairing).is_file():
                raise CacError(
                    f"pairs: {pairing} is no file, nor one of {', '.join(PAIRINGS)}. "
                    + suggestion(Path(pairing).name, PAIRINGS)
                )
            return read_pair_table(Path(pairing), self._index)
        if pairing == "auto" and (table := entry(self.path, "pairs.csv")):
            return read_pair_table(table, self._index)
        return arrange_pairs(names, pairing)

    @cached_property
    def warp_target(self) -> str | None:
        """The name that the `warp_to` setting means."""
        typed = self.config.warp_to
        if typed is None or typed.casefold() == AVERAGE:
            return typed and AVERAGE
        return self._index.resolve(typed, "warp_to")

    @cached_property
    def has_average(self) -> bool:
        """Whether the settings call for the mean object, which is then known as `AVERAGE`."""
        config = self.config
        if not (config.average or AVERAGE in (config.pairs, self.warp_target)):
            return False
        if AVERAGE in self.images:
            raise CacError(f"{self.images[AVERAGE]}: has the name of the mean object. Rename it.")
        if config.weights and len(config.weights) != len(self.names):
            raise CacError(
                f"{self.path}: has {len(self.names)} images, but there are {len(config.weights)} "
                "weights. Give one for each."
            )
        return True

    def edit_path(self, *names: str) -> Path:
        """Where the edit of one image, or of a pair, is stored."""
        files = [self.images[name].name for name in names]
        stem = file_stem(*files, distinguish=len(files) > 1 and "--" in "".join(files))
        return self.path / "edits" / ("pairs" if len(files) > 1 else "outlines") / f"{stem}.json"

    def _checksums(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.checksum(self.images[name]) for name in names)

    def _stored_edit(self, kind: type[Edit], *names: str) -> Edit | None:
        path = self.edit_path(*names)
        self.notes.pop(path, None)
        if not path.exists():
            return None
        edit = kind.load(path)
        if edit.checksums == self._checksums(names):
            return edit
        self.notes[path] = (
            f"{path} was made for an image that has since been replaced, so it is not applied. "
            "Make the edit again, or delete the file."
        )
        return None

    def outline_edit(self, name: str) -> OutlineEdit:
        """The image's saved edit. It is empty if there is none for the image as it now is."""
        return self._stored_edit(OutlineEdit, name) or OutlineEdit()

    def pair_edit(self, source: str, target: str) -> PairEdit:
        """The pair's saved edit, or else that of the reverse pair, turned round."""
        if source not in self.images or target not in self.images:
            return PairEdit()
        if edit := self._stored_edit(PairEdit, source, target):
            return edit
        return (self._stored_edit(PairEdit, target, source) or PairEdit()).reversed()

    def save_edit(self, edit: OutlineEdit | PairEdit, *names: str) -> Path:
        """Store the edit of one image, or of a pair, for the images as they now are."""
        path = self.edit_path(*names)
        edit.model_copy(update={"checksums": self._checksums(names)}).save(path)
        self.notes.pop(path, None)
        return path
