import json
import os
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage import data

from cac.cli.main import main
from cac.errors import CacError
from cac.geometry.regions import fill_outlines
from cac.io.images import read_image, read_mask
from cac.project.edits import PairEdit, Stroke
from cac.project.project import Project
from cac.project.strokes import with_strokes
from cac.segmentation.editing import with_cage
from cac.widgets.correspondence import CorrespondenceTool
from cac.widgets.results import ResultsTool
from cac.widgets.segmentation import SegmentationTool
from tests.widgets.requests import error, result
from tests.workflow.folders import cac, draw, draw_folder


def pulled(cage, by=(6.25, 0)):
    moved = cage.copy()
    moved[0] += by
    return moved.tolist()


def test_a_run_makes_exactly_what_the_tools_show(folder, tmp_path):
    outlines = SegmentationTool(folder)
    result(outlines, "set_box", box=[10, 4, 88, 70])
    result(outlines, "add_stroke", points=[[48, 12], [48, 17.5]], radius=2.5, on_object=False)
    result(outlines, "set_cage", cage=pulled(outlines.segmentation.cage))
    result(outlines, "save")
    pins = CorrespondenceTool(folder)
    result(pins, "set_pins", pins=[[[48, 36], [54.5, 38]]])
    result(pins, "save")

    output = tmp_path / "out"
    cac("run", folder, "-o", output, "--formats", "png", "--levels", "0.5")
    assert (read_mask(output / "segments/a/mask.png") == outlines.segmentation.mask).all()
    (step,) = (output / "morphs/a--b").glob("*.png")
    assert (read_image(step) == pins.morph.frame(0.5)).all()
    assert (
        read_image(step) != Project(draw_folder(tmp_path / "f")).morph("a", "b").frame(0.5)
    ).any()


def test_results_use_the_run_s_options_and_redo_only_what_an_edit_touches(folder, tmp_path):
    output = tmp_path / "out"
    cac("run", folder, "-o", output, "--fps", "12")
    tool = ResultsTool(folder, output=output)
    assert not tool.outdated
    pins = CorrespondenceTool(folder)
    pins.go_to("b", "c")
    pins.set_pins([[[48, 36], [55, 38]]])
    pins.save()
    result(tool, "check_files")
    assert [status for _, status in tool.state["items"]] == ["current", "outdated"] * 2
    before = {path: path.read_bytes() for path in (output / "morphs").iterdir()}
    result(tool, "rerun")
    assert not tool.outdated, tool.state["log"]
    assert [path.name for path in before if path.read_bytes() != before[path]] == ["b--c.mp4"]
    played = result(tool, "item", index=1)["played"]
    assert tool.piece(played["name"], 0) == (output / "morphs/b--c.mp4").read_bytes()
    assert "not one of this run's videos" in error(tool, "piece", name="run.json", offset=0)


def test_each_image_keeps_its_own_unsaved_edit_and_history(folder):
    tool = SegmentationTool(folder)
    tool.set_settings(vertices=12)
    tool.go_to("c")
    tool.set_circle([48, 36, 8])
    assert tool.state["unsaved"] == ["a", "c"]
    assert not (folder / "edits").exists()
    tool.undo()
    assert tool.state["unsaved"] == ["a"]
    tool.redo()
    tool.save()
    assert tool.state["unsaved"] == []
    again = SegmentationTool(folder)
    assert len(again.segmentation.cage) == 12
    again.reset()
    assert (len(again.segmentation.cage), again.state["unsaved"]) == (32, ["a"])


def test_a_new_seed_refits_a_dragged_cage(folder):
    tool = SegmentationTool(folder)
    tool.set_cage(cage := pulled(tool.segmentation.cage))
    assert result(tool, "exact")["cage"] == cage
    tool.set_box([10, 4, 88, 70])
    assert result(tool, "exact")["cage"] != cage


def test_bad_edits_are_refused_and_never_saved(folder):
    tool = SegmentationTool(folder)
    crossed = tool.segmentation.cage[np.r_[15:-1:-1, 16:32]].tolist()
    assert "crosses itself" in error(tool, "set_cage", cage=crossed)
    assert "'energy' cannot be" in error(tool, "set_settings", energy="best")
    assert tool.state["unsaved"] == []
    tool.set_box([500, 500, 600, 600])
    assert "a.png" in error(tool, "save")
    assert not (folder / "edits").exists()
    with pytest.raises(CacError, match="Did you mean 'a'"):
        tool.go_to("aa")


def test_an_edit_of_a_replaced_image_is_reported_and_not_applied(folder):
    tool = SegmentationTool(folder)
    tool.set_settings(vertices=12)
    tool.save()
    tool.set_settings(vertices=16)
    draw(folder / "a.png", 9)
    assert "replaced" in error(tool, "save")
    tool.reload()
    for each in tool, SegmentationTool(folder), CorrespondenceTool(folder):
        assert "replaced" in each.state["notice"]
    assert len(tool.segmentation.cage) == 32


def test_a_damaged_edit_is_reported_and_can_be_saved_over(folder):
    path = Project(folder).folder.edit_path("a")
    path.parent.mkdir(parents=True)
    path.write_text("{")
    tool = SegmentationTool(folder)
    assert path.name in tool.state["notice"]
    tool.set_settings(vertices=12)
    tool.save()
    assert tool.state["notice"] == ""


def test_a_pair_follows_an_outline_saved_in_another_notebook(folder):
    pins, outlines = CorrespondenceTool(folder), SegmentationTool(folder)
    result(pins, "exact")
    outlines.set_cage(cage := pulled(outlines.segmentation.cage))
    outlines.save()
    assert result(pins, "check_files")
    pins.reload()
    assert not result(pins, "check_files")
    assert pins.morph.a.cage.tolist() == cage


@pytest.mark.parametrize("side", [0, 1])
def test_a_new_pin_starts_where_the_morph_already_goes(folder, side):
    tool = CorrespondenceTool(folder)
    partner = tool.morph.maps(side)[1 - side][30, 52]
    result(tool, "add_pin", point=[52, 30], side=side)
    (pin,) = tool.draft.pins
    assert pin[side] == (52, 30)
    np.testing.assert_allclose(pin[1 - side], partner, atol=0.1)
    assert "outside" in error(tool, "add_pin", point=[-40, 30], side=side)


def test_a_clicked_shift_is_used_until_it_is_given_up(folder):
    tool = CorrespondenceTool(folder)
    found = result(tool, "exact")["shift"]
    tool.set_settings(shift=(found + 5) % 32)
    assert result(tool, "exact")["shift"] == result(tool, "sketch")["shift"] == (found + 5) % 32
    tool.set_settings(shift=None)
    assert (result(tool, "exact")["shift"], tool.state["edited"]) == (found, False)


def test_the_survey_flags_an_unreadable_image_and_goes_on(folder):
    (folder / "b.png").write_bytes(b"not a picture")
    tool, glances = SegmentationTool(folder), []
    while len(glances) < 4:
        glances += result(tool, "survey", start=len(glances))
    assert [glance["doubtful"] for glance in glances] == [False, True, False, False]
    tool.go_to("b")
    assert "b.png" in error(tool, "photo")


@pytest.mark.parametrize("settings", [{}, {"equalise": "position, size"}, {"method": "cage"}])
def test_a_cut_out_pairs_with_a_photo_of_another_shape(folder, settings):
    y, x = np.mgrid[:900, :300]
    alpha = (np.hypot(x - 150, (y - 450) / 3) < 100) * np.uint8(255)
    Image.fromarray(np.dstack([alpha // 2] * 3 + [alpha])).save(folder / "a.png")
    outlines, pins = SegmentationTool(folder, **settings), CorrespondenceTool(folder, **settings)
    assert result(outlines, "photo")["picture"]["kind"] == "rgba"
    assert result(outlines, "exact")["confidence"] == 1
    result(pins, "add_pin", point=[150, 450])
    np.testing.assert_allclose(pins.draft.pins[0][1], (47.5, 35.5), atol=6)
    for name in "sketch", "exact":
        assert len(result(pins, name)["anchors"]) == 1


def test_one_edit_that_cannot_be_saved_does_not_hold_up_the_others(folder):
    tool = SegmentationTool(folder)
    for name, box in ("a", [9, 4, 88, 70]), ("b", [500, 500, 600, 600]), ("c", [9, 4, 88, 70]):
        tool.go_to(name)
        tool.set_box(box)
    (folder / "a.png").unlink()
    gone, invalid = error(tool, "save").splitlines()
    assert gone.startswith("a is not saved: its image is gone.")
    assert invalid.startswith("b is not saved")
    assert Project(folder).outline_edit("c").box and tool.state["unsaved"] == ["b"]


def test_two_tools_on_one_folder_keep_each_other_s_edits(folder):
    tools = first, second = SegmentationTool(folder), SegmentationTool(folder)
    for tool, x in zip(tools, (44, 50), strict=True):
        tool.add_stroke([[x, 36]], 2, on_object=True)
    first.set_settings(vertices=12)
    first.save()
    second.save()
    saved = Project(folder).outline_edit("a")
    assert ([stroke.points[0][0] for stroke in saved.strokes], saved.vertices) == ([44, 50], 12)

    first.set_settings(vertices=16)
    second.set_settings(vertices=20)
    second.save()
    assert "another notebook" in error(first, "save")
    assert Project(folder).outline_edit("a").vertices == 20
    first.save()
    saved = Project(folder).outline_edit("a")
    assert (len(saved.strokes), saved.vertices) == (2, 16)


def as_version_1(path):
    fields = json.loads(path.read_text()) | {"version": 1}
    path.write_text(json.dumps({key: fields[key] for key in fields.keys() - {"vertices"}}))


@pytest.mark.parametrize("edited_first", [True, False])
def test_a_shift_of_version_1_is_out_of_the_count_that_it_was_chosen_under(folder, edited_first):
    output = folder / "results"
    cac("run", folder, "-o", output, "--pairs", "none")
    path = Project(folder).save_edit(PairEdit(shift=30), "a", "b")
    as_version_1(path)
    (folder / "config.yaml").write_text("vertices: 64")
    changed = [path, folder / "config.yaml"]
    for moment, each in enumerate([output / "run.json", *changed[:: 1 if edited_first else -1]]):
        os.utime(each, (moment, moment))
    stored = path.read_bytes()
    for _ in range(2):  # the second run finds only the first one's record
        cac("run", folder, "-o", output, "--frames", "2")
        match = json.loads((output / "pairs/a--b/correspondence.json").read_text())
        assert match["shift"] == (60 if edited_first else 30)
    assert path.read_bytes() == stored


def test_a_stroke_cuts_flat_ink(folder):
    icon = np.zeros((72, 96, 4), np.uint8)
    icon[10:60, 20:80, 3] = 255
    Image.fromarray(icon).save(folder / "a.png")
    tool = SegmentationTool(folder)
    tool.add_stroke([[50, 0], [50, 20]], 4, on_object=False)
    assert tool.segmentation.mask[[15, 15, 40], [30, 50, 50]].tolist() == [True, False, True]


def test_strokes_give_the_same_masks_alone_and_over_a_clear_layer():
    random, size = np.random.default_rng(0), (90, 70)
    strokes = [
        Stroke(on_object=k % 2, radius=k + 0.3, points=random.uniform(-9, 99, (3, 2)).tolist())
        for k in range(6)
    ]
    layer = with_strokes(np.zeros((70, 90, 4), np.uint8), strokes, size)
    green, red = with_strokes(None, strokes, size)
    assert (green == (layer[..., 1] > 0)).all() and (red == (layer[..., 0] > 0)).all()


def test_results_count_on_a_photo_again_once_it_is_mended(folder):
    (folder / "d.png").write_bytes(b"not a picture")
    assert main(["run", str(folder), "-o", str(folder / "results"), "--frames", "2"]) == 1
    tool = ResultsTool(folder)
    assert dict(tool.state["items"])["c → d"] == "failed" and "d.png" in tool.state["notice"]
    draw(folder / "d.png", 3)
    tool.reload()
    assert dict(tool.state["items"])["c → d"] == "missing" and not tool.state["notice"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_shift_keeps_its_meaning_when_the_vertex_count_changes(folder, version):
    pins = CorrespondenceTool(folder)
    pins.set_settings(shift=30)
    pins.save()
    if version == 1:
        as_version_1(pins.project.folder.edit_path("a", "b"))
    before = Project(folder).morph("a", "b").correspondence
    outlines = SegmentationTool(folder)
    outlines.go_to("b")
    outlines.set_settings(vertices=64)
    outlines.save()
    project = Project(folder)
    after = project.morph("a", "b").correspondence
    assert (before.shift, after.shift, project.morph("b", "a").correspondence.shift) == (30, 60, 2)
    assert after.rotation == pytest.approx(before.rotation, abs=0.05)


def test_confidence_rises_only_with_the_share_of_the_outline_that_was_moved(folder):
    found = replace(Project(folder).segmentation("a"), confidence=0.15)
    assert with_cage(found, pulled(found.cage, (1, 0))).confidence < 0.25
    centre = found.cage.mean(axis=0)
    assert with_cage(found, centre + 1.3 * (found.cage - centre)).confidence > 0.9


def test_a_tool_follows_new_photos_and_says_when_it_cannot(folder):
    tool = SegmentationTool(folder)
    tool.go_to("d")
    tool.set_settings(vertices=12)
    draw(folder / "b2.png", 7)
    assert tool.check_files()
    tool.reload()
    assert (tool.labels(), tool.state["unsaved"]) == (["a", "b", "b2", "c", "d"], ["d"])
    (folder / "seeds.csv").write_text("image,x0\na,3\n")
    tool.reload()
    assert "as it was before" in tool.state["notice"] and "seeds.csv" in tool.state["notice"]


def test_each_object_of_a_scan_is_corrected_by_itself(folder):
    Image.fromarray(np.hstack([read_image(folder / f"{n}.png") for n in "ab"])).save(
        folder / "a.png"
    )
    tool = SegmentationTool(folder, objects="all")
    tool.go_to("a-2")
    assert result(tool, "photo")["focus"][0] > 96
    tool.set_settings(vertices=12)
    tool.save()
    project = Project(folder, objects="all")
    assert [len(project.segmentation(name).cage) for name in ("a-1", "a-2")] == [32, 12]


def test_any_pair_opens_and_idle_pins_are_explained(folder):
    tool = CorrespondenceTool(folder, method="cage")
    assert "does not follow pins" in tool.state["notice"]
    result(tool, "open_pair", source="d", target="a")
    assert tool.labels()[tool.state["index"]] == "d → a" and "pairs.csv" in tool.state["notice"]


def test_results_are_never_up_to_date_after_the_folder_has_changed(folder):
    (folder / "config.yaml").write_text("frames: 3\npairs: similar\n")
    tool = ResultsTool(folder)
    assert tool.state["standing"][0] == "No results yet"
    result(tool, "rerun")
    assert tool.state["standing"][0] == "Everything is up to date"
    draw(folder / "e.png", 5)
    result(tool, "check_files")
    assert tool.state["standing"][0] == "4 of 4 to redo"
    (folder / "config.yaml").write_text("frames: few\n")
    result(tool, "check_files")
    assert tool.state["standing"][1] == "bad" and "frames" in tool.state["notice"]


@pytest.mark.parametrize("point", [[48, 36], [48, 19]], ids=["inside", "by the outline"])
def test_a_dragged_pin_is_met_in_every_sketch(folder, point):
    tool = CorrespondenceTool(folder)
    tool.add_pin(point)
    ((source, (x, y)),) = tool.draft.pins
    for move in 0, 1, 2, 7:
        pins = [[source, [x + move, y]]]
        dragged = tool.sketch(pins)
        tool.set_pins(pins)
        exact = tool.exact()
        np.testing.assert_allclose(dragged["anchors"][0]["at"], exact["anchors"][0]["at"], atol=1)
        assert abs(dragged["halfway"].pixels - exact["halfway"].pixels.astype(int)).mean() < 0.5


def test_what_is_kept_between_strokes_changes_no_outline(folder):
    Image.fromarray(data.coffee()).resize((1500, 1000)).save(folder / "a.png")
    tool = SegmentationTool(folder)
    for y in 300, 500, 520:
        tool.add_stroke([[600, y], [800, y]], 12, on_object=True)
        shown = tool.segmentation
    assert tool._image._hold.result.cache_info().hits > 0
    tool.save()
    made = Project(folder).segmentation("a")
    assert (shown.matte == made.matte).all() and (shown.cage == made.cage).all()
    (ring, *_) = tool.exact()["outlines"]
    assert (fill_outlines([ring], made.mask.shape) != made.mask).mean() < 0.01
