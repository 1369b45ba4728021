executor: slurm
jobs: 64
latency-wait: 60
# A Slurm job does up to 25 images or pairs of one rule, as many at a time as it has cores.
group-components:
  outlines: 25
  matches: 25
  warping: 25
  renders: 25
  clips: 25
  warps: 25
  pictures: 25
