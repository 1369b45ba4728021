"""The tour's two widgets: choosing two photos, and playing a morph."""

import filecmp
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from IPython.display import FileLink, Pretty, display
from ipywidgets import FloatProgress

from cac.arrays import Pixels
from cac.errors import CacError
from cac.files import PathLike, write_file
from cac.imaging.resize import fit_within, size_of
from cac.io.encoders.png import encode_png
from cac.io.images import read_image
from cac.lazy import once
from cac.morphing.morph import Morph
from cac.outputs.formats import format_of
from cac.project.listing import IMAGE_SUFFIXES, file_stem
from cac.project.project import Project
from cac.settings.output import AnimationSettings
from cac.widgets.exports import free_paths, free_stem
from cac.widgets.folder_tool import ProjectTool
from cac.widgets.folders import recall_pair, remember_pair
from cac.widgets.miniature import shrunk
from cac.widgets.tool import Follower, Reply, action, view
from cac.widgets.wire import Picture

_PHOTO_SIDE = 800
_STILL_SIDE, _MOVING_SIDE = 1024, 600


class _Shown:
    """A morph, made when it is first needed, at each size that is played."""

    def __init__(self, make: Callable[[], Morph]) -> None:
        self._make = make

    @once
    def morph(self) -> Morph:
        return self._make()

    @once
    def sizes(self) -> list[Morph]:
        morph = self.morph
        return [morph.resized(fit_within(morph.size, side)) for side in (_STILL_SIDE, _MOVING_SIDE)]


class PhotoPicker(ProjectTool):
    """Choose two photos from a folder, or upload them into it. The choice is remembered.

    With no folder it offers the demo's images. Keyword settings override the folder's.
    """

    SCRIPT = "picker.js"

    def __init__(self, folder: PathLike | None = None, **settings: Any) -> None:
        self._chosen = ["", ""]
        self._arriving = [bytearray(), bytearray()]
        super().__init__(folder, settings)

    def _take(self, project: Project) -> None:
        self.project, names = project, project.names or [""]
        usual = recall_pair(project) or (names[0], names[1 % len(names)])
        self._use([n if n in project.images else usual[k] for k, n in enumerate(self._chosen)])

    def _use(self, chosen: list[str]) -> None:
        self._chosen, project = chosen, self.project
        self.shown = _Shown(lambda: project.morph(self._name(0), self._name(1)))

    def _name(self, side: int) -> str:
        if not self._chosen[side]:
            raise CacError(f"{self.project.path}: holds no images yet. Upload two.")
        return self._chosen[side]

    @property
    def first(self) -> Pixels:
        """The photo that the morph starts from."""
        return self.project.image(self._name(0))

    @property
    def second(self) -> Pixels:
        """The photo that the morph ends on."""
        return self.project.image(self._name(1))

    @property
    def morph(self) -> Morph:
        """The morph of the two, with the seeds, edits and settings that the folder now has."""
        if self.check_files():
            self.reload()
        if self._trouble:
            raise CacError(self._trouble)
        return self.shown.morph

    def save(self, path: PathLike, **settings: Any) -> FileLink | Pretty:
        """As `Morph.save`, with the folder's settings, and numbered where the name is taken."""
        morph, wanted = self.morph, Path(path)
        is_folder = format_of(path) == "folder"
        stem, suffix = (wanted.name, "") if is_folder else (wanted.stem, wanted.suffix)
        (free,) = free_paths(wanted.parent, stem, suffix)
        given = self.project.config.given(AnimationSettings)
        if settings.keys() & {"frames", "duration"}:
            given = {name: given[name] for name in given.keys() - {"frames", "duration"}}
        display(bar := FloatProgress(max=1, description="Saving"))
        try:
            files = morph.save(
                f"{free}{'/' * is_folder}",
                progress=lambda done, total: setattr(bar, "value", done / total),
                **given | settings,
            )
        finally:
            bar.layout.display = "none"
        if is_folder:
            return Pretty(f"{len(files)} files are in {free.absolute()}")
        earlier = (p for p in free.parent.iterdir() if p != free and p.name.startswith(stem))
        if same := next((p for p in earlier if filecmp.cmp(p, free, shallow=False)), None):
            free.unlink()
        return FileLink(same or free)

    def describe(self) -> Reply:
        checksums = [self.project.folder.image_checksum(name) for name in self._chosen if name]
        return super().describe() | {
            "names": self.project.names,
            "chosen": self._chosen,
            "subject": str((self._chosen, checksums)),
        }

    @action
    def choose(self, side: int, name: str) -> None:
        """Make the photo of this name the first (0) or the second (1)."""
        chosen = list(self._chosen)
        chosen[side] = self.project.folder.index.resolve(name, self.project.path)
        self._use(chosen)
        remember_pair(self.project, chosen)

    @view
    def upload(self, side: int, offset: int, content: bytes) -> None:
        """Take one piece of a file. Jupyter's server refuses messages as large as a photo."""
        self._arriving[side][offset:] = content

    @action
    def finish_upload(self, side: int, name: str) -> None:
        """Put the file whose pieces have arrived into the folder, and choose it."""
        content, self._arriving[side] = bytes(self._arriving[side]), bytearray()
        image, sent = read_image(content, name=name), PureWindowsPath(name)
        if (suffix := sent.suffix).lower() not in IMAGE_SUFFIXES:
            content, suffix = encode_png(image), ".png"
        self._read_folder()
        present = self.project.images.values()
        alike = (path for path in present if path.stat().st_size == len(content))
        path = next((path for path in alike if path.read_bytes() == content), None)
        if path is None:
            stem = file_stem(sent.stem.lstrip(".") or "photo")
            path = self._path / (free_stem(stem, {p.stem for p in self._path.iterdir()}) + suffix)
            write_file(path, content)
            self._read_folder()
        self.choose(side, next(name for name, own in self.project.images.items() if own == path))

    @view
    def photo(self, side: int) -> Reply:
        """One of the two, small."""
        image = self.project.image(self._name(side))
        return {"picture": Picture(shrunk(image, _PHOTO_SIDE)), "size": size_of(image)}


class Player(Follower):
    """Scrub and play a morph, or whichever one a `PhotoPicker` has."""

    SCRIPT = "player.js"

    def __init__(self, morph: Morph | PhotoPicker) -> None:
        self._own = morph if isinstance(morph, PhotoPicker) else _Shown(lambda: morph)
        super().__init__(morph if isinstance(morph, PhotoPicker) else None)

    @view
    def frame(self, t: float, moving: bool = False) -> Reply:
        """The frame at `t`, and the object's outlines on it."""
        shown = self._own.shown if isinstance(self._own, PhotoPicker) else self._own
        return {
            "picture": Picture(shown.sizes[moving].frame(t)),
            "outlines": shown.morph.outlines(t),
            "size": shown.morph.size,
        }
