"""Morphs whose frames are known exactly, and decoders that share no code with the encoders."""

from dataclasses import dataclass, field, replace

import av
import numpy as np
from PIL import Image, ImageDraw, ImageSequence

import cac
from cac.geometry.complex_plane import as_complex
from cac.morphing.artwork.painting import Patch
from cac.morphing.artwork.paths import closed
from cac.morphing.morph import Morph

RED, BLUE, BACKDROP = (220, 40, 30), (20, 60, 200), (30, 160, 90)


@dataclass
class SlidingDisc:
    """Stands in for a morph: a disc that crosses the canvas as it changes colour."""

    size: tuple = (96, 64)
    channels: int = 3
    path: tuple = (0.25, 0.75)
    colours: tuple = (RED, BLUE)
    rendered: list = field(default_factory=list)

    save = Morph.save

    def centre(self, t):
        return ((1 - t) * self.path[0] + t * self.path[1]) * self.size[0], self.size[1] / 2

    def depth(self, t):
        """How far inside the disc each pixel is."""
        ys, xs = np.ogrid[: self.size[1], : self.size[0]]
        x, y = self.centre(t)
        return self.size[1] / 4 - np.hypot(xs - x, ys - y)

    def mask(self, t):
        return self.depth(t) >= 0

    def outlines(self, t):
        angles = np.linspace(0, 2 * np.pi, 80, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return [self.centre(t) + circle * self.size[1] / 4]

    def drawing(self, t, appearance=None):
        colour = (1 - t) * np.array([*self.colours[0], 255]) + t * np.array([*self.colours[1], 255])
        return [Patch([closed(as_complex(self.outlines(t)[0]))], colour)]

    def frame(self, t, appearance=None):
        self.rendered.append(t)
        share = np.clip(t if appearance is None else appearance, 0, 1)
        colour = (1 - share) * np.array(self.colours[0]) + share * np.array(self.colours[1])
        cover = np.clip(self.depth(t) + 0.5, 0, 1)[..., None]
        if self.channels == 4:
            return np.rint(np.dstack([colour * (cover > 0), 255 * cover])).astype(np.uint8)
        return np.rint(cover * colour + (1 - cover) * BACKDROP).astype(np.uint8)

    def resized(self, size):
        return replace(self, size=size)


def decode(path):
    """(RGBA frames, the seconds that each is shown for)."""
    if path.suffix in (".gif", ".webp", ".apng"):
        with Image.open(path) as picture:
            shown = [
                (np.array(frame.convert("RGBA")), frame.info["duration"] / 1000)
                for frame in ImageSequence.Iterator(picture)
            ]
        return [frame for frame, _ in shown], [seconds for _, seconds in shown]
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        # FFmpeg's own VP9 decoder leaves out alpha.
        name = "libvpx-vp9" if path.suffix == ".webm" else None
        codec = av.CodecContext.create(name, "r") if name else stream.codec_context
        frames = [frame for packet in container.demux(stream) for frame in codec.decode(packet)]
        starts = [float(frame.pts * stream.time_base) for frame in frames]
        seconds = np.diff([*starts, container.duration / av.time_base]).tolist()
        return [_from_bt709(frame) for frame in frames], seconds


def _from_bt709(frame):
    deep = frame.format.components[0].bits
    planes = [
        np.frombuffer(plane, np.uint8 if deep == 8 else np.uint16)
        .reshape(plane.height, -1)[:, : plane.width]
        .repeat(frame.height // plane.height, axis=0)
        .repeat(frame.width // plane.width, axis=1)
        for plane in frame.planes
    ]
    y, u, v = (plane / 2 ** (deep - 8) for plane in planes[:3])
    y, u, v = (y - 16) / 219, (u - 128) / 224, (v - 128) / 224
    alpha = planes[3] / (2**deep - 1) if len(planes) == 4 else np.ones_like(y)
    rgba = np.dstack([y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u, alpha])
    return np.rint(rgba.clip(0, 1) * 255).astype(np.uint8)


def difference(first, second):
    return np.abs(np.asarray(first, float) - second)


def disc_centre(frame):
    """Where the disc is in a decoded frame, as a share of the width."""
    away = difference(frame[..., :3], BACKDROP).sum(axis=2) > 100
    return np.nonzero(away & (frame[..., 3] > 127))[1].mean() / frame.shape[1]


def drawn_object(
    sides, radii, *, angle=0, centre=(64, 56), colour=RED, size=(128, 112), alpha=True
):
    """The segmentation of a shaded polygon: a cut-out, or a photo with a mask."""
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    points = (radii[0] * np.cos(around) + 1j * radii[1] * np.sin(around)) * np.exp(1j * angle)
    large = Image.new("L", (4 * size[0], 4 * size[1]))
    corners = 4 * (np.column_stack([points.real, points.imag]) + centre + 0.5)
    ImageDraw.Draw(large).polygon(corners.ravel().tolist(), fill=255)
    matte = np.array(large.reduce(4))
    ys, xs = np.mgrid[: size[1], : size[0]]
    shading = 0.8 + 0.2 * np.sin(xs / (sides % 5 + 2)) * np.cos(ys / 4)
    colours = np.rint(shading[..., None] * colour).astype(np.uint8)
    if alpha:
        return cac.segment(np.dstack([colours, matte]))
    mask = matte >= 128
    return cac.segment(np.where(mask[..., None], colours, np.uint8(BACKDROP)), mask=mask)
