# Snakemake applies this by itself, as it lies in profiles/default beside the Snakefile.

# Jobs share one interpreter; a new one would cost each of them two seconds.
force-use-threads: true
# Jobs take milliseconds, so choosing among them must take less.
scheduler: greedy
scheduler-subsample: 128
scheduler-greedy-omit-prioritize-by-temp-and-input: true
keep-going: true
# The workflow holds its own lock, which a kill releases.
nolock: true
rerun-incomplete: true
# All but the source cache, which would need a writable home folder.
shared-fs-usage:
  - persistence
  - input-output
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
