"""The patch features of a window of an image."""

import hashlib
import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from cac.arrays import Box, Floats, Pixels, Points, Size
from cac.backbone.parameters import DEPTH, FEATURES, PATCH
from cac.backbone.transformer import Transformer
from cac.backbone.weights import Weights, locate_weights
from cac.imaging.holding import kept
from cac.imaging.planes import BICUBIC, interleaved, resampled
from cac.lazy import once

CLOSE_UP_PATCHES = 784
_KEPT_LOOKS = 8  # up to 6 MB each
_KEPT_LAST_LAYERS = 256  # 0.6 MB each
_GREY = 128

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class PatchFeatures:
    """What the backbone sees in a window of an image, on a grid of patches that covers it."""

    window: Box
    tokens: dict[int, Floats]
    """Read-only (1 + patches, 384) for some of `LAYERS`. The first is the class token."""
    attention: Floats
    """(rows, columns, 6): the class token's attention in the last, as log shares, by head."""

    @property
    def size(self) -> Size:
        """The grid's (columns, rows)."""
        return self.attention.shape[1], self.attention.shape[0]

    def layer(self, number: int) -> Floats:
        """(rows, columns, 384): the features of one of `LAYERS`, after the model's last norm."""
        patches = self.tokens[number][1:]
        return patches.astype(np.float32, copy=False).reshape(*self.size[::-1], FEATURES)

    def unit(self, number: int) -> Floats:
        """A layer's features as unit vectors, whose products are cosines."""
        features = self.layer(number)
        return features / np.sqrt(np.einsum("yxf,yxf->yx", features, features))[..., None]

    @property
    def centres(self) -> Points:
        """(rows, columns, 2): the (x, y) of each patch's centre in the image."""
        step = np.subtract(self.window[2:], self.window[:2]) / self.size
        cells = np.indices(self.size).T
        return (cells + 0.5) * step + self.window[:2] - 0.5


@dataclass
class _Look:
    """One run of the model, which threads that ask for it together wait for."""

    run: Callable[[], tuple[dict[int, Floats], Floats]]

    @once
    def outputs(self) -> tuple[dict[int, Floats], Floats]:
        return self.run()


class Backbone:
    """The model, ready to run. It is safe under threads; `load_backbone` gives it."""

    def __init__(self, weights: Weights) -> None:
        self._transformer = Transformer(weights)
        self._looks = lru_cache(_KEPT_LOOKS)(lambda *seen: _Look(partial(self._run, *seen)))
        self._last_layers: OrderedDict[bytes, tuple[Floats, Floats]] = OrderedDict()

    def features(
        self,
        image: Pixels,
        window: Box | None = None,
        patches: int = CLOSE_UP_PATCHES,
        depth: int = DEPTH,
    ) -> PatchFeatures:
        """The features of about `patches` patches over `window`, by default the whole image.

        The image is grey, RGB or RGBA, which is seen on grey. The window may reach beyond it,
        where it is grey too. No layer beyond `depth` is run. The latest looks are kept, by their
        pixels.
        """
        window = window or (0, 0, image.shape[1], image.shape[0])
        look = self._looks(*kept(_seen, image, window, patches), depth)
        return PatchFeatures(window, *look.outputs)

    def last_layer(self, image: Pixels, window: Box) -> PatchFeatures:
        """Only the last layer of a close look, which is kept for far longer than the others."""
        seen = _seen(image, window, CLOSE_UP_PATCHES)
        last, attention = self._last_layers.get(_key(*seen)) or _lasting(
            *self._looks(*seen, DEPTH).outputs
        )
        return PatchFeatures(window, {DEPTH: last}, attention)

    def forget(self) -> None:
        """Drop the features that are kept."""
        self._looks.cache_clear()
        self._last_layers.clear()

    def _run(self, rgb: bytes, size: Size, depth: int) -> tuple[dict[int, Floats], Floats]:
        pixels = np.frombuffer(rgb, np.uint8).reshape(*size[::-1], 3)
        tokens, attention = self._transformer.run(pixels, depth)
        for array in (*tokens.values(), attention):
            array.flags.writeable = False
        if depth == DEPTH and attention[..., 0].size > 0.9 * CLOSE_UP_PATCHES:
            self._last_layers[_key(rgb, size)] = _lasting(tokens, attention)
            if len(self._last_layers) > _KEPT_LAST_LAYERS:
                self._last_layers.popitem(last=False)
        return tokens, attention


def _key(rgb: bytes, size: Size) -> bytes:
    return hashlib.sha256(rgb + repr(size).encode()).digest()


def _lasting(tokens: dict[int, Floats], attention: Floats) -> tuple[Floats, Floats]:
    return tokens[DEPTH].astype(np.float16), attention


def load_backbone(backbone: str | Path) -> Backbone | None:
    """The model that the `backbone` setting stands for, or None to do without."""
    weights = locate_weights(backbone)
    with _loading:
        return _loaded(weights) if weights else None


_loaded = cache(Backbone)


def _seen(image: Pixels, window: Box, patches: int) -> tuple[bytes, Size]:
    """The window's RGB pixels, at the size that has about so many patches, and that size."""
    width, height = window[2] - window[0], window[3] - window[1]
    columns = min(max(round(math.sqrt(patches * width / height)), 2), patches // 2)
    size = columns * PATCH, round(patches / columns) * PATCH
    within = min(window) >= 0 and window[2] <= image.shape[1] and window[3] <= image.shape[0]
    if within and image.shape[2:] == (3,):
        return interleaved(resampled(image, window, size, BICUBIC, cropped=True)).tobytes(), size
    (x0, y0), (x1, y1) = np.maximum(window[:2], 0), window[2:]
    part = image[y0:y1, x0:x1]
    picture = Image.fromarray(part[..., 0] if part.shape[2:] == (1,) else part)
    if picture.size != (x1 - window[0], y1 - window[1]):
        picture = picture.convert("RGBA").crop((window[0] - x0, window[1] - y0, x1 - x0, y1 - y0))
    picture = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0)
    seen = Image.new("RGB", size, (_GREY,) * 3)
    seen.paste(picture, mask=picture if picture.has_transparency_data else None)
    return seen.tobytes(), size
