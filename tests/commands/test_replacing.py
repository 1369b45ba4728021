"""No command replaces a file that is not its own, or ignores what it was given."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cac.cli.main import main
from cac.io import images
from cac.io.ownership import Guard
from cac.segmentation.result import Segmentation
from cac.settings.config import Config
from cac.settings.effects import Work, idle_options

PAIR = ["cats/1.png", "cats/2.png"]
COMMANDS = {
    "morph": (["morph", *PAIR, "-o", "out.png"], "out.png"),
    "animate": (["morph", *PAIR, "--frames", "3", "-o", "out.apng"], "out.apng"),
    "steps": (
        ["morph", *PAIR, "--frames", "2", "--save-outlines", "-o", "out"],
        "out/outlines/1--2_0001.csv",
    ),
    "warp": (["warp", *PAIR, "-o", "out.jpg"], "out.jpg"),
    "average": (["average", *PAIR, "-o", "out.png"], "out.png"),
    "mask": (["segment", PAIR[0], "-o", "masks/1.png"], "masks/1.png"),
    "segment": (["segment", "cats", "-o", "out"], "out/2/cage.json"),
    "fit": (["models", "fit", "cats", "--classes", "1", "-o", "out.cacm"], "out.cacm"),
    "compare": (["compare", "cats", "--shape-modes", "0", "-o", "out"], "out/scores.csv"),
}


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, top in (("cats", 12), ("dogs", 20)):
        Path(folder).mkdir()
        for number in (1, 2, 3):
            picture = Image.new("L", (64, 64))
            ImageDraw.Draw(picture).ellipse((5 * number, top, 54, 50), fill=255)
            picture.save(f"{folder}/{number}.png")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("words", "result"), COMMANDS.values(), ids=COMMANDS)
def test_only_empty_and_unchanged_files_are_replaced(words, result, capsys, monkeypatch):
    result = Path(result)
    result.parent.mkdir(parents=True, exist_ok=True)
    result.touch()
    assert main(words) == 0 and main(words) == 0
    made = result.read_bytes()
    result.write_bytes(made[:-1] + b"!")
    before = contents()
    with monkeypatch.context() as patch:
        patch.setattr(Segmentation, "__init__", None)  # it is refused before any work
        assert main(words) == 1
    assert f"{result}: is in the way" in capsys.readouterr().err
    assert contents() == before
    assert main([*words, "--force"]) == 0
    assert result.read_bytes() == made


def test_even_force_spares_an_input(capsys):
    assert main(["warp", *PAIR, "-o", PAIR[1], "--force"]) == 1
    assert "is one of the inputs" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "usual", "other"),
    [
        (["morph", "{}/1.png", "{}/2.png", "--frames", "2"], "1--2.mp4", "1--2-2.mp4"),
        (["warp", "{}/1.png", "{}/2.png"], "warped.png", "warped-2.png"),
        (["segment", "{}"], "segments/1/mask.png", "segments-2/1/mask.png"),
    ],
)
def test_a_default_name_never_lands_on_another_result(words, usual, other):
    for folder in ("cats", "dogs"):
        assert main([word.format(folder) for word in words]) == 0
    before = contents()
    assert before[Path(usual)] != before[Path(other)]
    for folder in ("dogs", "cats"):
        assert main([word.format(folder) for word in words]) == 0
    assert contents() == before


def test_fewer_steps_leave_what_was_edited():
    words = ["morph", *PAIR, "--save-outlines", "-o", "out", "--frames"]
    assert main([*words, "4"]) == 0
    for name in ("outlines/1--2_0002.csv", "1--2_0003.png"):
        with Path("out", name).open("ab") as file:
            file.write(b"edited")
    assert main([*words, "2"]) == 0
    left = sorted(path.name[-5:] for path in Path("out").rglob("*.*"))
    assert left == ["0.csv", "0.png", "1.csv", "1.png", "2.csv", "3.png"]


def test_a_killed_save_is_cleared_up_but_not_one_in_progress():
    code = (
        "from pathlib import Path; from cac.io.ownership import Guard\n"
        "with Guard().writing(Path('out')): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}

    def left_after_a_save():
        with Guard().writing(Path("out")):
            pass
        return len(list(Path("out").iterdir()))

    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as writer:
        writer.stdout.readline()
        assert left_after_a_save() == 1
        writer.kill()
    assert left_after_a_save() == 0


@pytest.mark.parametrize("words", [["warp", *PAIR], ["average", *PAIR], ["average", "cats"]])
def test_doubtful_outlines_are_mentioned_once(words, capsys, monkeypatch):
    monkeypatch.setattr(Segmentation, "doubtful", True)
    assert main(words) == 0
    assert capsys.readouterr().err.count("2.png: the outline is doubtful") == 1


@pytest.mark.parametrize("command", ["morph", "warp", "average"])
def test_a_large_image_is_refused_before_any_work(command, capsys, monkeypatch):
    Image.new("1", (2000, 1000)).save("large.png")
    monkeypatch.setattr(images, "MAX_PIXELS", 10**6)
    monkeypatch.setattr(Segmentation, "__init__", None)
    assert main([command, PAIR[0], "large.png"]) == 1
    assert "large.png: has more than the limit" in capsys.readouterr().err


def test_models_use_the_folders_seeds():
    assert main(["models", "fit", "cats", "--classes", "1"]) == 0
    Path("both").mkdir()
    cat = np.array(Image.open("cats/2.png"))
    Image.fromarray(np.hstack([cat, cat])).save("both/two.png")
    for left in (0, 64):
        Path("both/seeds.csv").write_text(f"image,x0,y0,x1,y1\ntwo,{left + 4},4,{left + 60},60\n")
        assert main(["models", "segment", "models.cacm", "both"]) == 0
        columns = np.nonzero(Image.open("segments/two/mask.png"))[1]
        assert columns.mean() == pytest.approx(left + 32, abs=3)


@pytest.mark.parametrize(
    ("words", "idle"),
    [
        (["morph", *PAIR, "-o", "x.png", "--fps", "5", "--size", "32"], ["fps"]),
        (["morph", *PAIR, "-o", "x.apng", "--frames", "2", "--levels", "0.5"], ["levels"]),
        (["warp", *PAIR, "--mask-a", PAIR[0], "--box-a", "1,1,60,60"], ["box-a"]),
        (["segment", PAIR[0], "-o", "x.png", "--vertices", "8"], ["vertices"]),
        (["segment", PAIR[0], "--vertices", "8"], []),
        (["compare", "cats", "--query", PAIR[0], "--clusters", "2", "--rerank"], ["clusters"]),
    ],
)
def test_an_option_with_no_effect_says_so(words, idle, capsys):
    assert main(words) == 0
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[1][2:] for line in lines if "has no effect" in line] == idle


@pytest.mark.parametrize(
    ("option", "needs"),
    [
        ({"mirror": True}, {"compare": True}),
        ({"weights": [1, 2]}, {"pairs": "average"}),
        ({"max_rotation": 10}, {"models": "fish.cacm"}),
        ({"silhouette_colour": "red"}, {"look": "silhouette"}),
        ({"method": "cage", "artwork": False}, {"method": "mesh"}),
        ({"formats": "png", "hold": 1}, {"formats": "gif"}),
    ],
)
def test_a_runs_option_is_idle_until_it_has_what_it_needs(option, needs):
    for config, count in ((Config.parse(option), 1), (Config.parse(option | needs), 0)):
        assert len(idle_options(option, config, Work.of_run(config))) == count
