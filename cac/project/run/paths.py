"""Paths as the workflow's rules declare them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cac.errors import CacError
from cac.project.run.ledger import Job
from cac.project.run.plan import Plan

COMPARISON = (
    *("distances.csv", "neighbours.csv", "clusters.csv", "points.csv", "points.tps", "mean.csv"),
    *("modes.csv", "scores.csv", "heatmap.png", "dendrogram.png", "map.png", "mean.png"),
    *("modes.png", "scores.png", "measurements.csv", "fourier.csv", "report.html"),
)
"""The files that every comparison has."""
_MOST_STEPS_DECLARED = 200  # files of a pair; Snakemake keeps a record of each


def output_prefix(plan: Plan, config: Mapping[str, Any]) -> str:
    """The output folder as the config names it, or relative to where `cac run` works."""
    if Path.cwd() == plan.ledger.state.resolve():
        return ".."
    given = Path(config.get("output") or plan.config.output).expanduser()
    for prefix in (given, Path(os.path.relpath(given))):
        if not re.search(r"[{}]|<\w+>", str(prefix)):
            return prefix.as_posix()
    raise CacError(
        f"{plan.output}: Snakemake takes {{name}} and <name> in a path for placeholders. "
        "Use 'cac run', or another output folder."
    )


def step_patterns(plan: Plan) -> list[str]:
    """The numbered files of a pair, unless they are very many or their names vary by pair."""
    settings = plan.config
    if not settings.names_levels and any("duration" in own for own in plan.folder.timings.values()):
        return []
    if not settings.writes_steps or (settings.spacing == "measured" and settings.names_levels):
        return []
    from cac.outputs.steps import step_files

    files = list(step_files(Path("morphs/{pair}"), "{pair}", settings))
    return [path.as_posix() for path in files if len(files) <= _MOST_STEPS_DECLARED]


def part_pattern(plan: Plan) -> str:
    """A regular expression for the results that no other rule declares."""
    declared = "|".join(map(re.escape, COMPARISON))
    parts = [r"segments/[^/]+/image\.png", f"compare/(?!(?:{declared})$).+"]
    if plan.config.writes_steps and not step_patterns(plan):
        parts.append("morphs/[^/]+/.+")
    return "|".join(f"(?:{part})" for part in parts)


def check_passable(job: Job) -> None:
    """Refuse a name that would be split or run on its way to a job in another process."""
    if unsafe := re.search(r'[,$`"\\]', job.stem):
        raise CacError(
            f"{job.stem}: Snakemake cannot pass '{unsafe[0]}' in a name to a job on a cluster or "
            "in a process of its own. Rename the image, or run locally with --force-use-threads."
        )
