"""The web formats and the report, in a real browser."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from cac.io.stills import write_jpeg
from cac.outputs.reel import join_clips
from cac.outputs.report import Failure, ImageEntry, PairEntry, write_report
from cac.settings.output import OutputSettings
from tests.outputs.samples import BACKDROP, BLUE, RED, SlidingDisc, difference

# With no GPU, Chromium's own conversion loses up to 8 levels of blue. A wrong matrix loses 20.
TOLERANCE = 8
PAGE = (250, 220, 60)
NAME = "<img src=x onerror=\"document.title='run'\"> {{7*7}} 50% #1?&amp; 猫"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    context = browser.new_context(offline=True)
    yield context.new_page()
    context.close()


def show(page, path, element):
    host = path.with_name("page.html")
    host.write_text(f'<body style="margin:0;background:rgb{PAGE}">{element.format(path.name)}')
    page.goto(host.as_uri())


def screenshot(page):
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 192, "height": 128})
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"))


def seek(page, seconds):
    page.locator("video").evaluate(
        """(video, seconds) => new Promise((done) => {
            video.onseeked = () => requestAnimationFrame(() => requestAnimationFrame(done));
            video.currentTime = seconds;
        })""",
        seconds,
    )


@pytest.mark.parametrize(
    ("suffix", "channels", "behind"), [("mp4", 3, BACKDROP), ("webm", 4, PAGE)]
)
def test_videos_play_in_their_own_colours(page, tmp_path, suffix, channels, behind):
    morph = SlidingDisc(size=(191, 127), channels=channels)
    (path,) = morph.save(tmp_path / f"a.{suffix}", frames=10, fps=20)
    show(page, path, '<video src="{}" muted autoplay></video>')
    page.wait_for_function("document.querySelector('video').ended")
    assert page.locator("video").evaluate("video => video.duration") == pytest.approx(0.5, abs=0.01)
    for seconds, left, right in ((0.02, RED, behind), (0.48, behind, BLUE)):
        seek(page, seconds)
        assert difference(screenshot(page)[64, [48, 144]], [left, right]).max() <= TOLERANCE


def test_a_joined_reel_plays_to_its_end(page, tmp_path):
    there, back = SlidingDisc((192, 128)), SlidingDisc((192, 128), 3, (0.75, 0.25), (BLUE, RED))
    clips = [*there.save(tmp_path / "a.mp4", frames=10), *back.save(tmp_path / "b.mp4", frames=10)]
    join_clips(clips, tmp_path / "reel.mp4", [OutputSettings(frames=10)] * 2, loop=True)
    show(page, tmp_path / "reel.mp4", '<video src="{}" muted autoplay></video>')
    page.wait_for_function("document.querySelector('video').ended")
    assert page.locator("video").evaluate("video => video.duration") == pytest.approx(0.6, abs=0.01)
    seek(page, 9.5 / 30)
    assert difference(screenshot(page)[64, [48, 144]], [BACKDROP, BLUE]).max() <= TOLERANCE


@pytest.mark.parametrize("suffix", ["gif", "webp", "apng", "svg"])
def test_pictures_loop_over_the_page_with_no_trail(page, tmp_path, suffix):
    morph = SlidingDisc(size=(192, 128), channels=4)
    show(page, *morph.save(tmp_path / f"a.{suffix}", frames=2, hold=0.3), '<img src="{}">')
    sides = []
    for _ in range(300):
        drawn = difference(screenshot(page), PAGE).max(axis=2) > 40
        left, right = drawn[:, :96].any(), drawn[:, 96:].any()
        centre = np.nonzero(drawn)[1].mean()
        if suffix == "svg" and abs(centre - 96) < 47:  # it glides from one frame to the next
            continue
        assert left != right
        assert centre == pytest.approx(48 if left else 144, abs=1)
        if sides[-1:] != [left]:
            sides.append(left)
        if len(sides) == 4:
            return
    pytest.fail("the picture does not loop")


def test_a_moved_report_of_500_images_works_offline_and_names_stay_text(page, tmp_path):
    made, morph = tmp_path / "made", SlidingDisc()
    names = [f"{index} {NAME}" for index in range(500)]
    stem = "50% #1?&amp; 猫"
    write_jpeg(made / f"{stem}.jpg", morph.frame(0))
    morph.save(made / f"{stem}.mp4")
    pictures = [f"{stem}.jpg"] * 2
    write_report(
        made / "report.html",
        images=[ImageEntry(name, pictures[0], 1 - i / 990) for i, name in enumerate(names)],
        pairs=[PairEntry(name, NAME, *pictures, [f"{stem}.mp4"]) for name in names],
        failures=[Failure(NAME, NAME)],
        reels=[f"{stem}.mp4"],
        settings={"images": NAME, "levels": (0, 0.5), "duration": None},
    )
    problems = []
    page.on(
        "requestfailed",
        lambda request: request.failure != "net::ERR_ABORTED" and problems.append(request.url),
    )
    page.on("pageerror", problems.append)
    page.goto((made.rename(tmp_path / "moved") / "report.html").as_uri())

    shown = page.locator("#outlines .name").all_text_contents()
    assert shown == [*names[:495:-1], *names[:496]]
    assert page.locator("#settings dd").all_text_contents() == [NAME, "[0, 0.5]", "null"]
    last = page.locator(".pair").last
    last.evaluate("card => card.scrollIntoView()")
    page.wait_for_function("[...document.querySelectorAll('video')].at(-1).currentTime > 0")
    page.wait_for_function("[...document.images].at(-1).naturalWidth == 96")
    loaded = "[...document.querySelectorAll('video')].filter(video => video.readyState).length"
    assert page.evaluate(loaded) < 6
    page.get_by_label("Filter by name").fill("499 <IMG")
    assert page.locator(".named:not([hidden])").count() == 2
    assert page.title() == "cac report" and not problems
