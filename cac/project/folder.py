"""A user's folder: what it holds, and what that asks of each stage. No outline is made here."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cac.errors import CacError, naming, suggestion
from cac.files import PathLike
from cac.io.landmarks import Marks
from cac.lazy import once
from cac.morphing.recipes import Recipe
from cac.project.blends import folder_recipes
from cac.project.config import folder_config
from cac.project.edit_store import EditStore
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.landmarks import folder_landmarks, landmark_files
from cac.project.listing import NameIndex, entry, list_images, overlooked
from cac.project.objects import objects_in
from cac.project.old_shifts import earlier_vertices
from cac.project.pairs import AVERAGE, PAIRINGS, Pair, Timing, arrange_pairs, read_pair_table
from cac.project.seeds import SeedFiles, companion_files, read_seed_table
from cac.project.sources import Sources, digest
from cac.settings.output import OutputSettings
from cac.threads import parallel_map


class Folder:
    """The images of a folder with their seeds, pairs, edits and settings.

    Keyword settings override the folder's own `config.yaml`.
    """

    def __init__(self, folder: PathLike, /, **settings: Any) -> None:
        self.path, self.sources = Path(folder), Sources()
        self._photos = list_images(folder)
        self.config = folder_config(self.path, settings)
        self._unread: list[str] = []
        self.images: dict[str, Path] = {}
        """Each photo by name, or by the names of its several objects: NAME-1, NAME-2."""
        self._found: dict[str, SeedFiles] = {}
        self._numbers: dict[str, str] = {}
        self._edits = entry(self.path, "edits") or self.path / "edits"
        self._name_objects()
        self.names = list(self.images)
        files = {
            name: path.with_stem(path.stem + self._numbers[name])
            for name, path in self.images.items()
        }
        self.index = NameIndex(files)
        stored = {name: path.name for name, path in files.items()}, self.image_checksum
        self._outlines = EditStore(OutlineEdit, self._edits / "outlines", *stored)
        self._pairs = EditStore(PairEdit, self._edits / "pairs", *stored)

    def _name_objects(self) -> None:
        found = {name: [SeedFiles()] for name in self._photos}
        if self.config.objects != "one":
            given = self._given_seeds(NameIndex(self._photos), found)[0]
            # A photo that was corrected as a whole stays the one object that the user meant.
            files = {name: path.name for name, path in self._photos.items()}
            edits = EditStore(
                OutlineEdit,
                self._edits / "outlines",
                files,
                lambda n: self.checksum(self._photos[n]),
            )
            sought = [name for name in given if len(given[name]) > 1 or not edits.has(name)]
            seeds = parallel_map(
                lambda n: objects_in(self._photos[n], given[n], self.config), sought
            )
            found |= zip(sought, seeds, strict=True)
        for photo, objects in found.items():
            for count, seed in enumerate(objects, 1):
                number = f"-{count}" if len(objects) > 1 else ""
                name, path = photo + number, self._photos[photo]
                if self.images.setdefault(name, path) != path:
                    raise CacError(
                        f"{path}: '{name}' would also name {self.images[name].name}, or one of its "
                        "objects. Rename one of the two files."
                    )
                self._numbers[name] = number
                if number:
                    self._found[name] = seed

    def checksum(self, path: Path) -> str:
        """The SHA-256 of one of the folder's files."""
        return self.sources.checksum(path)

    def image_checksum(self, name: str) -> str:
        """The photo's checksum, the object's number if it has one, and any size it is drawn at."""
        drawn = f"@{size}" if (size := self.drawn_size(name)) else ""
        return self.checksum(self.images[name]) + self._numbers[name] + drawn

    def drawn_size(self, name: str) -> tuple[int, int] | int | None:
        """The size that an SVG is drawn to fit, which is the output's."""
        return self.config.size if self.images[name].suffix.lower() == ".svg" else None

    def _given_seeds(
        self, index: NameIndex, names: Iterable[str], others: NameIndex | None = None
    ) -> tuple[dict[str, list[SeedFiles]], list[str]]:
        """What the user gave these images, and a note on each file that belongs to no other either.

        With no `others`, it is not yet known what else there is.
        """

        def resolve(typed: str, place: str) -> str | None:
            elsewhere = not index.matches(typed) and (others is None or others.matches(typed))
            return None if elsewhere else index.resolve(typed, place)

        table, several = entry(self.path, "seeds.csv"), self.config.objects != "one"
        rows = read_seed_table(table, resolve, several=several) if table else {}
        masks, spare_masks = companion_files(self.path, "masks", index)
        scribbles, spare_scribbles = companion_files(self.path, "scribbles", index)
        seeds = {
            name: [
                replace(row, mask=masks.get(name), scribbles=scribbles.get(name))
                for row in rows.get(name) or [SeedFiles()]
            ]
            for name in names
        }
        return seeds, [
            f"{path} belongs to no image and is not used. {index.nearest(path.name)}"
            for path in spare_masks + spare_scribbles
            if not (others and others.matches(path.stem))
        ]

    @once
    def seeds(self) -> dict[str, SeedFiles]:
        """The seeds of every image. A seed under an object's own name replaces its photo's."""
        given, notes = self._given_seeds(self.index, self.names, NameIndex(self._photos))
        self._unread += notes + overlooked(self.path)
        seeds = {name: rows[-1] for name, rows in given.items()}
        for name, found in self._found.items():
            own = seeds[name]
            if not (own.box or own.circle or own.mask):
                seeds[name] = replace(found, scribbles=own.scribbles or found.scribbles)
        return seeds

    @once
    def landmarks(self) -> dict[str, Marks]:
        """The landmarks of each image that has some."""
        marks, notes = folder_landmarks(landmark_files(self.path), self.path, self.index)
        self._unread += notes
        return marks

    @once
    def recipes(self) -> list[Recipe]:
        """The blends that `blends.csv` and the settings ask for."""
        return folder_recipes(self.path, self.index, self.config)

    @once
    def ingredients(self) -> list[str]:
        """What the blends draw on: images, `AVERAGE`, and each subfolder's average as `NAME/`."""
        return list(dict.fromkeys(name for recipe in self.recipes for name in recipe.ingredients))

    def review(self) -> list[str]:
        """Read every seed now, and return a note on each file that is meant as input but unused."""
        _ = self.seeds, self.landmarks
        return self._unread + list(self.orphaned_edits().values())

    def orphaned_edits(self) -> dict[Path, str]:
        """A note on each edit that belongs to no image."""
        return {
            path: f"{path} belongs to no image, and is not applied: the one that it was made for "
            "is gone, or has since been replaced. Make the edit again, or delete the file."
            for path in self._outlines.orphans() + self._pairs.orphans()
        }

    def input_files(self) -> list[Path]:
        """Every file of the folder that a result can depend on."""
        drawn = (path for seed in self.seeds.values() for path in (seed.mask, seed.scribbles))
        tables = (entry(self.path, name) for name in ("seeds.csv", "pairs.csv", "blends.csv"))
        edits = sorted((self.path / "edits").glob("*/*.json"))
        return [
            *self._photos.values(),
            *filter(None, (*drawn, *tables)),
            *edits,
            *landmark_files(self.path),
        ]

    @once
    def _pair_rows(self) -> list[tuple[Pair, Timing]]:
        pairing = self.config.pairs
        if pairing not in PAIRINGS:
            if not Path(pairing).is_file():
                raise CacError(
                    f"pairs: {pairing} is no file, nor one of {', '.join(PAIRINGS)}. "
                    + suggestion(Path(pairing).name, PAIRINGS)
                )
            return read_pair_table(Path(pairing), self.index)
        if pairing == "auto" and (table := entry(self.path, "pairs.csv")):
            return read_pair_table(table, self.index)
        return []

    def pairs_among(self, names: Sequence[str]) -> list[Pair]:
        """The pairs that the `pairs` setting makes of the images in this order."""
        return [pair for pair, _ in self._pair_rows] or arrange_pairs(names, self.config.pairs)

    @once
    def timings(self) -> dict[tuple[str, ...], Timing]:
        """The duration, hold and easing of each pair that has any of its own."""
        return {pair: timing for pair, timing in self._pair_rows if timing}

    def saving(self, pair: tuple[str, ...]) -> OutputSettings:
        """The settings that a pair is saved with."""
        with naming(" into ".join(pair)):
            return OutputSettings.parse(
                self.config.given(OutputSettings) | self.timings.get(pair, {})
            )

    @once
    def warp_target(self) -> str | None:
        """The name that the `warp_to` setting means."""
        typed = self.config.warp_to
        if typed is None or typed.casefold() == AVERAGE:
            return typed and AVERAGE
        return self.index.resolve(typed, "warp_to")

    @once
    def has_average(self) -> bool:
        """Whether the settings call for the mean object, which is then known as `AVERAGE`."""
        config = self.config
        if not (config.average or AVERAGE in (config.pairs, self.warp_target, *self.ingredients)):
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
        return (self._pairs if len(names) > 1 else self._outlines).path(*names)

    def outline_edit(self, name: str) -> OutlineEdit:
        """The image's saved edit. It is empty if there is none for the image as it now is."""
        return self._outlines.load(name) or OutlineEdit()

    def pair_edit(self, source: str, target: str) -> PairEdit:
        """The pair's saved edit, or else that of the reverse pair, turned round."""
        if source not in self.images or target not in self.images:
            return PairEdit()
        if edit := self._pairs.load(source, target):
            return self._counted(edit, target)
        return self._counted(self._pairs.load(target, source) or PairEdit(), source).reversed()

    def _counted(self, edit: PairEdit, target: str) -> PairEdit:
        """A stored edit, whose shift says what it is out of even if it is of version 1."""
        if edit.shift is None or edit.vertices:
            return edit
        photo, output = self.checksum(self.images[target]), Path(self.config.output)
        usual = earlier_vertices(self.path, output, photo, self._pairs.saved_at(edit))
        return edit.counted(self.vertex_count(target, usual))

    def vertex_count(self, name: str, usual: int | None = None) -> int:
        """How many vertices the image's cage has with its saved edit, or else `usual`ly."""
        usual = usual or self.config.vertices
        with suppress(CacError):
            edit = self.outline_edit(name)
            return len(edit.cage or ()) or edit.vertices or usual
        return usual

    def edit_digest(self, *names: str) -> str:
        """A hash of the saved edit of one image, or of a pair."""
        try:
            edit = self.pair_edit(*names) if len(names) > 1 else self.outline_edit(*names)
        except CacError:  # whatever applies it meets the same error, and fails alone
            return "damaged"
        return digest(edit.model_dump(exclude={"checksums"}, exclude_defaults=True))

    def outline_inputs(self, name: str) -> dict[str, Any]:
        """All that an image's outline depends on, but for the settings."""
        seed, models = self.seeds[name], Path(self.config.models) if self.config.models else None
        files = {"photo": self.images[name], "mask": seed.mask, "scribbles": seed.scribbles}
        inputs: dict[str, Any] = {
            key: self.checksum(path) for key, path in (files | {"models": models}).items() if path
        }
        inputs |= {"seed": (seed.box, seed.circle, seed.piece), "edit": self.edit_digest(name)}
        if size := self.drawn_size(name):
            inputs["drawn"] = size
        if marks := self.landmarks.get(name):
            inputs["landmarks"] = digest(marks.stored.tolist(), marks.upwards)
        return inputs

    def save_edit(self, edit: OutlineEdit | PairEdit, *names: str) -> Path:
        """Store the edit of one image, or of a pair, for the images as they now are."""
        if isinstance(edit, PairEdit):
            return self._pairs.save(edit.counted(self.vertex_count(names[-1])), *names)
        # A shift of version 1 is out of the count that this edit may be about to change.
        self._pairs.amend(names[0], lambda pair: self._counted(pair, names[0]))
        return self._outlines.save(edit, *names)
