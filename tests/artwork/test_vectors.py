"""SVG and Lottie, played in Chromium and compared with the frames."""

import io
import json
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import cac
from cac.imaging.colour import flatten
from cac.io.encoders.beziers import fit_beziers
from cac.io.encoders.keyframes import keyframes
from cac.morphing.artwork.paths import nearest, spaced
from cac.outputs.pairs import morph_legs
from cac.outputs.reel import write_reel
from cac.settings.easing import eased
from cac.settings.output import SaveSettings
from tests.artwork.pictures import BADGE, CART, DISC, HOUSE, PAUSE, PLAY, TARGET, drawn, line, morph
from tests.outputs.samples import drawn_object
from tests.outputs.test_browser import browser, page  # noqa: F401

LOTTIE_WEB = Path(
    os.environ.get("LOTTIE_WEB", Path(__file__).parents[2] / ".tools/node_modules/lottie-web")
)
TIMING = {"frames": 12, "fps": 10, "hold": 0.3, "there_and_back": True, "easing": "ease-in-out"}
MORPHS = {
    "strokes": lambda: morph(line(HOUSE), line(CART).replace("#000", "#c21")),
    "colours": lambda: morph(TARGET, BADGE, background="#fd8"),
    "iris": lambda: cac.Morph(drawn(f'<g fill="#fff">{PLAY}</g>', "#000"), drawn(PAUSE, "#fff")),
}


def player(page, path):  # noqa: F811
    """A function that shows a frame of the file, and returns the screen."""
    if path.suffix == ".svg":
        page.set_content(f'<body style="margin:0">{path.read_text()}')
        page.evaluate("document.querySelector('svg').pauseAnimations()")
        seek = "frame => document.querySelector('svg').setCurrentTime(frame / 10)"
    else:
        if not LOTTIE_WEB.is_dir():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "install lottie-web as .ci/run does"
            )
        page.set_content('<body style="margin:0"><div style="width:192px;height:192px"></div>')
        page.add_script_tag(path=LOTTIE_WEB / "build/player/lottie.min.js")
        page.evaluate(
            """animationData => { window.played = lottie.loadAnimation(
                {container: document.querySelector('div'), autoplay: false, animationData}) }""",
            json.loads(path.read_text()),
        )
        seek = "f => played.goToAndStop(f, true)"

    def shown(frame):
        page.evaluate(seek, frame)
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 192, "height": 192})
        return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)

    return shown


def assert_alike(screen, frame):
    """Edges may be a pixel apart, and areas not at all."""
    apart = np.abs(screen - flatten(frame)).max(axis=2)
    assert apart.mean() < 2.5 and not ndimage.binary_erosion(apart > 24, np.ones((3, 3))).any()


@pytest.mark.parametrize("suffix", ["svg", "json"])
@pytest.mark.parametrize("kind", MORPHS)
def test_players_show_the_frames(page, tmp_path, kind, suffix):  # noqa: F811
    pair = MORPHS[kind]()
    shown = player(page, *pair.save(tmp_path / f"a.{suffix}", **TIMING))
    shots = [shot for leg in morph_legs(pair, SaveSettings.parse(TIMING)) for shot in leg]
    levels = [shot.level for shot in shots for _ in range(shot.repeats)]
    for frame in 2, 6, 9, 16, 24:
        assert_alike(shown(frame), pair.frame(levels[frame]))


@pytest.mark.parametrize("suffix", ["svg", "json"])
def test_a_reel_shows_one_morph_at_a_time(page, tmp_path, suffix):  # noqa: F811
    pairs = [morph(PLAY, DISC), morph(DISC, PAUSE), morph(PAUSE, PLAY)]
    each, path = [SaveSettings(frames=5, fps=10)] * 3, tmp_path / f"a.{suffix}"
    write_reel(pairs.__getitem__, path, each, loop=True)
    shown = player(page, path)
    for frame in 0, 3, 4, 6, 8, 11:
        assert_alike(shown(frame), pairs[frame // 4].frame(frame % 4 / 4))


def test_a_photo_is_its_filled_outline(page, tmp_path):  # noqa: F811
    a, b = (drawn_object(n, (45, 40), colour=(0, 0, 200), size=(192, 192)) for n in (3, 6))
    pair = cac.Morph(a, b, backbone="none")
    screen = player(page, *pair.save(tmp_path / "a.svg", frames=5, fps=10))(2)
    assert ((screen[..., 0] < 128) != pair.mask(0.5)).sum() < 0.04 * pair.mask(0.5).sum()
    assert screen[56, 64] == pytest.approx((0, 0, 160), abs=4)


def test_files_are_small_whatever_their_frames(tmp_path):
    pair = MORPHS["strokes"]()
    for name in "a.svg", "a.json":
        (path,) = pair.save(tmp_path / name, frames=300, easing="cubic-bezier(.4, 0, .2, 1)")
        assert path.stat().st_size < 15_000
    (zipped,) = pair.save(tmp_path / "a.lottie", frames=300, easing=[0.4, 0, 0.2, 1])
    assert zipfile.ZipFile(zipped).read("animations/morph.json") == path.read_bytes()


def test_an_eased_move_needs_two_keyframes():
    values = np.array([eased("ease", frame / 40) for frame in range(41)])[:, None] * [100, -30]
    first, _ = keyframes(range(41), values, [0, 40], 0.1)
    assert first.easing == pytest.approx((0.25, 0.1, 0.25, 1), abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_fitted_curves_follow_both_lines_and_their_mixture(seed):
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 400)
    lines = np.exp(1j * angles) * (
        80 + 20 * np.abs(np.sin(np.outer(rng.integers(1, 4, 2), angles)))
    )
    fitted, u = fit_beziers(lines, 0.3), np.linspace(0, 1, 400)[:, None]
    assert fitted.shape[1] < 100
    for t in 0, 0.5, 1:
        z = (1 - t) * fitted[0] + t * fitted[1]
        curve = (1 - u) ** 3 * z[:-1:3] + u**3 * z[3::3]
        curve += 3 * u * (1 - u) * ((1 - u) * z[1::3] + u * z[2::3])
        assert (
            nearest(curve.ravel(), spaced((1 - t) * lines[0] + t * lines[1], 0.05))[0].max() < 0.4
        )


@pytest.mark.parametrize("easing", ["ease", "ease-out", "cubic-bezier(0.3, 1.6, 0.6, -0.4)"])
def test_easings_are_the_browsers(page, easing):  # noqa: F811
    progress = """([easing, time]) => {
        const played = document.body.animate([], {duration: 1, easing});
        played.currentTime = time;
        return played.effect.getComputedTiming().progress }"""
    parsed = SaveSettings.parse({"easing": easing.upper()}).easing
    for time in 0.1, 0.35, 0.8:
        assert eased(parsed, time) == pytest.approx(
            page.evaluate(progress, [easing, time]), abs=1e-5
        )


@pytest.mark.parametrize("easing", ["bounce", "cubic-bezier(2, 0, 0, 1)", "1,1,1", "0,nan,1,1"])
def test_other_easings_are_refused(easing):
    with pytest.raises(cac.CacError, match="'easing' cannot be"):
        SaveSettings.parse({"easing": easing})


def test_two_svgs_share_no_id(tmp_path):
    saved = [morph(a, DISC).save(tmp_path / f"{i}.svg")[0] for i, a in enumerate((TARGET, BADGE))]
    first, second = (set(re.findall('id="(.*?)"', path.read_text("ascii"))) for path in saved)
    assert first and second and not first & second
