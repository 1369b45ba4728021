"""Frames of flat artwork, drawn afresh at each level, so that ink is solid and edges are crisp."""

from collections.abc import Sequence

import numpy as np

from cac.arrays import Array, Floats, Pixels, Points, Size
from cac.geometry.complex_plane import as_complex, as_real
from cac.imaging.colour import to_linear, to_srgb
from cac.lazy import once
from cac.morphing.artwork.layer import Layer
from cac.morphing.artwork.painting import Patch, coverage, paint, plain
from cac.morphing.artwork.paths import Polyline, area, closed, dense, length
from cac.morphing.artwork.recognition import Artwork
from cac.morphing.canvas import Placement
from cac.morphing.layers.image_layers import in_colour
from cac.morphing.render.blending import linearity_at
from cac.morphing.renderer import Shape
from cac.segmentation.result import Segmentation
from cac.settings.colours import to_rgb

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 361))
_HALF_CIRCLE = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 17)[1:-1])
_SPARE = 4  # levels that may be clipped unseen
_FAINT = 0.3  # of the contrast at the ends
_GONE = 50  # widths lost for each level
_OUTLINE_POINTS = 300  # across the canvas


def mixed_colour(colours: Floats, appearance: float) -> Floats:
    """RGBA between two RGB or RGBA colours, mixed as the pixels of photos are."""
    ends = np.full((2, 4), 255.0)
    ends[:, : colours.shape[1]] = colours
    share = min(max(appearance, 0.0), 1.0)
    alphas = ends[:, 3] * (1 - share, share)
    weights, rgb = alphas[:, None] / (alphas.sum() or 1), ends[:, :3]
    levels = (weights * rgb).sum(axis=0)
    light = 255 * to_srgb((weights * to_linear(rgb / 255)).sum(axis=0))
    levels += linearity_at(share) * (light - levels)
    # An exaggerated colour stops when one channel is full, since clipping would turn its hue.
    beyond = (appearance - share) * (rgb[1] - rgb[0])
    room = np.where(beyond > 0, 255 - levels, levels)
    levels += beyond * np.min((room + _SPARE) / (np.abs(beyond) + 1e-9), initial=1)
    return np.append(levels.clip(0, 255), alphas.sum())


def backdrop(colour: Floats, size: Size) -> Patch:
    """The patch that fills a canvas."""
    corners = np.array([0, size[0], complex(*size), 1j * size[1], 0]) - (0.5 + 0.5j)
    return Patch([corners], colour)


def silhouette(
    outlines: Sequence[Points],
    sources: Sequence[Segmentation],
    appearance: float,
    background: str,
    size: Size,
) -> list[Patch]:
    """A photo's stand-in among vectors: its outlines, filled with its colour."""
    colours = np.array([_mean_colour(source) for source in sources])
    filled = Patch([closed(as_complex(o)) for o in outlines], mixed_colour(colours, appearance))
    if background in ("blend", "first", "transparent"):
        return [filled]
    return [backdrop(np.array([*to_rgb(background), 255.0]), size), filled]


def _mean_colour(source: Segmentation) -> Floats:
    every = (slice(None, None, max(1, min(source.mask.shape) // 128)),) * 2
    inside = source.mask[every]
    return in_colour(source.image[every])[inside if inside.any() else ~inside][:, :3].mean(axis=0)


class ArtworkRenderer:
    """Every point, width and colour goes straight from one object to the other."""

    def __init__(self, artwork: Artwork, placements: Sequence[Placement], size: Size) -> None:
        self._artwork, self._placements, self._size = artwork, placements, size
        self._on_canvas: dict[int, list[Polyline]] = {}

    def frame(self, shape: Shape, appearance: float, background: str, channels: int) -> Pixels:
        ground, patches = self._scene(shape, appearance, background)
        canvas = plain(ground, self._size[::-1])
        paint(canvas, patches)
        return np.ascontiguousarray(canvas[..., :channels])

    def drawing(self, shape: Shape, appearance: float, background: str) -> list[Patch]:
        """The frame as vectors. Its patches and points match at every level."""
        ground, patches = self._scene(shape, appearance, background)
        has_ground = self._grounds(background)[:, 3].any()
        return [backdrop(ground, self._size), *patches] if has_ground else patches

    def outlines(self, shape: Shape) -> list[Points]:
        return [as_real(ring[:-1]) for ring in self._rings(shape)]

    def maps(self, shape: Shape) -> tuple[Array, Array]:
        from scipy.interpolate import LinearNDInterpolator

        far = complex(*self._size) / 2 + 2 * max(self._size) * _CIRCLE[:-1:45]
        rings = list(zip(*(self._rings(at) for at in (shape, Shape(0), Shape(1))), strict=True))

        def interpolator(now: Polyline, *ends: Polyline) -> LinearNDInterpolator:
            sources = [p.to_image(as_real(z)) for p, z in zip(self._placements, ends, strict=True)]
            return LinearNDInterpolator(as_real(now), np.hstack(sources))

        y, x = np.indices(self._size[::-1])
        found = interpolator(*np.hstack([[far] * 3, *rings]))(x, y)
        # Triangles between two pieces that touch would read from the gap that they have closed.
        if all(area(now) >= 0 for now, *_ in rings):
            for now, *ends in (ring for ring in rings if area(ring[0]) > 1):
                inside = coverage([now], None, x.shape) > 0.99
                own = interpolator(now, *ends)(x[inside], y[inside])
                found[inside] = np.where(np.isnan(own), found[inside], own)
        return found[..., :2].astype(np.float32), found[..., 2:].astype(np.float32)

    def _grounds(self, background: str) -> Floats:
        if background in ("blend", "first"):
            return np.array([self._artwork.inks[i].ground for i in (0, int(background == "blend"))])
        return np.array(
            [(0,) * 4 if background == "transparent" else (*to_rgb(background), 255)] * 2
        )

    def _scene(
        self, shape: Shape, appearance: float, background: str
    ) -> tuple[Floats, list[Patch]]:
        """The colour of the ground, and what is drawn on it."""
        grounds, layers = self._grounds(background), self._artwork.plan.layers
        share = min(max(appearance, 0.0), 1.0)
        if not self._would_fade(grounds):
            return mixed_colour(grounds, share), self._patches(layers, shape, appearance)
        # The second object's colours open as an iris instead.
        middle = (complex(*self._size) - (1 + 1j)) / 2
        radius = (abs(middle) + 2) * share**0.5
        iris = Patch([middle + radius * _CIRCLE], grounds[1], None, self._patches(layers, shape, 1))
        return grounds[0], [*self._patches(layers, shape, 0), iris]

    def _would_fade(self, grounds: Floats) -> bool:
        """Whether ink and ground pass through one colour, as when they swap black and white."""
        if grounds[:, 3].min() < 255:
            return False
        ink = self._main_inks
        first, last = contrasts = ink - grounds[:, :3]
        least = np.abs(np.linspace(first, last, 33)).max(axis=1).min()
        return bool(least < _FAINT * np.abs(contrasts).max(axis=1).min())

    @once
    def _main_inks(self) -> Floats:
        return np.array([i.colours[i.shares.sum(axis=(1, 2)).argmax()] for i in self._artwork.inks])

    def _at(self, pair: Polyline, shape: Shape) -> Polyline:
        """A line on the canvas."""
        plan, t = self._artwork.plan, _level_of(pair, shape.t)
        (start, end), (a, b) = self._placed(plan.pivots), self._placed(pair)
        offsets = (1 - t) * (a - start) + t * (b - end) * np.exp(-1j * plan.turn)
        line = start + (end - start) * t + offsets * np.exp(1j * plan.turn * shape.t)
        return as_complex(shape.posed(as_real(line)))

    def _placed(self, pair: Polyline) -> list[Polyline]:
        if id(pair) not in self._on_canvas:  # the plan keeps every pair alive
            ends = zip(self._placements, pair, strict=True)
            self._on_canvas[id(pair)] = [as_complex(p.to_canvas(as_real(z))) for p, z in ends]
        return self._on_canvas[id(pair)]

    def _width(self, layer: Layer, shape: Shape) -> float | None:
        if layer.widths is None:
            return None
        a, b = layer.widths * [placement.scale for placement in self._placements]
        zoom = 1 if shape.pose is None else np.hypot(*shape.pose[:, 0])
        if layer.hidden_at is not None:  # the ink that hides it moves on past that end
            zoom *= np.clip(1 - _GONE * (shape.t - 1 if layer.hidden_at else -shape.t), 0, 1)
        return float(zoom * max(a + (b - a) * shape.t, min(a, b) / 2))

    def _patches(self, layers: Sequence[Layer], shape: Shape, appearance: float) -> list[Patch]:
        return [
            Patch(
                [self._at(pair, shape) for pair in layer.lines],
                mixed_colour(layer.colours, appearance),
                self._width(layer, shape),
                self._patches(layer.details, shape, appearance),
            )
            for layer in layers
        ]

    @once
    def _edges(self) -> list[tuple[Layer, Polyline]]:
        """The lines of the outermost layers, with points close together, the largest first."""
        spacing = max(self._placements[0].image_size) / _OUTLINE_POINTS
        edges = [(x, dense(pair, spacing)) for x in self._artwork.plan.layers for pair in x.lines]
        size = {True: area, False: length}
        return sorted(edges, key=lambda edge: -sum(map(size[edge[0].widths is None], edge[1])))

    def _rings(self, shape: Shape) -> list[Polyline]:
        rings = []
        for layer, pair in self._edges:
            line, width = self._at(pair, shape), self._width(layer, shape)
            if width is None:
                rings.append(line)
                continue
            ahead = width / 2 * np.exp(1j * np.angle(np.gradient(line)))
            left, right = line - 1j * ahead, (line + 1j * ahead)[::-1]
            if np.array_equal(pair[:, 0], pair[:, -1]) and np.ptp(pair, axis=1).any():
                rings += [left, right][:: 1 if sum(map(area, pair)) > 0 else -1]
            else:
                far, near = line[-1] + ahead[-1] * _HALF_CIRCLE, line[0] - ahead[0] * _HALF_CIRCLE
                rings.append(np.concatenate([left, far, right, near, left[:1]]))
        return rings


def _level_of(pair: Polyline, t: float) -> float:
    """Past the end where a line has shrunk to a point, it stays one."""
    is_point = np.ptp(pair, axis=1) == 0
    return min(max(t, 0 if is_point[0] else t), 1 if is_point[1] else np.inf)
