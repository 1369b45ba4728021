"""Numbered PNGs, with the mask and outline of each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from cac.files import write_file
from cac.io.encoders import png
from cac.io.tables import write_table
from cac.morphing.morph import Morph
from cac.outputs.manifest import Row, describe_file
from cac.outputs.spacing import spaced
from cac.outputs.streaming import Moment, Tally, batches
from cac.outputs.timeline import eased_levels, fixed_appearance
from cac.settings.output import SaveSettings
from cac.threads import parallel_map


class NumberedStep(NamedTuple):
    number: int
    level: float
    appearance: float | None
    stem: str


def _decimals(levels: Iterable[float]) -> int:
    """Enough places to tell the levels apart."""
    distinct = set(levels)
    enough = (
        n for n in range(3, 6) if len({round(level, n) for level in distinct}) == len(distinct)
    )
    return next(enough, 6)


def plan_steps(morph: Morph | None, name: str, settings: SaveSettings) -> list[NumberedStep]:
    """Every step in order. Its number comes before its levels, so that names sort as steps do.

    With no morph to measure, the levels are those of even spacing.
    """
    count = settings.steps or settings.frame_count
    levels = settings.levels or eased_levels(count, "linear" if settings.steps else settings.easing)
    if morph:
        levels = spaced(morph, levels, settings, fixed_appearance(settings))
    grid = [(level, look) for level in levels for look in settings.appearance_levels or [None]]
    digits = max(len(str(len(grid) - 1)), 2 if settings.names_levels else 4)
    places = _decimals([*levels, *settings.appearance_levels])

    def stem(number: int, level: float, appearance: float | None) -> str:
        numbered = f"{name}_{number:0{digits}}"
        if not settings.names_levels:
            return numbered  # editors import a sequence only if nothing but the number varies
        if appearance is None:
            return f"{numbered}_t{level:z.{places}f}"
        return f"{numbered}_s{level:z.{places}f}_a{appearance:z.{places}f}"

    return [
        NumberedStep(number, *levels, stem(number, *levels)) for number, levels in enumerate(grid)
    ]


def _files(folder: Path, stem: str) -> tuple[Path, Path, Path]:
    """A step's picture, mask and outline."""
    return folder / f"{stem}.png", folder / f"masks/{stem}.png", folder / f"outlines/{stem}.csv"


class StepWriter:
    """Writes steps into a folder, taking frames from an animation where the levels agree."""

    def __init__(self, morph: Morph, folder: Path, name: str, settings: SaveSettings) -> None:
        self._morph, self._folder, self._settings = morph, folder, settings
        self._rows: dict[int, list[Row]] = {}
        self.waiting: dict[tuple[float, float | None], list[NumberedStep]] = defaultdict(list)
        for step in plan_steps(morph, name, settings):
            self.waiting[step.level, step.appearance].append(step)

    def take(self, moment: Moment) -> None:
        """Write whichever steps show this moment. Safe from any thread."""
        for step in self.waiting.pop((moment.level, moment.appearance), []):
            self._rows[step.number] = self._write(step, moment)

    def finish(self, tally: Tally) -> list[Row]:
        """Write the remaining steps, and return all rows, with paths from the folder."""
        for batch in batches(list(self.waiting), self._morph.size):
            parallel_map(lambda levels: self.take(Moment(self._morph, *levels)), batch)
            for _ in batch:
                tally.add()
        return [row for number in sorted(self._rows) for row in self._rows[number]]

    def _write(self, step: NumberedStep, moment: Moment) -> list[Row]:
        picture, mask, outline = _files(self._folder, step.stem)
        written = {"step": picture}
        write_file(picture, png.encode_png(moment.pixels, marked=True))
        if self._settings.save_masks:
            written["mask"] = mask
            write_file(mask, png.encode_png(self._morph.mask(step.level), marked=True))
        if self._settings.save_outlines:
            written["outline"] = outline
            rings = enumerate(ring.round(3).tolist() for ring in moment.outlines)
            points = ((number, x, y) for number, ring in rings for x, y in ring)
            write_table(outline, ("ring", "x", "y"), points)
        facts = {
            "step": step.number,
            "shape_level": step.level,
            "appearance_level": step.level if step.appearance is None else step.appearance,
            "width": self._morph.size[0],
            "height": self._morph.size[1],
        }
        return [describe_file(path, self._folder, kind, **facts) for kind, path in written.items()]


def step_files(folder: Path, name: str, settings: SaveSettings) -> Iterator[Path]:
    """The files that saving steps will write, as far as they are known before the work."""
    wanted = True, settings.save_masks, settings.save_outlines
    for step in plan_steps(None, name, settings):
        yield from compress(_files(folder, step.stem), wanted)


def earlier_steps(folder: Path, name: str) -> Iterator[Path]:
    """The files in `folder` that are named as a step of `name` is."""
    pattern = re.compile(re.escape(name) + r"_\d+(_[tsa]-?\d\.\d+)*")
    for kind in _files(folder, "*"):
        yield from (path for path in kind.parent.glob(kind.name) if pattern.fullmatch(path.stem))
