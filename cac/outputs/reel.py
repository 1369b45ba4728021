"""A chain or loop of morphs in one file, with no frame shown twice at a joint.

An MP4 reel is joined from each pair's clip, so a changed photo costs only its own two pairs.
Rendering is imported where it is needed, as joining needs no numba.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from cac.errors import CacError
from cac.files import PathLike, replacing
from cac.outputs.formats import format_of, playable_size
from cac.outputs.manifest import Row, describe_file
from cac.outputs.timeline import fixed_appearance, frame_levels, legs, reel_order
from cac.settings.output import OutputSettings, SaveSettings

if TYPE_CHECKING:
    from cac.morphing.morph import Morph
    from cac.outputs.streaming import Progress


def _for_reel(settings: SaveSettings) -> SaveSettings:
    """Morphs meet only if each runs from exactly one object to exactly the next."""
    return settings.model_copy(update={"levels": (), "appearance_levels": ()})


def is_reel_clip(settings: OutputSettings) -> bool:
    """Whether the MP4 that `write_pair` makes on the reel's canvas can go into the reel."""
    plain = all(0 <= level <= 1 for level in settings.levels) and fixed_appearance(settings) is None
    return "mp4" in settings.formats and plain


def write_clip(morph: "Morph", path: PathLike, settings: SaveSettings) -> None:
    """Write an MP4 for `join_clips`, from a morph on the reel's canvas."""
    from cac.outputs.pairs import write_files

    write_files(morph, {"mp4": Path(path)}, _for_reel(settings))


def join_clips(
    clips: Sequence[PathLike], path: PathLike, each: Sequence[SaveSettings], *, loop: bool
) -> Row:
    """Copy clips, `each` with its settings, into one MP4. With `loop`, it ends where it began."""
    from cac.io.encoders.containers import join_mp4

    settings = each[0]
    lengths = (
        [sum(s.repeats for s in leg) for leg in legs(frame_levels(own), own)] for own in each
    )
    spans = [(range(out), range(out, out + rest)) for out, rest in lengths]
    order = reel_order(len(clips), loop, settings.there_and_back)
    with replacing(path) as partial:
        parts = ((Path(clips[index]), spans[index][leg]) for index, leg in order)
        width, height, frames = join_mp4(parts, partial, settings.fps)
    return describe_file(path, Path(path).parent, "reel", width=width, height=height, frames=frames)


def write_reel(
    morph_at: "Callable[[int], Morph]",
    path: PathLike,
    each: Sequence[SaveSettings],
    *,
    loop: bool,
    progress: "Progress | None" = None,
) -> Row:
    """Render morphs on one canvas, `each` with its settings, into one file of any format.

    `morph_at(index)` is called as each is reached, so only one is in memory.
    """
    from cac.outputs.pairs import morph_legs
    from cac.outputs.streaming import (
        Tally,
        describe_animation,
        encoding,
        mention_size,
        on_canvas,
        play,
    )

    path, name, each = Path(path), format_of(path), list(map(_for_reel, each))
    settings = each[0]
    morph_at = lru_cache(maxsize=1)(morph_at)
    canvas = morph_at(0).size
    size = playable_size(name, canvas, settings.fps)
    order = reel_order(len(each), loop, settings.there_and_back)
    patterns = [legs(frame_levels(own), own) for own in each]
    tally = Tally(progress, sum(len(patterns[index][leg]) for index, leg in order))
    # Alpha is always stored, as any later morph may have some.
    with encoding(path, name, size, True, settings) as encoder:
        for index, parts in groupby(order, key=lambda part: part[0]):
            morph = morph_at(index)
            if morph.size != canvas:
                raise CacError(
                    f"{path}: morph {index + 1} is {morph.size[0]}×{morph.size[1]}, but the first "
                    f"is {canvas[0]}×{canvas[1]}. Give them all one 'size'."
                )
            both = morph_legs(morph, each[index])
            shots = [shot for _, leg in parts for shot in both[leg]]
            play(on_canvas(morph, size), shots, [encoder], tally)
    mention_size(path, morph)
    frames = sum(shot.repeats for index, leg in order for shot in patterns[index][leg])
    return describe_animation(path, "reel", encoder, frames)
