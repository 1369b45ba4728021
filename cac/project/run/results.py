"""What a run made, gathered from its receipts: for the report, the summary and the notebooks."""

import csv
import io
import os
import shlex
from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from platform import python_version
from typing import Any

from cac.io.records import Record
from cac.io.tables import write_table
from cac.outputs.manifest import write_manifest
from cac.outputs.report import Failure, ImageEntry, PairEntry, write_report
from cac.project.run.ledger import SET_ASIDE, Job, measure_folder
from cac.project.run.plan import PATH_SETTINGS, Plan
from cac.settings.config import Config
from cac.settings.run import FolderSettings

_LIBRARIES = ("cac", "av", "imagecodecs", "numba", "numpy", "pillow", "scipy", "snakemake")
_NAMES_SHOWN = 12
_STILL_RULES = ("average_picture", "warp", "stills", "blends")


class RunRecord(Record):
    """`run.json`: what it takes to repeat a run."""

    FORMAT = "cac run"

    settings: dict[str, Any]
    inputs: dict[str, str]
    versions: dict[str, str]
    backbone: dict[str, list[str]] = {}
    """For each model, or "none", the outlines and matches that were made with it."""


@dataclass(frozen=True)
class Results:
    """Paths are relative to the output folder."""

    images: list[ImageEntry]
    pairs: list[PairEntry]
    reels: list[str]
    failures: list[Failure]
    rows: list[dict[str, Any]]
    """One for each file of the manifest."""


def without_folders(plan: Plan, text: str) -> str:
    """`text` with its paths cut short, so that it can be published."""
    files = [Path(str(getattr(plan.config, name))) for name in PATH_SETTINGS]
    folders = [
        plan.output,
        plan.folder.path,
        *(path.parent for path in files if path.is_absolute()),
    ]
    for folder in sorted(map(str, [*folders, Path.home()]), key=len, reverse=True):
        if Path(folder).name:
            text = text.replace(folder + os.sep, "").replace(folder, Path(folder).name)
    return text


def _finished(plan: Plan, rule: str) -> list[tuple[Job, dict[str, Any]]]:
    receipts = ((job, plan.ledger.receipt(job)) for job in plan.jobs(rule))
    return [(job, receipt.data) for job, receipt in receipts if receipt.basis and receipt.code]


def _pair_entry(plan: Plan, job: Job, rows: list[dict[str, Any]]) -> PairEntry:
    verdict = plan.ledger.receipt(job._replace(rule="interpolate")).data
    paths = [row["path"] for row in rows]
    files = [path for path in paths if len(PurePosixPath(path).parts) == 2]
    source, target = job.names
    return PairEntry(
        source=source,
        target=target,
        strip=f"pairs/{job.stem}/strip.jpg",
        match=f"pairs/{job.stem}/match.jpg",
        files=files,
        steps=sum(row["kind"] == "step" for row in rows),
        **{name: verdict[name] for name in verdict.keys() & {"confidence", "doubt", "turns"}},
    )


def read_results(plan: Plan) -> Results:
    """What the plan's jobs made when they last ran."""
    outlines, morphs = _finished(plan, "segment"), _finished(plan, "render")
    reel_rows = [row for _, data in _finished(plan, "reel") for row in data["rows"]]
    stills = [made for rule in _STILL_RULES for made in _finished(plan, rule)]
    return Results(
        images=[
            ImageEntry(
                job.names[0],
                f"segments/{job.stem}/overlay.jpg",
                **{name: data[name] for name in data.keys() & {"confidence", "doubt", "size"}},
            )
            for job, data in outlines
        ],
        pairs=[_pair_entry(plan, job, data["rows"]) for job, data in morphs],
        reels=[row["path"] for row in reel_rows],
        failures=[
            Failure(job.stem or job.rule, plan.failures[job.id])
            for job in (plan.all_jobs(spoilt=True) if plan.failures else ())
            if job.id in plan.failures
        ],
        rows=[
            row | {"source": job.names[0], "target": job.names[1]}
            for job, data in morphs
            for row in data["rows"]
        ]
        + [row for _, data in stills for row in data["rows"]]
        + reel_rows,
    )


def _run_record(plan: Plan) -> RunRecord:
    """Only file names are kept, so the record can be shared without showing anyone's folders."""
    folder, settings = plan.folder, plan.config.values(Config)
    named = {key: Path(settings[key]) for key in PATH_SETTINGS if settings[key]}
    settings = {k: v for k, v in settings.items() if k not in FolderSettings.model_fields}
    inputs = {path.relative_to(folder.path).as_posix(): path for path in folder.input_files()}
    inputs |= {path.name: path for path in named.values() if path.is_absolute() and path.is_file()}
    made_with = defaultdict(list)
    for job in plan.jobs("segment") + plan.jobs("correspond"):
        made_with[plan.ledger.receipt(job).backbone].append(job.stem)
    return RunRecord(
        backbone=made_with,
        settings=settings | {key: path.name for key, path in named.items()},
        inputs={name: folder.checksum(path) for name, path in inputs.items()},
        versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
    )


def write_results(plan: Plan, staged: Path) -> None:
    """Write `report.html`, `manifest.csv`, `run.json` and, with shape models, `labels.csv`."""
    results, record = read_results(plan), _run_record(plan)
    record.save(staged / "run.json")
    write_manifest(results.rows, staged / "manifest.csv")
    notes = [without_folders(plan, note) for note in plan.folder.review()]
    if plan.config.backbone == "auto" and (names := record.backbone.get("none")):
        notes.append(
            "These were made without the pretrained model, which was out of reach, and are less "
            f"accurate: {_listed(names)} Run again with a network to make them with it."
        )
    write_report(
        staged / "report.html",
        images=results.images,
        pairs=results.pairs,
        failures=results.failures,
        reels=results.reels,
        stills=results.rows,
        notes=notes,
        compared=plan.config.compare and bool(_finished(plan, "compare")),
        settings=record.settings,
    )
    if plan.config.models:
        from cac.priors.result import COLUMNS

        labels = (
            [job.names[0], *map(data["label"].get, COLUMNS)]
            for job, data in _finished(plan, "segment")
        )
        write_table(staged / "labels.csv", ["image", *COLUMNS], labels)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more." if more > 0 else ".")


def _set_aside(plan: Plan) -> list[str]:
    count, size = measure_folder(plan.ledger.aside)
    clean = shlex.join(["cac", "clean", str(plan.output)])
    return [
        f"Moved {_count(count, 'earlier result')} ({size}) to {plan.ledger.aside}",
        "  They are no longer called for, were changed by hand, or come from another folder or "
        f"version of cac. To empty {SET_ASIDE}: {clean}",
    ] * bool(count)


def summarise(plan: Plan) -> str:
    """What to tell the user: what to look at, and where the results are."""
    moved = _set_aside(plan)
    if not plan.is_made(Job("report")):  # only some targets were asked for
        return "\n".join([*moved, f"Results are in {plan.output}"])
    results, lines = read_results(plan), plan.notes[:_NAMES_SHOWN]
    if len(plan.notes) > _NAMES_SHOWN:
        lines.append(f"There are {len(plan.notes) - _NAMES_SHOWN} more such notes.")
    lab = shlex.join(["cac", "lab", str(plan.folder.path), "-o", str(plan.output)])
    if doubtful := [image for image in results.images if image.doubtful]:
        example, (width, height) = io.StringIO(), doubtful[0].size
        box = width // 8, height // 8, width * 7 // 8, height * 7 // 8
        csv.writer(example).writerow([doubtful[0].name, *box])
        lines += [
            f"Doubtful outlines: {_listed([image.name for image in doubtful])}",
            f"  The report shows them first. To correct one, draw on it with: {lab}",
            f"  Or give it a box in {plan.folder.path / 'seeds.csv'}, such as:",
            f"    image,x0,y0,x1,y1\n    {example.getvalue().strip()}",
        ]
    if doubtful_pairs := sorted(
        (p for p in results.pairs if p.doubtful), key=lambda p: p.confidence
    ):
        lines += [
            f"Doubtful pairs: {_listed([f'{p.source} into {p.target}' for p in doubtful_pairs])}",
            f"  {doubtful_pairs[0].doubt}",
            f"  The report shows them first. To pin parts, use: {lab}",
        ]
    lines += [text for _, data in _finished(plan, "compare") for text in data["warnings"]]
    lines += moved
    lines.append(
        f"{_count(len(results.pairs), 'morph')} of {_count(len(results.images), 'image')}. "
        f"Results are in {plan.output}"
    )
    shown = ["report.html", *results.reels, "morphs", "average.png", "warps", "compare"]
    shown += ["stimuli", "controls", "blends"]
    lines += [f"  {plan.output / name}" for name in shown if (plan.output / name).exists()]
    return "\n".join(lines)
