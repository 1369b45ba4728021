"""Two images that differ only under their clear pixels give the same bytes in every file."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cac
from cac.cli.main import main

Y, X = np.mgrid[:72, :80]
DISC = np.hypot(X - 40, Y - 42) < 22
CLEAR = {
    "cut-out": ~DISC,
    "erased band": Y < 14,
    "erased spot": (abs(X - 40) < 5) & (Y < 24) & (Y > 15),
}
SAVES = [
    "x.png",
    "x.jpg",
    "x.apng",
    "x.webp",
    "x.gif",
    "x.mov",
    "x.webm",
    "x.mp4",
    "x.svg",
    "steps",
]


def results(folder, clear, hidden, monkeypatch):
    folder.mkdir()
    monkeypatch.chdir(folder)
    photo = np.where(DISC[..., None], [220, 170, 20, 255], [30, 60, 90, 255]).astype(np.uint8)
    Image.fromarray(photo[::-1, :, [1, 2, 0]]).save("b.png")
    photo[clear] = np.dstack([hidden, 0 * X])[clear]
    Image.fromarray(photo).save("a.png")
    pair = ["a.png", "b.png", "--backbone", "none"]
    for words in (["segment", *pair], ["warp", *pair], ["average", *pair]):
        assert main(words) == 0
    cac.ShapeModels.fit([DISC], ["disc"]).save("disc.cacm")
    assert main(["models", "segment", "disc.cacm", "a.png", "-o", "completed"]) == 0
    a, b = (cac.segment(cac.read_image(name), backbone="none") for name in pair[:2])
    for number, settings in enumerate([{}, {"size": 50}, {"background": "transparent"}]):
        morph = cac.Morph(a, b, backbone="none", **settings)
        for name in SAVES:
            morph.save(f"{number}/{name}", frames=3)
        for frame in map(morph.frame, (0, 0.5, 1)):
            assert not frame[frame[..., 3] == 0].any()
    Path("a.png").unlink()
    return {path: path.read_bytes() for path in Path().rglob("*.*")}


@pytest.mark.parametrize("clear", CLEAR.values(), ids=CLEAR)
def test_no_file_depends_on_what_was_erased(tmp_path, clear, monkeypatch):
    secrets = np.random.default_rng(0).integers(0, 256, (2, 72, 80, 3))
    first, second = (results(tmp_path / str(n), clear, secrets[n], monkeypatch) for n in (0, 1))
    assert len(first) > 40
    assert [path for path in first if first[path] != second[path]] == []
