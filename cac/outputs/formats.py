"""The formats that can be saved, and the largest frames that each one plays."""

import math
import warnings
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from cac.errors import CacError
from cac.files import PathLike

if TYPE_CHECKING:
    from cac.io.encoders.encoder import Encoder

STILLS = ("png", "jpg", "jpeg")
# Imported on first use: each brings a library that the others do not need.
_ENCODERS = {
    "mp4": ("video", "Mp4Encoder"),
    "webm": ("video", "WebmEncoder"),
    "mov": ("video", "MovEncoder"),
    "gif": ("gif", "GifEncoder"),
    "webp": ("webp", "WebpEncoder"),
    "apng": ("apng", "ApngEncoder"),
    "svg": ("svg", "SvgEncoder"),
    "json": ("lottie", "LottieEncoder"),
    "lottie": ("lottie", "DotLottieEncoder"),
}
# The longest side, and the most blocks of 16×16. Those of MP4 and WebM are 4K, where the decoders
# of phones, browsers and QuickTime stop. The others are all that the formats can state.
_LIMITS = {
    "mp4": (4096, 32_768),
    "webm": (4096, 32_768),
    "webp": (16_383, math.inf),
    "gif": (65_535, math.inf),
    "mov": (65_535, math.inf),
}
_MP4_BLOCKS_A_SECOND = 983_040  # H.264's level 5.1, which is 4K at 30 frames a second


def format_of(path: PathLike) -> str:
    """The format that a path asks for: its suffix, or "folder". Any other path is refused."""
    typed, path = str(path), Path(path)
    suffix = path.suffix[1:].lower()
    known = suffix in _ENCODERS or suffix in STILLS
    if known and not path.is_dir() and not typed.endswith(("/", "\\")):
        return suffix
    if path.is_file() and not suffix:
        raise CacError(f"{path}: is a file, but numbered PNGs need a folder. Choose another name.")
    looks_like_format = len(suffix) <= 4 and suffix[:1].isalpha()
    if path.is_file() or (looks_like_format and not path.is_dir() and typed[-1] not in "/\\"):
        suffixes = ", ".join(f".{name}" for name in (*_ENCODERS, *STILLS))
        raise CacError(
            f"{path}: cannot save as '.{suffix}'. Use one of {suffixes}, or end a folder's name "
            "with '/' for numbered PNGs."
        )
    return "folder"


def encoder_for(name: str) -> "type[Encoder]":
    """The encoder of an animation format."""
    if name not in _ENCODERS:
        raise CacError(f"'{name}' is not an animation format. Use one of {', '.join(_ENCODERS)}.")
    module, encoder = _ENCODERS[name]
    return getattr(import_module(f"cac.io.encoders.{module}"), encoder)


def _fitted(size: tuple[int, int], longest: float, blocks: float) -> tuple[int, int]:
    side, fitted = min(max(size), longest) // 16 * 16, size
    while max(fitted) > longest or math.prod(-(-length // 16) for length in fitted) > blocks:
        width, height = (max(2, 2 * round(length * side / max(size) / 2)) for length in size)
        side, fitted = side - 16, (width, height)
    return fitted


def playable_size(name: str, size: tuple[int, int], fps: float = 30) -> tuple[int, int]:
    """`size`, shrunk if it is more than players of this format accept at this rate."""
    longest, blocks = _LIMITS.get(name, (math.inf, math.inf))
    fitted = _fitted(size, longest, blocks)
    if (
        name == "mp4"
        and (in_time := _fitted(fitted, longest, _MP4_BLOCKS_A_SECOND / fps)) != fitted
    ):
        fitted = in_time
        warnings.warn(
            f"At {fps:g} frames a second the MP4 is scaled to {fitted[0]}×{fitted[1]}, so that it "
            "plays everywhere. To keep its size, lower 'fps' or save as MOV or WebM.",
            stacklevel=1,
        )
    return fitted
