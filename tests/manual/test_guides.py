"""The guides, followed as they are written."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cac
from cac.geometry.regions import distance_to
from manual.guides import follow
from tests.outputs.samples import decode, difference
from tests.stimuli.test_controls import LUMA, pupils


def test_morph_a_folder(tmp_path):
    follow("folders", tmp_path)
    out = tmp_path / "results"
    assert len(decode(out / "reel.mp4")[0]) == 3 * 59 + 1
    assert len(decode(tmp_path / "pair.mp4")[0]) == 60
    boxed = cac.read_mask(out / "segments/3-chameleon/mask.png")
    assert boxed.any() and not boxed[:30].any() and not boxed[:, 380:].any()
    first, corrected = (out / "segments" / name / "mask.png" for name in ("4-dog", "3-chameleon"))
    assert first.stat().st_mtime < (tmp_path / "pair.mp4").stat().st_mtime
    assert corrected.stat().st_mtime > (tmp_path / "pair.mp4").stat().st_mtime


def test_make_stimuli(tmp_path):
    follow("stimulus-sets", tmp_path)
    out = tmp_path / "stimuli"
    steps = pd.read_csv(out / "conditions.csv")
    assert len(steps) == 3 * 11 and (out / "report.html").exists() and (out / "run.json").exists()
    assert steps.path[0] == "morphs/balloon--gamepad/balloon--gamepad_00_t0.000.png"
    for _, pair in steps.groupby(["source", "target"]):
        assert list(pair.shape_level) == [level / 10 for level in range(11)]
    areas = []
    for path in map(out.joinpath, steps.path):
        step = np.array(Image.open(path))
        mask = np.array(Image.open(path.parent / "masks" / path.name)) > 0
        assert step.shape == (400, 400, 3) and (step[0] == 128).all()
        assert np.argwhere(mask).mean(axis=0) == pytest.approx(199.5, abs=0.5)
        drawn, away = abs(step - 128.0).max(axis=2), distance_to(mask)
        assert (drawn[mask] > 0).mean() > 0.99
        assert drawn[away > 15].max() < 6 and not drawn[away > 30].any()  # a petal's tip trails
        areas.append(mask.sum())
    assert max(areas) / min(areas) < 1.01


def test_from_portraits_to_a_study(tmp_path):
    follow("portrait-study", tmp_path)
    out = tmp_path / "study"
    manifest = pd.read_csv(out / "manifest.csv")
    counts = {"stimulus": 5, "step": 25, "blend": 8, "symmetrised": 5, "phase": 10}
    assert manifest.kind.value_counts().to_dict().items() >= counts.items()
    for kind in ("stimuli", "blends", "controls"):
        assert set((out / kind).rglob("*.png")) <= set(map(out.joinpath, manifest.path))

    eyes, luminances = np.array([[52, 85], [108, 85]]), []
    for path in manifest.path[manifest.kind.isin(["stimulus", "blend", "step"])]:
        face = cac.read_image(out / path)
        assert face.shape == (200, 160, 3) and (face[0] == 200).all()
        assert pupils(face, eyes) == pytest.approx(eyes, abs=2)
        luminances.append((face[(face != 200).any(axis=2)] @ LUMA).mean())
    assert np.ptp(luminances) < 2

    blend = manifest[manifest.source == "dev-in-annas-skin"].iloc[0]
    assert (blend.shape_weights, blend.appearance_weights) == ("dev=1", "anna=1")
    control = manifest[manifest.kind == "phase"].iloc[0]
    original = cac.read_image(out / f"stimuli/{control.source}.png")
    again = cac.phase_scrambled(original, control.scramble_level, int(control.seed))
    assert np.array_equal(again, cac.read_image(out / control.path))


def test_animate_artwork(tmp_path):
    follow("animating", tmp_path)
    frames, seconds = decode(tmp_path / "loop" / "reel.webp")
    assert len(frames) == 3 * 23 and sum(seconds) == pytest.approx(3 * (23 / 30 + 0.5), abs=0.002)
    assert all(frame[0, 0, 3] == 0 and frame[110, 128, 3] == 255 for frame in frames)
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
        cac.read_image(tmp_path / f"demo/icons/{n}.svg", size=256) for n in ("1-menu", "2-close")
    ]
    timing = {"duration": 0.3, "hold": 0.5, "easing": "ease-out"}
    (own,) = cac.Morph(*map(cac.segment, objects)).save(tmp_path / "own.svg", **timing)
    assert own.read_bytes() == (icons / "morphs" / "1-menu--2-close.svg").read_bytes()


def test_study_shape(tmp_path):
    *_, nearest = follow("comparing-shapes", tmp_path)
    leaves = pd.read_csv(tmp_path / "comparison/measurements.csv")
    assert list(leaves.name[:3]) == ["scan1-1", "scan1-2", "scan1-3"]
    assert len(leaves) == 6 and leaves.length_mm.between(52, 67).all()
    otoliths = pd.read_csv(tmp_path / "populations/classification.csv")
    assert len(otoliths) == 18 and (otoliths.group == otoliths.predicted).mean() > 0.8
    assert sum(name in nearest for name in leaves.name) == 3
