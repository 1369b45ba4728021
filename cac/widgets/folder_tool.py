"""Tools that follow a folder as it changes, and show one of its images or pairs at a time."""

import os
import time
from typing import Any, ClassVar

from cac.errors import CacError, suggestion
from cac.files import PathLike
from cac.project.project import Project
from cac.segmentation.result import DOUBTFUL_BELOW
from cac.widgets.folders import folder_or_demo, folder_settings, folder_stamp, recall_pair
from cac.widgets.names import Names, label, stubs
from cac.widgets.survey import Survey
from cac.widgets.tool import Reply, Tool, action, explain, view

_SURVEY_SECONDS = 0.3
_LISTED_LETTERS = 18


class ProjectTool(Tool):
    """A tool on a folder, or on the demo's, with the settings that its next run will have."""

    project: Project

    def __init__(self, folder: PathLike | None, settings: dict[str, Any]) -> None:
        self._path, self._given = folder_or_demo(folder), settings
        self._listing, self._trouble = 0, ""
        self._read_folder()
        super().__init__()

    def _current_stamp(self) -> str:
        return folder_stamp(self._path)

    def _read_folder(self) -> None:
        self._stamp = self._current_stamp()
        self._take(Project(self._path, **folder_settings(self._path, self._given)))
        self._listing += 1

    def _take(self, project: Project) -> None:
        """Go over to the folder as it now is, or raise the reason why not and change nothing."""
        if not project.names:
            raise CacError(f"{project.path}: holds no images. Set FOLDER to your photos' folder.")
        self.project = project

    def _notices(self) -> list[str]:
        """What the user should know about what is shown."""
        return [self._trouble]

    @view
    def check_files(self) -> bool:
        return self._stamp != self._current_stamp()

    @action
    def reload(self) -> None:
        """Read the folder's images, seeds, edits and settings again."""
        try:
            self._read_folder()
            self._trouble = ""
        except (CacError, OSError) as error:
            self._trouble = f"This shows the folder as it was before it changed. {explain(error)}"

    def describe(self) -> Reply:
        return {
            "listing": self._listing,
            "folder": f"{self._path}{os.sep}",
            "notice": "\n".join(filter(None, self._notices())),
        }


class FolderTool(ProjectTool):
    """A tool that steps through `subjects`: images or pairs, each a tuple of names."""

    names: Names = ()

    def _subjects_of(self, project: Project) -> list[Names]:
        return list(zip(project.names))

    def _take(self, project: Project) -> None:
        subjects = self._subjects_of(project) if project.names else []
        super()._take(project)
        self.subjects = subjects
        is_there = self.names in subjects or set(project.images) >= set(self.names or [""])
        self._open(self.names if is_there else subjects[0])

    def _load(self) -> None:
        """Forget what was computed: another subject is open, or its files have changed."""

    def _open(self, names: Names) -> None:
        if names not in self.subjects:
            self.subjects.append(names)
            self._listing += 1
        self.names, self._opened_on = names, self._checksums(names)
        self._review_edits()
        self._load()

    def _checksums(self, names: Names) -> Names:
        """Empty for the average, and for an image that is gone."""
        folder = self.project.folder
        return tuple(folder.image_checksum(name) if name in folder.images else "" for name in names)

    def _review_edits(self) -> None:
        """Note the open subject's edits that are damaged, or that were made on another image."""
        folder, self._edit_notes = self.project.folder, []
        orphans = folder.orphaned_edits()
        for names in dict.fromkeys([*zip(self.names), self.names]):
            read: Any = folder.pair_edit if len(names) > 1 else folder.outline_edit
            try:
                if all(name in folder.images for name in names):
                    read(*names)
                    self._edit_notes.append(orphans.get(folder.edit_path(*names), ""))
            except (CacError, OSError) as error:
                self._edit_notes.append(explain(error))

    def _notices(self) -> list[str]:
        return super()._notices() + self._edit_notes

    @action
    def go_to(self, *names: str, index: int | None = None) -> None:
        """Show the image or pair with these names, or else the one at `index`."""
        chosen = names if index is None else self.subjects[index]
        for name in chosen if chosen not in self.subjects else ():
            if name not in self.project.images:
                raise CacError(
                    f"There is no image '{name}'. {suggestion(name, self.project.names)}"
                )
        if len(chosen) != len(self.names):
            raise CacError(f"This tool opens {len(self.names)} name(s), not {len(chosen)}.")
        self._open(chosen)

    @view
    def labels(self) -> list[str]:
        """What each subject is called. Thousands of pairs are too many to send with each state."""
        short = stubs(self.project.names, _LISTED_LETTERS // len(self.names))
        return [label([short.get(name, name) for name in names]) for names in self.subjects]

    def describe(self) -> Reply:
        return super().describe() | {
            "index": self.subjects.index(self.names),
            "names": self.names,
            "subject": str((self.names, self._opened_on)),
        }


class SurveyingTool(FolderTool):
    """A tool that looks through all its subjects, so that the doubtful ones can come first."""

    def __init__(self, folder: PathLike | None, settings: dict[str, Any]) -> None:
        self._survey = Survey()
        super().__init__(folder, settings)

    def _take(self, project: Project) -> None:
        super()._take(project)
        self._survey.follow(project)

    def _glance(self, index: int) -> Reply:
        """At least the subject's `confidence`."""
        raise NotImplementedError

    def _rated(self, index: int) -> Reply:
        glance = self._glance(index)
        return glance | {"index": index, "doubtful": glance["confidence"] < DOUBTFUL_BELOW}

    @view
    def survey(self, start: int) -> list[Reply]:
        """Glances at the subjects from `start` on: as many as a moment allows."""
        deadline, glances = time.monotonic() + _SURVEY_SECONDS, []
        for index in range(start, len(self.subjects)):
            glances.append(self._rated(index))
            if time.monotonic() > deadline:
                break
        return glances


class PairTool(SurveyingTool):
    """A tool on the pairs that a run morphs, the tour's, and any other that is asked for."""

    MOST_JUDGED: ClassVar[int] = 0
    """How many pairs that the last run has not judged are morphed just to judge them."""

    def _subjects_of(self, project: Project) -> list[Names]:
        listed: list[Names] = [*project.pairs, *filter(None, [recall_pair(project)])]
        if not listed and len(project.names) < 2:
            raise CacError(f"{project.path}: has no pair to morph. Add a second image.")
        return list(dict.fromkeys(listed or [tuple(project.names[:2])]))

    def _glance(self, index: int) -> Reply:
        source, target = self.subjects[index]
        return {"confidence": self._survey.confidence(source, target, index < self.MOST_JUDGED)}

    @action
    def open_pair(self, source: str, target: str) -> None:
        """Show any two images."""
        self.go_to(source, target)

    @view
    def image_names(self) -> list[str]:
        """What a pair can be made of."""
        return self.project.names

    def _notices(self) -> list[str]:
        pairs = self.project.pairs
        unlisted = self.names not in pairs and self.names[::-1] not in pairs
        return [
            *super()._notices(),
            unlisted * "A run morphs this pair only if pairs.csv lists it.",
        ]
