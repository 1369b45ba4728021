"""Small drawn folders, and running the commands on them as a user would."""

import hashlib
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
CAC = [sys.executable, "-m", "cac"]


def draw(path, number, size=(96, 72)):
    """A lobed, shaded blob on a plain background, different for each number."""
    y, x = np.mgrid[: size[1], : size[0]] - np.array(size[::-1])[:, None, None] / 2
    edge = min(size) * (0.3 + 0.06 * np.cos((2 + number % 4) * np.arctan2(y, x) + number))
    colour = np.random.default_rng(number).integers(20, 140, 3) + x[..., None] * 40 / size[0]
    picture = np.where((np.hypot(x, y) < edge)[..., None], colour, (225, 232, 240))
    Image.fromarray(picture.astype(np.uint8)).save(path)


def draw_folder(folder, names=("a.png", "b.png", "c.png", "d.png"), frames=5):
    folder.mkdir(parents=True)
    for number, name in enumerate(names):
        draw(folder / name, number)
    (folder / "config.yaml").write_text(f"frames: {frames}\n")
    return folder


def execute(*words, status=0, **options):
    result = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, timeout=900, **options
    )
    text = result.stdout + result.stderr
    assert result.returncode == status, text
    assert "Traceback" not in text, text
    return text


def cac(*words, **options):
    return execute(*CAC, *words, **options)


def snakemake(*words, **options):
    return execute(sys.executable, "-m", "snakemake", *words, **options)


def results(folder):
    """The files of a folder that a user sees, less the logs."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        n: p
        for n, p in files.items()
        if p.is_file() and not n.startswith((".cac", "logs/", "set-aside/"))
    }


def contents(folder):
    return {name: hashlib.sha256(p.read_bytes()).hexdigest() for name, p in results(folder).items()}


def set_aside(folder):
    """The contents of what runs have set aside, by the names that it had."""
    return {name.split("/", 1)[1]: sha for name, sha in contents(folder / "set-aside").items()}


def times(folder):
    return {name: path.stat().st_mtime_ns for name, path in results(folder).items()}


def redone(folder, before):
    """The images, pairs and top-level files written since `before`."""
    changed = (name for name, time in times(folder).items() if before.get(name) != time)
    return {"/".join(name.split("/")[:2]) for name in changed}
