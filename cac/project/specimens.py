"""The specimens of a folder, or of its subfolders: their names, outlines, groups and scales."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from cac.backbone.weights import backbone_identity
from cac.errors import CacError, naming
from cac.io.resolution import MM_AN_INCH, stored_scale
from cac.io.specimen_cache import Outlined, load_outlined, save_outlined
from cac.io.stills import encode_jpeg
from cac.lazy import once
from cac.limits import MAX_IMAGES
from cac.outputs.figures.previews import overlay
from cac.project.config import folder_config
from cac.project.folder import Folder
from cac.project.listing import folded, list_images, name_images
from cac.project.project import Project
from cac.project.sources import code_version, digest
from cac.project.specimen_table import SpecimenTable, read_specimen_table, tables_in
from cac.segmentation.result import Segmentation
from cac.settings.models import RecogniseSettings
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import SpecimenSettings
from cac.shapes.specimen import Specimen, as_specimen
from cac.threads import parallel_map

_INPUT_FOLDERS = ("masks", "scribbles", "edits", "landmarks")
_RESULT_SIGNS = (".cac", "distances.csv")
_OVERLAY, _OVERLAY_OF_SEVERAL = 640, 1200  # pixels, roughly


def some_of(names: Collection[str], most: int = 5) -> str:
    """The first few, for a message."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(list(names)[:most]) + more


@dataclass(frozen=True, eq=False)
class Photo:
    """One image file, and its objects."""

    project: Project
    subfolder: str
    stem: str
    """Unique within its folder."""
    names: dict[str, str]
    """Each object's name in the comparison, and in `project`."""

    @property
    def path(self) -> Path:
        """Where it is."""
        return self.project.images[next(iter(self.names.values()))]

    @property
    def label(self) -> str:
        """Its path from the folder that is compared."""
        return Path(self.subfolder, self.path.name).as_posix()

    @once
    def key(self) -> str:
        """A hash of all that its outlines depend on."""
        config, folder = self.project.config, self.project.folder
        return digest(
            [folder.outline_inputs(name) for name in self.names.values()],
            str(config.values(SegmentSettings, RecogniseSettings)),
            (config.compare_by, backbone_identity(config.backbone), code_version()),
        )

    def outlined(self) -> tuple[Outlined | None, dict[str, str]]:
        """The specimens that could be outlined, and the error of each of the others."""
        union: Segmentation | None = None
        joining = threading.Lock()

        def outline(name: str) -> tuple[Specimen, str] | CacError:
            nonlocal union
            try:
                found = self.project.segmentation(self.names[name])
                with naming(self.path):
                    specimen = as_specimen(found, self.project.config.compare_by)
            except CacError as error:
                return error
            x0, y0, x1, y1 = specimen.box
            with joining:
                if len(self.names) == 1:
                    union = found
                else:  # among several, the numbers show which are doubtful
                    union = union or replace(found, matte=np.zeros_like(found.matte), confidence=1)
                    shown = union.matte[y0:y1, x0:x1]
                    np.maximum(shown, found.matte[y0:y1, x0:x1], out=shown)
            return specimen, f"The outline is doubtful. {found.doubt}".strip() * found.doubtful

        first, *others = self.names  # the first leaves the photo read and keyed for the others
        outcomes = [outline(first), *parallel_map(outline, others)]
        specimens, doubts, failures = {}, {}, {}
        for name, outcome in zip(self.names, outcomes, strict=True):
            if isinstance(outcome, CacError):
                failures[name] = str(outcome)
            else:
                specimens[name], doubts[name] = outcome
        if union is None:
            return None, failures
        side, wanted = (
            max(union.mask.shape),
            _OVERLAY_OF_SEVERAL if len(specimens) > 1 else _OVERLAY,
        )
        picture = overlay(
            union, -(-side // max(round(side / wanted), 1))
        )  # a whole factor is quick
        return Outlined(specimens, doubts, encode_jpeg(picture, 92), union.mask.shape[1]), failures


def group_folders(folder: Path) -> list[Path]:
    """The subfolders that hold images, and are neither seeds nor results."""
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: folded(path.name))
        if path.is_dir() and not path.name.startswith((".", "__MACOSX"))
        if folded(path.name) not in _INPUT_FOLDERS
        if not any((path / sign).exists() for sign in _RESULT_SIGNS) and list_images(path)
    ]


class Specimens:
    """The objects of a project, or of the `inner` one of each subfolder; `only` those so named."""

    def __init__(
        self,
        project: Project,
        inner: Mapping[str, Project] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self.project, self.config = project, project.config
        self._projects = dict(inner or {"": project})
        self._notes: list[str] = []
        self.ahead: dict[str, Outlined | None] = {}
        """Photos that are outlined already, by their keys."""
        uses = Counter(folded(name) for each in self._projects.values() for name in each.names)
        if uses.total() > MAX_IMAGES:
            raise CacError(f"{project.path}: has over {MAX_IMAGES:,} specimens. Split it.")
        self.photos: list[Photo] = []
        for subfolder, each in self._projects.items():
            objects: dict[Path, dict[str, str]] = {}
            for name, path in each.images.items():
                unique = f"{subfolder}/{name}" if inner and uses[folded(name)] > 1 else name
                if only is None or unique in only:
                    objects.setdefault(path, {})[unique] = name
            stems = name_images(objects).items()
            self.photos += [Photo(each, subfolder, stem, objects[path]) for stem, path in stems]
        self.photo_of = {name: photo for photo in self.photos for name in photo.names}

    @classmethod
    def of_folder(cls, folder: Path, /, **settings: Any) -> Self:
        """Every object on a plain backdrop, unless `objects` is set.

        A folder with no images to compare stands for its subfolders.
        """
        loose, config = list_images(folder), folder_config(folder, settings)
        shared: dict[str, Any] = {"objects": "plain"} | config.given()
        del shared["images"]
        groups = group_folders(folder)
        if not groups or len(loose) > (len(groups) > 1):
            found = cls(Project(folder, **shared))
            unread = [f"{path.name}/" for path in groups]
        else:
            inner = {path.name: Project(path, **shared) for path in groups}
            found = cls(Project(Folder(folder, **shared | {"objects": "one"})), inner)
            unread = [path.name for path in loose.values()]
            unread += [f"{p.name}/{q.name}/" for p in groups for q in group_folders(p)]
            unread += [
                p.name for p in folder.iterdir() if folded(p.stem) in ("seeds", *_INPUT_FOLDERS)
            ]
        if unread:
            found._notes.append(
                f"{folder}: {some_of(unread)} went unread. Keep images and their seeds either all "
                "in the folder, or all in one subfolder for each group."
            )
        return found

    def check_enough(self, count: int, fewest: int = 2) -> None:
        """Refuse too few specimens: it takes two to compare, and one to measure."""
        if count < fewest:
            usable = "fewer than two usable images" if fewest > 1 else "no usable image"
            raise CacError(f"{self.project.path}: holds {usable}. Add more.")

    def key(self, failures: Mapping[str, str]) -> str:
        """A hash of all that a comparison depends on."""
        photos = [(photo.label, photo.key, list(photo.names)) for photo in self.photos]
        settings = str(self.config.values(SpecimenSettings))
        said = self.sources(), self.review(), failures
        return digest(photos, self.groups, self.scales, settings, said)

    def input_folders(self) -> set[Path]:
        """Where results would be taken for images or seeds."""
        folders = (each.path for each in (self.project, *self._projects.values()))
        return {(folder / name).resolve() for folder in folders for name in ("", *_INPUT_FOLDERS)}

    def input_files(self) -> list[Path]:
        """Every file that the comparison reads."""
        own = (path for each in self._projects.values() for path in each.input_files())
        return [*own, *tables_in(self.project.path, self.config)]

    @once
    def table(self) -> SpecimenTable | None:
        """The user's own, if there is one."""
        images = {name: photo.path for name, photo in self.photo_of.items()}
        return read_specimen_table(self.project.path, images, self.config) if images else None

    @once
    def groups(self) -> dict[str, str]:
        """The group of each specimen that has one."""
        if self.table and (self.config.group_by or len(self._projects) < 2):
            return self.table.groups
        return {name: photo.subfolder for name, photo in self.photo_of.items() if photo.subfolder}

    @once
    def _scales(self) -> dict[str, tuple[float, str]]:
        """Pixels to a millimetre, and what says so."""
        scales: dict[str, tuple[float, str]] = {}
        for photo in self.photos:
            if given := self.config.pixels_per_mm:
                scales |= dict.fromkeys(photo.names, (given, "the setting pixels_per_mm"))
            elif stored := stored_scale(photo.path):
                source = f"the files' resolution of {stored * MM_AN_INCH:.0f} dpi"
                scales |= dict.fromkeys(photo.names, (stored, source))
        if table := self.table:
            source = f"the column '{table.scale_column}' of {table.path.name}"
            scales |= {name: (scale, source) for name, scale in table.scales.items()}
        return scales

    @property
    def scales(self) -> dict[str, float]:
        """The pixels to a millimetre of each specimen that has a scale."""
        return {name: scale for name, (scale, _) in self._scales.items()}

    def sources(self) -> list[str]:
        """Sentences that say where the scales and the groups came from."""
        sources = dict.fromkeys(source for _, source in self._scales.values())
        said = [
            f"Sizes are in millimetres, by {some_of(sources)}."
            if sources
            else "Sizes are in pixels: no scale is known. Give pixels_per_mm for millimetres."
        ]
        if self.table and self.groups and self.groups is self.table.groups:
            said.append(
                f"Groups are the column '{self.table.group_column}' of {self.table.path.name}."
            )
        elif len(self._projects) > 1:
            said.append("Groups are the subfolders.")
        return said

    def review(self) -> list[str]:
        """Read every seed and table now, and return what the user should know of them."""
        notes = [note for each in self._projects.values() for note in each.review()]
        if (table := self.table) and not (self.groups or table.scales):
            notes.append(f"{table.path} is not used. Name its columns with group_by or scale_by.")
        for known, what in ((self.groups, "group"), (self._scales, "scale")):
            if known and (lacking := [name for name in self.photo_of if name not in known]):
                notes.append(f"There is no {what} for {some_of(lacking)}.")
        return self._notes + notes

    def outline(
        self, cache: Path | None = None, advance: Callable[[], object] = lambda: None
    ) -> tuple[dict[Photo, Outlined], dict[str, str]]:
        """What each photo holds, and the error of each specimen that is left out.

        `cache` is a folder that keeps the outlines of these photos, and of no others.
        """

        def outlined(photo: Photo) -> tuple[Outlined | None, dict[str, str]]:
            kept = cache and cache / f"{photo.key}.npz"
            found, failures = load_outlined(kept, photo.names) if kept else None, dict[str, str]()
            if not found:
                if early := self.ahead.get(photo.key):  # perhaps under another name
                    found = early._replace(
                        specimens=dict(zip(photo.names, early.specimens.values(), strict=True)),
                        doubts=dict(zip(photo.names, early.doubts.values(), strict=True)),
                    )
                else:
                    found, failures = photo.outlined()
                if kept and found and not failures:
                    save_outlined(kept, found)
            advance()
            return found, failures

        results = dict(zip(self.photos, parallel_map(outlined, self.photos), strict=True))
        wanted = {photo.key for photo in self.photos} if cache else set()
        for path in cache.glob("*.npz") if cache else ():
            if path.stem not in wanted:
                with suppress(OSError):
                    path.unlink()
        return (
            {photo: found for photo, (found, _) in results.items() if found},
            {name: error for _, errors in results.values() for name, error in errors.items()},
        )
