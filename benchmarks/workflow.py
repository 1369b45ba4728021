"""The commands and the workflow, timed as whole processes, from small inputs to large."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from PIL import Image, ImageOps

from benchmarks.datasets import DATA
from benchmarks.measure import print_table

CAC = str(Path(sys.executable).with_name("cac"))
SMALL = (400, 300)
START_UP = 5
LOOP = """
import sys, time, itertools, pathlib, cac
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.jpg"))
cac.Morph(*(cac.segment(cac.read_image(p)) for p in paths[:2])).save("warm.mp4", frames=3)
start = time.perf_counter()
objects = (cac.segment(cac.read_image(path)) for path in paths)
for number, pair in enumerate(itertools.pairwise(objects)):
    cac.Morph(*pair).save(f"{number}.mp4")
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
"""


def process(*words: object, **environment: str) -> tuple[float, float]:
    """The wall seconds and peak megabytes of one command."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen(list(map(str, words)), env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def median_seconds(*words: object) -> float:
    return sorted(process(*words)[0] for _ in range(5))[2]


def photos(name: str, count: int, size: tuple[int, int]) -> list[Path]:
    """A folder of `count` real photos, each a different file."""
    Path(name).mkdir()
    sources = [
        ImageOps.fit(Image.open(p), size) for p in sorted((DATA / "photos").iterdir())[:count]
    ]
    paths = [Path(name, f"{number:04}.jpg") for number in range(count)]
    for path, picture in zip(paths, islice(cycle(sources), count), strict=True):
        picture.save(path, quality=90, comment=path.name)
    return paths


def commands() -> None:
    pair = photos("pair", 2, SMALL)
    cold, _ = process(CAC, "morph", *pair, NUMBA_CACHE_DIR=str(Path("empty").absolute()))
    process(CAC, "morph", *pair)
    warm = median_seconds(CAC, "morph", *pair)
    large = photos("large", 2, (5184, 3456))
    large_seconds, large_memory = process(CAC, "morph", *large)
    steps_seconds, steps_memory = process(CAC, "morph", *large, "-o", "steps", "--frames", 11)
    few, many = (process(CAC, "morph", *pair, "--frames", count)[1] for count in (60, 4000))
    rows = [
        ["`cac --help`", f"{median_seconds(CAC, '--help'):.2f} s", "≤ 0.3 s"],
        ["`cac run --help`", f"{median_seconds(CAC, 'run', '--help'):.2f} s", ""],
        ["`cac morph`, two 400×300 photos", f"{warm:.2f} s", "≤ 2.5 s"],
        ["compiling, on the first run", f"{cold - warm:.1f} s", "≤ 30 s"],
        [
            "two 18-megapixel photos to MP4",
            f"{large_seconds:.1f} s, {large_memory:.0f} MB",
            "< 1.5 GB",
        ],
        ["the same to 11 PNGs", f"{steps_seconds:.1f} s, {steps_memory:.0f} MB", "< 1.5 GB"],
        ["peak memory for 60 and 4,000 frames", f"{few:.0f} and {many:.0f} MB", "the same"],
    ]
    print_table("Commands", ["Work", "Measured", "Target"], rows)


def workflow() -> None:
    photos("24", 24, SMALL)
    process(sys.executable, "-c", LOOP, "24")
    loop = float(Path("seconds").read_text())
    run, _ = process(CAC, "run", "24", "-o", "24/out")
    ratio = f"{(run - START_UP) / loop:.2f}× ({run:.1f} s in all; the loop {loop:.1f} s)"
    rows = [[f"24 small photos, less {START_UP} s, over a Python loop", ratio, "≤ 1.5×"]]
    for count in (50, 500):
        photos(str(count), count, (256, 192))
        took, memory = process(CAC, "run", count, "-o", f"{count}/out", "--frames", 12)
        measured = f"{took:.1f} s, {1000 * took / count:.0f} ms an image, {memory:.0f} MB"
        rows.append([f"{count} photos of 256 px, 12 frames a pair", measured, "in step"])
    print_table("`cac run`", ["Work", "Measured", "Target"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        commands()
        workflow()


if __name__ == "__main__":
    main()
