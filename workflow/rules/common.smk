import functools
import os
import shutil
import sys

from snakemake.exceptions import WorkflowError

from snakemake.io import IOFile

from cac.errors import CacError, explain
from cac.project.run.ledger import Job
from cac.project.run.paths import COMPARISON, check_passable, output_prefix
from cac.project.run.paths import part_pattern, step_patterns
from cac.project.run.plan import PAIR_RULES
from cac.project.run.runner import Runner
from cac.threads import limit_cores

# The config is checked against the declarations that schemas/config.schema.json is made from.
try:
    runner = Runner.of_command or Runner(config, main=workflow.is_main_process)
    plan = runner.plan
    OUT = output_prefix(plan, config)
except (CacError, OSError) as error:
    sys.exit(f"cac: {explain(error)}")

DELETING = "--delete-all-output" in sys.argv and not workflow.output_settings.dryrun

if Runner.of_command:  # Snakemake's own log holds absolute paths
    shutil.rmtree(".snakemake/log", ignore_errors=True)


wildcard_constraints:
    image="[^/]+",
    pair="[^/]+",


def result(path, caption=None, **shown):
    """An output. Snakemake leaves it in place, so that the guard decides what becomes of it."""
    if caption:
        return update(report(f"{OUT}/{path}", caption=f"../report/{caption}.rst", **shown))
    return update(f"{OUT}/{path}")


def declared(job):
    """The outputs of a job."""
    wildcards = {"image": job.stem, "pair": job.stem}
    return [pattern.format_map(wildcards) for pattern in patterns(job.rule)]


@functools.cache
def patterns(stage):
    return list(map(str, getattr(rules, stage).output))


def await_pairs():
    """With `pairs: similar`, the pairs are known only after the checkpoint."""
    if plan.config.pairs == "similar":
        checkpoints.order.get()
        plan.recall_order()


def job_of(stage, wildcards):
    if stage in (*PAIR_RULES, "reel", "report"):
        await_pairs()
    job = plan.job(stage, wildcards.get("image") or wildcards.get("pair") or "")
    execution = workflow.execution_settings
    if workflow.remote_exec:  # a cluster's group of jobs shares one interpreter too
        execution.use_threads = True
    elif execution and workflow.local_exec and execution.use_threads:
        # With a limit, each finished job starts a timer that wakes the scheduler for ever after.
        workflow.scheduling_settings.max_jobs_per_timespan = None
    elif execution and not workflow.dryrun:
        check_passable(job)
    return job


def guard(job):
    """Force a job whose files are not the ones that Snakemake has on record.

    They may have been deleted or changed by hand, or made from another working directory.
    """
    if not workflow.is_main_process:
        return
    files = declared(job)
    if DELETING:
        for name in plan.ledger.rescue(job, (file.removeprefix(f"{OUT}/") for file in files)):
            print(f"cac: {name} was changed by hand, and is now in {plan.ledger.aside}")
    elif not plan.is_made(job):
        recorded = (workflow.persistence.params(IOFile(file)) for file in files)
        unnoticed = any(params in (None, [repr(plan.params(job))]) for params in recorded)
        if unnoticed and (plan.ledger.receipt(job).files or any(map(os.path.exists, files))):
            workflow.dag.forcefiles.update(files)


def needs(stage, earlier):
    """The input function of a rule, from one that gives a job's inputs as jobs or paths."""

    def inputs(wildcards):
        try:
            job = job_of(stage, wildcards)
            guard(job)
        except CacError as error:  # Snakemake would show a traceback
            sys.exit(f"cac: {error}")
        found = (declared(need) if isinstance(need, Job) else [need] for need in earlier(job))
        read = (file for files in found for file in files if os.path.basename(file) != "overlay.jpg")
        return list(dict.fromkeys(read))

    return inputs


def all_outlines(job):
    return plan.jobs("segment")


def finished_warp(job):
    return [*plan.makers(job), job._replace(rule="correspond"), job._replace(rule="interpolate")]


def reel_parts(job):
    pairs = plan.reel_pairs()
    clips = [f"{OUT}/{plan.clip_path(pair)}" for pair in pairs if "mp4" in plan.reel_formats]
    drawn = pairs if set(plan.reel_formats) - {"mp4"} else []
    return clips + [need for p in drawn for need in finished_warp(plan.pair_job("render", p))]


def reported(job):
    """The ends of the graph. Snakemake's time grows with the square of a job's inputs."""
    morphs = plan.jobs("render")
    behind = {need for morph in morphs for need in finished_warp(morph)} | {job}
    return [declared(other)[0] for other in plan.all_jobs() if other not in behind]


def maker_of_part(wildcards):
    folder, stem = wildcards.part.split("/")[:2]
    stage = {"segments": "segment", "morphs": "render"}.get(folder, folder)
    return declared(job_of(stage, {"pair": stem} if stage != folder else {}))


TURNS = {job.stem: turn for turn, job in enumerate(plan.jobs("segment"))}


def in_turn(wildcards):
    """Images go in order, and pairs before images, while their features are still in memory."""
    return -TURNS.get(wildcards.image, 0)


def params_of(stage):
    return lambda wildcards: plan.params(job_of(stage, wildcards))


def every_result(wildcards):
    files = declared(Job("report"))
    if DELETING:  # with the files that no rule could name in advance
        await_pairs()
        for job in plan.all_jobs():
            made = {f"{OUT}/{name}" for name in plan.ledger.receipt(job).files}
            files += filter(os.path.exists, made - set(declared(job)))
    return files


def work(stage, wildcards):
    if not workflow.remote_exec:
        limit_cores(workflow.cores)
    compared = stage == "report" and any(
        job.rule is rules.compare.rule for job in workflow.dag.jobs
    )
    job = plan.job(stage, wildcards.get("image") or wildcards.get("pair") or "")
    if failure := runner.run(job, [Job("compare")] * compared):
        raise WorkflowError(failure)
