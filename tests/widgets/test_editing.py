import numpy as np
import pytest
from PIL import Image

from cac.errors import CacError
from cac.io.images import read_image, read_mask
from cac.project.project import Project
from cac.widgets.correspondence import CorrespondenceTool
from cac.widgets.miniature import Miniature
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


@pytest.mark.parametrize("seed", ["box", "mask"])
def test_a_sketch_is_near_the_exact_outline(folder, seed):
    draw(folder / "a.png", 0, size=(1200, 900))
    if seed == "box":
        (folder / "seeds.csv").write_text("image,x0,y0,x1,y1\na,200,100,1000,800\n")
    else:
        (folder / "masks").mkdir()
        Image.fromarray(np.pad(np.ones((400, 500), bool), ((300, 200), (300, 400)))).save(
            folder / "masks/a.png"
        )
    tool = SegmentationTool(folder)
    tool.add_stroke([[600, 430], [640, 450]], 30, on_object=False)
    small = Miniature(tool.project, "a", tool.project.image("a"), 400)
    sketched, exact = small.segmentation("a", small.scaled(tool.draft)), tool.segmentation
    assert not sketched.mask[147, 207]
    assert (sketched.mask == exact.mask[1::3, 1::3]).mean() > 0.97
    bounds = [np.ptp(result(tool, name)["cage"], axis=0) for name in ("sketch", "exact")]
    np.testing.assert_allclose(*bounds, rtol=0.04)


@pytest.mark.parametrize("settings", [{}, {"equalise": "position, size"}, {"method": "cage"}])
def test_a_cut_out_pairs_with_a_photo_of_another_shape(folder, settings):
    y, x = np.mgrid[:900, :300]
    alpha = (np.hypot(x - 150, (y - 450) / 3) < 100) * np.uint8(255)
    Image.fromarray(np.dstack([alpha // 2] * 3 + [alpha])).save(folder / "a.png")
    outlines, pins = SegmentationTool(folder, **settings), CorrespondenceTool(folder, **settings)
    assert result(outlines, "photo")["picture"]["kind"] == "rgba"
    assert result(outlines, "sketch")["confidence"] == result(outlines, "exact")["confidence"]
    result(pins, "add_pin", point=[150, 450])
    np.testing.assert_allclose(pins.draft.pins[0][1], (47.5, 35.5), atol=6)
    for name in "sketch", "exact":
        assert len(result(pins, name)["anchors"]) == 1
