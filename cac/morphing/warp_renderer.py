"""The default morph: the object follows a mesh, over backgrounds that stand still."""

from collections.abc import Hashable

import numpy as np

from cac.arrays import Array, Floats, Indices, Pixels, Points, Size
from cac.lazy import once
from cac.morphing.layers.guiding import CELLS_ACROSS, DetailPlan, mapped, plan_detail, unrelatedness
from cac.morphing.layers.image_layers import Layers
from cac.morphing.layers.layered_pair import COLLAR_LASTS, LayeredPair
from cac.morphing.mesh.warp import Warp
from cac.morphing.render.blending import Mixture, linearity_at
from cac.morphing.render.collar import NO_MATTE
from cac.morphing.render.contrast import SHARES, UNCHANGED, Contrast, measure_contrast
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import UNLIMITED, Side
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.surfaces import PLAIN
from cac.morphing.render.textures import holds_any
from cac.morphing.render.triangles import SHOWS_FIRST, SHOWS_SECOND, set_up
from cac.morphing.renderer import Shape

_GRID = 56  # points along each side of the object at which contrast is measured
_SIDES = np.s_[:, 0], 0, np.s_[:, -1], -1  # left, top, right and bottom
_HARMLESS_MOVE = 0.05  # of the object's size: a collar that moves less bends no line to speak of


class WarpRenderer:
    """Frames from a `Warp`, mixed in linear light."""

    def __init__(self, pair: LayeredPair, warp: Warp, keep_contrast: bool, surfaces: str) -> None:
        self._pair, self._layers, self._size = pair, pair.layers, pair.size
        self._warp, self._keep_contrast, self._surfaces = warp, keep_contrast, surfaces
        self._shown: dict[Hashable, tuple[Indices, Array, Array]] = {}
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
    def _detail(self) -> DetailPlan | None:
        strength = float(unrelatedness(self._warp.likeness))
        if self._surfaces == "plain" or not strength:
            return None
        # The kernel knows only where a pixel reads each image. The mean of the two places is a
        # halfway shape, once the second object is turned and scaled like the first.
        on_outline = self._on_canvas[np.concatenate(self._warp.outline_vertices)]
        in_b = np.column_stack([on_outline[:, 2:], np.ones(len(on_outline))])
        to_cells = np.hstack([np.eye(2), np.linalg.lstsq(in_b, on_outline[:, :2])[0].T])
        outline = mapped(on_outline, to_cells)
        extent = np.ptp(outline, axis=0) + 1
        cell = max(np.sqrt(extent.prod()), extent.max() / 4) / CELLS_ACROSS
        to_cells[:, 4] -= outline.min(axis=0)
        to_cells = (to_cells / cell).astype(np.float32)
        width, height = (int(side / cell) + 3 for side in extent)
        maps = self._maps(mapped(self._on_canvas, to_cells), self._on_canvas, (width, height))
        (a, in_a), (b, in_b) = map(Layers.colours_at, self._layers, maps)
        return plan_detail(a, b, in_a & in_b, to_cells, strength)

    @once
    def _collar_lasts(self) -> float:
        """How far from its own end of the morph a collar that has lines in it is gone."""
        start, end = self._warp.outlines(0.0)[0], self._warp.outlines(1.0)[0]
        travel = np.quantile(np.hypot(*(end - start).T), 0.9) + 1e-9
        return max(COLLAR_LASTS, float(_HARMLESS_MOVE * np.ptp(start, axis=0).mean() / travel))

    @once
    def _limits(self) -> Floats:
        """(2, 4): each image's `Side.limits`.

        Where the frame cuts both objects, the warp may send one beyond the other's image. Each
        then repeats its edge, unless padding would show that.
        """
        limits = [layers.limits for layers in self._layers]
        masks = [layers.source.mask for layers in self._layers]
        cut = [all(mask[side].any() for mask in masks) for side in _SIDES]
        return np.where(np.multiply(cut, self._warp.runs_on), limits, UNLIMITED)

    def _side(self, which: int, background: str, t: float, appearance: float) -> Side:
        weight = appearance if which else 1 - appearance
        side = self._pair.side(which, background, max(abs(t), abs(appearance)), _sharpness(weight))
        if background == "blend" and self._layers[which].parts.lined:
            side = side._replace(collar=max(0.0, 1 - abs(t - which) / self._collar_lasts))
        return side._replace(limits=tuple(self._limits[which].tolist()))

    @once
    def _contrast(self) -> Contrast:
        if not self._keep_contrast:
            return UNCHANGED
        outlines = np.vstack(self._warp.outlines(0.5))
        within = (self._warp.mesh(0.5).points - outlines.min(axis=0)) / np.ptp(outlines, axis=0)
        maps = self._maps(within * _GRID - 0.5, self._on_canvas, (_GRID, _GRID))
        (a, in_a), (b, in_b) = map(Layers.colours_at, self._layers, maps)
        ends = self._own_colours(0), self._own_colours(1)
        a, b = a[in_a & in_b], b[in_a & in_b]
        if self._detail:
            a, b = self._detail.shared(a, b, np.dstack(maps)[in_a & in_b], SHARES)
        return measure_contrast(a, b, ends)

    def _own_colours(self, which: int) -> Pixels:
        outlines = np.vstack(self._warp.outlines(which))
        within = (np.indices((_GRID, _GRID)).T + 0.5) / _GRID
        points = outlines.min(axis=0) + within * np.ptp(outlines, axis=0)
        colours, inside = self._layers[which].colours_at(points)
        return colours[inside]

    def _showing(self, *sides: Side) -> tuple[Indices, Array, Array]:
        """The triangles that may show anything of these objects, and their `only` and `shows`."""
        a, b = ((side.object, NO_MATTE if side.collar == 0 else 0) for side in sides)
        key = tuple((texture.pixels.shape, *texture[1:], above) for texture, above in (a, b))
        if key not in self._shown:
            limits = self._limits[:, :2].ravel(), self._limits[:, 2:].ravel()
            corners = self._on_canvas.clip(*limits)[self._triangles.T]
            low, high = corners.min(axis=0), corners.max(axis=0)
            in_a, in_b = (
                holds_any(*a, low[:, :2], high[:, :2]),
                holds_any(*b, low[:, 2:], high[:, 2:]),
            )
            shows = SHOWS_FIRST * in_a + SHOWS_SECOND * in_b
            # From the top down they are quicker to draw. The object's go last, to win in a fold.
            centres = corners.mean(axis=0)
            inside = self._layers[0].colours_at(centres[:, :2])[1]
            order = np.lexsort((centres[:, 1] + centres[:, 3], inside))
            order = order[shows[order] > 0]
            self._shown[key] = self._triangles[order], self._only[order], shows[order]
        return self._shown[key]

    def frame(self, shape: Shape, appearance: float, background: str, channels: int) -> Pixels:
        share = min(max(appearance, 0.0), 1.0)
        first, second = (self._side(which, background, shape.t, appearance) for which in (0, 1))
        sides = first, second
        corners, only, shows = self._showing(*sides)
        points = shape.posed(self._warp.mesh(shape.t).points)
        triangles = set_up(corners, points, self._on_canvas, only, shows)
        contrast = self._contrast if 0 < share < 1 else UNCHANGED
        mixture = Mixture(share, linearity_at(share), appearance - share, *contrast.at(share))
        guide = self._detail.guide(share) if 0 < share < 1 and self._detail else PLAIN
        return draw(FrameScene(sides, triangles, mixture, guide), self._size, channels)


def _sharpness(weight: float) -> float:
    """Bicubic reads take twice as long, so only an image that dominates the frame gets them."""
    return min(max((weight - 0.84) / 0.1, 0.0), 1.0)
