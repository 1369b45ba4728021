"""Saving at 1080p: video beside its encoder alone, PNGs beside Pillow, and every format's cost."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import av
import numpy as np
from PIL import Image, ImageOps

import cac
from benchmarks.datasets import DATA
from benchmarks.measure import print_table, seconds
from cac.arrays import Pixels
from cac.io.encoders.video import Mp4Encoder
from cac.settings.output import AnimationSettings
from cac.threads import parallel_map

SIZE = 1920, 1080
FRAMES = 120
FORMATS = "mp4", "webm", "mov", "gif", "webp", "apng", "svg"


def make_photos(folder: Path) -> list[Path]:
    paths = []
    for name in "red_apple", "persimmon":
        paths.append(folder / f"{name}.jpg")
        with Image.open(DATA / "photos" / f"{name}.jpg") as photo:
            ImageOps.fit(photo, SIZE, Image.Resampling.LANCZOS).save(paths[-1], quality=92)
    return paths


def morph_of(photos: list[Path], **settings: object) -> cac.Morph:
    a, b = parallel_map(lambda path: cac.segment(cac.read_image(path)), photos)
    return cac.Morph(a, b, **settings)


def encode_alone(frames: list[Pixels], path: Path, *, converted: bool) -> float:
    """The seconds that x264 takes with our settings, from RGB through PyAV or from ready YUV."""

    def encoder() -> Mp4Encoder:
        return Mp4Encoder(path, SIZE, False, AnimationSettings())

    def by_pyav(pixels: Pixels) -> av.VideoFrame:
        frame = av.VideoFrame.from_numpy_buffer(pixels, "rgb24")
        return frame.reformat(format="yuv420p", dst_colorspace="ITU709")

    ready = [encoder().pack(SimpleNamespace(pixels=f)) for f in frames] if converted else None

    def encode() -> None:
        with ExitStack() as resources:
            writer = encoder()
            writer.open(resources)
            for frame in ready or map(by_pyav, frames):
                writer.write(frame, 1, key=False)
            writer.finish()

    return seconds(encode)


def video(photos: list[Path], folder: Path) -> None:
    morph = morph_of(photos)
    morph.save(folder / "warm.mp4", frames=3)
    ours = seconds(lambda: morph_of(photos).save(folder / "ours.mp4", frames=FRAMES))
    frames = [morph.frame(t) for t in np.linspace(0, 1, FRAMES)]
    rows = []
    for peer, converted, target in ("RGB frames", False, "≤ 1.4×"), ("ready YUV", True, ""):
        alone = encode_alone(frames, folder / "alone.mp4", converted=converted)
        rows.append([peer, f"{ours:.2f} s", f"{alone:.2f} s", f"{ours / alone:.2f}×", target])
    header = ["Encoder is given", "Photos to file", "Encoder alone", "Ratio", "Target"]
    print_table(f"A 1080p MP4 of {FRAMES} frames", header, rows)


def steps(morphs: dict[str, cac.Morph], folder: Path, count: int = 12) -> None:
    def by_pillow(frames: list[Pixels]) -> None:
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(folder / f"pillow{index}.png")

    rows = []
    for name, morph in morphs.items():
        frames = [morph.frame(t) for t in np.linspace(0, 1, count)]
        ours = seconds(partial(morph.save, folder / name, frames=count))
        pillow = seconds(partial(by_pillow, frames), repeats=1)
        our_bytes, pillow_bytes = (
            sum(path.stat().st_size for path in folder.glob(pattern))
            for pattern in (f"{name}/*.png", "pillow*.png")
        )
        times = (f"{time / count * 1000:.0f} ms" for time in (ours, pillow))
        rows.append(
            [name, *times, f"{pillow / ours:.1f}×", "≥ 4×", f"{our_bytes / pillow_bytes:.2f}×"]
        )
    header = ["Frames", "Render and save", "Pillow's save alone", "Speed", "Target", "File size"]
    print_table("Numbered 1080p PNGs, for each frame", header, rows)


def formats(morphs: dict[str, cac.Morph], folder: Path, count: int = 30) -> None:
    rows = []
    for suffix in FORMATS:
        rows.append([suffix])
        path = folder / f"format.{suffix}"
        for morph in morphs.values():
            morph.resized(64).save(path, frames=2)
            time = seconds(partial(morph.save, path, frames=count), repeats=1)
            rows[-1].append(
                f"{time / count * 1000:.0f} ms, {path.stat().st_size // count // 1000} kB"
            )
    print_table("Each format at 1080p, for each frame", ["Format", *morphs], rows)


def memory(folder: Path) -> None:
    def peak(suffix: str, frames: int) -> str:
        images = (DATA / "cutouts" / name for name in ("pear.png", "star.png"))
        options = ["-o", folder / f"long.{suffix}", "--size", "128", "--frames", str(frames)]
        command = [sys.executable, "-m", "cac", "morph", *images, *options]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, command)
        return f"{usage.ru_maxrss / 1024:.0f} MB"

    rows = [[suffix, peak(suffix, 60), peak(suffix, 4000)] for suffix in FORMATS]
    print_table("Peak memory of cac morph at 128 px", ["Format", "60 frames", "4,000 frames"], rows)


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        memory(folder)  # first, as Linux counts a child's peak from its parent's size
        photos = make_photos(folder)
        video(photos, folder)
        cut_outs = [DATA / "cutouts" / name for name in ("fox.png", "duck.png")]
        morphs = {"photos": morph_of(photos), "cut-outs": morph_of(cut_outs, size=SIZE)}
        steps(morphs, folder)
        formats(morphs, folder)


if __name__ == "__main__":
    main()
