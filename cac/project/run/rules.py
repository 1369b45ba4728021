"""One function for each rule. It writes under `staged` as if that were the output folder.

What it returns is kept in its receipt, for the report.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cac.errors import CacError
from cac.imaging.resize import size_of
from cac.io.stages import (
    CagesRecord,
    load_correspondence,
    load_warp,
    save_cages,
    save_correspondence,
    save_segmentation,
    save_warp,
)
from cac.io.stills import write_jpeg, write_png
from cac.morphing.morph import Morph
from cac.outputs.figures import previews
from cac.outputs.manifest import describe_file
from cac.outputs.pairs import write_pair
from cac.outputs.reel import join_clips, write_clip, write_reel
from cac.outputs.stimuli import write_blends, write_stills
from cac.project.edits import PairEdit
from cac.project.pairs import AVERAGE
from cac.project.project import Project
from cac.project.run.ledger import STATE, Job
from cac.project.run.plan import Plan
from cac.project.run.stored import OrderRecord, TargetsRecord
from cac.segmentation.remembering import remembering
from cac.settings.output import OutputSettings

Data = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """A job, with all that it needs to run."""

    job: Job
    plan: Plan
    project: Project
    staged: Path
    progress: Callable[[int, int], object]

    @property
    def saving(self) -> OutputSettings:
        return self.project.folder.saving(self.job.names)

    @property
    def pair_folder(self) -> Path:
        return self.staged / "pairs" / self.job.stem

    def stored_morph(self, job: Job, *, finished: bool = True, **settings: Any) -> Morph:
        """The morph of a job's pair from its stored match and, if `finished`, warp and canvas."""
        folder = self.plan.output / "pairs" / job.stem
        stored: Data = {"correspondence": load_correspondence(folder / "correspondence.json")}
        if finished:
            stored["warp"] = load_warp(folder / "warp.npz")
            stored["size"] = CagesRecord.load(folder / "cages.json").size
        source, target = job.names
        return self.project.morph(source, target, PairEdit(), **stored | settings)


def segment(task: Task) -> Data:
    (name,) = task.job.names
    photo = task.project.image(name)
    segmentation, label = task.project.recognition(name)
    save_segmentation(
        segmentation,
        task.staged / "segments" / task.job.stem,
        overlay=previews.overlay(segmentation),
        with_image=bool(label) and not np.array_equal(segmentation.image, photo),
    )
    return {
        "confidence": segmentation.confidence,
        "doubt": segmentation.doubt,
        "size": size_of(photo),
        "label": label,
    }


def _usable_names(task: Task) -> list[str]:
    names = task.project.usable_names()
    if len(names) < 2:
        raise CacError(
            "Fewer than two images have an outline. Correct or replace those that failed."
        )
    return names


def order(task: Task) -> None:
    names = task.project.similar_order(_usable_names(task))
    OrderRecord(names=names).save(task.staged / "order.json")


def equalise(task: Task) -> None:
    TargetsRecord(targets=task.project.measure_set()).save(task.staged / "targets.json")


def average(task: Task) -> None:
    _usable_names(task)
    mean = task.project.mean_object()
    save_segmentation(mean, task.staged / AVERAGE, overlay=previews.overlay(mean), with_image=True)


def _still(task: Task, path: str, kind: str) -> Data:
    """The source's colours in the target's shape."""
    source, target = task.job.names
    picture = task.project.warp(source, target)
    write_png(task.staged / path, picture)
    width, height = size_of(picture)
    facts = {"source": source, "target": target, "width": width, "height": height}
    return {"rows": [describe_file(task.staged / path, task.staged, kind, **facts)]}


def average_picture(task: Task) -> Data:
    return _still(task, "average.png", AVERAGE)


def warp(task: Task) -> Data:
    return _still(task, f"warps/{task.job.stem}.png", "warp")


def stills(task: Task) -> Data:
    (name,), config = task.job.names, task.project.config
    shown = task.project.stimulus(name)
    return {"rows": write_stills(task.staged, task.job.stem, name, shown, config)}


def blends(task: Task) -> Data:
    project = task.project
    load = remembering(
        project.ingredient, lambda n: project.image(n) if n in project.images else None
    )
    targets = project.targets if task.plan.jobs("equalise") else None
    return {
        "rows": write_blends(task.staged, project.folder.recipes, load, project.config, targets)
    }


def compare(task: Task) -> Data:
    from cac.project.comparing import compare_specimens
    from cac.project.specimens import Specimens, some_of

    if task.plan.groups:
        specimens = Specimens.of_folder(task.project.path, **task.plan.config.given())
    else:
        specimens = Specimens(task.project, only=set(_usable_names(task)))
    folder, state = task.staged / "compare", task.plan.ledger.state
    outlined, failures = specimens.outline()
    warnings = compare_specimens(specimens, outlined, failures, folder, state, task.progress)[1]
    unsure = [name for found in outlined.values() for name in found.doubts if found.doubts[name]]
    for what, names in (("Left out", failures), ("Doubtful outlines", unsure)):
        if names and task.plan.groups:  # no other job reports on these images
            warnings.append(f"{what}: {some_of(names)}. See compare/report.html.")
    return {"warnings": warnings}


def correspond(task: Task) -> Data:
    source, target = task.job.names
    match = task.project.morph(source, target).correspondence
    save_correspondence(match, task.pair_folder / "correspondence.json")
    return {"shift": match.shift, "rotation": match.rotation, "pins": len(match.pins)}


def interpolate(task: Task) -> Data:
    morph, count = task.stored_morph(task.job, finished=False), task.saving.frame_count
    levels = [step / (count - 1) for step in range(count)]
    save_cages(levels, list(map(morph.cage, levels)), morph.size, task.pair_folder / "cages.json")
    save_warp(morph.warp, task.pair_folder / "warp.npz")
    return {
        "confidence": morph.confidence,
        "doubt": morph.doubt,
        "turns": morph.correspondence.mirrored,
    }


def render(task: Task) -> Data:
    morph, stem = task.stored_morph(task.job), task.job.stem
    rows = write_pair(morph, task.staged / "morphs", stem, task.saving, progress=task.progress)
    small = previews.preview_of(morph)
    write_jpeg(task.pair_folder / "strip.jpg", previews.strip(small))
    write_jpeg(task.pair_folder / "match.jpg", previews.match_picture(small))
    return {"size": morph.size, "rows": [row | {"path": f"morphs/{row['path']}"} for row in rows]}


def clip(task: Task) -> None:
    canvas = {"size": task.plan.reel_size} if task.plan.reel_size else {}
    path = task.staged / STATE / "clips" / f"{task.job.stem}.mp4"
    write_clip(task.stored_morph(task.job, finished=True, **canvas), path, task.saving)


def reel(task: Task) -> Data:
    plan, pairs = task.plan, task.plan.reel_pairs()
    parts = [plan.pair_job("render", pair) for pair in pairs]
    loop = pairs[0][0] == pairs[-1][1]
    canvas = {"size": plan.reel_size} if plan.reel_size else {}

    def morph_at(index: int) -> Morph:
        return task.stored_morph(parts[index], finished=True, **canvas)

    rows, each = [], list(map(plan.folder.saving, pairs))
    for suffix in plan.reel_formats:
        path = task.staged / f"reel.{suffix}"
        if suffix == "mp4":
            clips = [plan.output / plan.clip_path(pair) for pair in pairs]
            rows.append(join_clips(clips, path, each, loop=loop))
        else:
            rows.append(write_reel(morph_at, path, each, loop=loop, progress=task.progress))
    return {"rows": rows}
