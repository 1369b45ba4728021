"""The guides, followed as they are written."""

import json
import re
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cac import Morph, read_image, segment
from cac.geometry.regions import distance_to
from tests.outputs.samples import decode, difference, drawn_object
from tests.workflow.folders import ROOT, cac, draw, execute


def follow(guide, folder):
    """Save each YAML block where the text says, and run each block of commands or Python."""
    text = (ROOT / "docs" / guide).read_text(encoding="utf-8")
    for before, language, block in re.findall(r"([^\n]*)\n\n```(\w+)\n(.*?)```", text, re.DOTALL):
        if language in ("yaml", "csv"):
            (name,) = re.findall(r"Save this as `(.*)`", before)
            (folder / name).write_text(block)
        elif language == "python":
            execute(sys.executable, "-c", block, cwd=folder)
        elif language == "sh":
            program, *words = shlex.split(block)
            assert program == "cac"
            cac(*words, cwd=folder)


def test_the_stimulus_guide(tmp_path):
    (tmp_path / "objects").mkdir()
    for number, name in enumerate(["apple", "duck", "mug", "pear", "shoe", "teddy"]):
        draw(tmp_path / "objects" / f"{name}.jpg", number, (120 + 30 * number, 200 - 20 * number))
    follow("stimulus-sets.md", tmp_path)

    out = tmp_path / "stimuli"
    steps = pd.read_csv(out / "conditions.csv")
    assert len(steps) == 15 * 11 and (out / "report.html").exists() and (out / "run.json").exists()
    assert steps.path[0] == "morphs/apple--duck/apple--duck_00_t0.000.png"
    for _, pair in steps.groupby(["source", "target"]):
        assert list(pair.shape_level) == [level / 10 for level in range(11)]
    areas = []
    for path in map(out.joinpath, steps.path):
        step = np.array(Image.open(path))
        mask = np.array(Image.open(path.parent / "masks" / path.name)) > 0
        assert step.shape == (512, 512, 3) and (step[0] == 128).all()
        assert np.argwhere(mask).mean(axis=0) == pytest.approx(255.5, abs=0.5)
        drawn = (step != 128).any(axis=2)
        assert drawn[mask].mean() > 0.99 and not drawn[distance_to(mask) > 12].any()
        areas.append(mask.sum())
    assert max(areas) / min(areas) < 1.01


def test_the_cut_out_guide(tmp_path):
    (tmp_path / "cutouts").mkdir()
    for sides in range(3, 8):
        cut_out = drawn_object(sides, (45, 40), colour=(40 * sides - 90, 90, 200))
        Image.fromarray(cut_out.image).save(tmp_path / "cutouts" / f"{sides}.png")
    follow("looping-cutouts.md", tmp_path)

    frames, seconds = decode(tmp_path / "loop" / "reel.webp")
    assert len(frames) == 5 * 23 and sum(seconds) == pytest.approx(5 * (23 / 30 + 0.5), abs=0.002)
    assert all(frame[0, 0, 3] == 0 and frame[140, 160, 3] == 255 for frame in frames)
    alphas = [frame[..., 3] for frame in frames]
    changes = [difference(alphas[index - 1], alpha).mean() for index, alpha in enumerate(alphas)]
    assert changes[0] < np.median(changes)  # no seam, where the last frame meets the first
    assert Image.open(tmp_path / "loop" / "reel.webp").info["loop"] == 0
    assert {path.suffix for path in tmp_path.glob("loop/reel.*")} == {".webp", ".mov", ".webm"}

    icons = tmp_path / "icon-loop"
    assert sum(decode(icons / "reel.webp")[1]) == pytest.approx(
        (8 + 29 + 4 * 17) / 30 + 3.5, abs=0.002
    )
    assert json.loads((icons / "reel.json").read_text())["op"] == 210
    objects = [
        read_image(tmp_path / f"demo/icons/{n}.svg", size=256) for n in ("1-menu", "2-close")
    ]
    timing = {"duration": 0.3, "hold": 0.5, "easing": "ease-out"}
    (own,) = Morph(*map(segment, objects)).save(tmp_path / "own.svg", **timing)
    assert own.read_bytes() == (icons / "morphs" / "1-menu--2-close.svg").read_bytes()
