import csv
import json
import shutil

import av
import numpy as np
import pytest

from cac import Morph, read_image, segment
from cac.project.edits import PairEdit
from cac.project.project import Project
from tests.workflow.folders import cac, contents, draw, draw_folder, redone, results, times

SUMMARIES = {"reel.mp4", "report.html", "manifest.csv", "run.json"}


def frame_count(path):
    with av.open(str(path)) as video:
        return sum(1 for _ in video.decode(video=0))


def manifest(out):
    with (out / "manifest.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_run_leaves_every_stage_and_a_reel_with_no_doubled_frame(finished):
    _, out = finished
    expected = {f"segments/a/{name}" for name in ("cage.json", "mask.png", "overlay.jpg")}
    expected |= {f"pairs/a--b/{n}" for n in ("correspondence.json", "cages.json", "strip.jpg")}
    assert expected | SUMMARIES | {"morphs/c--d.mp4"} <= results(out).keys()
    assert (out / "logs/render/a--b.log").exists()
    assert (frame_count(out / "morphs/a--b.mp4"), frame_count(out / "reel.mp4")) == (5, 13)
    assert all(
        json.loads(path.read_text())["version"] == 1
        for path in out.glob("*/*/*.json")
        if ".cac" not in path.parts
    )
    assert {row["path"]: row["sha256"] for row in manifest(out)}.items() <= contents(out).items()


def test_a_second_run_redoes_nothing_even_after_a_move_and_a_touch(finished):
    photos, out = finished
    before = times(out)
    (photos / "a.png").touch()
    text = cac("run", photos, "-o", out)
    assert "Nothing to be done" in text and str(out / "reel.mp4") in text
    assert times(out) == before


@pytest.mark.parametrize("change", ["photo", "seed"])
def test_a_changed_input_redoes_only_what_depends_on_it(finished, change):
    photos, out = finished
    before = times(out)
    if change == "photo":
        draw(photos / "a.png", 9)
    else:
        (photos / "seeds.csv").write_text("image,x0,y0,x1,y1\na.png,15,5,80,68\n")
    cac("run", photos, "-o", out)
    assert redone(out, before) == {"segments/a", "pairs/a--b", "morphs/a--b.mp4"} | SUMMARIES


def test_a_changed_fps_redoes_the_rendering_alone(finished):
    photos, out = finished
    before = times(out)
    cac("run", photos, "-o", out, "--fps", "10")
    kept = {name for name, time in times(out).items() if before[name] == time}
    matched = {f"pairs/a--b/{name}" for name in ("correspondence.json", "cages.json", "warp.npz")}
    assert matched | {"segments/a/mask.png"} <= kept and not (out / "set-aside").exists()
    assert not any(name.endswith(".mp4") for name in kept)


def test_a_deleted_result_is_made_again(finished):
    photos, out = finished
    before = contents(out)
    (out / "morphs/b--c.mp4").unlink()
    shutil.rmtree(out / "segments/d")
    cac("run", photos, "-o", out)
    assert contents(out) == before


def test_every_interface_and_core_count_gives_the_same_bytes(finished, tmp_path):
    photos, out = finished
    renamed = tmp_path / "renamed"
    renamed.mkdir()
    for old, new in ("ax", "by"):
        shutil.copy(photos / f"{old}.png", renamed / f"{new}.png")
    cac("run", renamed, "-o", tmp_path / "one", "--cores", 1, "--frames", 5, "--formats", "mp4,png")
    cac("morph", photos / "a.png", photos / "b.png", "-o", tmp_path / "cli.mp4", "--frames", 5)
    cac("segment", photos / "a.png", "-o", tmp_path / "outlines")
    morph = Morph(*(segment(read_image(photos / f"{name}.png")) for name in "ab"))
    morph.save(tmp_path / "python.mp4", frames=5)

    videos = [out / "morphs/a--b.mp4", tmp_path / "one/morphs/x--y.mp4", *tmp_path.glob("*.mp4")]
    assert len(videos) == 4 and len({path.read_bytes() for path in videos}) == 1
    assert contents(out / "pairs/a--b") == contents(tmp_path / "one/pairs/x--y")
    assert contents(out / "segments/a") == contents(tmp_path / "one/segments/x")
    assert contents(out / "segments/a") == contents(tmp_path / "outlines/a")
    middle = sorted((tmp_path / "one/morphs/x--y").glob("*.png"))[2]
    assert np.array_equal(read_image(middle), morph.frame(0.5))


def test_a_pin_redoes_its_pair_alone_and_matches_the_notebooks_result(finished, tmp_path):
    photos, out = finished
    before, project = times(out), Project(photos)
    project.save_edit(PairEdit(pins=(((45, 33), (51, 38)),)), "b", "c")
    cac("run", photos, "-o", out)
    assert redone(out, before) == {"pairs/b--c", "morphs/b--c.mp4"} | SUMMARIES
    project.morph("b", "c").save(tmp_path / "seen.mp4", frames=5)
    assert (tmp_path / "seen.mp4").read_bytes() == (out / "morphs/b--c.mp4").read_bytes()


def test_awkward_names_mixed_images_and_an_output_inside_the_input(tmp_path):
    names = ["--x {y}.PNG", "=1+1 $(id) & 'q\".jpg", "a.jpg", "a.png", "<b>яблоко 梨.webp"]
    photos = draw_folder(tmp_path / "my {photos} $HOME & é", names)
    draw(photos / "a.png", 3, size=(51, 101))
    out = photos / "out {0} 'x'"
    for _ in range(2):
        text = cac("run", photos, "-o", out, "--pairs", "loop", "--formats", "mp4,gif")
    assert "Nothing to be done" in text and "5 morphs of 5 images" in text
    assert frame_count(out / "reel.mp4") == 20
    rows = manifest(out)
    assert all((out / row["path"]).exists() for row in rows)
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
    assert "<b>яблоко" not in (out / "report.html").read_text(encoding="utf-8")


def test_similar_shapes_become_neighbours_and_are_compared(tmp_path):
    photos = draw_folder(tmp_path / "photos", [])
    for name, number in zip("abcd", (0, 3, 4, 7), strict=True):  # a is like c, and b like d
        draw(photos / f"{name}.png", number)
    words = "run", photos, "-o", tmp_path / "out", "--pairs", "similar", "--compare"
    cac(*words)
    pairs = {frozenset(p.stem.split("--")) for p in (tmp_path / "out/morphs").glob("*.mp4")}
    assert len(pairs) == 3 and {frozenset("ac"), frozenset("bd")} <= pairs
    assert (tmp_path / "out/compare/distances.csv").exists()
    assert "Nothing to be done" in cac(*words)


def test_subfolders_are_compared_as_groups(tmp_path):
    (tmp_path / "photos").mkdir()
    for group in "xy":
        draw_folder(tmp_path / "photos" / group, ["a.png", "b.png"])
    words = "run", tmp_path / "photos", "-o", tmp_path / "out", "--compare", "--shape-modes", 0

    def compared():
        with (tmp_path / "out/compare/measurements.csv").open(encoding="utf-8") as file:
            return [(row["name"], row["group"]) for row in csv.DictReader(file)]

    assert "A group needs 3 specimens" in cac(*words)
    assert compared() == [(f"{group}/{name}", group) for group in "xy" for name in "ab"]
    assert "Nothing to be done" in cac(*words)
    (tmp_path / "photos/y/b.png").write_bytes(b"")
    assert "Left out: y/b." in cac(*words) and len(compared()) == 3


def test_shape_models_label_each_image(finished, tmp_path):
    from cac import ShapeModels

    photos, out = finished
    masks = [segment(read_image(photos / f"{name}.png")).mask for name in "abcd"]
    ShapeModels.fit(masks, ["two", "three", "four", "five"]).save(photos / "lobes.npz")
    (photos / "config.yaml").write_text("frames: 3\nmodels: lobes.npz\n")
    cac("run", photos, "-o", out)
    with (out / "labels.csv").open(newline="") as file:
        labels = {row["image"]: row["label"] for row in csv.DictReader(file)}
    assert labels == {"a": "two", "b": "three", "c": "four", "d": "five"}
