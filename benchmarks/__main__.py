"""Run every benchmark, or those named: `python -m benchmarks frames workflow`."""

import subprocess
import sys

BENCHMARKS = (
    *("segmentation", "paper_tables", "morph_quality", "faces", "animals", "frames", "encoding"),
    *("easy_cases", "averages", "artwork", "shapes", "specimens", "priors", "workflow", "widgets"),
    *("many_specimens", "features", "libraries", "release"),
)

# A process for each, so that none is timed with another's threads and memory.
statuses = [
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
    for name in sys.argv[1:] or BENCHMARKS
]
sys.exit(max(statuses))
