"""A folder of photos becomes morphs: segment, correspond, interpolate, render, report."""


configfile: "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/outlines.smk"
include: "workflow/rules/morphs.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    localrule: True
    input:
        every_result,
