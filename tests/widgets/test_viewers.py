from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cac import ShapeModels, shape_distances
from cac.cli.main import main
from cac.errors import CacError
from cac.io.images import read_image
from cac.priors.examples import fish
from cac.widgets.blending import BlendingTool, folded
from cac.widgets.cages import CageTool
from cac.widgets.comparison import ComparisonTool
from cac.widgets.correspondence import CorrespondenceTool
from cac.widgets.modes import ModeTool
from cac.widgets.own_shapes import folder_shapes
from cac.widgets.recognition import RecognitionTool
from cac.widgets.segmentation import SegmentationTool
from cac.widgets.tour import PhotoPicker, Player
from cac.widgets.triangle import Triangle
from tests.widgets.requests import ask, error, result
from tests.workflow.folders import draw, draw_folder


def test_moving_the_whole_cage_moves_the_image(folder):
    tool = CageTool(folder, vertices=6)
    rest = tool.bent()
    tool.set_cage(np.add(rest["cage"], (7, 0)).tolist())
    moved = tool.bent()["picture"].pixels.astype(int)
    np.testing.assert_allclose(moved[:, 7:], rest["picture"].pixels[:, :-7], atol=1)
    np.testing.assert_allclose(tool.probe([40, 30]) @ tool.bent()["cage"], (47, 30))
    tool.undo()
    assert result(tool, "bent")["cage"] == rest["cage"]


def test_the_weights_of_all_vertices_sum_to_one(folder):
    tool = CageTool(folder, vertices=5)
    np.testing.assert_allclose(sum(tool.weights(vertex)["values"] for vertex in range(5)), 1)


def test_folds_are_where_a_map_turns_back():
    y, x = np.mgrid[:4, :9]
    assert folded(np.dstack([4 - abs(x - 4), y])).tolist() == [[False] * 4 + [True] * 4] * 3


def test_shape_and_appearance_are_set_apart_for_both_methods(folder):
    tool = BlendingTool(folder)
    reply = tool.frame(0.25, ["mesh", "cage"], appearance=1)
    for method, shown in zip(["mesh", "cage"], reply["frames"], strict=True):
        morph = tool.project.morph("a", "b", method=method)
        assert (shown["picture"].pixels == morph.frame(0.25, 1)).all()
    assert result(tool, "frame", t=0.5, methods=["mesh"])["frames"][0]["folded"] == 0


def test_a_pair_with_unequal_cages_still_blends(folder):
    outlines = SegmentationTool(folder)
    outlines.set_settings(vertices=12)
    outlines.save()
    assert len(result(BlendingTool(folder), "frame", t=0.5, methods=["mesh"])["warped"]) == 2


def test_exports_never_replace_a_file(folder):
    tool = BlendingTool(folder)
    kinds = ["png", "png", "gif", "steps"]
    paths = [Path(result(tool, "export", kind=k, method="mesh", frames="3", t=0.3)) for k in kinds]
    assert [path.name for path in paths] == ["a--b.png", "a--b-2.png", "a--b.gif", "a--b"]
    assert (read_image(paths[0]) == tool.morph.frame(0.3)).all()
    assert len(list(paths[3].glob("*.png"))) == 3
    assert "'frames' cannot be" in error(tool, "export", kind="mp4", method="mesh", frames="1")


def test_an_upload_arrives_in_pieces_and_a_bad_one_changes_nothing(folder):
    picker, content = PhotoPicker(folder), (folder / "d.png").read_bytes()
    for offset in 0, 100:
        piece = content[offset:] if offset else content[:100]
        result(picker, "upload", side=1, offset=offset, content=piece)
    result(picker, "finish_upload", side=1, name="mine.png")
    result(picker, "upload", side=1, offset=0, content=b"a letter")
    assert error(picker, "finish_upload", side=1, name="letter.jpg").startswith("letter.jpg: ")
    assert (picker.second == read_image(content)).all()


def test_a_folder_without_images_or_pairs_is_named(tmp_path, folder):
    with pytest.raises(CacError, match="holds no images"):
        SegmentationTool(tmp_path)
    for name in "bcd":
        (folder / f"{name}.png").unlink()
    with pytest.raises(CacError, match="Add a second image"):
        BlendingTool(folder)


def test_the_comparison_follows_its_settings(folder):
    tool = ComparisonTool(folder)
    shapes = list(map(tool.project.segmentation, "abcd"))
    for change in {"metric": "turning"}, {"rerank": True}:
        result(tool, "set_settings", **change)
        expected = shape_distances(shapes, "turning", rerank="rerank" in change)
        np.testing.assert_allclose(tool.overview()["distances"], expected)
    assert len(result(tool, "match", first=0, second=2)["outlines"]) == 2
    modes = ModeTool(tool.comparison.modes)
    assert result(modes, "family", index=0)["modes"] == 3
    np.testing.assert_allclose(modes.shape(0, [0, 0])[0], tool.comparison.modes.mean)


def test_the_occluder_is_drawn_undone_and_seen_through():
    models = ShapeModels.fit(*fish(30))
    masks, labels = fish(3, seed=1)
    tool = RecognitionTool(models, masks, labels)
    tool.reset()
    tool.set_noise(0)
    tool.go_to(1)
    tool.add_stroke([[70, 10], [70, 120]], 6, on_object=False)
    assert tool.descent()["picture"].pixels[64, [70, 82], 0].tolist() == [64, 192]
    reply = result(tool, "descent")
    assert (reply["label"], tool.recognition.mask[64, 70]) == (labels[1], True)
    assert reply["steps"][-1]["chosen"] == models.labels.index(labels[1])
    tool.undo()
    assert tool.descent()["picture"].pixels[64, 70, 0] == 192
    assert len(result(ModeTool(models), "family", index=2)["ends"]) >= 1


def test_a_bend_is_kept_and_exported_as_cac_warp_makes_it(folder, tmp_path):
    draw(folder / "a.png", 0, size=(1024, 768))
    tool = CageTool(folder, vertices=6)
    cage = np.array(tool.bent()["cage"])
    cage[0] += 30, 10
    tool.set_cage(cage.tolist())
    tool.go_to("b")
    tool.go_to("a")
    assert tool.state["history"]["undo"] and tool.bent()["cage"] == cage.tolist()
    picture, stored = result(tool, "export").split(" and ")
    assert main(["warp", str(folder / "a.png"), stored, "-o", str(tmp_path / "warped.png")]) == 0
    assert (read_image(picture) == read_image(tmp_path / "warped.png")).all()
    halved = read_image(picture).reshape(384, 2, 512, 2, 3).mean(axis=(1, 3))
    assert abs(halved - tool.bent()["picture"].pixels).mean() < 0.5


def test_side_by_side_exports_both_and_an_export_can_be_stopped(folder):
    tool = BlendingTool(folder)
    result(tool, "export", kind="gif", method="both", frames=3)
    made = {"a--b-default.gif", "a--b-paper.gif"}
    assert {path.name for path in (folder / "exports").iterdir()} == made and tool.progress == 100
    tool.observe(lambda change: change.new and tool.stop_export(), "progress")
    assert "stopped" in error(tool, "export", kind="mp4", method="mesh", frames=200)
    assert {path.name for path in (folder / "exports").iterdir()} == made


def test_pairs_with_the_average_are_shown(folder):
    assert result(BlendingTool(folder, pairs="average"), "frame", t=0.5, methods=["mesh"])
    pins = CorrespondenceTool(folder, pairs="average")
    assert "takes no edits" in error(pins, "add_pin", point=[48, 36])


def test_the_tour_uses_edits_keeps_its_choice_and_replaces_no_file(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = PhotoPicker(folder)
    for side in 0, 1:
        draw(tmp_path / "mine.png", 5 + side)
        result(picker, "upload", side=side, offset=0, content=(tmp_path / "mine.png").read_bytes())
        result(picker, "finish_upload", side=side, name="mine.png")
    assert PhotoPicker(folder).state["chosen"] == ["mine", "mine-2"]
    assert "mine → mine-2" in CorrespondenceTool(folder).labels()
    assert [picker.save("tour.gif").path for _ in range(2)] == ["tour.gif"] * 2

    outlines = SegmentationTool(folder)
    outlines.go_to("mine")
    outlines.set_settings(vertices=12)
    outlines.save()
    assert len(picker.morph.a.cage) == 12
    assert picker.save("tour.gif", frames=3).path == "tour-2.gif"
    assert picker.save("steps").data.startswith("5 files")

    Image.new("RGB", (96, 72), "white").save(folder / "mine.png")
    with pytest.raises(CacError, match=r"mine\.png.*no object"):
        picker.save("tour.gif")
    assert "no object" in error(Player(picker), "frame", t=0.5)


def test_shapes_leave_out_a_damaged_photo_and_follow_edits(folder):
    (folder / "b.png").write_bytes(b"not a picture")
    tool = ComparisonTool(folder)
    modes, before = ModeTool(tool), tool.comparison.distances
    assert tool.state["names"] == list("acd") and "b.png" in tool.state["notice"]
    outlines = SegmentationTool(folder)
    outlines.add_stroke([[48, 10], [48, 30]], 5, on_object=False)
    outlines.save()
    assert modes.check_files()
    modes.reload()
    after = tool.comparison.distances
    assert after[0, 1] != before[0, 1] and after[1, 2] == before[1, 2]
    np.testing.assert_allclose(modes.shape(0, [0])[0], tool.comparison.modes.mean)


def test_own_shapes_come_from_photos_or_from_class_folders(folder, tmp_path):
    BlendingTool(folder).export("png", "mesh", 2)
    assert folder_shapes(folder)[1:] == (["photos"] * 4, list("abcd"))
    for label in "oak", "ash":
        draw_folder(tmp_path / "leaves" / label, [f"{label}1.png", f"{label}2.png"])
    own = folder_shapes(tmp_path / "leaves")
    tool = RecognitionTool(ShapeModels.fit(own.masks, own.labels), *own)
    assert tool.labels() == ["ash1: ash", "ash2: ash", "oak1: oak", "oak2: oak"]


def test_a_corner_of_the_triangle_is_its_object(folder):
    triangle = Triangle(folder)
    triangle.children[0].children[2].value = "d"
    assert triangle.tool.names == list("abd")
    saved = read_image(result(triangle.tool, "export", shape=[0, 0, 1], appearance=[0, 0, 1]))
    assert abs(saved - read_image(folder / "d.png").astype(int)).mean() < 1


@pytest.mark.parametrize("percent", [25, 75])
def test_a_stopped_export_of_a_bend_leaves_no_file(folder, percent):
    tool = CageTool(folder)
    tool.observe(lambda change: change.new == percent and tool.stop_export(), "progress")
    assert "stopped" in error(tool, "export")
    assert not list(folder.glob("exports/*"))


def test_shapes_are_grouped_by_subfolder_or_by_table(folder, tmp_path):
    for label in "oak", "ash":
        draw_folder(tmp_path / "leaves" / label, ["1.png", "2.png"])
    tool = ComparisonTool(tmp_path / "leaves")
    tool.set_settings(metric="turning")
    assert result(tool, "overview")["groups"] == ["ash", "ash", "oak", "oak"]
    assert result(tool, "frame", first=0, second=3, t=0.5)["size"] == [96, 72]
    draw(tmp_path / "leaves/oak/3.png", 3)
    assert tool.check_files()
    (folder / "specimens.csv").write_text("image,group\na,x\nb,y\nc,x\nd,y\n")
    assert result(ComparisonTool(folder), "overview")["groups"] == list("xyxy")


@pytest.mark.filterwarnings("default")
def test_faulty_pins_are_named_beside_their_pair(folder):
    pins = CorrespondenceTool(folder)
    pins.set_pins([[(48, 36), (48, 36)]])
    assert result(pins, "exact")["pins"] == []
    random = np.random.default_rng(0)
    pins.set_pins([[(44, 30), (1, 1)], *random.uniform((38, 26), (58, 46), (40, 2, 2)).tolist()])
    reply, _ = ask(pins, "exact")
    astray, missed = reply["result"]["pins"]
    assert astray.startswith("Pin 1 ") and "missed" in missed and not reply["warnings"]
