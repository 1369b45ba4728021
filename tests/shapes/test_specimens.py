"""A researcher's folder: scans of several specimens, subfolders, and a table of their own."""

import re
import shutil
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

from benchmarks import drawn_specimens, specimens
from benchmarks.specimens import rows_of
from cac.cli.main import main
from cac.errors import CacError
from cac.project import comparing
from cac.project.specimens import Photo, Specimens
from tests.shapes.drawn import flower, mask_of


def compare(folder, output, *options):
    return main(["compare", str(folder), "-o", str(output), "--shape-modes", "0", *options])


@pytest.fixture
def folder(tmp_path):
    """The silhouettes a, b and 007, in which a has two objects."""
    mask = mask_of(flower(3), 60)
    for name, image in (("a", np.hstack([mask, mask])), ("b", mask), ("007", mask)):
        Image.fromarray(np.pad(image, 9)).save(tmp_path / f"{name}.png")
    return tmp_path


def test_every_leaf_is_measured_and_only_what_changes_is_redone(tmp_path, monkeypatch, capsys):
    folder, output = tmp_path / "leaves", tmp_path / "out"
    truth = drawn_specimens.write_leaves(folder)
    assert compare(folder, output) == 0
    rows = rows_of(output / "measurements.csv")
    assert [(row["name"], row["image"]) for row in rows] == [(n, f"{n[:5]}.png") for n in truth]
    areas = [area * 0.254**2 for _, area in truth.values()]
    assert [float(row["area_mm2"]) for row in rows] == pytest.approx(areas, rel=0.02)
    assert (output / "points.tps").read_text().count("SCALE=0.254\n") == 6
    page = (output / "report.html").read_text(encoding="utf-8")
    links = {unquote(link) for link in re.findall(r'(?:href|src)="([^#"][^":]*)"', page)}
    assert "overlays/scan1.jpg" in links and all((output / link).is_file() for link in links)
    assert str(tmp_path) not in page

    said, outlined, written = capsys.readouterr().out, [], (output / "points.csv").read_bytes()
    outline = Photo.outlined
    monkeypatch.setattr(Photo, "outlined", lambda p: outlined.append(p.label) or outline(p))
    with monkeypatch.context() as patch:
        patch.setattr(comparing, "write_comparison", None)
        assert compare(folder, output) == 0
    assert capsys.readouterr().out == said
    (output / "points.csv").unlink()
    assert compare(folder, output) == 0
    assert (outlined, (output / "points.csv").read_bytes()) == ([], written)
    (folder / "scan2.png").unlink()
    Image.fromarray(drawn_specimens.scan([40], seed=9)[0]).save(folder / "scan3.png")
    assert compare(folder, output) == 0
    assert outlined == ["scan3.png"]
    assert "There is no scale for scan3" in capsys.readouterr().err
    assert sorted(path.stem for path in (output / "overlays").iterdir()) == ["scan1", "scan3"]


def test_a_single_specimen_is_measured(tmp_path):
    folder, output = tmp_path / "one", tmp_path / "out"
    folder.mkdir()
    for petals in 3, 4:
        mask = mask_of(flower(petals))
        Image.fromarray(mask).save(folder / f"{petals}.png", dpi=(254, 254))
    assert compare(folder, output) == 0
    (folder / "3.png").unlink()
    assert compare(folder, output) == 0
    (row,) = rows_of(output / "measurements.csv")
    assert float(row["area_mm2"]) == pytest.approx(mask.sum() / 100, rel=1e-3)
    assert {path.name for path in output.glob("[!.]*.*")} == {
        *("measurements.csv", "fourier.csv", "points.csv", "points.tps", "report.html")
    }
    page = (output / "report.html").read_text(encoding="utf-8")
    assert all((output / link).is_file() for link in re.findall(r'src="([^":]*)"', page))


def test_specimens_that_touch_are_flagged(tmp_path, capsys):
    masks = [mask_of(flower(3, 0.2, stretch), 80) for stretch in (1.5, 1.55, 1.6, 1.65)]
    touching = np.pad(masks[0], [(0, 0), (0, 45)]) | np.pad(masks[0], [(0, 0), (45, 0)])
    Image.fromarray(np.pad(np.hstack([*masks, touching]), 9)).save(tmp_path / "scan.png")
    assert compare(tmp_path, tmp_path / "out") == 0
    assert [row["outlier"] for row in rows_of(tmp_path / "out/measurements.csv")] == list("00001")
    assert "No other shape is like scan-5." in capsys.readouterr().err


def test_subfolders_are_groups_and_a_column_can_replace_them(tmp_path):
    folder, output = tmp_path / "otoliths", tmp_path / "otoliths/results"
    drawn_specimens.write_otoliths(folder, 5)
    (folder / "west").rename(folder / "=<b>$")
    assert compare(folder, output) == 0
    rows = rows_of(output / "classification.csv")
    assert [row["group"] for row in rows[::5]] == ["'=<b>$", "north", "south"]
    assert np.mean([row["group"] == row["predicted"] for row in rows]) > 0.6
    assert float(rows_of(output / "group_tests.csv")[0]["p"]) < 0.05
    assert "=<b>" not in (output / "report.html").read_text(encoding="utf-8")
    assert "objects: plain" in (output / "report.html").read_text(encoding="utf-8")
    assert Image.open(output / "groups.gif").n_frames > 30
    assert 4 < float(rows_of(output / "measurements.csv")[0]["length_mm"]) < 5.2
    assert compare(folder, output, "--group-by", "Sex") == 0
    assert [row["group"] for row in rows_of(output / "classification.csv")] == list("FMFMF") * 3


@pytest.mark.parametrize(
    "text",
    [
        "image,group,pixels_per_mm\na.png,x,2.5\nb.png,y,4\n007.png,y,4\n",
        "Herring, 2009\n\nPop;n;Photo ID;px/mm\nx;7;A;2,5\n;;;\ny;7;b;4\nY ;1;7;4\nz;2;gone;1\n",
        '"","species","file","DPI"\n1,x,C:\\s\\a.png,63.5\n2,y,b,101.6\n3,y,007,101.6\n',
        "pop\tpicname\tcal\nq\ta\t9\nx\ta-1\t2.5\nx\ta-2\t2.5\ny\tb\t4\ny\t007\t4\n",
    ],
)
def test_a_table_is_read_as_people_keep_it(folder, text):
    (folder / "mine.csv").write_text(text)
    (folder / "prices.csv").write_text("what,cost\npaper,3\n")
    found = Specimens.of_folder(folder, pixels_per_mm=99)
    assert found.groups == {"a-1": "x", "a-2": "x", "b": "y", "007": "y"}
    assert found.scales == pytest.approx({"a-1": 2.5, "a-2": 2.5, "b": 4, "007": 4})
    assert found.review() == []


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("image,kind\na,x\n", {"group_by": "kin"}, "Did you mean 'kind'"),
        ("image,kind\nq,x\n", {"group_by": "kind"}, "no table with a column that names"),
        ("image,group\nb,x\nb,y\n", {}, "line 3: 'b' has another group"),
        ("image,dpi\nb,0\n", {}, "above 0"),
        ("image,dpi\nb,high\n", {}, "dpi is 'high'"),
        ("image;dpi\nb;1.200\n", {}, "thousands or decimals"),
        ("a,x\nb,y\n", {}, "has no title"),
        ("", {"table": "absent.csv"}, "is no file"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(folder, text, settings, message):
    (folder / "mine.csv").write_text(text)
    with pytest.raises(CacError, match=message):
        Specimens.of_folder(folder, **settings).review()


def test_what_is_missing_or_unread_is_said(folder):
    (folder / "mine.csv").write_text("image,group\na,x\nb,NA\n")
    (folder / "old").mkdir()
    shutil.copy(folder / "b.png", folder / "old")
    unread, lacking = Specimens.of_folder(folder).review()
    assert "old/ went unread" in unread
    assert lacking == "There is no group for 007, b."
    assert list(Specimens.of_folder(folder, objects="one").photo_of) == ["007", "a", "b"]


def test_a_file_name_may_recur_in_subfolders(folder):
    for group, other in (("x", "a.png"), ("y", "007.png")):
        (folder / "all" / group).mkdir(parents=True)
        for name in ("b.png", other):
            shutil.copy(folder / name, folder / "all" / group)
    (folder / "all/t.csv").write_text("folder,picname,cal\nx,b,2\ny,b,3\n")
    found = Specimens.of_folder(folder / "all")
    assert list(found.groups) == ["a-1", "a-2", "x/b", "007", "y/b"]
    assert found.scales == {"x/b": 2, "y/b": 3}
    (folder / "all/t.csv").write_text("picname,cal\nb,2\n")
    with pytest.raises(CacError, match="could be several images"):
        Specimens.of_folder(folder / "all").review()


@pytest.mark.usefixtures("pretrained")
def test_real_leaves_have_imagejs_areas_and_point_1_at_one_end(data, tmp_path):
    assert compare(data / "leaves", tmp_path) == 0
    rows = {row["name"]: row for row in rows_of(tmp_path / "measurements.csv")}
    areas = {name: float(row["area_mm2"]) / 100 for name, row in rows.items()}
    assert areas == pytest.approx(specimens.IMAGEJ, rel=0.02)
    firsts = (row for row in rows_of(tmp_path / "points.csv") if row["point"] == "1")
    above = {float(r["image_y"]) < 600 for r in firsts if not r["name"].startswith("A123-02")}
    assert len(above) == 1
    flagged = [name for name, row in rows.items() if row["ambiguous"] == "1"]
    assert flagged == ["A123-02-1", "A123-02-2"]  # the halves of a cut leaf


def test_a_photo_of_one_object_is_read_once_and_outlined_as_ever(tmp_path, monkeypatch):
    from benchmarks.easy_scenes import twin
    from cac.io import images

    (folder := tmp_path / "photos").mkdir()
    for seed in range(3):
        Image.fromarray(twin("shadowed", seed, 200)[0]).save(folder / f"{seed}.png")
    decoded, decode = [], images._samples
    monkeypatch.setattr(images, "_samples", lambda *a: decoded.append(a[2]) or decode(*a))
    for objects in ("plain", "one"):
        output = str(tmp_path / objects)
        words = ["compare", str(folder), "-o", output, "--backbone", "none", "--objects", objects]
        assert main(words) == 0
    assert decoded.count(folder / "0.png") == 2
    tables = {(tmp_path / name / "points.csv").read_bytes() for name in ("plain", "one")}
    assert len(tables) == 1
