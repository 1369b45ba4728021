import csv

import pytest

from cac.errors import CacError
from cac.io.tables import write_table
from cac.project.listing import NameIndex, list_images
from cac.project.pairs import read_pair_table
from cac.project.seeds import SeedFiles, read_seed_table

CLEAN = "image,x0,y0,x1,y1,x,y,radius\ncafé.jpg,1,2,30,40,,,\n007.png,,,,,10.5,20,5\n"
EXPECTED = {"café": SeedFiles(box=(1, 2, 30, 40)), "007": SeedFiles(circle=(10.5, 20, 5))}


def read_seeds(path, index):
    return {name: seed for name, (seed,) in read_seed_table(path, index.resolve).items()}


@pytest.fixture
def read(tmp_path):
    for name in ("café.jpg", "007.png", "a.jpg", "a.png"):
        (tmp_path / name).touch()

    def read(content, reader=read_seeds):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(path, NameIndex(list_images(tmp_path)))

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("10.5", "10,5"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.upper(),
        CLEAN.replace(",", " , "),
        "SeedFiles for each image, by eye\n\n" + CLEAN,
        CLEAN.replace("\n", "\n,,,,,,,\n\n"),
        CLEAN + CLEAN,
        CLEAN.replace("café", "cafe\u0301"),
        CLEAN.replace("café.jpg", "café").replace("007.png", "7"),
        CLEAN.replace("café.jpg", "C:\\photos\\café.jpg"),
        CLEAN.replace(",,,\n", ",NA,NA,NA\n"),
        "note,radius,y,x,y1,x1,y0,x0,image\nfine,,,,40,30,2,1,café\n,5,20,10.5,,,,,007\n",
    ],
)
def test_seeds_read_alike_however_they_were_saved(read, content):
    assert read(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("café", "cafee"), "line 2.*no image 'cafee.jpg'.*Did you mean 'café.jpg'"),
        (CLEAN.replace("café.jpg", "a"), "'a' could be 'a.jpg' or 'a.png'"),
        (CLEAN.replace("30,40", "30,"), "line 2: the box lacks y1"),
        (CLEAN.replace("30", "wide"), "x1 is 'wide'"),
        (CLEAN.replace("30", "inf"), "x1 is 'inf'"),
        (CLEAN.replace("30", '"1,200"'), "thousands or decimals"),
        (CLEAN.replace("10.5", "10,5"), "line 3: has more cells"),
        (CLEAN + "café,0,0,9,9\n", "line 4.*already has another seed"),
        (CLEAN.replace("image", "photo"), "no column 'image'"),
        (CLEAN.replace(",x,y,radius", ",cx,cy,r").replace("10.5", "10"), "only under cx, cy, r"),
        ("image,left,top\ncafé,1,2\n", "'left' is not"),
        ("café.jpg,1,2,30,40\n", "has no header"),
    ],
)
def test_unclear_seeds_are_refused_with_the_cause(read, content, message):
    with pytest.raises(CacError, match=f"table.csv.*{message}"):
        read(content)


def test_pairs_keep_their_order_and_tell_twins_apart(read):
    pairs = read("Pairs\nTarget;Source\na.PNG;café\n\n7;a.jpg\n", read_pair_table)
    assert pairs == [(("café", "a.png"), {}), (("a.jpg", "007"), {})]


def test_a_pair_may_have_its_own_timing(read):
    table = "source;target;Duration (s);HOLD;easing;note\na.png;7;1,5;0;Ease-In;x\n7;a.png;;;\n"
    timings = [timing for _, timing in read(table, read_pair_table)]
    assert timings == [{"duration": 1.5, "hold": 0, "easing": "ease-in"}, {}]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("duration\na.png,7,-1", "line 2: 'duration' cannot be"),
        ("easing\na.png,7,bouncy", "line 2: 'easing' cannot be"),
        ("durration\na.png,7,1", "Did you mean 'duration'"),
        ("hold\na.png,7,1\na.png,7,2", "line 3: repeats a pair"),
    ],
)
def test_unclear_timings_are_refused(read, columns, message):
    with pytest.raises(CacError, match=message):
        read(f"source,target,{columns}\n", read_pair_table)


def test_written_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    write_table(tmp_path / "t.csv", ["name", "level"], [["=1+1", -0.5], ["-a", 1], ["a,b", None]])
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file))[1:] == [["'=1+1", "-0.5"], ["'-a", "1"], ["a,b", ""]]
