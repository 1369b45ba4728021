"""What each job does. It writes under `staged` as if that were the output folder.

What it returns is kept in its receipt, for later jobs and the report.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cac.errors import CacError
from cac.imaging.colour import without_opaque_alpha
from cac.imaging.resize import size_of
from cac.io.stages import save_cages, save_correspondence, save_segmentation
from cac.io.stills import write_jpeg, write_png
from cac.morphing.morph import Morph
from cac.outputs.figures import previews
from cac.outputs.manifest import describe_file
from cac.outputs.pairs import write_pair
from cac.outputs.reel import is_reel_clip, join_clips, write_clip, write_reel
from cac.pipeline.job import Job
from cac.pipeline.ledger import STATE
from cac.pipeline.stored import StoredProject
from cac.project.pairs import AVERAGE
from cac.settings.output import OutputSettings
from cac.settings.shapes import CompareSettings

Data = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """A job, with all that it needs to run."""

    job: Job
    project: StoredProject
    staged: Path
    progress: Callable[[int, int], object]

    @property
    def saving(self) -> OutputSettings:
        return self.project.config.only(OutputSettings)

    @property
    def pair_folder(self) -> Path:
        return self.staged / "pairs" / self.job.stem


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
        "doubtful": segmentation.doubtful,
        "label": label,
    }


def _usable_names(task: Task) -> list[str]:
    names = task.project.usable_names()
    if len(names) < 2:
        errors = (task.project.plan.ledger.receipt(job).error for job in task.job.needs)
        raise CacError(f"Fewer than two images have an outline. {next(filter(None, errors), '')}")
    return names


def order(task: Task) -> Data:
    return {"names": task.project.similar_order(_usable_names(task))}


def equalise(task: Task) -> Data:
    _usable_names(task)
    return task.project.measure_set()


def average(task: Task) -> Data:
    _usable_names(task)
    mean = task.project.mean_object()
    save_segmentation(mean, task.staged / AVERAGE, overlay=previews.overlay(mean), with_image=True)
    return {}


def _still(task: Task, path: str, kind: str, source: str, target: str) -> Data:
    """The source's colours in the target's shape."""
    shown = task.project.stimulus(source).image
    morph = task.project.morph(source, target, size=task.project.config.size or size_of(shown))
    picture = morph.frame(0 if source == target else 1, appearance=0)
    write_png(task.staged / path, without_opaque_alpha(picture))
    size = {"width": morph.size[0], "height": morph.size[1]}
    return {
        "rows": [
            describe_file(
                task.staged / path, task.staged, kind, source=source, target=target, **size
            )
        ]
    }


def warp(task: Task) -> Data:
    """An image in the shape of `warp_to`, or the average as the morphs show it."""
    source, target = task.job.names
    if source == AVERAGE and task.project.has_average:
        return _still(task, "average.png", AVERAGE, source, target)
    return _still(task, f"warps/{task.job.stem}.png", "warp", source, target)


def compare(task: Task) -> Data:
    from cac.outputs.comparison import write_comparison

    project, names = task.project, _usable_names(task)
    write_comparison(
        names,
        map(project.segmentation, names),
        task.staged / "compare",
        project.config.only(CompareSettings),
        cache=project.plan.ledger.state / f"{project.config.metric}.distances",
        progress=task.progress,
    )
    return {}


def correspond(task: Task) -> Data:
    source, target = task.job.names
    match = task.project.morph(source, target).correspondence
    save_correspondence(match, task.pair_folder / "correspondence.json")
    return {"shift": match.shift, "rotation": match.rotation, "pins": len(match.pins)}


def interpolate(task: Task) -> Data:
    morph, count = task.project.matched_morph(task.job), task.saving.frame_count
    levels = [step / (count - 1) for step in range(count)]
    save_cages(levels, list(map(morph.cage, levels)), morph.size, task.pair_folder / "cages.json")
    return {"cages": count}


def render(task: Task) -> Data:
    morph, stem = task.project.matched_morph(task.job), task.job.stem
    rows = write_pair(morph, task.staged / "morphs", stem, task.saving, progress=task.progress)
    write_jpeg(task.pair_folder / "strip.jpg", previews.strip(morph))
    write_jpeg(task.pair_folder / "match.jpg", previews.match_picture(morph))
    return {"size": morph.size, "rows": [row | {"path": f"morphs/{row['path']}"} for row in rows]}


def clip(task: Task) -> Data:
    """The pair's part of `reel.mp4`: its own video if that fits, else one on the reel's canvas."""
    plan, job = task.project.plan, task.job
    width, height = plan.ledger.receipt(job.needs[0]).data["size"]
    canvas = plan.reel_size or (width, height)
    if is_reel_clip((width, height), canvas, task.saving):
        return {"path": f"morphs/{job.stem}.mp4"}
    path = f"{STATE}/clips/{job.id}.mp4"
    write_clip(task.project.matched_morph(job, size=canvas), task.staged / path, task.saving)
    return {"path": path}


def reel(task: Task) -> Data:
    plan = task.project.plan
    finished = {job.names: job for job in task.job.needs if plan.ledger.succeeded(job)}
    broken = {job.names for job in task.job.needs if not plan.ledger.succeeded(job)}
    parts = [finished[pair] for pair in plan.pairs if pair not in broken]
    if not parts:
        return {"rows": []}
    loop = parts[0].names[0] == parts[-1].names[1]
    canvas = {"size": plan.reel_size} if plan.reel_size else {}

    def morph_at(index: int) -> Morph:
        return task.project.matched_morph(parts[index], **canvas)

    rows = []
    for suffix in plan.reel_formats:
        path = task.staged / f"reel.{suffix}"
        if suffix == "mp4":
            clips = [plan.output / plan.ledger.receipt(job).data["path"] for job in parts]
            rows.append(join_clips(clips, path, task.saving, loop=loop))
        else:
            rows.append(
                write_reel(
                    morph_at, len(parts), path, task.saving, loop=loop, progress=task.progress
                )
            )
    return {"rows": rows}


WORK: dict[str, Callable[[Task], Data]] = {
    work.__name__: work
    for work in (
        segment,
        order,
        equalise,
        average,
        warp,
        compare,
        correspond,
        interpolate,
        render,
        clip,
        reel,
    )
}
