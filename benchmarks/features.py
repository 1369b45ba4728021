"""Each feature through each interface, on few faces, on ten times as many, and on large ones.

Every figure is a whole process, start-up included. A widget is timed without a browser, which
`widgets` adds. Only `outline` has to find the faces' masks.
"""

import os
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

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
WIDGET = """
import importlib, itertools, sys
module, name = sys.argv[2].split(".")
tool = getattr(importlib.import_module(f"cac.widgets.{module}"), name)(sys.argv[1])
names = tool.project.names
"""


class Ways(NamedTuple):
    """How a feature is reached. FOLDER stands for the faces."""

    python: str = ""
    command: str = ""
    options: str = ""
    """Of `cac run`."""
    widget: tuple[str, str] | None = None
    """A notebook's tool, and the requests that its page makes."""


FEATURES = {
    "outline": Ways(
        "for face in faces: pass",
        "segment FOLDER/*.jpg",
        ALONE,
        ("segmentation.SegmentationTool", "for name in names: tool.go_to(name), tool.exact()"),
    ),
    "a chain in 5 steps": Ways(
        "for k, pair in enumerate(itertools.pairwise(faces)): "
        "cac.Morph(*pair).save(f'out/{k}/', steps=5)",
        options="--steps 5 --formats png",
        widget=(
            "blending.BlendingTool",
            "for pair in itertools.pairwise(names):\n"
            "    tool.go_to(*pair), [tool.frame(k / 4, ['mesh']) for k in range(5)]",
        ),
    ),
    "average": Ways("cac.average(faces)", "average FOLDER -o out.png", f"{ALONE} --average"),
    "equalise": Ways(
        "list(cac.equalise_set(faces, equalise='position, size, histogram'))",
        options=f"{ALONE} --equalise position,size,histogram",
    ),
    "controls": Ways(
        "for face in faces: cac.phase_scrambled(face.image), cac.diffeomorphic(face)",
        options=f"{ALONE} --controls phase,diffeomorphic",
    ),
    "15 blends": Ways(
        "blends = cac.Blends(itertools.islice(faces, 3))\n"
        "for k in range(15): blends.picture([k, 14 - k, 1])",
        options=f"{ALONE} --blend-corners f0,f1,f2 --blend-steps 5",
        widget=("triangle.TriangleTool", "for k in range(15): tool.blend(*[[k, 14 - k, 1]] * 2)"),
    ),
    "compare": Ways(
        "cac.shape_distances(faces)",
        "compare FOLDER -o out",
        f"{ALONE} --compare",
        ("comparison.ComparisonTool", "tool.overview()"),
    ),
    "landmarks": Ways(
        command="landmarks FOLDER --from f0",
        widget=("landmarks.LandmarkTool", "for name in names: tool.go_to(name), tool.photo(name)"),
    ),
}


def write_faces(folder: Path, count: int, side: int) -> np.ndarray:
    """Portraits, each scaled, turned and moved afresh. Returns the first one's landmarks."""
    folder.mkdir()
    random, paths = np.random.default_rng(side), cycle(sorted((DATA / "portraits").glob("*.jpg")))
    faces = [read_face(next(paths), random, moved=True) for _ in range(count)]
    for number, face in enumerate(faces):
        Image.fromarray(face.image).resize((side, side)).save(folder / f"f{number}.jpg", quality=92)
    return faces[0].landmarks * side / len(faces[0].image)


def timed(folder: Path, ways: Ways) -> list[str]:
    python, command, options, widget = ways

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
        widget and [sys.executable, "-c", WIDGET + widget[1], folder, widget[0]],
    ]
    cells = []
    for call in calls:
        if call and call is not calls[-1]:  # the masks of the last run are kept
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
            rows.append([name, *timed(folder, ways)])
            if name == "outline":
                (folder / "masks").mkdir()
                for mask in Path("out/segments").glob("*/mask.png"):
                    mask.rename(folder / "masks" / f"{mask.parent.name}.png")
        os.chdir(Path(scratch).parent)
    return rows


def main() -> None:
    measure(3, 200)  # compiles what is needed
    for title, sizes in SETS.items():
        print_table(title, ["Feature", "Python", "Command", "Workflow", "Widget"], measure(*sizes))


if __name__ == "__main__":
    main()
