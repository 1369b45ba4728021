"""Tools that keep a draft, with its history, for every subject, and those that save them."""

from typing import Any, Generic, TypeVar

from cac.errors import CacError
from cac.files import PathLike
from cac.project.edits import OutlineEdit, PairEdit
from cac.widgets.folder_tool import FolderTool
from cac.widgets.history import History, Value, merged
from cac.widgets.names import Names, label
from cac.widgets.tool import Reply, action, explain

Edit = TypeVar("Edit", OutlineEdit, PairEdit)


class Drafter(FolderTool, Generic[Value]):
    """A draft belongs to its images' contents, so one that is replaced starts afresh."""

    def __init__(self, folder: PathLike | None, settings: dict[str, Any]) -> None:
        self._histories: dict[tuple[Names, Names], History[Value]] = {}
        super().__init__(folder, settings)

    def _blank(self) -> Value:
        raise NotImplementedError

    @property
    def _history(self) -> History[Value]:
        return self._histories.setdefault((self.names, self._opened_on), History(self._blank()))

    @property
    def draft(self) -> Value:
        """The open subject's corrections, saved or not."""
        return self._history.value

    @action
    def reset(self) -> None:
        """Drop every correction of the open subject, as a step that can be undone."""
        self._history.push(self._blank())

    @action
    def undo(self) -> None:
        """Take back the last change."""
        self._history.undo()

    @action
    def redo(self) -> None:
        """Make an undone change again."""
        self._history.redo()

    def describe(self) -> Reply:
        edited = self.draft != self._blank()
        return super().describe() | {"edited": edited, "history": self._history.describe()}


class Editor(Drafter[Value]):
    """Each draft is saved by itself, and joined with what other notebooks have saved meanwhile."""

    def _saved(self, names: Names) -> Value:
        raise NotImplementedError

    def _write(self, names: Names, draft: Value) -> None:
        raise NotImplementedError

    def _merged(self, base: Value, mine: Value, theirs: Value) -> tuple[Value, bool]:
        raise NotImplementedError

    def _open(self, names: Names) -> None:
        saved = self._saved(names)
        history = self._histories.setdefault((names, self._checksums(names)), History(saved))
        history.reload(saved, self._merged)
        super()._open(names)

    def _save_one(self, names: Names, made_on: Names, history: History[Value]) -> None:
        if (now := self._checksums(names)) != made_on:
            history.push(history.saved)
            raise CacError(
                f"its image {'was replaced' if all(now) else 'is gone'}. If you put it back, "
                "Undo there brings back the edit."
            )
        history.reload(self._saved(names), self._merged)
        if history.contested:
            history.contested = False
            raise CacError(
                "another notebook has saved a different edit. Undo shows that one, and "
                "saving again replaces it."
            )
        self._write(names, history.value)
        history.saved = history.value

    @action
    def save(self) -> None:
        """Write every unsaved edit into the folder, where the next run finds it."""
        up_to_date, problems = not self.check_files(), []
        for (names, made_on), history in self._histories.items():
            try:
                if history.unsaved:
                    self._save_one(names, made_on, history)
            except (CacError, OSError) as error:
                problems.append(f"{label(names)} is not saved: {explain(error)}")
        if up_to_date:  # or else others' changes would pass for these
            self._stamp = self._current_stamp()
        self._review_edits()
        if problems:
            raise CacError("\n".join(problems))

    def describe(self) -> Reply:
        unsaved = (names for (names, _), each in self._histories.items() if each.unsaved)
        return super().describe() | {"unsaved": list(map(label, unsaved))}


class RecordEditor(Editor[Edit]):
    """An editor of outlines or of pairs."""

    KIND: type[Edit]

    def _blank(self) -> Edit:
        return self.KIND()

    def _stored(self, *names: str) -> Edit:
        raise NotImplementedError

    def _saved(self, names: Names) -> Edit:
        try:
            return self._stored(*names).model_copy(update={"checksums": ()})
        except CacError:  # the notice names the damaged file, and saving replaces it
            return self.KIND()

    def _write(self, names: Names, draft: Edit) -> None:
        self.project.save_edit(draft, *names)

    def _merged(self, base: Edit, mine: Edit, theirs: Edit) -> tuple[Edit, bool]:
        fields, contested = merged(dict(base), dict(mine), dict(theirs), ("strokes", "pins"))
        return self.KIND.model_validate(fields), contested

    def _change(self, **fields: Any) -> None:
        self._history.push(self._changed(**fields))

    def _changed(self, **fields: Any) -> Edit:
        return self.KIND.model_validate(dict(self.draft) | fields)

    def describe(self) -> Reply:
        return super().describe() | {"edit": self.draft.model_dump(mode="json")}
