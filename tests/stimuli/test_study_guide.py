"""The guide, followed as it is written. `python -m tests.stimuli.test_study_guide` redraws it."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cac
from cac.imaging.resize import fit_within, resize, size_of
from cac.io.landmarks import write_tem
from cac.io.stills import write_jpeg
from tests.outputs.test_guides import follow
from tests.stimuli.portraits import draw_portraits
from tests.stimuli.test_controls import LUMA, pupils
from tests.workflow.folders import ROOT


def make_study(folder):
    truth = draw_portraits(folder / "faces", ["anna", "ben", "cleo", "dev", "eva", "finn"], 320)
    write_tem(folder / "faces/anna.tem", truth["anna"])
    follow("portrait-study.md", folder)
    manifest = pd.read_csv(folder / "study/manifest.csv")
    return manifest.assign(file=[folder / "study" / path for path in manifest.path])


def test_the_portrait_guide(tmp_path):
    manifest = make_study(tmp_path)
    counts = {"stimulus": 6, "step": 30, "blend": 12, "symmetrised": 6, "phase": 12}
    assert manifest.kind.value_counts().to_dict().items() >= counts.items()
    written = {
        path
        for kind in ("stimuli", "blends", "controls")
        for path in (tmp_path / "study" / kind).rglob("*.png")
    }
    assert written <= set(manifest.file)

    eyes, luminances = np.array([[52, 85], [108, 85]]), []
    for file in manifest.file[manifest.kind.isin(["stimulus", "blend", "step"])]:
        face = cac.read_image(file)
        assert face.shape == (200, 160, 3) and (face[0] == 200).all()
        assert pupils(face, eyes) == pytest.approx(eyes, abs=2)
        luminances.append((face[(face != 200).any(axis=2)] @ LUMA).mean())
    assert np.ptp(luminances) < 2

    blend = manifest[manifest.source == "dev-in-annas-skin"].iloc[0]
    assert (blend.shape_weights, blend.appearance_weights) == ("dev=1", "anna=1")
    control = manifest[manifest.kind == "phase"].iloc[0]
    original = cac.read_image(tmp_path / f"study/stimuli/{control.source}.png")
    again = cac.phase_scrambled(original, control.scramble_level, int(control.seed))
    assert np.array_equal(again, cac.read_image(control.file))


def draw_pictures(folder):
    manifest = make_study(folder)
    own = manifest[manifest.path.str.startswith("controls") & (manifest.source == "ben")]
    rows = {
        "landmarks": [folder / "faces/overlays/landmarks-01.jpg"],
        "stimuli": manifest.file[manifest.kind == "stimulus"],
        "continuum": manifest.file[(manifest.kind == "step") & (manifest.target == "ben")],
        "blends": [folder / "study/blends.jpg"],
        "controls": own.file,
    }
    for name, files in rows.items():
        picture = np.hstack([cac.read_image(file) for file in files])
        small = resize(picture, fit_within(size_of(picture), 760))
        write_jpeg(ROOT / f"docs/images/study-{name}.jpg", small)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        draw_pictures(Path(scratch))
