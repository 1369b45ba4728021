rule segment:
    """An object's cage, mask and matte. The photo and its seeds enter as hashes in `params`."""
    input:
        needs("segment", lambda job: []),
    output:
        result("segments/{image}/cage.json"),
        result("segments/{image}/mask.png"),
        result("segments/{image}/matte.png"),
        result(
            "segments/{image}/overlay.jpg",
            "outline",
            category="Outlines",
            labels={"image": "{image}"},
        ),
    params:
        made_from=params_of("segment"),
    log:
        f"{OUT}/logs/segment/{{image}}.log",
    group:
        "outlines"
    priority: in_turn
    resources:
        mem_mb=3000,
        runtime=3,
    run:
        work("segment", wildcards)


checkpoint order:
    """With 'pairs: similar', the order in which neighbours are most alike."""
    input:
        needs("order", all_outlines),
    output:
        result("order.json"),
    params:
        made_from=params_of("order"),
    log:
        f"{OUT}/logs/order.log",
    resources:
        mem_mb=4000,
        runtime=120,
    run:
        work("order", wildcards)


rule equalise:
    """The position, size, luminance and so on that the whole set is brought to."""
    input:
        needs("equalise", all_outlines),
    output:
        result("targets.json"),
    params:
        made_from=params_of("equalise"),
    log:
        f"{OUT}/logs/equalise.log",
    resources:
        mem_mb=3000,
        runtime=120,
    run:
        work("equalise", wildcards)


rule average:
    """The weighted mean object, stored as a segmentation."""
    input:
        needs("average", all_outlines),
    output:
        result("average/cage.json"),
        result("average/mask.png"),
        result("average/matte.png"),
        result("average/overlay.jpg"),
        result("average/image.png"),
    params:
        made_from=params_of("average"),
    log:
        f"{OUT}/logs/average.log",
    resources:
        mem_mb=6000,
        runtime=240,
    run:
        work("average", wildcards)


rule average_picture:
    """The mean object as the morphs show it."""
    input:
        needs("average_picture", plan.makers),
    output:
        result("average.png", "average", category="Average"),
    params:
        made_from=params_of("average_picture"),
    log:
        f"{OUT}/logs/average_picture.log",
    resources:
        mem_mb=6000,
        runtime=30,
    run:
        work("average_picture", wildcards)


rule warp:
    """An image in the shape of 'warp_to'."""
    input:
        needs("warp", plan.makers),
    output:
        result("warps/{image}.png", "warp", category="Warps", labels={"image": "{image}"}),
    params:
        made_from=params_of("warp"),
    log:
        f"{OUT}/logs/warp/{{image}}.log",
    group:
        "warps"
    resources:
        mem_mb=6000,
        runtime=5,
    run:
        work("warp", wildcards)


rule stills:
    """An object as the morphs show it, and its controls."""
    input:
        needs("stills", plan.makers),
    output:
        [result(path) for path in plan.config.still_paths("{image}")],
    params:
        made_from=params_of("stills"),
    log:
        f"{OUT}/logs/stills/{{image}}.log",
    group:
        "pictures"
    resources:
        mem_mb=6000,
        runtime=5,
    run:
        work("stills", wildcards)


rule blends:
    """The rows of blends.csv, or a morph space, and their contact sheet."""
    input:
        needs("blends", plan.makers),
    output:
        result("blends.jpg", "blends", category="Blends"),
        [result(f"blends/{recipe.name}.png") for recipe in plan.folder.recipes],
    params:
        made_from=params_of("blends"),
    log:
        f"{OUT}/logs/blends.log",
    resources:
        mem_mb=8000,
        runtime=240,
    run:
        work("blends", wildcards)


rule compare:
    """Distances, clusters, the mean shape and its modes."""
    input:
        needs("compare", all_outlines),
    output:
        [result(f"compare/{name}") for name in COMPARISON],
    params:
        made_from=params_of("compare"),
    log:
        f"{OUT}/logs/compare.log",
    resources:
        mem_mb=8000,
        runtime=240,
    run:
        work("compare", wildcards)
