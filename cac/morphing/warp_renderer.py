"""The default morph: the object follows a mesh, and each background follows the object."""

from collections.abc import Hashable

import numpy as np

from cac.arrays import Array, Floats, Indices, Pixels, Points, Size
from cac.lazy import once
from cac.morphing.layers.image_layers import Layers
from cac.morphing.layers.layered_pair import LayeredPair
from cac.morphing.mesh.warp import Warp
from cac.morphing.render.blending import Mixture, linearity_at
from cac.morphing.render.contrast import UNCHANGED, Contrast, measure_contrast
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.textures import Texture, holds_any
from cac.morphing.render.triangles import set_up
from cac.morphing.renderer import Shape

_GRID = 56  # points along each side of the object at which contrast is measured


class WarpRenderer:
    """Frames from a `Warp`, mixed in linear light."""

    def __init__(self, pair: LayeredPair, warp: Warp, keep_contrast: bool) -> None:
        self._pair, self._layers, self._size = pair, pair.layers, pair.size
        self._warp, self._keep_contrast = warp, keep_contrast
        self._shown: dict[Hashable, tuple[Indices, Array]] = {}
        mesh = warp.mesh(0.0)
        self._triangles = np.ascontiguousarray(mesh.triangles, np.int32)
        self._only = np.ascontiguousarray(mesh.only, np.int8)
        self._in_images = np.hstack([mesh.in_a, mesh.in_b])
        self._on_canvas = np.hstack(
            [
                self._layers[0].placement.to_canvas(mesh.in_a),
                self._layers[1].placement.to_canvas(mesh.in_b),
            ]
        )

    def outlines(self, shape: Shape) -> list[Points]:
        return [shape.posed(outline) for outline in self._warp.outlines(shape.t)]

    def maps(self, shape: Shape) -> tuple[Array, Array]:
        return self._maps(shape.posed(self._warp.mesh(shape.t).points), self._in_images, self._size)

    def _maps(self, points: Points, sources: Floats, size: Size) -> tuple[Array, Array]:
        return draw_maps(set_up(self._triangles, points, sources, self._only), size)

    @once
    def _contrast(self) -> Contrast:
        if not self._keep_contrast:
            return UNCHANGED
        outlines = np.vstack(self._warp.outlines(0.5))
        within = (self._warp.mesh(0.5).points - outlines.min(axis=0)) / np.ptp(outlines, axis=0)
        maps = self._maps(within * _GRID - 0.5, self._on_canvas, (_GRID, _GRID))
        (a, in_a), (b, in_b) = map(Layers.colours_at, self._layers, maps)
        ends = self._own_colours(0), self._own_colours(1)
        return measure_contrast(a[in_a & in_b], b[in_a & in_b], ends)

    def _own_colours(self, which: int) -> Pixels:
        outlines = np.vstack(self._warp.outlines(which))
        within = (np.indices((_GRID, _GRID)).T + 0.5) / _GRID
        points = outlines.min(axis=0) + within * np.ptp(outlines, axis=0)
        colours, inside = self._layers[which].colours_at(points)
        return colours[inside]

    def _showing(self, a: Texture, b: Texture) -> tuple[Indices, Array]:
        """The triangles that may read anything from these objects, and their `only`."""
        key = tuple((*texture.pixels.shape, texture.left, texture.top) for texture in (a, b))
        if key not in self._shown:
            corners = self._on_canvas[self._triangles.T]
            low, high = corners.min(axis=0), corners.max(axis=0)
            shown = holds_any(a, low[:, :2], high[:, :2]) | holds_any(b, low[:, 2:], high[:, 2:])
            # From the top down they are quicker to draw. The object's go last, to win in a fold.
            centres = corners.mean(axis=0)
            inside = self._layers[0].colours_at(centres[:, :2])[1]
            order = np.lexsort((centres[:, 1] + centres[:, 3], inside))
            order = order[shown[order]]
            self._shown[key] = self._triangles[order], self._only[order]
        return self._shown[key]

    def frame(self, shape: Shape, appearance: float, background: str, channels: int) -> Pixels:
        share, level = min(max(appearance, 0.0), 1.0), max(abs(shape.t), abs(appearance))
        sides = (
            self._pair.side(0, background, level, _sharpness(1 - share)),
            self._pair.side(1, background, level, _sharpness(share)),
        )
        corners, only = self._showing(sides[0].object, sides[1].object)
        points = shape.posed(self._warp.mesh(shape.t).points)
        triangles = set_up(corners, points, self._on_canvas, only)
        linearity = float(linearity_at(share))
        mixture = Mixture(share, linearity, appearance - share, *self._contrast.at(share))
        return draw(FrameScene(sides, triangles, mixture), self._size, channels)


def _sharpness(weight: float) -> float:
    """Bicubic reads take twice as long, so only an image that dominates the frame gets them."""
    return min(max((weight - 0.84) / 0.1, 0.0), 1.0)
