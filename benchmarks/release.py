"""Whole jobs beside the first release, which is installed from the git history for this run."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from benchmarks.workflow import CAC, photos, process

RELEASE = "f38e490"
TURNS = 3
NO_BACKBONE = ["--backbone", "none"]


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


def jobs(command: str, out: Path, extra: list[str]) -> Iterator[tuple[str, float]]:
    """Each job and its seconds, in turn. All are first done in small, so only one compiles."""

    def timed(*words: object) -> float:
        return process(command, *words, NUMBA_CACHE_DIR=str((out / "kernels").absolute()))[0]

    pair = sorted((DATA / "photos").iterdir())[1:3]
    cold = timed("morph", *pair, "-o", out / "cold.mp4")
    yield "compiling, on first use", cold - timed("morph", *pair, "-o", out / "warm.mp4")
    timed("run", "few", "-o", out / "few", "--frames", 3, "--average", "--compare")
    for turn in range(2 * TURNS + 1):
        yield "`cac morph`, a 1200 px pair", timed("morph", *pair, "-o", out / f"{turn}.mp4")
    for turn in range(TURNS):
        yield "`cac run` on `photos`", timed("run", DATA / "photos", "-o", out / f"run{turn}")
        yield (
            "`cac average` on `portraits`",
            timed("average", "portraits", "-o", out / f"{turn}.png"),
        )
        unseen = shutil.copytree("otoliths", out / f"otoliths{turn}", copy_function=shutil.copy)
        compare = "compare", unseen, "-o", out / f"compared{turn}"
        yield "`cac compare` on 65 otoliths", timed(*compare)
        yield "the same again", timed(*compare)
    many = "run", "500", "-o", out / "500", "--frames", 12, *extra
    yield "`cac run` on 500 photos of 256 px, 12 frames a pair, no backbone", timed(*many)
    yield "the same again, with nothing to do", timed(*many)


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
        # The two take turns, as a shared machine's speed drifts over minutes.
        sides = jobs(install_release(), Path("before"), []), jobs(CAC, Path("now"), NO_BACKBONE)
        seconds = defaultdict(list)
        for (job, before), (_, now) in zip(*sides, strict=True):
            seconds[job].append((before, now))
            print(f"{job}: {before:.2f} s, now {now:.2f} s", file=sys.stderr)
        os.chdir(Path(folder).parent)
    medians = {job: map(median, zip(*turns, strict=True)) for job, turns in seconds.items()}
    rows = [
        [job, f"{before:.1f} s", f"{now:.1f} s", f"{now / before:.2f}×"]
        for job, (before, now) in medians.items()
    ]
    print_table("Beside 0.1.0", ["Job", "0.1.0", "Now", "Ratio"], rows)


if __name__ == "__main__":
    main()
