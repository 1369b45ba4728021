"""Whole jobs beside the first release, which is installed from the git history for this run."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from benchmarks.workflow import CAC, photos, process

RELEASE = "f38e490"


def install_release() -> str:
    """The release's command, in an environment of its own."""
    Path("release").mkdir()
    archive = ["git", "-C", Path(__file__).parents[1], "archive", RELEASE]
    content = subprocess.run(archive, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-xC", "release"], input=content, check=True)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, "old"], check=True)
    pinned = ["--python", "old", "--constraint", "release/constraints.txt", "--compile-bytecode"]
    subprocess.run([*uv, "pip", "install", *pinned, "./release"], check=True)
    return str(Path("old/bin/cac").absolute())


def jobs(command: str, out: str, like_the_release: list[str]) -> dict[str, float]:
    """The seconds of each job. Each is first done in small, so that none includes compiling."""

    def timed(*words: object) -> float:
        return process(command, *words, NUMBA_CACHE_DIR=f"{Path.cwd()}/{out}-kernels")[0]

    pair = sorted((DATA / "photos").iterdir())[1:3]
    cold = timed("morph", *pair, "-o", f"{out}/cold.mp4")
    warm = median(timed("morph", *pair, "-o", f"{out}/{turn}.mp4") for turn in range(5))
    timed("run", "few", "-o", f"{out}/few", "--frames", 3, "--average", "--compare")
    many = "run", "500", "-o", f"{out}/500", "--frames", 12, *like_the_release
    compare = "compare", "otoliths", "-o", f"{out}/otoliths"
    return {
        "`cac morph`, one 1200 px pair to MP4": warm,
        "compiling for it, on first use": cold - warm,
        "`cac run` on `photos`": timed("run", DATA / "photos", "-o", f"{out}/photos"),
        "`cac average` on `portraits`": timed("average", "portraits", "-o", f"{out}/mean.png"),
        "`cac compare` on 65 otoliths": timed(*compare),
        "the same again": timed(*compare),
        "`cac run` on 500 photos of 256 px, 12 frames a pair, no backbone": timed(*many),
        "the same again, with nothing to do": timed(*many),
    }


def main() -> None:
    os.environ.pop("PYTHONPATH", None)
    compileall.compile_dir(Path(__file__).parents[1] / "cac", quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        photos("few", 3, (256, 192))
        photos("500", 500, (256, 192))
        shutil.copytree(DATA / "portraits", "portraits", ignore=shutil.ignore_patterns("*.tem"))
        Path("otoliths").mkdir()
        for path in sorted((DATA / "otoliths").glob("*/*"))[:65]:
            shutil.copy(path, Path("otoliths", f"{path.parent.name}-{path.name}"))
        before = jobs(install_release(), "before", [])
        now = jobs(CAC, "now", ["--backbone", "none"])
        os.chdir(Path(folder).parent)
    rows = [
        [job, f"{before[job]:.1f} s", f"{now[job]:.1f} s", f"{now[job] / before[job]:.2f}×"]
        for job in now
    ]
    print_table("Beside 0.1.0", ["Job", "0.1.0", "Now", "Ratio"], rows)


if __name__ == "__main__":
    main()
