"""The morph from one object into another."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Mask, Pixels, Points, Size
from cac.correspondence.match import correspond
from cac.correspondence.pins import as_pins
from cac.correspondence.result import Correspondence
from cac.errors import CacError
from cac.geometry.cages import shifted
from cac.geometry.coordinates import deform
from cac.imaging.resize import size_of
from cac.lazy import once
from cac.morphing.alignment import align_interiors
from cac.morphing.artwork.painting import Patch
from cac.morphing.artwork.recognition import Artwork, as_artwork
from cac.morphing.artwork.renderer import ArtworkRenderer, silhouette
from cac.morphing.cage_renderer import CageRenderer, cage_like
from cac.morphing.canvas import canvas_size, place
from cac.morphing.equaliser import Equalised
from cac.morphing.halfway_view import HalfwayView, on_nominal_canvas
from cac.morphing.layers.image_layers import has_alpha, layers_of
from cac.morphing.layers.layered_pair import LayeredPair
from cac.morphing.mesh.warp import Warp, build_warp
from cac.morphing.renderer import Renderer, Shape
from cac.morphing.verdict import FACING_APART, Verdict, judge
from cac.morphing.warp_renderer import WarpRenderer
from cac.segmentation.result import DOUBTFUL_BELOW, Segmentation, check_segmentation
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.settings.output import SaveSettings
from cac.threads import parallel_map

_FARTHEST_LEVEL = 10


class PairSettings(MatchSettings, MorphSettings):
    """All the settings of a morph."""


class Morph:
    """The morph from object `a` into object `b`.

    A level `t` is 0 at `a` and 1 at `b`; levels beyond them, up to ±10, exaggerate the difference.
    Points are in canvas pixels. Work is done when it is first needed, and any thread may call any
    method. `pins` are as for `correspond`. `correspondence` and `warp` are those of an earlier
    morph of the same objects. Between objects of one `equalise_set`, every frame is equalised too.

    >>> morph = cac.Morph(apple, pear, size=300, background="white")
    >>> morph.frame(0.5).shape
    (200, 300, 3)
    >>> len(morph.save("continuum", steps=5))
    5
    """

    def __init__(
        self,
        a: Segmentation,
        b: Segmentation,
        *,
        correspondence: Correspondence | None = None,
        warp: Warp | None = None,
        pins: ArrayLike | None = None,
        **settings: Any,
    ) -> None:
        a, b = check_segmentation(a, "a"), check_segmentation(b, "b")
        self.a, self.b = a, b = a.ends(b) if isinstance(a, Equalised) else (a, b)
        self._pins = as_pins(pins, (size_of(a.image), size_of(b.image)))
        if correspondence is not None:
            if len(self._pins) and not np.array_equal(self._pins, correspondence.pins):
                raise CacError("The correspondence has other pins. Pass these to cac.correspond.")
            self.correspondence = correspondence
        self.settings = PairSettings.parse(settings)
        sizes = size_of(self.a.image), size_of(self.b.image)
        self.size: Size = canvas_size(sizes, self.settings.size)
        """The frames' (width, height)."""
        self.placements = (
            place(sizes[0], self.size, self.settings.fit),
            place(sizes[1], self.size, self.settings.fit),
        )
        """Where each image lies on the canvas."""
        first, second = map(layers_of, (self.a, self.b), self.placements, [self.size] * 2)
        self._pair = LayeredPair((first, second), self.size)
        if warp is not None:
            self.warp = warp.placed(*self.placements, self.size)
        self._equaliser = (
            a.equaliser(b, self.size, self.placements[0], self.settings.background)
            if isinstance(a, Equalised)
            else None
        )

    def resized(self, size: Size | int) -> Self:
        """The same morph on a canvas of another size, without matching again."""
        settings: dict[str, Any] = self.settings.given() | {"size": size}
        if self.artwork:
            other = type(self)(self.a, self.b, **settings)
            other.artwork = self.artwork
            return other
        return type(self)(
            self.a, self.b, correspondence=self.correspondence, warp=self.warp, **settings
        )

    @once
    def correspondence(self) -> Correspondence:
        """Which point of one object goes to which point of the other."""
        settings = self.settings.given(MatchSettings)
        if self.settings.method == "cage" and self.settings.shift is not None:
            settings["backbone"] = "none"  # nothing is left for it to choose
        return correspond(self.a, self.b, pins=self._pins, **settings)

    @once
    def artwork(self) -> Artwork | None:
        """The pair's inks and layers if it is redrawn as flat artwork, which needs no match."""
        pins = self.correspondence.pins if "correspondence" in vars(self) else self._pins
        return None if len(pins) else as_artwork(self.a, self.b, self.settings, self.settings)

    @once
    def warp(self) -> Warp | None:
        """The finished mesh that carries one image onto the other, if the method has one."""
        if self.settings.method == "cage" or self.artwork:
            return None
        match, inside = self.correspondence, self.settings.align_interiors
        if not inside:
            match = replace(match, ties=match.ties[:0], tie_weights=match.tie_weights[:0])
        warp = build_warp(self.a, self.b, match, *self.placements, self.size)
        return align_interiors(warp, self.a, self.b) if inside else warp

    @property
    def confidence(self) -> float:
        """0..1: how well the parts that both objects have met. Unrelated objects get 1."""
        return self._verdict.confidence

    @property
    def doubtful(self) -> bool:
        """Whether the user should look at this pair."""
        return self.confidence < DOUBTFUL_BELOW

    @property
    def doubt(self) -> str:
        """Why the pair is doubtful and what to do about it, if it is."""
        return self._verdict.fault if self.doubtful else ""

    @property
    def channels(self) -> int:
        """3 if every frame is RGB, and 4 if every frame is RGBA."""
        shown = {"blend": (self.a, self.b), "first": (self.a,)}.get(self.settings.background, ())
        clear = self.settings.background == "transparent" or any(has_alpha(s.image) for s in shown)
        return 4 if clear else 3

    def frame(self, t: float, appearance: float | None = None) -> Pixels:
        """The (H, W, channels) picture with the shape of `t` and the colours of `appearance`."""
        shape = self._shape(t)
        appearance = shape.t if appearance is None else _level(appearance, "appearance")
        draw = partial(self._draw, shape, appearance, self.settings.background, self.channels)
        if self._equaliser:
            return self._equaliser.finish(draw, partial(self._matte, shape))
        return draw()

    def warped(self, t: float) -> tuple[Pixels, Pixels]:
        """Both images in the shape of level `t`, before they are mixed."""
        shape, background = self._shape(t), self.settings.background
        a, b = (self._draw(shape, end, background, self.channels) for end in (0.0, 1.0))
        return a, b

    def maps(self, t: float) -> tuple[Array, Array]:
        """Where each pixel of the object's layer is read from: float32 (H, W, 2) for each image.

        The points are (x, y) in that image's own pixels, and may lie outside it.
        """
        return self._renderer.maps(self._shape(t))

    def matte(self, t: float) -> Pixels:
        """(H, W) uint8: the share of each pixel that the object covers."""
        matte = self._matte(self._shape(t))
        return self._equaliser.masked(matte) if self._equaliser else matte

    def mask(self, t: float) -> Mask:
        """(H, W) bool: the pixels that the object mostly covers."""
        return self.matte(t) >= 128

    def outlines(self, t: float) -> list[Points]:
        """The object's (M, 2) outlines, the main one first. Their points match at every level."""
        return self._renderer.outlines(self._shape(t))

    def outline(self, t: float) -> Points:
        """The main outline."""
        return self.outlines(t)[0]

    def drawing(self, t: float, appearance: float | None = None) -> list[Patch]:
        """The frame as vectors. A photo is its outlines, filled with its mean colour."""
        shape, renderer = self._shape(t), self._renderer
        look = shape.t if appearance is None else appearance, self.settings.background
        if isinstance(renderer, ArtworkRenderer):
            return renderer.drawing(shape, *look)
        return silhouette(renderer.outlines(shape), (self.a, self.b), *look, self.size)

    def cage(self, t: float) -> Points:
        """The (N, 2) intermediate cage of equation 14."""
        return self._cage_renderer.cage(self._shape(t))

    def save(
        self,
        path: str | PurePath,
        *,
        name: str = "frame",
        progress: Callable[[int, int], object] | None = None,
        **settings: Any,
    ) -> list[Path]:
        """Write the morph, whole or not at all, and return the files.

        The suffix picks the format: .mp4, .webm, .mov, .gif, .webp, .apng, .svg, or Lottie as .json
        or .lottie; .png or .jpg for a still at `levels` (0.5 by default). A folder gets numbered
        PNGs that start with `name`. `progress(done, total)` follows the frames.
        """
        from cac.outputs.saving import save_morph

        return save_morph(self, path, SaveSettings.parse(settings), name, progress)

    def _shape(self, t: float) -> Shape:
        t = _level(t, "t")
        return Shape(t, self._equaliser.pose(t, self._matte) if self._equaliser else None)

    def _draw(self, shape: Shape, appearance: float, background: str, channels: int) -> Pixels:
        is_end = shape.t == appearance and appearance in (0, 1) and shape.pose is None
        # Enlarged pixels would be blurred beside the frames that follow.
        if is_end and not (self.placements[int(appearance)].scale > 1.5 and self.artwork):
            return self._pair.end(int(appearance), background, channels)
        return self._renderer.frame(shape, appearance, background, channels)

    def _matte(self, shape: Shape) -> Pixels:
        return self._draw(shape, shape.t, "transparent", 4)[..., 3].copy()

    @once
    def _verdict(self) -> Verdict:
        if self.artwork:
            return Verdict(1.0, "")
        a, b, match = self.a, self.b, self.correspondence
        if self.warp:
            warp = on_nominal_canvas(self.warp, a, b)
            view = HalfwayView.over(warp.outlines(0.5))
            return judge(match, warp.carry, view.pictures(a, b, view.maps(warp)))
        if match.mirrored:
            return FACING_APART
        first, second = self._cages
        view = HalfwayView.over([deform(a.contour, first, (first + second) / 2)])
        halfway = view.pictures(a, b, view.cage_maps((first + second) / 2, self._cages))
        return judge(match, lambda points: deform(points, first, second), halfway)

    @once
    def _cages(self) -> tuple[Points, Points]:
        match = self.correspondence
        shift = match.cage_shift if self.settings.method == "cage" else match.shift
        return cage_like(self.a, self.b), shifted(self.b.cage, shift)

    @once
    def _cage_renderer(self) -> CageRenderer:
        return CageRenderer(self._pair, self._cages)

    @once
    def _renderer(self) -> Renderer:
        if self.settings.method == "cage":
            return self._cage_renderer
        if self.artwork:
            return ArtworkRenderer(self.artwork, self.placements, self.size)
        # The match and each image's layers are independent, so they are made side by side.
        background = self.settings.background
        sides = [partial(self._pair.side, which, background, 1.0, 0.0) for which in (0, 1)]
        jobs: list[Callable[[], object]] = [lambda: self.warp, *sides]
        parallel_map(lambda job: job(), jobs)
        assert self.warp is not None
        return WarpRenderer(
            self._pair, self.warp, self.settings.keep_contrast, self.settings.surfaces
        )


def _level(value: Any, name: str) -> float:
    try:
        level = float(value)
    except (TypeError, ValueError):
        level = math.nan
    if not abs(level) <= _FARTHEST_LEVEL:
        raise CacError(
            f"'{name}' cannot be {value!r}. A level is 0 at the first object and 1 at the second, "
            f"and lies within ±{_FARTHEST_LEVEL}."
        )
    return level
