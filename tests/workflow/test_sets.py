"""Runs that make more than morphs: stills, controls, blends and the objects of a scan."""

import json

import numpy as np
from PIL import Image

from cac import Project, read_image, read_mask, segment_all
from cac.project.edits import OutlineEdit
from tests.workflow.folders import cac, draw, draw_folder, redone, times
from tests.workflow.test_run import manifest


def test_stills_controls_and_blends_have_their_rows_and_follow_their_inputs(tmp_path):
    photos, out = draw_folder(tmp_path / "photos", ["a.png", "b.png"]), tmp_path / "out"
    draw_folder(photos / "group", ["c.png", "d.png"])
    (photos / "blends.csv").write_text("name,a,b,group\nhalf,1,1,\nmore,1,,0.5\n")
    for name in "ab":
        (photos / f"{name}.tem").write_text("3\n40 30\n56 30\n48 44\n")
    words = "run", photos, "-o", out, "--pairs", "none", "--look", "grey", "--controls", "phase"
    cac(*words)
    kinds = {row["path"]: row["kind"] for row in manifest(out)}
    made = {"stimuli/a.png": "stimulus", "controls/phase/b_1.0.png": "phase"}
    assert (made | {"blends/more.png": "blend"}).items() <= kinds.items()
    assert json.loads((out / "segments/a/cage.json").read_text())["landmarks"][1] == [56, 30]
    before = times(out)
    draw(photos / "group/d.png", 7)
    cac(*words)
    assert {name.split("/")[0] for name in redone(out, before) if "/" in name} == {"blends"}


def draw_scan(folder):
    draw_folder(folder, ["single.png"])
    parts = []
    for number in range(3):
        draw(folder / "scan.png", number)
        parts.append(read_image(folder / "scan.png"))
    Image.fromarray(np.hstack(parts)).save(folder / "scan.png")
    return folder


def test_each_object_of_a_scan_is_an_image_like_any_other(tmp_path):
    photos, out = draw_scan(tmp_path / "photos"), tmp_path / "out"
    cac("run", photos, "-o", out, "--objects", "all")
    assert (out / "morphs/scan-3--single.mp4").exists()
    for number, found in enumerate(segment_all(read_image(photos / "scan.png")), 1):
        mask = read_mask(out / f"segments/scan-{number}/mask.png")
        assert (mask & found.mask).sum() > 0.98 * (mask | found.mask).sum()


def test_a_photo_that_was_corrected_as_a_whole_stays_one_object(tmp_path):
    photos = draw_scan(tmp_path / "photos")
    Project(photos).save_edit(OutlineEdit(box=(0, 0, 96, 72)), "scan")
    assert Project(photos, objects="plain").names == ["scan", "single"]


def test_objects_take_seeds_and_edits_of_their_own(tmp_path):
    photos = draw_scan(tmp_path / "photos")
    Project(photos, objects="all").save_edit(OutlineEdit(vertices=12), "scan-2")
    (photos / "scan.png").rename(photos / "leaves.png")
    (photos / "seeds.csv").write_text("image,x0,y0,x1,y1\nleaves-3,0,0,96,72\n")
    project = Project(photos, objects="all")
    found = [project.segmentation(f"leaves-{number}") for number in (1, 2, 3)]
    assert [len(one.cage) for one in found] == [32, 12, 32] and not project.review()
    assert found[2].contour[:, 0].max() < 96

    (photos / "seeds.csv").write_text("image,x0,y0,x1,y1\nleaves,192,0,288,72\nleaves,0,0,96,72\n")
    project = Project(photos, objects="all")
    assert project.names == ["leaves-1", "leaves-2", "single"]
    assert project.segmentation("leaves-1").contour[:, 0].min() > 192
