import av
import numpy as np
import pytest

from cac.errors import CacError
from cac.outputs.pairs import write_pair
from cac.outputs.reel import is_reel_clip, join_clips, write_clip, write_reel
from cac.settings.output import OutputSettings
from tests.outputs.samples import RED, SlidingDisc, decode, disc_centre

STOPS = [0.2, 0.4, 0.8]
CASES = [
    (False, {}, [0.2, 0.3, 0.4, 0.6, 0.8]),
    (True, {}, [0.2, 0.3, 0.4, 0.6, 0.8, 0.5]),
    (False, {"hold": 0.1}, [0.2, 0.2, 0.3, 0.4, 0.4, 0.6, 0.8, 0.8]),
    (True, {"hold": 0.1}, [0.2, 0.2, 0.3, 0.4, 0.4, 0.6, 0.8, 0.8, 0.5]),
    (False, {"there_and_back": True}, [0.2, 0.3, 0.4, 0.6, 0.8, 0.6, 0.4, 0.3]),
    (True, {"frames": 2}, [0.2, 0.4, 0.8]),
]


def chain(loop, **disc):
    ends = zip(STOPS, [*STOPS[1:], STOPS[0]] if loop else STOPS[1:], strict=False)
    return [SlidingDisc(path=path, colours=(RED, RED), **disc) for path in ends]


def clips_of(morphs, folder, settings):
    rows = [write_pair(morph, folder, str(i), settings)[0] for i, morph in enumerate(morphs)]
    return [folder / row["path"] for row in rows]


def places(path):
    frames, seconds = decode(path)
    return np.repeat(list(map(disc_centre, frames)), np.rint(np.multiply(seconds, 10)).astype(int))


@pytest.mark.parametrize(("loop", "given", "expected"), CASES)
def test_joined_clips_show_each_frame_once(tmp_path, loop, given, expected):
    settings = OutputSettings.parse({"frames": 3, "fps": 10} | given)
    clips = clips_of(chain(loop), tmp_path, settings)
    row = join_clips(clips, tmp_path / "reel.mp4", [settings] * len(clips), loop=loop)
    assert places(tmp_path / "reel.mp4") == pytest.approx(expected, abs=0.01)
    assert (row["path"], row["frames"], row["width"]) == ("reel.mp4", len(expected), 96)


@pytest.mark.parametrize("suffix", ["webp", "gif", "webm", "apng", "mov"])
@pytest.mark.parametrize(("loop", "given", "expected"), CASES[2:5])
def test_rendered_reels_show_each_frame_once(tmp_path, suffix, loop, given, expected):
    settings = OutputSettings.parse({"frames": 3, "fps": 10} | given)
    morphs, path = chain(loop, channels=4), tmp_path / f"reel.{suffix}"
    morphs[0].channels = 3
    row = write_reel(morphs.__getitem__, path, [settings] * len(morphs), loop=loop)
    assert places(path) == pytest.approx(expected, abs=0.01)
    assert row["frames"] == len(expected)
    assert {frame[0, 0, 3] > 127 for frame in decode(path)[0]} == {True, False}


@pytest.mark.parametrize("large_from", [0, 10**6])
@pytest.mark.parametrize("quality", ["draft", "standard", "best"])
def test_joining_changes_no_pixel_of_long_clips(tmp_path, quality, large_from, monkeypatch):
    monkeypatch.setattr("cac.io.encoders.video._LARGE_FRAME", large_from)
    settings = OutputSettings.parse({"frames": 40, "hold": 9, "fps": 29.97, "quality": quality})
    clips = clips_of(chain(False, size=(48, 32)), tmp_path, settings)
    join_clips(clips, tmp_path / "reel.mp4", [settings] * len(clips), loop=False)
    first, second = (decode(clip)[0] for clip in clips)
    frames, seconds = decode(tmp_path / "reel.mp4")
    assert np.array_equal(frames, first[: -1 - settings.hold_count] + second)
    assert seconds == pytest.approx([1 / 29.97] * len(frames), abs=1e-3)
    with av.open(str(tmp_path / "reel.mp4")) as reel:
        assert reel.streams.video[0].codec_context.colorspace == 1


@pytest.mark.parametrize(("size", "frames"), [((64, 64), 5), ((96, 64), 4), ((96, 64), 9)])
def test_a_clip_of_other_settings_is_named(tmp_path, size, frames):
    settings = OutputSettings.parse({"frames": 5})
    write_clip(SlidingDisc(), tmp_path / "a.mp4", settings)
    SlidingDisc(size=size).save(tmp_path / "b.mp4", frames=frames)
    with pytest.raises(CacError, match=r"b\.mp4: was not saved with the reel's"):
        join_clips(sorted(tmp_path.iterdir()), tmp_path / "reel.mp4", [settings] * 2, loop=False)
    assert len(list(tmp_path.iterdir())) == 2


def test_caricatures_and_fixed_looks_stay_out_of_the_reel(tmp_path):
    assert is_reel_clip(OutputSettings.parse({"levels": [0.2, 1]}))
    for given in ({"levels": [1.2]}, {"appearance_levels": [0]}, {"formats": "gif"}):
        assert not is_reel_clip(OutputSettings.parse(given))
    morph = SlidingDisc()
    write_clip(morph, tmp_path / "a.mp4", OutputSettings.parse({"levels": [1.2], "frames": 3}))
    assert sorted(morph.rendered) == [0, 0.5, 1]
