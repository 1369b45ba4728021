"""Following the report's advice on an outline, from a disk, in a real browser."""

import os
import shlex
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import spot
from cac.project.folder import Folder
from tests.workflow.folders import cac, draw_folder


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.mark.xdist_group("report")
def test_a_box_becomes_a_seed_and_the_command_names_this_run(page, tmp_path):
    name, output = '=a, "b"', tmp_path / "Anna's $results"
    photos = draw_folder(tmp_path / "photos", [f"{name}.png", "c.png"])
    cac("run", photos, "-o", output)
    assert str(tmp_path) not in (output / "report.html").read_text("utf-8")
    page.goto((output / "report.html").as_uri())
    assert shlex.split(page.locator(".lab").first.inner_text()) == ["cac", "lab", "-o", str(output)]

    picture = page.locator(".outlines img").first
    picture.scroll_into_view_if_needed()
    frame, (x, y) = picture.bounding_box(), spot(picture)
    scale = min(frame["width"] / 96, frame["height"] / 72)
    page.mouse.move(x + 30 * scale, y - 26 * scale)
    page.mouse.down()
    page.mouse.move(x - 28 * scale, y + 24 * scale, steps=3)
    page.mouse.up()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    (photos / "seeds.csv").write_text(page.evaluate("navigator.clipboard.readText()"))
    np.testing.assert_allclose(Folder(photos).seeds[name].box, (20, 10, 78, 60), atol=1)

    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("link", name="1 pair").click()
    page.get_by_role("heading", name="Pairs").click(trial=True, timeout=5000)  # nothing covers it
    expect(page.get_by_label(f"{name} becoming c")).to_have_count(1)


@pytest.mark.xdist_group("report")
def test_stimuli_and_controls_are_shown(page, tmp_path):
    photos = draw_folder(tmp_path / "photos", ["a.png", "b.png"])
    (photos / "config.yaml").write_text("pairs: none\ncontrols: [phase, symmetrised]")
    cac("run", photos, "-o", tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    for title, count in ("Stimuli", 2), ("Controls", 4):
        page.get_by_role("link", name=title, exact=True).click()
        expect(page.locator(":target img")).to_have_count(count)
        page.wait_for_function("document.querySelector(':target img').naturalWidth > 0")
