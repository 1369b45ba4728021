import io
import tracemalloc

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cac.errors import CacError
from cac.imaging.colour import without_hidden_colours
from cac.io.encoders.encoder import Delays
from cac.io.encoders.palette import Palette
from cac.io.encoders.png import encode_png
from cac.io.encoders.yuv import fill_planes
from cac.outputs import formats
from cac.outputs.formats import format_of, playable_size
from cac.outputs.pairs import write_pair
from cac.outputs.streaming import encoding
from cac.settings.output import AnimationSettings, OutputSettings
from tests.outputs.samples import BACKDROP, BLUE, RED, SlidingDisc, decode, difference, disc_centre

PICTURES = ["mp4", "webm", "mov", "gif", "webp", "apng"]
ALL = [*PICTURES, "svg"]


@pytest.mark.parametrize("quality", ["standard", "best"])
@pytest.mark.parametrize("suffix", PICTURES)
def test_flat_colours_decode_within_four_levels(tmp_path, suffix, quality):
    morph = SlidingDisc(size=(192, 128))
    (path,) = morph.save(tmp_path / f"a.{suffix}", frames=12, fps=20, quality=quality)
    frames, seconds = decode(path)
    assert len(frames) == 12
    assert seconds == pytest.approx([0.05] * 12, abs=1e-3)
    for t, frame in zip(np.linspace(0, 1, 12), frames, strict=True):
        flat = np.abs(morph.depth(t)) > 16
        assert np.percentile(difference(frame[..., :3], morph.frame(t))[flat], 99) <= 4
        assert frame[..., 3].min() == 255


@pytest.mark.parametrize("suffix", PICTURES[1:])
def test_alpha_survives_in_every_frame_with_no_trail(tmp_path, suffix):
    morph = SlidingDisc(channels=4)
    frames, _ = decode(morph.save(tmp_path / f"a.{suffix}", frames=8)[0])
    for t, frame in zip(np.linspace(0, 1, 8), frames, strict=True):
        alpha = morph.frame(t)[..., 3]
        expected = (alpha >= 128) * 255 if suffix == "gif" else alpha
        assert difference(frame[..., 3], expected).max() <= {"webm": 24, "mov": 1}.get(suffix, 0)
        assert frame[morph.depth(t) < -8, 3].max() <= 3
        edge = (alpha > 127) & (alpha < 255)
        assert difference(frame[edge, :3], morph.frame(t)[edge, :3]).mean() < 12  # no dark fringe


@pytest.mark.parametrize(("given", "colour"), [({}, (255,) * 3), ({"flatten_onto": BLUE}, BLUE)])
@pytest.mark.parametrize("suffix", ["mp4", "jpg"])
def test_alpha_goes_onto_the_chosen_colour(tmp_path, suffix, given, colour):
    (path,) = SlidingDisc(channels=4).save(tmp_path / f"a.{suffix}", frames=3, **given)
    frame = decode(path)[0][1] if suffix == "mp4" else np.array(Image.open(path))
    assert difference(frame[:4, :4, :3], colour).max() <= 4


def test_lossless_formats_are_exact(tmp_path):
    morph = SlidingDisc(size=(51, 33), channels=4)
    for suffix in ("apng", "webp"):
        frames, _ = decode(morph.save(tmp_path / f"a.{suffix}", frames=3, quality="best")[0])
        for t, frame in zip((0, 0.5, 1), frames, strict=True):
            seen = morph.frame(t)[..., 3] > 0
            assert np.array_equal(frame[seen], morph.frame(t)[seen])


@pytest.mark.parametrize("size", [(97, 65), (3, 5), (2, 2)])
def test_mp4_is_tagged_420_with_its_index_first(tmp_path, size):
    (path,) = SlidingDisc(size=size).save(tmp_path / "a.mp4", frames=4, fps=29.97)
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert (codec.width, codec.height) == tuple(side + side % 2 for side in size)
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
        assert tags == (1, 1, 1, 1)
        assert float(container.streams.video[0].average_rate) == pytest.approx(29.97)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_mov_is_prores_4444(tmp_path):
    (path,) = SlidingDisc(size=(97, 65), channels=4).save(tmp_path / "a.mov", frames=2)
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.codec_tag, codec.width, codec.height) == ("ap4h", 97, 65)
        assert (codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 1)


@pytest.mark.parametrize("size", [(4032, 3024), (3024, 4032), (8160, 6120), (20_000, 300)])
def test_large_photos_stay_within_h264_levels(size):
    width, height = playable_size("mp4", size)
    blocks = -(-width // 16) * -(-height // 16)
    assert max(width, height) <= 4096 and blocks <= 32_768
    assert max(width, height) == 4096 or blocks > 32_000
    assert min(width, height) == pytest.approx(min(size) * max(width, height) / max(size), abs=1)
    assert playable_size("mp4", (3840, 2160)) == (3840, 2160)
    assert playable_size("mov", size) == size


def test_a_high_frame_rate_stays_within_level_5_1(tmp_path):
    with pytest.warns(UserWarning, match="60 frames a second"):
        size = playable_size("mp4", (3840, 2160), 60)
    with encoding(tmp_path / "fast.mp4", "mp4", size, False, AnimationSettings(fps=60)) as encoder:
        encoder.write(encoder.pack(Still(size)), 1, True)
    with av.open(str(tmp_path / "fast.mp4")) as video:
        assert video.streams.video[0].codec_context.extradata[3] == 51 and size[0] > 2600


@pytest.mark.parametrize("name", ["gif", "mov"])
def test_a_side_too_long_for_its_format_is_scaled(tmp_path, name):
    size = playable_size(name, (70_000, 20))
    with encoding(tmp_path / name, name, size, False, AnimationSettings()) as encoder:
        encoder.preview([Still(size)])
        encoder.write(encoder.pack(Still(size)), 1, True)
    assert size == (65_520, 18) and (tmp_path / name).stat().st_size


class Still:
    before = None

    def __init__(self, size):
        self.pixels = np.zeros((*size[::-1], 3), np.uint8)


def test_only_the_formats_that_need_it_shrink(tmp_path, monkeypatch):
    monkeypatch.setitem(formats._LIMITS, "mp4", (48, 100))
    settings = OutputSettings.parse({"formats": "mp4,apng,png", "frames": 2})
    rows = write_pair(SlidingDisc(), tmp_path, "a--b", settings)
    assert [row["width"] for row in rows] == [48, 96, 96, 96]
    assert decode(tmp_path / "a--b.mp4")[0][0].shape == (32, 48, 4)


@pytest.mark.parametrize("channels", [3, 4])
def test_conversion_matches_the_bt709_equations(channels):
    pixels = np.random.default_rng(1).integers(0, 256, (37, 71, channels), np.uint8)
    planes = [np.empty(shape, np.uint8) for shape in ((38, 96), (19, 48), (19, 48))]
    fill_planes(pixels, BACKDROP, planes)
    padded = np.pad(pixels, [(0, 1), (0, 1), (0, 0)], "edge") / 255
    cover = padded[..., 3:] if channels == 4 else 1
    rgb = cover * padded[..., :3] + (1 - cover) * np.array(BACKDROP) / 255
    luma = rgb @ [0.2126, 0.7152, 0.0722]
    assert difference(planes[0][:, :72], 16 + 219 * luma).max() < 1
    for plane, channel, span in ((planes[1], 2, 1.8556), (planes[2], 0, 1.5748)):
        chroma = ((rgb[..., channel] - luma) / span).reshape(19, 2, 36, 2).mean(axis=(1, 3))
        assert difference(plane[:, :36], 128 + 224 * chroma).max() < 1


@pytest.mark.parametrize("shape", [(1, 1), (9, 14), (7, 5, 3), (6, 11, 4)])
@pytest.mark.parametrize("repeats", [1, 8], ids=["photo", "plain"])
def test_png_reads_back_exactly(shape, repeats):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8).repeat(repeats, 0)[::-1]
    assert np.array_equal(
        Image.open(io.BytesIO(encode_png(pixels))), without_hidden_colours(pixels)
    )


def test_gif_does_not_flicker_where_nothing_moves(tmp_path):
    texture = np.random.default_rng(0).integers(0, 256, (12, 96, 3), np.uint8)

    class Textured(SlidingDisc):
        def frame(self, t, appearance=None):
            return np.vstack([texture, super().frame(t)[12:]])

    frames, _ = decode(Textured().save(tmp_path / "a.gif", frames=30)[0])
    assert all(np.array_equal(frame[:14], frames[0][:14]) for frame in frames)


def test_dithering_keeps_a_gradient_true_and_flat_colours_exact():
    ys, xs = np.mgrid[:128, :256]
    picture = np.dstack([xs, 2 * ys, 255 - xs]).astype(np.uint8)
    picture[:, :32] = (255, 254, 253)
    palette = Palette([picture])
    shown = palette.colours[palette.indices(picture)]
    assert np.array_equal(shown[:, :32], picture[:, :32])
    blocks = (shown - picture.astype(float)).reshape(16, 8, 32, 8, 3).mean(axis=(1, 3))
    assert np.abs(blocks).mean() < 1


@pytest.mark.parametrize("fps", [7, 30, 60, 240])
@pytest.mark.parametrize("suffix", ["gif", "webp", "apng"])
def test_pictures_keep_their_duration_at_any_rate(tmp_path, suffix, fps):
    morph = SlidingDisc(size=(48, 32))
    frames, seconds = decode(morph.save(tmp_path / f"a.{suffix}", duration=1, fps=fps)[0])
    assert sum(seconds) == pytest.approx(1, abs=0.021)
    assert min(seconds) >= 0.02  # browsers slow down anything quicker
    assert difference(frames[0][16, 12, :3], RED).max() <= 6
    assert difference(frames[-1][16, 36, :3], BLUE).max() <= 6


@given(st.floats(0.1, 50), st.lists(st.integers(1, 5000), min_size=1, max_size=30))
def test_delays_never_drift(fps, repeats):
    delays = Delays(fps, 1000)
    ticks = [tick for count in repeats for tick in delays.next(count, key=False)]
    assert abs(sum(ticks) - 1000 * sum(repeats) / fps) <= 20
    assert all(20 <= tick <= 0xFFFF for tick in ticks)


@pytest.mark.parametrize(
    ("settings", "levels"),
    [
        ({"frames": 3, "hold": 0.2}, [0, 0, 0, 0.5, 1, 1, 1]),
        ({"frames": 3, "there_and_back": True}, [0, 0.5, 1, 0.5]),
        ({"frames": 3, "there_and_back": True, "hold": 0.1}, [0, 0, 0.5, 1, 1, 0.5]),
        ({"duration": 0.5, "easing": "smooth"}, [0, 0.15625, 0.5, 0.84375, 1]),
        ({"frames": 3, "easing": "in"}, [0, 0.25, 1]),
        ({"frames": 3, "easing": "out"}, [0, 0.75, 1]),
        ({"frames": 3, "levels": [-0.1, 0.5]}, [-0.1, 0.45, 1]),
    ],
)
def test_timing(tmp_path, settings, levels):
    frames, _ = decode(SlidingDisc().save(tmp_path / "a.mp4", fps=10, **settings)[0])
    assert [2 * disc_centre(frame) - 0.5 for frame in frames] == pytest.approx(levels, abs=0.02)


def test_files_do_not_depend_on_cores_or_company(tmp_path, monkeypatch):
    morph = SlidingDisc(size=(722, 434), channels=4)  # large enough for threads in the codecs
    monkeypatch.setenv("CAC_THREADS", "3")
    write_pair(morph, tmp_path, "all", OutputSettings.parse({"formats": ALL, "frames": 6}))
    monkeypatch.setenv("CAC_THREADS", "1")
    for suffix in ALL:
        (alone,) = morph.save(tmp_path / "elsewhere" / f"alone.{suffix}", frames=6)
        assert alone.read_bytes() == (tmp_path / f"all.{suffix}").read_bytes(), suffix


def test_each_frame_is_rendered_once_for_all_formats(tmp_path):
    morph, calls = SlidingDisc(), []
    settings = OutputSettings.parse({"formats": "mp4,webp,svg", "frames": 5, "levels": "0,.1,.5"})
    write_pair(morph, tmp_path, "a--b", settings, progress=lambda *call: calls.append(call))
    assert sorted(morph.rendered) == [0, 0.1, 0.25, 0.5, 0.75, 1]
    assert calls == [(done, 6) for done in range(1, 7)]


@pytest.mark.parametrize("suffix", ["gif", "webp", "apng", "mp4"])
def test_frames_are_not_kept(tmp_path, suffix, monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "1")
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    morph = SlidingDisc(size=(64, 64))
    morph.frame = lambda t, appearance: noise.copy()

    def peak(frames):
        tracemalloc.start()
        morph.save(tmp_path / f"a.{suffix}", frames=frames, quality="draft")
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    morph.save(tmp_path / f"a.{suffix}", frames=2)
    assert peak(230) - peak(70) < 160 * 1500  # even compressed, a frame is 2,500 bytes or more


@pytest.mark.parametrize("suffix", PICTURES)
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    class Failing(SlidingDisc):
        def frame(self, t, appearance=None):
            if t > 0.8:
                raise KeyboardInterrupt
            return super().frame(t)

    path = tmp_path / f"a.{suffix}"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        Failing().save(path, frames=30)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.parametrize("name", [*(f"a.{suffix}" for suffix in ALL), "steps"])
@pytest.mark.parametrize("short_by", [0.5, 0.001])
def test_a_full_disk_is_an_error_and_leaves_no_file(tmp_path, name, short_by):
    resource = pytest.importorskip("resource")
    whole = SlidingDisc().save(tmp_path / "whole" / name, frames=10)[0].stat().st_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(whole * (1 - short_by)), limits[1]))
    try:
        with pytest.raises(OSError):
            SlidingDisc().save(tmp_path / "full" / name, frames=10)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not [path for path in (tmp_path / "full").rglob("*") if path.is_file()]


def test_the_path_picks_the_format(tmp_path):
    (tmp_path / "old.mp4").mkdir()
    (tmp_path / "notes").touch()
    for name, kind in {
        "a.MP4": "mp4",
        "b": "folder",
        "v1.2": "folder",
        "old.mp4": "folder",
    }.items():
        assert format_of(tmp_path / name) == kind
    assert format_of(f"{tmp_path}/set.one/") == "folder"
    with pytest.raises(CacError, match=r"a\.avi: cannot save as '\.avi'.*\.mp4"):
        format_of(tmp_path / "a.avi")
    with pytest.raises(CacError, match="notes: is a file"):
        format_of(tmp_path / "notes")


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("a.mp4", {"frame": 3}, "Did you mean 'frames'"),
        ("a.mp4", {"frames": 1}, "'frames' cannot be 1"),
        ("a.mp4", {"duration": 10_000}, "past the limit"),
        ("a.mp4", {"flatten_onto": "#fff8"}, "'flatten_onto' cannot be"),
        ("a.mp4", {"save_masks": True}, "need a folder"),
        ("a.png", {"levels": [0, 1]}, "one level"),
        ("a", {"levels": [0, 50, 100]}, "'levels' cannot be"),
        ("a", {"steps": 60_000, "appearance_levels": [0, 1]}, "past the limit"),
        ("a", {"name": "../up"}, "'name' cannot be"),
    ],
)
def test_bad_settings_are_refused_before_any_file(tmp_path, name, settings, message):
    with pytest.raises(CacError, match=message):
        SlidingDisc().save(tmp_path / name, **settings)
    assert not list(tmp_path.iterdir())
