import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import running_lab, spot
from benchmarks.drawn_portraits import draw_portraits
from cac.io.landmarks import write_pts
from cac.project.landmarks import landmarks_beside
from cac.widgets.landmarks import LandmarkTool
from tests.widgets.requests import result


@pytest.fixture
def folder(tmp_path):
    truth = draw_portraits(tmp_path / "faces", "abc")
    for name in "ab":
        write_pts(tmp_path / "faces" / f"{name}.pts", truth[name])
    return tmp_path / "faces"


def test_corrections_win_and_leave_the_users_file_alone(folder):
    before, tool = (folder / "a.pts").read_bytes(), LandmarkTool(folder)
    wanted = landmarks_beside(folder / "a.png")
    assert result(tool, "photo", name="a")["size"] == [160, 160] and tool.state["example"] == "b"
    for number, point in (0, [5, 6]), (1, None), (2, [1, 1]):
        result(tool, "set_point", number=number, point=point)
    tool.undo()
    tool.go_to("c")
    tool.set_point(1, [7, 8])
    assert tool.state["unsaved"] == ["a", "c"] and len(tool.points) == len(wanted)
    tool.save()
    wanted[:2] = [5, 6], [np.nan, np.nan]
    np.testing.assert_allclose(landmarks_beside(folder / "a.png"), wanted)
    assert landmarks_beside(folder / "c.png")[1].tolist() == [7, 8]
    assert (folder / "a.pts").read_bytes() == before and not tool.state["unsaved"]


@pytest.mark.xdist_group("browser")
def test_a_point_is_dragged_in_the_browser(folder):
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    before = landmarks_beside(folder / "a.png")
    with running_lab(folder.parent, folder) as lab:
        tool = lab.open("9-landmarks.ipynb")
        x, y = spot(tool.locator(".cac-knob").nth(2))
        lab.drag((x, y), (x + 40, y))
        expect(tool.locator(".cac-saved")).to_have_text("Unsaved")
        expect(tool.locator(".cac-handle.cac-on")).to_have_count(2)
        lab.page.keyboard.press("Control+s")
        expect(tool.locator(".cac-saved")).to_have_text("Saved")
        assert lab.problems == []
    moves = landmarks_beside(folder / "a.png") - before
    assert np.flatnonzero(abs(moves).max(axis=1) > 0.01).tolist() == [2] and moves[2, 0] > 5
