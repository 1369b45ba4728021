"""MP4, WebM and MOV, tagged as BT.709 so that players show the colours that were rendered.

Encoders give other bytes with other thread counts, so the count follows the frame size and never
the machine.
"""

from abc import abstractmethod
from contextlib import ExitStack
from typing import ClassVar

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from cac.arrays import Size
from cac.io.encoders.containers import frame_rate, writing_video
from cac.io.encoders.encoder import AnimationFrame, Encoder
from cac.io.encoders.yuv import fill_planes
from cac.settings.colours import to_rgb

_BT709 = 1  # FFmpeg's number for its matrix, its primaries and its transfer curve alike
_QP_TO_LAMBDA = 118  # FFmpeg's unit of global_quality
_PIXELS_A_THREAD = 600_000
_MOST_THREADS = 6
_LARGE_FRAME = 4_000_000
# A morph has no cuts and changes evenly. So most frames are a mean of two others, and x264's look
# ahead and its searches for split blocks and finer motion take over half its time for little gain.
_SMOOTH_MOTION = (
    "qp=21:pbratio=1.5:deadzone-inter=14:scenecut=0:b-adapt=0:bframes=7:direct=temporal:"
    "partitions=i8x8:me=dia:subme=1"
)


class _VideoEncoder(Encoder):
    CONTAINER: ClassVar[str]
    CODEC: ClassVar[str]
    THREADING: ClassVar[str] = "FRAME"

    @abstractmethod
    def _pixel_format(self) -> str: ...

    @abstractmethod
    def _options(self) -> dict[str, str]: ...

    def open(self, resources: ExitStack) -> None:
        self._container = resources.enter_context(writing_video(self.path, self.CONTAINER))
        self._rate, self._frames = frame_rate(self.settings.fps), 0
        stream = self._container.add_stream(self.CODEC, self._rate, self._options())
        assert isinstance(stream, av.VideoStream)
        self._stream, codec = stream, stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = self.stored_size, self._pixel_format()
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = ColorRange.MPEG
        codec.thread_type = self.THREADING
        codec.thread_count = min(1 + codec.width * codec.height // _PIXELS_A_THREAD, _MOST_THREADS)

    def write(self, packed: av.VideoFrame, repeats: int, key: bool) -> None:
        for repeat in range(repeats):
            packed.pts, packed.time_base = self._frames, 1 / self._rate
            packed.pict_type = PictureType.I if key and not repeat else PictureType.NONE
            self._encode(packed)
            self._frames += 1

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = 1  # else the last frame may be given no time
            self._container.mux(packet)

    def finish(self) -> None:
        self._encode(None)


class _SubsampledEncoder(_VideoEncoder):
    """4:2:0, which needs even sides."""

    @property
    def stored_size(self) -> Size:
        return self.size[0] + self.size[0] % 2, self.size[1] + self.size[1] % 2

    def pack(self, picture: AnimationFrame) -> av.VideoFrame:
        frame = av.VideoFrame(*self.stored_size, self._pixel_format())
        planes = [np.asarray(memoryview(plane)).reshape(plane.height, -1) for plane in frame.planes]
        fill_planes(picture.pixels, to_rgb(self.settings.flatten_onto), planes)
        return frame


class Mp4Encoder(_SubsampledEncoder):
    """H.264 that can be cut at key pictures and joined to clips of the same size and settings."""

    CONTAINER, CODEC = "mp4", "libx264"

    def _pixel_format(self) -> str:
        return "yuv420p"

    def _options(self) -> dict[str, str]:
        preset, rate = {
            "draft": ("ultrafast", "crf=23"),
            "standard": ("veryfast", _SMOOTH_MOTION),
            "best": ("medium", "crf=12"),
        }[self.settings.quality]
        parameters = f"stitchable=1:cpu-independent=1:sync-lookahead=0:{rate}"
        if self.size[0] * self.size[1] > _LARGE_FRAME:
            # A frame for each thread and a long look ahead would take a gigabyte at 4K.
            parameters += ":sliced-threads=1:rc-lookahead=4:bframes=2"
        return {"preset": preset, "forced-idr": "1", "x264-params": parameters}


class WebmEncoder(_SubsampledEncoder):
    """VP9, with alpha as a second stream."""

    CONTAINER, CODEC, THREADING = "webm", "libvpx-vp9", "SLICE"

    def _pixel_format(self) -> str:
        return "yuva420p" if self.alpha else "yuv420p"

    def _options(self) -> dict[str, str]:
        deadline, speed, crf = {
            "draft": ("realtime", 8, 30),
            "standard": ("realtime", 7, 18),
            "best": ("good", 3, 10),
        }[self.settings.quality]
        crf //= 1 + self.alpha  # errors in alpha show as a haze round the object
        rate = {"crf": str(crf), "b": "0", "qmax": str(crf + 3)}
        # Tuned for screens, the quick modes leave no wake behind an edge on a flat colour.
        search = {"deadline": deadline, "cpu-used": str(speed), "tune-content": "screen"}
        return rate | search | {"row-mt": "1"}


class MovEncoder(_VideoEncoder):
    """ProRes 4444 with straight alpha, for video editors."""

    CONTAINER, CODEC = "mov", "prores_ks"

    def _pixel_format(self) -> str:
        return "yuva444p10le" if self.alpha else "yuv444p10le"

    def _options(self) -> dict[str, str]:
        # A fixed quantiser is four times as quick as the search for a bit rate.
        quantiser = {"draft": 8, "standard": 3, "best": 1}[self.settings.quality]
        return {"profile": "4", "vendor": "apl0", "global_quality": str(quantiser * _QP_TO_LAMBDA)}

    def pack(self, picture: AnimationFrame) -> av.VideoFrame:
        pixels = picture.pixels
        frame = av.VideoFrame.from_ndarray(pixels, "rgba" if pixels.shape[2] == 4 else "rgb24")
        frame = frame.reformat(
            format=self._pixel_format(),
            dst_colorspace=Colorspace.ITU709,
            src_color_range=ColorRange.JPEG,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BILINEAR | Interpolation.ACCURATE_RND,
        )
        frame.color_primaries = frame.color_trc = _BT709
        return frame
