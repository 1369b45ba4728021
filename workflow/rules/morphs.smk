rule correspond:
    """Which point of one object goes to which of the other."""
    input:
        needs("correspond", plan.makers),
    output:
        result("pairs/{pair}/correspondence.json"),
    params:
        made_from=params_of("correspond"),
    log:
        f"{OUT}/logs/correspond/{{pair}}.log",
    group:
        "matches"
    priority: 1
    resources:
        mem_mb=3000,
        runtime=3,
    run:
        work("correspond", wildcards)


rule interpolate:
    """The intermediate cages, and the pair's finished warp."""
    input:
        needs("interpolate", lambda job: finished_warp(job)[:-1]),
    output:
        result("pairs/{pair}/cages.json"),
        result("pairs/{pair}/warp.npz"),
    params:
        made_from=params_of("interpolate"),
    log:
        f"{OUT}/logs/interpolate/{{pair}}.log",
    group:
        "warping"
    priority: 2
    resources:
        mem_mb=3000,
        runtime=3,
    run:
        work("interpolate", wildcards)


rule render:
    """Both images warped and blended, in each format. Nothing is matched here."""
    input:
        needs("render", finished_warp),
    output:
        result("pairs/{pair}/strip.jpg", "strip", category="Strips", labels={"pair": "{pair}"}),
        result("pairs/{pair}/match.jpg", "match", category="Matches", labels={"pair": "{pair}"}),
        [
            result(
                f"morphs/{{pair}}.{suffix}",
                "morph",
                category="Morphs",
                labels={"pair": "{pair}", "format": suffix},
            )
            for suffix in plan.config.animation_formats
        ],
        [result(pattern) for pattern in step_patterns(plan)],
    params:
        made_from=params_of("render"),
    log:
        f"{OUT}/logs/render/{{pair}}.log",
    group:
        "renders"
    priority: 3
    resources:
        mem_mb=6000,
        runtime=20,
    run:
        work("render", wildcards)


rule clip:
    """A pair's part of reel.mp4, where its own video has another canvas."""
    input:
        needs("clip", finished_warp),
    output:
        result(".cac/clips/{pair}.mp4"),
    params:
        made_from=params_of("clip"),
    log:
        f"{OUT}/logs/clip/{{pair}}.log",
    group:
        "clips"
    priority: 3
    resources:
        mem_mb=6000,
        runtime=20,
    run:
        work("clip", wildcards)
