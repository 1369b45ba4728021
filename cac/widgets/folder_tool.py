"""Tools that show one image or one pair of a folder at a time, and those that edit them."""

from typing import Any, Generic, TypeVar

from cac.errors import CacError, suggestion
from cac.io.files import PathLike
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.project import Project
from cac.widgets.folders import folder_or_demo, folder_settings
from cac.widgets.history import History
from cac.widgets.tool import Reply, Tool, action, explain, view

Names = tuple[str, ...]
Edit = TypeVar("Edit", OutlineEdit, PairEdit)


def open_project(folder: PathLike | None, settings: dict[str, Any]) -> Project:
    """The project of `folder`, or of the demo, with the settings that its next run will have."""
    path = folder_or_demo(folder)
    project = Project(path, **folder_settings(path, settings))
    if not project.names:
        raise CacError(f"{path}: holds no images. Set FOLDER to the folder of your photos.")
    return project


def pairs_of(project: Project) -> list[Names]:
    """The pairs that a run morphs."""
    if not project.pairs:
        raise CacError(f"{project.path}: has no pair to morph. Add a second image.")
    return [tuple(pair) for pair in project.pairs]


def label(names: Names) -> str:
    """What an image or a pair is called on screen."""
    return " → ".join(names)


class FolderTool(Tool):
    """A tool that steps through `subjects`: images or pairs, each a tuple of names."""

    def __init__(self, project: Project, subjects: list[Names]) -> None:
        self.project, self.subjects = project, subjects
        self._open(subjects[0])
        super().__init__()

    def _load(self) -> None:
        """Forget what was computed: another subject is open, or its files have changed."""

    def _open(self, names: Names) -> None:
        self.names = names
        self._look_at_files()
        self._load()

    def _look_at_files(self) -> None:
        self._seen, self._notice = self._file_times(), "\n".join(self._notes())

    def _file_times(self) -> list[int | None]:
        paths = [self.project.images[name] for name in self.names]
        paths += [self.project.folder.edit_path(*names) for names in (*zip(self.names), self.names)]
        return [path.stat().st_ctime_ns if path.exists() else None for path in paths]

    def _notes(self) -> list[str]:
        """What the user should know about the edits of this subject, such as a stale one."""
        folder, notes = self.project.folder, []
        orphans = folder.orphaned_edits()
        for names in dict.fromkeys([*zip(self.names), self.names]):
            read: Any = self.project.pair_edit if len(names) > 1 else self.project.outline_edit
            try:
                read(*names)
                notes.append(orphans.get(folder.edit_path(*names), ""))
            except (CacError, OSError) as error:
                notes.append(explain(error))
        return list(filter(None, notes))

    @action
    def go_to(self, *names: str, index: int | None = None) -> None:
        """Show the image or pair with these names, or else the one at `index`."""
        chosen = names if index is None else self.subjects[index]
        for name in chosen:
            if name not in self.project.images:
                raise CacError(
                    f"There is no image '{name}'. {suggestion(name, self.project.names)}"
                )
        if len(chosen) != len(self.names):
            raise CacError(f"This tool opens {len(self.names)} name(s), not {len(chosen)}.")
        if chosen not in self.subjects:
            self.subjects.append(chosen)
        self._open(chosen)

    @view
    def check_files(self) -> bool:
        return self._seen != self._file_times()

    @action
    def reload(self) -> None:
        """Read the open subject's images and edits again."""
        self._open(self.names)

    @view
    def labels(self) -> list[str]:
        """What each subject is called. Thousands of pairs are too many to send with each state."""
        return list(map(label, self.subjects))

    def describe(self) -> Reply:
        return {
            "index": self.subjects.index(self.names),
            "count": len(self.subjects),
            "names": self.names,
            "files": str(self._seen),
            "notice": self._notice,
        }


class Editor(FolderTool, Generic[Edit]):
    """A tool that keeps an edit, with its history, for every subject that has been opened."""

    KIND: type[Edit]

    def __init__(self, project: Project, subjects: list[Names]) -> None:
        self._histories: dict[Names, History[Edit]] = {}
        self._made_on: dict[Names, list[str]] = {}
        super().__init__(project, subjects)

    def _saved_edit(self) -> Edit:
        raise NotImplementedError

    def _checksums(self, names: Names) -> list[str]:
        return list(map(self.project.folder.image_checksum, names))

    def _open(self, names: Names) -> None:
        checksums = self._checksums(names)
        self.names = names
        try:
            saved = self._saved_edit().model_copy(update={"checksums": ()})
        except CacError:  # the notice names the damaged file, and saving replaces it
            saved = self.KIND()
        history = self._histories.get(names)
        if history is None or self._made_on[names] != checksums:
            self._histories[names], self._made_on[names] = History(saved), checksums
        else:
            history.reload(saved)
        super()._open(names)

    @property
    def draft(self) -> Edit:
        """The open subject's edit, saved or not."""
        return self._histories[self.names].value

    def _change(self, **fields: Any) -> None:
        self._histories[self.names].push(self._changed(**fields))

    def _changed(self, **fields: Any) -> Edit:
        return self.KIND.model_validate(dict(self.draft) | fields)

    @action
    def reset(self) -> None:
        """Drop every correction of the open subject, as a step that can be undone."""
        self._histories[self.names].push(self.KIND())

    @action
    def undo(self) -> None:
        """Take back the last change."""
        self._histories[self.names].undo()

    @action
    def redo(self) -> None:
        """Make an undone change again."""
        self._histories[self.names].redo()

    def _check(self, names: Names, edit: Edit) -> None:
        """Raise the error that a run would meet with this edit."""

    @action
    def save(self) -> None:
        """Write every unsaved edit into the folder, where the next run finds it."""
        for names, history in self._histories.items():
            if history.unsaved:
                if self._checksums(names) != self._made_on[names]:
                    raise CacError(
                        f"{label(names)}: the image was replaced after this edit was made, so "
                        "the edit is not saved. Open it again to start afresh."
                    )
                self._check(names, history.value)
                self.project.save_edit(history.value, *names)
                history.saved = history.value
                self._look_at_files()

    def describe(self) -> Reply:
        return super().describe() | {
            "edit": self.draft.model_dump(mode="json"),
            "edited": self.draft != self.KIND(),
            "history": self._histories[self.names].describe(),
            "unsaved": [label(names) for names, each in self._histories.items() if each.unsaved],
        }
