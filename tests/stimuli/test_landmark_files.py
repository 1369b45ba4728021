import numpy as np
import pytest
from PIL import Image

import cac
from cac.io import landmarks as io
from cac.project.landmarks import folder_landmarks, landmark_files, landmarks_beside
from cac.project.listing import NameIndex, list_images

NAN = np.nan
POINTS = np.array([[10.125, 20], [NAN, NAN], [0, 49]])  # on an image of 80 × 50
FILES = {
    "a.tem": "3\n10.125\t20\nNaN\tNaN\n0\t49\n1\n0\n2\n0 2\n",
    "A.TEM": "\ufeff3\r\n10,125 20\r\nNA NA\r\n\r\n0 49\r\n",
    "a.pts": "version: 1\nn_points:  3\n{\n11.125 21\n-1 -1\n1 50\n}",
    "dig.tps": "LM=3\n10.125 29\n-1 -1\n0 0\nCURVES=1\nPOINTS=1\n5 5\nIMAGE=C:\\a.png\nSCALE=2",
    "webmorph.tps": "lm=3\n10.125\t-20\nNA\tNA\n0\t-49\nID=a\n",
    "long.csv": "image,landmark,x,y\na,10,0,49\nA,1,10.125,20\na,2,,\n",
    "excel.csv": "Points\n\nImage;X;Y\na.png;10,125;20\na.png;NA;NA\n;;\na.png;0;49\n",
    "wide.csv": "name,x1,y1,x2,y2,X3,Y3,age\na,10.125,20,,,0,49,31\n",
    "named.csv": "image\teye_x\teye_y\tear_x\tear_y\tchin_x\tchin_y\na\t10.125\t20\t\t\t0\t49\n",
}


@pytest.fixture
def folder(tmp_path):
    for name in "abc":
        Image.new("RGB", (80, 50)).save(tmp_path / f"{name}.png")
    return tmp_path


def found_in(folder):
    return folder_landmarks(landmark_files(folder), folder, NameIndex(list_images(folder)))


@pytest.mark.parametrize("name", FILES)
def test_each_format_has_its_own_origin(folder, name):
    (folder / name).write_bytes(FILES[name].encode())
    np.testing.assert_array_equal(cac.read_landmarks(folder / name), POINTS)
    if name.endswith(".csv"):
        (folder / name).rename(folder / "Landmarks.CSV")
    np.testing.assert_array_equal(landmarks_beside(folder / "a.png"), POINTS)
    assert landmarks_beside(folder / "b.png") is None


def test_what_is_written_is_read_back(folder):
    points, photo = POINTS.round(2), folder / "b.png"
    io.write_tem(folder / "b.tem", points, ["1", "0", "2", "0 2"])
    io.write_pts(folder / "b.pts", points)
    io.write_landmarks_tps(folder / "b.tps", {folder / "a.png": points + 1, photo: points})
    io.write_landmarks_csv(folder / "b.csv", {"a": points + 1, "b": points})
    for kind in ("tem", "pts", "tps", "csv"):
        np.testing.assert_allclose(cac.read_landmarks(folder / f"b.{kind}", photo), points)
    assert io.tem_lines(folder / "b.tem") == ["1", "0", "2", "0 2"]
    with pytest.raises(cac.CacError, match="2 images"):
        cac.read_landmarks(folder / "b.tps")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tem", "3\n1 2\n3 4\n0\n", "line 4: point 3 of 3"),
        ("a.tem", "1\n1 2\n3 4\n", "more follow"),
        ("a.tem", "1\n1 two\n", "line 2: a coordinate is 'two'"),
        ("a.tem", "", "number of points"),
        ("a.pts", "1 2\n3 4\n", "n_points"),
        ("a.tps", "LM3=1\n1 2 3\n", "two dimensions"),
        ("a.tps", "LM=1\n1 2\nIMAGE=gone.jpg\n", "not beside it"),
        ("a.csv", "image,point,x,y\na,1,2,3\na,1,4,5\n", "line 3.*twice"),
        ("a.csv", "image,x1,y1,x2\na,1,2,3\n", "no whole points"),
        ("a.txt", "1 2", "not a file of landmarks"),
    ],
)
def test_a_damaged_file_is_explained(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(cac.CacError, match=message):
        cac.read_landmarks(folder / name)


def test_a_row_that_is_left_out_is_a_missing_point(folder):
    (folder / "landmarks.csv").write_text("image,point,x,y\na,eye,1,2\na,ear,3,4\nb,ear,5,6\n")
    np.testing.assert_array_equal(found_in(folder)[0]["b"].stored, [[NAN, NAN], [5, 6]])


def test_whatever_is_not_used_has_a_note(folder):
    for name, count in {"a": 2, "b": 2, "c": 3, "d": 2}.items():
        io.write_tem(folder / f"{name}.tem", np.ones((count, 2)))
    (folder / "b.pts").write_text("nothing")
    (folder / "landmarks.csv").write_text("image,x,y\na,5,5\na,6,6\n")
    marks, notes = found_in(folder)
    assert list(marks) == ["a", "b"] and marks["a"].file.name == "a.tem"
    for cause in ("has 3 landmarks", "belong to no image", "n_points", "as 'a' has"):
        assert sum(cause in note for note in notes) == 1
