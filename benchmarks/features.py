"""Each feature through each interface, on few faces, on ten times as many, and on large ones.

Every figure is a whole process, start-up included. Only `outline` has to find the faces' masks.
"""

import os
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.datasets import DATA
from benchmarks.faces import read_face
from benchmarks.measure import print_table
from benchmarks.workflow import CAC, process
from cac.io.landmarks import write_tem

SETS = {"4 faces": (4, 675), "40 faces": (40, 675), "4 faces of 12 megapixels": (4, 3464)}
PYTHON = """
import itertools, pathlib, sys, cac
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.jpg"))
masks = [path.parent / "masks" / f"{path.stem}.png" for path in paths]
faces = (
    cac.segment(cac.read_image(path), mask=cac.read_mask(mask) if mask.exists() else None)
    for path, mask in zip(paths, masks)
)
"""
ALONE = "--pairs none"
# The line of Python, the command and the options of `cac run`. FOLDER stands for the faces.
FEATURES = {
    "outline": ("for face in faces: pass", "segment FOLDER/*.jpg", ALONE),
    "a chain in 5 steps": (
        "for k, pair in enumerate(itertools.pairwise(faces)): "
        "cac.Morph(*pair).save(f'out/{k}/', steps=5)",
        "",
        "--steps 5 --formats png",
    ),
    "average": ("cac.average(faces)", "average FOLDER -o out.png", f"{ALONE} --average"),
    "equalise": (
        "list(cac.equalise_set(faces, equalise='position, size, histogram'))",
        "",
        f"{ALONE} --equalise position,size,histogram",
    ),
    "controls": (
        "for face in faces: cac.phase_scrambled(face.image), cac.diffeomorphic(face)",
        "",
        f"{ALONE} --controls phase,diffeomorphic",
    ),
    "15 blends": (
        "blends = cac.Blends(itertools.islice(faces, 3))\n"
        "for k in range(15): blends.picture([k, 14 - k, 1])",
        "",
        f"{ALONE} --blend-corners f0,f1,f2 --blend-steps 5",
    ),
    "landmarks": ("", "landmarks FOLDER --from f0", ""),
}


def write_faces(folder: Path, count: int, side: int) -> np.ndarray:
    """Portraits, each scaled, turned and moved afresh. Returns the first one's landmarks."""
    folder.mkdir()
    random, paths = np.random.default_rng(side), cycle(sorted((DATA / "portraits").glob("*.jpg")))
    faces = [read_face(next(paths), random, moved=True) for _ in range(count)]
    for number, face in enumerate(faces):
        Image.fromarray(face.image).resize((side, side)).save(folder / f"f{number}.jpg", quality=92)
    return faces[0].landmarks * side / len(faces[0].image)


def timed(folder: Path, python: str, command: str, options: str) -> list[str]:
    def words(text: str) -> list[object]:
        return [
            found
            for word in text.replace("FOLDER", str(folder)).split()
            for found in (sorted(Path().glob(word)) if "*" in word else [word])
        ]

    calls = [
        python and [sys.executable, "-c", PYTHON + python, folder],
        command and [CAC, *words(command)],
        options and [CAC, "run", folder, "-o", "out", *words(options)],
    ]
    cells = []
    for call in calls:
        shutil.rmtree("out", ignore_errors=True)
        cells.append("{:.1f} s, {:.0f} MB".format(*process(*call)) if call else "")
    return cells


def measure(count: int, side: int) -> list[list[str]]:
    folder, rows = Path("faces"), []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        landmarks = write_faces(folder, count, side)
        for name, ways in FEATURES.items():
            if name == "landmarks":
                write_tem(folder / "f0.tem", landmarks)
            rows.append([name, *timed(folder, *ways)])
            if name == "outline":
                (folder / "masks").mkdir()
                for mask in Path("out/segments").glob("*/mask.png"):
                    mask.rename(folder / "masks" / f"{mask.parent.name}.png")
        os.chdir(Path(scratch).parent)
    return rows


def main() -> None:
    measure(3, 200)  # compiles what is needed
    for title, sizes in SETS.items():
        print_table(title, ["Feature", "Python", "Command", "Workflow"], measure(*sizes))


if __name__ == "__main__":
    main()
