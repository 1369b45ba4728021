"""Opening video files, and joining MP4 clips without decoding them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer

from cac.errors import CacError

_REORDERING = 2  # x264's B-frame pyramid shows a frame at most this much later than it decodes


def frame_rate(fps: float) -> Fraction:
    """The rate as the fraction that containers store."""
    return Fraction(fps).limit_denominator(1001)


@contextmanager
def writing_video(path: Path, container_format: str) -> Iterator[OutputContainer]:
    """A container with no dates, versions or random ids, and its index first so that it streams."""
    options = {"fflags": "+bitexact"}
    if container_format != "webm":
        options["movflags"] = "+faststart+write_colr"
    # An absolute path cannot be taken for a protocol, as `a:b/c.mp4` would be.
    container = av.open(str(path.absolute()), "w", container_format, container_options=options)
    try:
        yield container
    except BaseException:
        with suppress(av.FFmpegError):
            container.close()
        raise
    container.close()


def join_mp4(parts: Iterable[tuple[Path, range]], path: Path, fps: float) -> tuple[int, int, int]:
    """Copy these frames of each clip into one file, and return its (width, height, frames).

    Each range must begin at a key frame, and end at one or at the end of its clip.
    """
    tick, written = 1 / frame_rate(fps), 0
    with writing_video(path, "mp4") as joined:
        for clip_path, frames in parts:
            # Opening decodes a frame to learn the pixel format, which only the first has to give.
            probing = {"skip_frame": "all"} if written else {}
            with av.open(str(clip_path.absolute()), format="mp4", options=probing) as clip:
                source = clip.streams.video[0]
                if not written:
                    stream = joined.add_stream_from_template(source)
                    stream.time_base = tick
                    size, parameters = (source.width, source.height), source.codec_context.extradata
                mismatch = CacError(
                    f"{clip_path}: was not saved with the reel's size and settings. "
                    "Delete it and run again."
                )
                if source.codec_context.extradata != parameters:
                    raise mismatch
                shift, end = written - frames.start, written + len(frames)
                for packet in clip.demux(source):
                    if packet.pts is None:
                        continue
                    frame = round(packet.pts * packet.time_base / tick)
                    if frame == frames.start and not packet.is_keyframe:
                        raise mismatch
                    if frame in frames:
                        packet.stream, packet.time_base, packet.duration = stream, tick, 1
                        packet.pts, packet.dts = frame + shift, written - _REORDERING
                        joined.mux(packet)
                        written += 1
                if written != end:
                    raise mismatch
    return (*size, written)
