"""Saving one morph in any number of formats, with each frame rendered once."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from cac.arrays import Size
from cac.files import PathLike
from cac.io.ownership import Guard
from cac.morphing.morph import Morph
from cac.outputs.formats import playable_size
from cac.outputs.manifest import Row
from cac.outputs.spacing import spaced
from cac.outputs.steps import StepWriter, earlier_steps, step_files
from cac.outputs.streaming import (
    Progress,
    Tally,
    describe_animation,
    encoding,
    mention_size,
    on_canvas,
    play,
)
from cac.outputs.timeline import Shot, fixed_appearance, frame_levels, legs
from cac.settings.output import OutputSettings, SaveSettings


def morph_legs(morph: Morph, settings: SaveSettings) -> tuple[list[Shot], list[Shot]]:
    """The two legs of this morph's animation."""
    levels = spaced(morph, frame_levels(settings), settings, fixed_appearance(settings))
    return legs(levels, settings)


def write_files(
    morph: Morph,
    animations: Mapping[str, Path],
    settings: SaveSettings,
    *,
    steps: tuple[Path, str] | None = None,
    progress: Progress | None = None,
) -> tuple[list[Row], list[Row]]:
    """Write `animations`, by format, and steps into a (folder, name). Return the rows of each."""
    shots = [shot for leg in morph_legs(morph, settings) for shot in leg] if animations else []
    by_size: dict[Size, list[str]] = defaultdict(list)
    for name in animations:
        by_size[playable_size(name, morph.size, settings.fps)].append(name)
    tally = Tally(progress, len(shots) * len(by_size))
    encoders, writer, step_rows = {}, None, []
    with ExitStack() as files:
        if steps:
            guard = Guard()
            guard.check(step_files(*steps, settings))
            hidden = files.enter_context(guard.writing(steps[0], earlier=earlier_steps(*steps)))
            writer = StepWriter(morph, hidden, steps[1], settings)
            shared = {shot[:2] for shot in shots} if morph.size in by_size else set()
            tally.total += len(writer.waiting.keys() - shared)
        for size, names in by_size.items():
            for name in names:
                opened = encoding(animations[name], name, size, morph.channels == 4, settings)
                encoders[name] = files.enter_context(opened)
            share = writer.take if writer and size == morph.size else None
            play(on_canvas(morph, size), shots, [encoders[name] for name in names], tally, share)
        if writer:
            step_rows = writer.finish(tally)
    for path in animations.values():
        mention_size(path, morph)
    frames = sum(shot.repeats for shot in shots)
    rows = [describe_animation(animations[n], "animation", encoders[n], frames) for n in animations]
    return rows, step_rows


def write_pair(
    morph: Morph,
    folder: PathLike,
    stem: str,
    settings: OutputSettings,
    *,
    progress: Progress | None = None,
) -> list[Row]:
    """Write `folder/STEM.mp4` and so on, and steps under `folder/STEM/`.

    The rows' paths are relative to `folder`.
    """
    animations = {name: Path(folder, f"{stem}.{name}") for name in settings.animation_formats}
    steps = (Path(folder, stem), stem) if settings.writes_steps else None
    rows, step_rows = write_files(morph, animations, settings, steps=steps, progress=progress)
    return rows + [row | {"path": f"{stem}/{row['path']}"} for row in step_rows]
