"""The notebooks in real JupyterLab, used with a mouse and a keyboard."""

import os
import re
import shutil
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import running_lab, spot
from cac.project.project import Project
from tests.workflow.folders import cac, contents, draw_folder

MARKUP = "e <b onclick=x>&amp;"
# One server and one browser serve every test.
pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    names = ["a.png", "b.png", "c.png", "d.png", f"{MARKUP}.png"]
    return draw_folder(tmp_path_factory.mktemp("lab") / "photos", names)


@pytest.fixture(scope="module")
def session(photos):
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with running_lab(photos.parent, photos, "-o", photos.parent / "out") as lab:
        yield lab


@pytest.fixture
def lab(session, photos):
    shutil.rmtree(photos / "edits", ignore_errors=True)
    session.problems.clear()
    yield session
    session.page.set_viewport_size({"width": 1280, "height": 1100})
    assert session.problems == []


def path_of(tool, name):
    return tool.locator(f".cac-{name}").first.get_attribute("d")


def pixels(element):
    return element.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")


def drag_by(lab, element, dx, dy):
    x, y = spot(element)
    lab.drag((x, y), (x + dx, y + dy))


def save(lab, tool):
    expect(tool.locator(".cac-saved")).to_have_text("Unsaved")
    lab.page.keyboard.press("Control+s")
    expect(tool.locator(".cac-saved")).to_have_text("Saved")


def test_the_server_is_local_and_wants_its_token(lab):
    assert lab.server["hostname"] == "127.0.0.1"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{lab.server['url']}api/contents")


@pytest.mark.usefixtures("pretrained")  # the warning of its absence would be in the way
def test_edits_outlive_the_kernel_and_change_only_their_pair(lab, photos):
    output = photos.parent / "out"
    cac("run", photos, "-o", output)
    before = contents(output / "morphs")

    tool = lab.open("3-segmentation.ipynb")
    found = path_of(tool, "cage")
    drag_by(lab, tool.locator(".cac-knob").first, 45, 0)
    dragged = path_of(lab.settled(tool), "cage")
    assert dragged != found
    save(lab, tool)
    assert path_of(lab.restart(), "cage") == dragged

    tool = lab.open("4-correspondence.ipynb")
    first, halfway, second = tool.locator(".cac-stage").all()
    first.click()
    lab.settled(tool)
    unpinned = pixels(halfway)
    drag_by(lab, second.locator(".cac-knob"), 20, 8)
    lab.settled(tool)
    pinned, place = pixels(halfway), second.locator(".cac-handle").get_attribute("style")
    assert pinned != unpinned
    save(lab, tool)
    lab.restart()
    assert (pixels(halfway), second.locator(".cac-handle").get_attribute("style")) == (
        pinned,
        place,
    )

    tool = lab.open("6-results.ipynb")
    statuses = tool.locator(".cac-entry .cac-aside")
    expect(statuses).to_have_text(["outdated", *["up to date"] * 3, "outdated"])
    tool.get_by_role("button", name="Rerun").click()
    lab.settled(tool)
    expect(statuses).to_have_text(["up to date"] * 5)
    after = contents(output / "morphs")
    assert [name for name in before if before[name] != after[name]] == ["a--b.mp4"]
    lab.page.wait_for_function("document.querySelector('.cac-screen video')?.videoWidth === 96")


def test_seeds_undo_zoom_and_errors(lab, photos):
    tool = lab.open("3-segmentation.ipynb")
    stage, keyboard = tool.locator(".cac-stage").first, lab.page.keyboard
    expect(tool.locator(".cac-card").last).to_have_text(f"{MARKUP[:10]}…")
    found = path_of(tool, "outline")
    tool.get_by_role("button", name="Background").click()
    lab.drag(spot(stage, 0.45), spot(stage, 0.55))
    stroked = path_of(lab.settled(tool), "outline")
    keyboard.press("Control+z")
    assert path_of(lab.settled(tool), "outline") == found != stroked
    keyboard.press("Control+Shift+z")
    assert path_of(lab.settled(tool), "outline") == stroked

    lab.page.mouse.move(*spot(stage))
    lab.page.mouse.wheel(0, -60)
    expect(stage).to_have_attribute("data-zoomed", "true")
    keyboard.press("c")
    lab.drag(spot(stage, 0.5, 0.5), spot(stage, 0.55, 0.5))
    save(lab, lab.settled(tool))
    np.testing.assert_allclose(Project(photos).outline_edit("a").circle[:2], (47.5, 35.5), atol=0.5)

    stage.get_by_role("button", name="Fit").click()
    keyboard.press("v")
    cage = path_of(tool, "cage")
    lab.drag(spot(tool.locator(".cac-knob").first), spot(stage, 0.02, 0.6))
    expect(tool.get_by_role("alert")).to_contain_text("crosses itself")
    assert path_of(lab.settled(tool), "cage") == cage

    tool.get_by_role("slider", name="Step").fill("0")
    assert path_of(tool, "cage") != cage
    keyboard.press("]")
    expect(tool.get_by_role("combobox", name="Image")).to_have_value("1")


def test_shifts_are_clicked_and_pins_deleted(lab):
    tool = lab.open("4-correspondence.ipynb")
    lab.page.mouse.click(*spot(tool.locator(".cac-column").nth(9)))
    expect(tool).to_contain_text("chosen: 9")
    tool.locator(".cac-stage").last.click()
    expect(tool.locator(".cac-handle.cac-on")).to_have_count(2)
    first = tool.locator(".cac-stage").first
    partner = spot(first, 0.6, 0.42)
    lab.page.mouse.click(*partner)
    np.testing.assert_allclose(spot(lab.settled(tool).locator(".cac-knob").first), partner, atol=1)
    expect(tool.locator(".cac-handle")).to_have_count(2)
    lab.page.mouse.move(*spot(first, 0.45, 0.55))
    expect(tool.locator(".cac-partner").last).to_have_attribute("d", re.compile("M"))
    lab.page.keyboard.press("Delete")
    expect(tool.locator(".cac-handle")).to_have_count(0)


def test_a_burst_of_scrubbing_drops_all_but_its_ends(lab):
    tool = lab.open("5-blending.ipynb")
    tool.evaluate(
        """tool => {
          tool.drawn = 0;
          tool.addEventListener("cac-drawn", (event) => (tool.drawn += event.detail === "frame"));
          const slider = tool.querySelector("[aria-label=Appearance]");
          for (let step = 0; step <= 100; step++) {
            slider.value = step / 100;
            slider.dispatchEvent(new Event("input"));
          }
        }"""
    )
    scrubbed = pixels(lab.settled(tool))
    assert tool.evaluate("tool => tool.drawn") in range(1, 5)  # two at once, the last, and it sharp
    tool.get_by_label("Cage").uncheck()
    assert pixels(lab.settled(tool)) == scrubbed
    tool.get_by_role("slider", name="Shape").fill("0.9")
    assert pixels(lab.settled(tool)) != scrubbed
    tool.get_by_role("button", name="Export").click()
    expect(tool.get_by_role("alert")).to_have_text("Saved exports/a--b.mp4")


def test_the_tour_takes_an_upload_larger_than_one_message(lab, photos):
    tool = lab.open("1-tour.ipynb")
    assert (photos / "notebooks/tour.mp4").stat().st_size
    noise = np.random.default_rng(0).integers(0, 256, (1800, 2100, 3), np.uint8)
    Image.fromarray(noise).save(photos.parent / "large.bmp")
    tool.locator("[type=file]").last.set_input_files(photos.parent / "large.bmp")
    expect(tool).to_contain_text("2100 × 1800")
    (photos / "large.bmp").unlink()


def test_a_cage_bends_its_image_in_both_themes(lab):
    tool = lab.open("2-cages.ipynb")
    rest = pixels(tool)
    knob = tool.locator(".cac-knob").nth(2)
    x, y = spot(knob)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    lab.page.mouse.move(x + 20, y + 10)
    midway = pixels(lab.settled(tool))
    moved = """(stage, [clientX, clientY]) => {
      stage.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, buttons: 1 }));
      return stage.querySelector("canvas").toDataURL();
    }"""
    # The picture follows at once, before the kernel could have answered.
    assert rest != midway != tool.locator(".cac-stage").first.evaluate(moved, [x + 30, y + 20])
    lab.page.mouse.up()
    expect(tool).to_contain_text("weight of vertex 2")
    bent = pixels(lab.settled(tool))
    lab.page.keyboard.press("Shift+ArrowLeft")
    assert rest != bent != pixels(lab.settled(tool))
    expect(tool).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(tool).to_have_css("background-color", "rgb(33, 33, 33)")


@pytest.mark.usefixtures("pretrained")  # the warning of its absence would be in the way
def test_shapes_are_picked_and_modes_slid(lab):
    tool = lab.open("7-shapes.ipynb")
    lab.page.mouse.click(*spot(tool.locator(".cac-silhouette").nth(2)))
    expect(tool).to_contain_text("c → ")
    lab.page.mouse.click(*spot(tool.locator(".cac-layer-cells"), 0.1, 0.1))
    expect(tool).to_contain_text(": 0.00")
    modes = lab.settled(lab.page.locator(".cac-modes").first)
    assert path_of(modes, "filled") == path_of(modes, "mean")
    modes.get_by_role("slider").first.fill("2")
    assert path_of(lab.settled(modes), "filled") != path_of(modes, "mean")


def test_an_occluder_is_drawn(lab):
    lab.open("8-shape-models.ipynb")
    tool = lab.settled(lab.page.locator(".cac-recognition").first)
    stage, occluder = tool.locator(".cac-stage"), path_of(tool, "occluder")
    lab.drag(spot(stage, 0.4, 0.3), spot(stage, 0.6, 0.3))
    assert path_of(lab.settled(tool), "occluder") != occluder
    expect(tool.locator("[aria-current=true]")).to_have_count(1)
    tool.get_by_role("slider", name="Step").fill("0")
    expect(tool).to_contain_text("λ = 0")


@pytest.fixture
def damaged(photos):
    """A last photo that cannot be read."""
    path = photos / "z.png"
    path.write_bytes(b"not a picture")
    yield path
    path.unlink()


def test_a_bend_is_kept_and_saved_and_a_triangle_dragged(lab, photos):
    tool = lab.open("2-cages.ipynb")
    drag_by(lab, tool.locator(".cac-knob").nth(2), 20, 10)
    bent = pixels(lab.settled(tool))
    lab.page.keyboard.press("]")
    assert pixels(lab.settled(tool)) != bent
    lab.page.keyboard.press("[")
    assert pixels(lab.settled(tool)) == bent
    tool.get_by_role("button", name="Export").click()
    expect(tool.get_by_role("alert")).to_contain_text("a-bent.json")
    assert (photos / "exports/a-bent.png").exists()

    tool = lab.open("10-triangle.ipynb")
    blend = tool.locator(".cac-stage").last
    even = pixels(blend)
    drag_by(lab, tool.locator(".cac-knob"), 0, -160)
    expect(tool).to_contain_text("100%, 0%, 0%")
    assert pixels(blend) != even


def test_double_clicks_edit_nothing_and_quick_keys_all_count(lab, photos):
    tool = lab.open("3-segmentation.ipynb")
    stage, keyboard = tool.locator(".cac-stage").first, lab.page.keyboard
    tool.get_by_role("button", name="Object").click()
    bar = [each.bounding_box() for each in tool.locator(".cac-bar button").all()]
    lab.page.mouse.dblclick(*spot(stage))
    expect(lab.settled(tool).locator(".cac-stroke")).to_have_count(0)
    lab.page.mouse.click(*spot(stage))
    save(lab, lab.settled(tool))
    assert len(Project(photos).outline_edit("a").strokes) == 1

    keyboard.press("v")
    keyboard.press("n")
    knob = tool.locator(".cac-knob").first
    x, y = spot(knob)
    for _ in range(20):
        keyboard.press("ArrowRight")
    lab.settled(tool)
    assert spot(knob) == pytest.approx((x + 20, y), abs=0.1)
    assert [each.bounding_box() for each in tool.locator(".cac-bar button").all()] == bar
    for _ in range(3):
        keyboard.press("]")
    expect(lab.settled(tool).get_by_role("combobox", name="Image")).to_have_value("3")


def test_a_failed_photo_and_a_dead_kernel_leave_no_stale_picture(lab, damaged):
    tool = lab.open("5-blending.ipynb")
    expect(tool.locator("canvas:visible")).to_have_count(3)
    tool.get_by_role("combobox", name="Second image").select_option("z")
    expect(tool.get_by_role("alert")).to_contain_text("z.png")
    expect(tool.locator("canvas:visible, .cac-overlay:visible")).to_have_count(0)
    expect(tool).not_to_contain_text("no folds")
    lab.restart_kernel()
    expect(tool.get_by_role("alert")).to_contain_text("kernel has stopped")
    expect(tool.get_by_text("Working…")).to_be_hidden()


def test_errors_are_plain_and_in_sight_in_a_low_window(lab, damaged):
    lab.page.set_viewport_size({"width": 1366, "height": 660})
    expect(lab.open("7-shapes.ipynb").locator(".cac-notice")).to_contain_text("z.png")
    tool = lab.open("3-segmentation.ipynb")
    expect(tool.get_by_role("alert")).to_contain_text("z.png")  # the most doubtful comes first
    tool.locator(".cac-footer").evaluate("footer => footer.scrollIntoView({ block: 'center' })")
    tool.locator(".cac-card").last.click()
    lab.settled(tool).locator(".cac-card").first.click()
    expect(tool.get_by_role("alert")).to_be_in_viewport(ratio=0.95)


def test_a_failed_save_is_still_told_when_a_view_fails_too(lab, photos, damaged):
    shutil.copy(photos / "a.png", photos / "y.png")
    tool = lab.open("3-segmentation.ipynb")
    images = tool.get_by_role("combobox", name="Image")
    images.select_option(label="y")
    lab.settled(tool).get_by_role("combobox", name="Vertices").select_option("12")
    lab.settled(tool)
    images.select_option(label="⚠ z")
    (photos / "y.png").unlink()
    lab.settled(tool).get_by_role("button", name="Save").click()
    alert = lab.settled(tool).get_by_role("alert")
    expect(alert).to_contain_text(re.compile(r"^y is not saved.*\sz\.png: ", re.DOTALL))
    tool.get_by_role("combobox", name="Energy").click(trial=True, timeout=5000)  # not covered
