rule reel:
    """The morphs of a chain or loop, joined."""
    input:
        needs("reel", reel_parts),
    output:
        [
            result(f"reel.{suffix}", "reel", category="Reel", labels={"format": suffix})
            for suffix in plan.reel_formats or ["mp4"]
        ],
    params:
        made_from=params_of("reel"),
    log:
        f"{OUT}/logs/reel.log",
    resources:
        mem_mb=6000,
        runtime=240,
    run:
        work("reel", wildcards)


rule report:
    """The page, the manifest and the run's record. Sets aside what is no longer called for."""
    localrule: True
    input:
        needs("report", reported),
    output:
        result("report.html"),
        result("manifest.csv"),
        result("run.json"),
        [result("labels.csv")] if plan.config.models else [],
    params:
        made_from=params_of("report"),
    log:
        f"{OUT}/logs/report.log",
    resources:
        mem_mb=2000,
        runtime=15,
    run:
        work("report", wildcards)


rule part:
    """A file that comes with a job's outputs, but that its rule cannot name in advance."""
    localrule: True
    input:
        maker_of_part,
    output:
        result("{part}"),
    log:
        f"{OUT}/.cac/scratch/{{part}}.log",
    wildcard_constraints:
        part=part_pattern(plan),
    run:
        if not os.path.exists(output[0]):
            raise WorkflowError(f"{output[0]}: these images and settings give no such file.")
