"""Following a guide as it is written, on the inputs that its pictures show."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.drawn_portraits import draw_portraits
from benchmarks.drawn_specimens import write_leaves, write_otoliths
from cac.io.landmarks import write_tem
from manual import DOCS, PHOTOS


def _animals(folder: Path) -> None:
    shutil.copytree(PHOTOS / "animals", folder / "photos")


def _objects(folder: Path) -> None:
    shutil.copytree(PHOTOS / "objects", folder / "objects")


def _faces(folder: Path) -> None:
    landmarks = draw_portraits(folder / "faces", ["anna", "ben", "cleo", "dev", "eva"], 320)
    write_tem(folder / "faces/anna.tem", landmarks["anna"])


def _cutouts(folder: Path) -> None:
    shutil.copytree(PHOTOS / "objects", folder / "cutouts")


def _specimens(folder: Path) -> None:
    write_leaves(folder / "leaves")
    write_otoliths(folder / "otoliths", 6)


GUIDES = {
    "folders": _animals,
    "stimulus-sets": _objects,
    "portrait-study": _faces,
    "animating": _cutouts,
    "comparing-shapes": _specimens,
}


def follow(guide: str, folder: Path) -> list[str]:
    """Save each table and config where the text says, and run each command and program.

    Returns what each of those printed.
    """
    GUIDES[guide](folder)
    text, printed = (DOCS / f"{guide}.md").read_text(encoding="utf-8"), []
    for before, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", text, re.DOTALL):
        if language in ("yaml", "csv"):
            (name,) = re.findall(r"Save\s+this\s+as\s+`(.*?)`", before)
            (folder / name).write_text(block, encoding="utf-8")
            continue
        words = ["-m", *shlex.split(block, comments=True)] if language == "sh" else ["-c", block]
        done = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
        printed.append(done.stdout + done.stderr)
        if done.returncode:
            raise RuntimeError(f"{guide}.md: {block}failed:\n{printed[-1]}")
    return printed
