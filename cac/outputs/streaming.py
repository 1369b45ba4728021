"""Rendering frames into encoders, a few at a time and on every core."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from cac.arrays import Pixels, Points, Size
from cac.files import replacing
from cac.imaging.colour import without_hidden_colours
from cac.io.encoders.encoder import Encoder
from cac.lazy import once
from cac.morphing.artwork.painting import Patch
from cac.morphing.morph import Morph
from cac.outputs.formats import encoder_for
from cac.outputs.manifest import Row, describe_file
from cac.outputs.timeline import Shot
from cac.settings.output import AnimationSettings
from cac.threads import core_count, parallel_map

Progress: TypeAlias = Callable[[int, int], object]

_PIXELS_AT_ONCE = 20_000_000
_PREVIEWS = 64
_HEAVY, _LARGE = (".gif", ".apng", ".webp"), 2  # megabytes


@dataclass
class Moment:
    """A morph at one level. Its frame is rendered when first read, once for all who read it."""

    morph: Morph
    level: float
    appearance: float | None
    before: "Moment | None" = None

    @once
    def pixels(self) -> Pixels:
        return without_hidden_colours(self.morph.frame(self.level, self.appearance))

    @property
    def outlines(self) -> list[Points]:
        return self.morph.outlines(self.level)

    @property
    def drawing(self) -> list[Patch]:
        return self.morph.drawing(self.level, self.appearance)


@dataclass
class Tally:
    """Counts finished frames for a caller's `progress(done, total)`."""

    progress: Progress | None
    total: int
    done: int = 0

    def add(self) -> None:
        self.done += 1
        if self.progress:
            self.progress(self.done, self.total)


def batches(items: Sequence[Any], size: Size) -> Iterator[Sequence[Any]]:
    """`items` in groups that keep every core busy, with few frames of `size` in memory."""
    count = max(1, min(4 * core_count(), _PIXELS_AT_ONCE // (size[0] * size[1])))
    return (items[start : start + count] for start in range(0, len(items), count))


def on_canvas(morph: Morph, size: Size) -> Morph:
    """The morph itself if it has this size, or else a scaled one."""
    return morph if morph.size == size else morph.resized(size)


@contextmanager
def encoding(
    path: Path, name: str, size: Size, alpha: bool, settings: AnimationSettings
) -> Iterator[Encoder]:
    """An open encoder of the format `name`, whose file appears only if the block succeeds."""
    with replacing(path) as partial_path, ExitStack() as resources:
        encoder = encoder_for(name)(partial_path, size, alpha, settings)
        encoder.open(resources)
        yield encoder
        encoder.finish()


def describe_animation(path: Path, kind: str, encoder: Encoder, frames: int) -> Row:
    """The manifest's row for a file that `encoder` has finished."""
    width, height = encoder.stored_size
    return describe_file(path, path.parent, kind, width=width, height=height, frames=frames)


def mention_size(path: Path, morph: Morph) -> None:
    """Say how large a moving picture came out, if it is large and no size was asked for."""
    megabytes = path.stat().st_size / 1e6
    if path.suffix.lower() in _HEAVY and megabytes > _LARGE and morph.settings.size is None:
        warnings.warn(
            f"{path.name} is {megabytes:.1f} MB at {morph.size[0]}×{morph.size[1]}. To shrink it, "
            f"set 'size' ({max(morph.size) // 2} makes about a quarter), use fewer 'frames' or a "
            "plain or 'first' 'background', or save as MP4 or WebM.",
            stacklevel=1,
        )


def play(
    morph: Morph,
    shots: Sequence[Shot],
    encoders: Sequence[Encoder],
    tally: Tally,
    share: Callable[[Moment], object] | None = None,
) -> None:
    """Send these shots to all the encoders, and offer each to `share`."""
    morph.outlines(0)  # matches the pair and splits its images, while every core is free for that
    last, gaps = len(shots) - 1, _PREVIEWS - 1
    sample = sorted({shots[last * index // gaps][:2] for index in range(_PREVIEWS)})
    for encoder in encoders:
        encoder.preview(Moment(morph, *levels) for levels in sample)

    def pack(shot: Shot, moment: Moment) -> tuple[Shot, list[Any]]:
        if share:
            share(moment)
        packed = [encoder.pack(moment) for encoder in encoders]
        moment.before = None  # or every frame would stay in memory
        return shot, packed

    def write(index: int, ready: list[tuple[Shot, list[Any]]]) -> None:
        for shot, packed in ready:
            encoders[index].write(packed[index], shot.repeats, shot.key)

    # One batch is written while the next is rendered.
    ready: list[Any] = []
    moment = None
    for batch in (*batches(shots, morph.size), ()):
        tasks: list[Callable[[], Any]] = [partial(write, i, ready) for i in range(len(encoders))]
        for shot in batch:
            moment = Moment(morph, shot.level, shot.appearance, moment)
            tasks.append(partial(pack, shot, moment))
        written, ready = len(ready), parallel_map(lambda task: task(), tasks)[len(encoders) :]
        for _ in range(written):
            tally.add()
