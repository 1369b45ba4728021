import numpy as np
import pytest
from PIL import Image
from skimage import data

import cac
from benchmarks.drawn_portraits import draw_portraits
from cac.cli.main import main
from cac.io.landmarks import write_landmarks_csv, write_tem
from cac.project.landmarks import landmarks_beside


@pytest.fixture
def truth(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return draw_portraits(tmp_path / "faces", "abc")


def carry(folder, *words):
    return main(["landmarks", str(folder), *map(str, words)])


def miss(folder, name, truth):
    return np.linalg.norm(landmarks_beside(folder / f"{name}.png") - truth[name], axis=1).mean()


def test_points_are_carried_and_the_users_files_stay(tmp_path, truth):
    folder = tmp_path / "faces"
    write_tem(folder / "a.tem", truth["a"], ["1", "0", "2", "0 1"])
    assert carry(folder, "--from", "A") == 0
    assert max(miss(folder, name, truth) for name in "bc") < 2
    assert (folder / "b.tem").read_text().endswith("\n1\n0\n2\n0 1\n")
    assert (folder / "overlays/landmarks-01.jpg").exists()

    write_tem(folder / "b.tem", truth["b"])
    assert carry(folder, "--format", "pts") == 0  # from both, in place of cac's own c.tem
    assert sorted(path.name for path in folder.glob("?.??[ms]")) == ["a.tem", "b.tem", "c.pts"]
    assert miss(folder, "b", truth) < 0.01 < miss(folder, "c", truth) < 2


@pytest.mark.parametrize("prefix", ["", "Point "])
def test_a_table_of_the_users_is_not_rewritten_and_lends_its_labels(tmp_path, truth, prefix):
    folder, labels = tmp_path / "faces", [f"{prefix}{n + 1}" for n in range(len(truth["a"]))]
    write_landmarks_csv(folder / "landmarks.csv", {"a": truth["a"]}, labels)
    before = (folder / "landmarks.csv").read_bytes()
    assert carry(folder) == 0
    assert (folder / "landmarks.csv").read_bytes() == before and miss(folder, "c", truth) < 2
    rows = (folder / "landmarks-carried.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == 3 * labels


def test_aligning_names_the_image_that_lacks_landmarks(tmp_path, truth, capsys):
    folder = tmp_path / "faces"
    write_landmarks_csv(folder / "landmarks.csv", {name: truth[name] for name in "ac"})
    assert main(["average", str(folder), "--align", "0,1", "-o", str(tmp_path / "mean.png")]) == 1
    assert "b: 'align' needs landmarks" in capsys.readouterr().err


def test_every_format_can_go_elsewhere(tmp_path, truth, capsys):
    folder, out = tmp_path / "faces", tmp_path / "out"
    assert carry(folder, "--from", "a") and "has no landmarks" in capsys.readouterr().err
    write_tem(folder / "a.tem", truth["a"])
    assert carry(folder, "-o", out, "--format", "tem,pts,tps,csv") == 0
    for file in "c.pts", "landmarks.tps", "landmarks.csv":
        points = cac.read_landmarks(out / file, folder / "c.png")
        assert points == pytest.approx(cac.read_landmarks(out / "c.tem"), abs=0.011)
    assert not (folder / "c.tem").exists()


def test_an_image_of_something_else_is_doubtful(tmp_path, truth, capsys):
    folder = tmp_path / "faces"
    write_tem(folder / "a.tem", truth["a"])
    Image.fromarray(data.coffee()[::2, ::2]).save(folder / "cup.png")
    assert carry(folder) == 0
    assert capsys.readouterr().err.strip().endswith("`cac lab`: cup.")
