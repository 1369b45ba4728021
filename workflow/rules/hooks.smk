import json
import subprocess
import tempfile

from cac.project.run.results import summarise


def finish_without_failures():
    """Make the reel and the report from what did not fail, which is `cac run`'s second pass."""
    wanted = any(job.rule is rules.report.rule for job in workflow.dag.jobs)
    if Runner.of_command or not (wanted or plan.jobs("order")) or not runner.can_go_on():
        return
    if not workflow.local_exec:
        print("To finish without the jobs that failed, use 'cac run'.", file=sys.stderr)
        return
    runner.close()
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(runner.settings, file, default=str, ensure_ascii=False)
        file.flush()
        words = ["run", plan.folder.path, "--config", file.name, "-o", plan.output]
        subprocess.run([sys.executable, "-P", "-m", "cac", *words, "--cores", str(workflow.cores)])


onstart:
    runner.start(len(workflow.dag), show_progress=bool(workflow.output_settings.quiet))


onsuccess:
    if not Runner.of_command:
        plan.recall_failures()
        print(summarise(plan), flush=True)


# `onerror:` would be ignored in a module.
workflow._onerror = lambda log, own=workflow._onerror: (finish_without_failures(), own(log))
