"""`cac run`: the workflow, on any folder."""

import argparse
import io
import json
import os
import shutil
import signal
from contextlib import nullcontext, redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NoReturn

from cac.cli.options import add_settings, given_settings, note_idle_settings, positive
from cac.errors import CacError
from cac.settings.config import STAGE_GROUPS
from cac.settings.effects import Work

if TYPE_CHECKING:
    from cac.project.run.runner import Runner

_QUIETLY = ["--quiet", "all"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [-o OUT] [--config FILE] [options] [-- SNAKEMAKE ARGS]"
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder of photos")
    parser.add_argument("-o", "--output", metavar="OUT", help="where results go [results]")
    parser.add_argument(
        "--config",
        metavar="FILE",
        help="settings in YAML. They override FOLDER/config.yaml, and options override both",
    )
    parser.add_argument("--cores", type=positive, metavar="N", help="cores to use [all]")
    add_settings(parser, *STAGE_GROUPS)


def _stop_at_once(*_: object) -> NoReturn:
    """Snakemake would finish its running jobs first. A run is safe to kill at any moment."""
    os.write(2, b"\ncac: interrupted. Run the same command to go on.\n")
    os._exit(130)


def _in_output(word: str, output: Path) -> str:
    """A target, as the workflow calls it. It runs in the output's state folder."""
    path, output = Path(word).resolve(), output.resolve()
    inside = not word.startswith("-") and path != output and path.is_relative_to(output)
    return f"../{path.relative_to(output).as_posix()}" if inside and word != path.name else word


def _snakemake(runner: "Runner", cores: int, words: list[str]) -> bool:
    """One pass of the workflow. Its config holds paths, so it is gone afterwards."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.scheduling.job_scheduler import JobScheduler

    from cac.resources import bundled

    output, state, quiet = runner.plan.output, runner.plan.ledger.state, not words
    if quiet:  # the greedy scheduler reads no such list, and one is made for every job
        JobScheduler.remaining_jobs = ()
    # A cluster's jobs read the config too, so it then lies on the file system that they share.
    with TemporaryDirectory(dir=None if quiet else state / "scratch") as scratch:
        config = Path(scratch, "config.json")
        config.write_text(json.dumps(runner.settings | {"output": str(output)}, default=str))
        fixed = ["--snakefile", bundled("Snakefile"), "--directory", state]
        fixed += ["--workflow-profile", bundled("profiles") / "default" / "config.yaml"]
        fixed += ["--configfile", config, "--cores", cores]
        with redirect_stderr(io.StringIO()) if quiet else nullcontext():  # it names the profile
            parser, arguments = parse_args([*map(str, fixed), *(words or _QUIETLY)])
        if arguments.config or len(arguments.configfile) > 1:
            raise CacError("Give settings before '--', as options or with --config FILE.")
        arguments.targets = [_in_output(word, output) for word in arguments.targets]
        if arguments.report:
            arguments.report = Path(arguments.report).absolute()
        try:
            return bool(args_to_api(arguments, parser))
        finally:
            shutil.rmtree(state / ".snakemake" / "log", ignore_errors=True)


def run(arguments: argparse.Namespace) -> int:
    from cac.project.config import anchor_paths, read_config
    from cac.project.run.options import remember_options
    from cac.project.run.results import summarise
    from cac.project.run.runner import Runner
    from cac.threads import core_count

    settings = read_config(arguments.config) if arguments.config else {}
    settings |= given_settings(arguments, *STAGE_GROUPS) | {"images": arguments.folder}
    if arguments.output:
        settings["output"] = arguments.output
    Runner.of_command = runner = Runner(settings)
    remember_options(runner.plan.output, anchor_paths(settings, Path.cwd()))
    note_idle_settings(arguments, Work.of_run(runner.plan.config), runner.plan.config)
    cores, words = arguments.cores or core_count(), arguments.passed_on
    if not words:
        signal.signal(signal.SIGINT, _stop_at_once)
        signal.signal(signal.SIGTERM, _stop_at_once)
    try:
        # A failed job holds up all that draws on the whole set, so the next pass does without it.
        while not (finished := _snakemake(runner, cores, words)) and runner.can_go_on():
            pass
    finally:
        Runner.of_command = None
        runner.close()
    failures = runner.failures()
    if finished and not words and not (runner.done or failures):
        print("Nothing to be done: everything is up to date.")
    if finished and (runner.started or not words):
        print(summarise(runner.plan), flush=True)
    if failures:
        raise CacError("\n  ".join(["These failed, and what needs them was skipped:", *failures]))
    if not finished and not words:
        raise CacError("The run stopped early. To see Snakemake's messages, add '-- all'.")
    return 0 if finished else 1
