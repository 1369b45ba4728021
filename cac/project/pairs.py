"""Which images of a folder are morphed into which."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, TypeAlias

from cac.errors import CacError, naming, suggestion
from cac.io.tables import Row, decimal, read_table
from cac.limits import MAX_PAIRS
from cac.project.listing import NameIndex, file_stem, folded
from cac.settings.output import AnimationSettings

Pair = tuple[str, str]
Timing: TypeAlias = dict[str, Any]
"""The settings that a pair has of its own."""
_TIMING = ("duration", "hold", "easing")
AVERAGE = "average"
"""The name of the mean object, wherever an image can be named."""
PAIRINGS = ("auto", "chain", "loop", "all", "similar", AVERAGE, "none")


def _check_count(count: int, source: object) -> None:
    if count > MAX_PAIRS:
        raise CacError(
            f"{source}: makes {count:,} pairs, over the limit of {MAX_PAIRS:,}. Use fewer pairs."
        )


def arrange_pairs(names: Sequence[str], pairing: str) -> list[Pair]:
    """The pairs of a 'loop', of 'all', of the 'average' with each, 'none', or else of a chain."""
    if pairing == "none":
        return []
    if pairing == AVERAGE:
        return [(AVERAGE, name) for name in names]
    if pairing == "all":
        _check_count(len(names) * (len(names) - 1) // 2, "pairs: all")
        return list(combinations(names, 2))
    return list(pairwise([*names, *names[:1]] if pairing == "loop" else names))


def read_pair_table(path: Path, index: NameIndex) -> list[tuple[Pair, Timing]]:
    """The rows of a `source,target` table, in its order. A reel may use a pair twice."""
    columns = ("source", "target")
    rows = read_table(path, columns, required=columns)
    if not rows:
        raise CacError(f"{path}: lists no pairs. Add a row of two image names.")
    _check_count(len(rows), path)
    pairs: list[Pair] = []
    timings: dict[Pair, Timing] = {}
    for row in rows:
        source, target = (row.cells.get(column, "") for column in columns)
        if not source or not target:
            raise CacError(f"{row.place}: needs both a source and a target. Fill or remove it.")
        pairs.append((index.resolve(source, row.place), index.resolve(target, row.place)))
        timing = _timing(row)
        if timings.setdefault(pairs[-1], timing) != timing:
            raise CacError(
                f"{row.place}: repeats a pair with another timing, but a pair is rendered once. "
                "Give both rows the same, or use a copy of one image."
            )
    return [(pair, timings[pair]) for pair in pairs]


def _timing(row: Row) -> Timing:
    """The cells that are filled in. A title may give its unit, as in 'Duration (s)'."""
    typed: Timing = {}
    for title, cell in row.unread.items():
        name = re.sub(
            r"[ _]*[(\[]?\b(s|sec|secs|seconds)[)\]]?$", "", folded(title).replace("_", " ")
        )
        if name in _TIMING:
            where = f"{row.place}: {name}"
            typed[name] = cell or None if name == "easing" else decimal(cell, where, "seconds")
        elif cell and (meant := suggestion(name, _TIMING, likeness=0.75)):
            raise CacError(f"{row.place}: there is no column '{title}'. {meant}")
    with naming(row.place):
        return AnimationSettings.parse({k: v for k, v in typed.items() if v is not None}).given()


def pair_stems(pairs: Sequence[Pair]) -> dict[Pair, str]:
    """A different file stem for each pair, even for `a--b`, `c` beside `a`, `b--c`."""
    distinct = dict.fromkeys(pairs)
    uses = Counter(folded(file_stem(*pair)) for pair in distinct)
    return {
        pair: file_stem(*pair, distinguish=uses[folded(file_stem(*pair))] > 1) for pair in distinct
    }


def is_chain(pairs: Sequence[Pair]) -> bool:
    """Whether each pair starts where the one before ends."""
    return all(before[1] == after[0] for before, after in pairwise(pairs))
