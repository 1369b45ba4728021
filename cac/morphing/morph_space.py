"""Every blend of a set of objects, from one match of each to their mean.

A grid over the mean is carried into each object. A blend's shape is a weighted sum of those
grids, and every image is bent once into it. Points are complex, on the canvas.

The three most typical objects are matched to the most typical one and averaged, and the next three
to that mean. All are matched to this second mean, so neither their order nor any one sets it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Floats, Indices, Mask, Pixels, Points, Size
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.coordinates import deform
from cac.geometry.regions import bounding_box, distance_to
from cac.imaging.colour import flatten, without_opaque_alpha
from cac.imaging.holding import holding
from cac.imaging.morphology import erode
from cac.imaging.resize import fit_within, size_of
from cac.morphing.canvas import Placement, canvas_size, place
from cac.morphing.layers.image_layers import Layers, layers_of
from cac.morphing.layers.layered_pair import LayeredPair
from cac.morphing.mesh.solver import doubled_areas
from cac.morphing.mesh_frame import mesh_frame
from cac.morphing.mixing import PictureSum, positive_shares
from cac.morphing.morph import Morph, PairSettings
from cac.morphing.recipes import total_weight
from cac.morphing.typicality import likeness, most_typical
from cac.segmentation.finder.filters import blur
from cac.segmentation.result import Segmentation
from cac.segmentation.segment import segment
from cac.settings.match import MatchSettings
from cac.threads import meanwhile, parallel_map

Load: TypeAlias = Callable[[int], Segmentation]
"""Gives each object of a set when it is needed, so that few are ever in memory."""

_FOUNDERS = 3  # the objects in each mean that is made only to be matched to
_LARGEST_MEAN = 1600  # pixels along the canvas of that mean
_MOST_MISSED = 0.012  # of the mean: where an object leaves more uncovered, its ghost shows
_CELLS_ALONG = 128
_OUTER_CELLS = 1.4 ** np.arange(12)  # which take the grid past the object by its own length
_LEAST_CUT = 12  # cells along which the frame must cut an object for it to run on
_PIXELS_KEPT = 30_000_000  # of images that stay ready to draw, at about 20 bytes each
_PIXELS_AT_ONCE = 16_000_000
_LEAST_AREA, _LEAST_SIZE = 0.2, 0.1  # that exaggerating leaves a triangle, and the whole object
_EASING_REACHES = 1.2 ** np.arange(24)  # in cells


def checked_weights(weights: ArrayLike | None, count: int) -> Floats:
    """One weight for each object, summing to one. By default they are equal."""
    if not count:
        raise CacError("There is nothing to average. Give at least one object.")
    try:
        values = np.ones(count) if weights is None else np.asarray(weights, float)
    except (TypeError, ValueError):
        raise CacError(f"Weights must be numbers, not {weights!r}.") from None
    if values.shape != (count,):
        raise CacError(f"There are {count} objects but {values.size} weights. Give one for each.")
    return values / total_weight(values.tolist())


def carried(morph: Morph, points: Points) -> Points:
    """Where points of a morph's first image lie in its second."""
    if morph.warp is not None:
        return morph.warp.carry(points)
    first, second = morph.placements
    return second.to_image(deform(first.to_canvas(points), morph.cage(0), morph.cage(1)))


def outlined(
    image: Pixels, matte: Pixels, landmarks: Points | None, vertices: int, cage_ratio: float
) -> Segmentation:
    """An object that was drawn, with a cage fitted to its matte."""
    if not (mask := matte > matte.max() // 2).any():
        raise CacError("The object has left the canvas. Use smaller weights, or another 'fit'.")
    found = segment(image, mask=mask, vertices=vertices, cage_ratio=cage_ratio)
    return replace(found, matte=matte, landmarks=landmarks)


class _Grid:
    """A lattice of triangles over one object, ever coarser outside its box."""

    def __init__(self, source: Segmentation) -> None:
        x0, y0, x1, y1 = bounding_box(source.mask)
        cell = max(x1 - x0, y1 - y0) / _CELLS_ALONG
        outer = cell * np.cumsum(_OUTER_CELLS)
        inner = np.arange(x0 - cell, x1 + cell, cell), np.arange(y0 - cell, y1 + cell, cell)
        axes = [np.concatenate([axis[0] - outer[::-1], axis, axis[-1] + outer]) for axis in inner]
        lattice = np.dstack(np.meshgrid(*axes))
        self.shape = lattice.shape[:2]
        self.count = lattice.size // 2
        at = np.arange(self.count, dtype=np.int32).reshape(self.shape)
        squares = np.dstack([at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]])
        self.triangles: Indices = squares[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self.points = lattice.reshape(-1, 2)
        near = np.zeros(self.shape, bool)  # even a line that is thinner than a cell has vertices
        rows, columns = np.nonzero(source.mask[y0:y1, x0:x1])
        near[axes[1].searchsorted(y0 + rows), axes[0].searchsorted(x0 + columns)] = True
        near[:-1, :-1] |= near[1:, 1:]
        self.inside = np.flatnonzero(near)
        self._core = np.flatnonzero(erode(near, 2))
        borders = source.mask[:, 0], source.mask[0], source.mask[:, -1], source.mask[-1]
        self.cut = np.array([border.sum() > _LEAST_CUT * cell for border in borders])

    def missed(self, carried: Points, mask: Mask) -> float:
        """The share of the object that lands in another's image, but beside its `mask`."""
        places = np.rint(carried[self._core]).astype(int)
        x, y = places[((places >= 0) & (places < size_of(mask))).all(axis=1)].T
        return np.count_nonzero(~mask[y, x]) / max(len(self._core), 1)

    def unfolded(self, sound: Array, wanted: Array) -> Array:
        """`wanted`, with its departure from `sound` smoothed wherever it would fold the mesh."""
        size = _fitted(sound[self.inside], wanted[self.inside]).real
        if size < _LEAST_SIZE:
            raise CacError("These weights shrink the object to nothing. Use smaller ones.")
        triangles = self.triangles[np.isin(self.triangles, self.inside).any(axis=1)]
        areas = doubled_areas(sound, triangles)
        shown = areas > _LEAST_AREA * np.median(areas)  # slivers have no room, and hardly show
        triangles, least = triangles[shown], _LEAST_AREA * min(size, 1) ** 2 * areas[shown]
        points, lattice = wanted.copy(), sound[: self.count].reshape(self.shape)
        for reach in _EASING_REACHES:
            trouble = np.zeros(self.count, bool)
            trouble[triangles[doubled_areas(points, triangles) < least]] = True
            if not trouble.any():
                break
            moves = points[: self.count].reshape(self.shape) - lattice
            x, y, total = blur(
                np.array([moves.real, moves.imag, np.ones(self.shape)], np.float32), reach
            )
            easing = np.exp(-np.square(distance_to(trouble.reshape(self.shape)) / (2 * reach)))
            points[: self.count] += (easing * ((x + 1j * y) / total - moves)).ravel()
        return points


def _fitted(first: Array, second: Array) -> complex:
    """The turn and scale that best take one set of points onto another."""
    first, second = first - first.mean(), second - second.mean()
    return complex((first.conj() * second).sum() / np.square(abs(first)).sum())


class _Member(NamedTuple):
    """An object of the space."""

    points: Array
    """The grid in it, and then its landmarks."""
    centre: complex
    angle: float
    """By which it is turned from the mean."""
    mirrored: bool
    runs_on: bool
    """Whether the frame cuts both it and the mean."""

    def upright(self) -> Array:
        """Its points about its centre, turned and facing as the mean is."""
        points = self.points.astype(complex) - self.centre
        return (-points.conj() if self.mirrored else points) * np.exp(-1j * self.angle)


class _Canvas:
    """The images of a set, as they are drawn at one size."""

    def __init__(self, load: Load, size: Size, fit: str, reused: bool) -> None:
        self._load, self.size, self.fit, self._reused = load, size, fit, reused
        self._ready: dict[int, Layers] = {}

    def placement(self, source: Segmentation) -> Placement:
        return place(size_of(source.image), self.size, self.fit)

    def layers(self, index: int, keep: bool = False) -> Layers:
        if (layers := self._ready.get(index)) is None:
            source = self._load(index)
            layers = layers_of(source, self.placement(source), self.size)
            pixels = max(source.matte.size, self.size[0] * self.size[1])
            room = _PIXELS_KEPT if self._reused else keep * _PIXELS_AT_ONCE
            if pixels * (len(self._ready) + 1) <= room:
                layers = self._ready.setdefault(index, layers)
        return layers

    def prepare(self, index: int, background: str) -> bool:
        """Do an image's share of drawing ahead, if there is room to keep it."""
        layers = self.layers(index, keep=True)
        if fits := index in self._ready:
            LayeredPair((layers, layers), self.size).side(0, background, 1.0, 1.0)
        return fits


class MorphSpace:
    """The blends of `count` objects, whatever their order. The keywords are those of `Morph`.

    A blend takes weights for `shape` and for `appearance`, which are divided by their sum. With
    `reused`, as many images as fit in memory stay ready for the next blend.
    """

    def __init__(self, load: Load, count: int, *, reused: bool = False, **settings: Any) -> None:
        self.settings = PairSettings.parse(settings)
        self._load = load
        objects = parallel_map(lambda index: likeness(load(index)), range(count))
        self._order = most_typical(objects)
        sizes = [item.size for item in objects]
        canvas = _Canvas(load, canvas_size(sizes, self.settings.size), self.settings.fit, reused)
        self.size = canvas.size
        draft = fit_within(canvas_size(sizes), _LARGEST_MEAN), "contain"
        self._canvas = (
            canvas if draft == (canvas.size, canvas.fit) else _Canvas(load, *draft, False)
        )
        # The founders are too few to fill the cores, so images are made ready meanwhile.
        ahead = (partial(canvas.prepare, index, self.settings.background) for index in self._order)
        with meanwhile(ahead):
            mean = self._founded()
        self._canvas = canvas
        self._match(mean, self._order, itself=None if count > 1 else 0)

    def _founded(self) -> Segmentation:
        """The mean that all are matched to.

        One object is a biased partner for the rest, and what it hides is doubled in their first
        mean. So that is renewed once.
        """
        mean, count = self._load(self._order[0]), len(self._order)
        self._like = len(mean.cage), mean.cage_ratio
        groups = self._order[:_FOUNDERS], self._order[: 2 * _FOUNDERS][-_FOUNDERS:]
        for number, founders in enumerate(groups[: count - 1]):
            self._match(mean, founders, itself=None if number else founders[0])
            shares = np.isin(np.arange(count), founders) / len(founders)
            mean = self._blend(shares, shares, "blend")
        return mean

    def _match(self, mean: Segmentation, chosen: list[int], itself: int | None) -> None:
        self._grid = grid = _Grid(mean)
        marks = np.empty((0, 2)) if mean.landmarks is None else mean.landmarks
        points, flat = np.vstack([grid.points, marks]), as_complex(grid.points)
        matching = self.settings.given(MatchSettings) | self.settings.model_dump(
            include={"method", "align_interiors"}
        )

        doubtful = set()

        def member(index: int) -> _Member:
            source = self._load(index)
            own = source.landmarks
            if own is not None and len(own) != len(marks):
                raise CacError(
                    f"One object has {len(own)} landmarks and another {len(marks)}. Give each as "
                    "many, with NaN for those that it lacks."
                )
            found, mirrored, runs_on = points.copy(), False, False
            if index != itself:
                morph = Morph(mean, source, artwork=False, **matching)
                found = carried(morph, points)
                mirrored = morph.warp is not None and morph.warp.mirrored
                runs_on = morph.warp is not None and morph.warp.runs_on
                last = itself is None and chosen is self._order
                if last and (grid.missed(found, source.mask) > _MOST_MISSED or morph.doubtful):
                    doubtful.add(index)
            if own is not None:
                found[grid.count :] = np.where(np.isnan(own), found[grid.count :], own)
            placed = as_complex(self._canvas.placement(source).to_canvas(found))
            inside = placed[grid.inside]
            turn = _fitted(flat[grid.inside], -inside.conj() if mirrored else inside)
            return _Member(
                placed.astype(np.complex64), inside.mean(), float(np.angle(turn)), mirrored, runs_on
            )

        with holding(mean):
            members = parallel_map(member, chosen)
        if itself is not None:
            members[0] = members[0]._replace(runs_on=any(m.runs_on for m in members[1:]))
        if 2 * sum(item.mirrored for item in members) > len(members):  # blends face as most do
            members = [m._replace(angle=-m.angle, mirrored=not m.mirrored) for m in members]
            grid.triangles = grid.triangles[:, ::-1].copy()
        for mark in grid.count + np.flatnonzero(np.isnan(marks[:, 0])):
            # The mean lacks it, so the others take the vertex at which some object has it.
            if donors := [item.points for item in members if np.isfinite(item.points[mark])]:
                vertex = abs(donors[0][: grid.count] - donors[0][mark]).argmin()
                for item in (item for item in members if np.isnan(item.points[mark])):
                    item.points[mark] = item.points[vertex]
        self._members = dict(zip(chosen, members, strict=True))
        self.doubtful = sorted(doubtful)
        """The objects whose parts may not have met the mean's."""

    def _shape(self, weights: Floats) -> Points:
        """The grid and the landmarks of a blend."""
        used = [(weights[index], item) for index, item in self._members.items() if weights[index]]
        points = self._summed(weights)
        if weights.min() < 0:
            points = self._grid.unfolded(self._summed(positive_shares(weights)), points)
        centre = sum(weight * item.centre for weight, item in used)
        angle = sum(weight * item.angle for weight, item in used)
        return as_real(centre + np.exp(1j * angle) * points)

    def _summed(self, weights: Floats) -> Array:
        terms = (weights[i] * item.upright() for i, item in self._members.items() if weights[i])
        return sum(terms, start=np.zeros(1, complex))

    def _bent(
        self, points: Points, weights: Floats, backgrounds: Sequence[str]
    ) -> Iterator[tuple[int, list[Pixels]]]:
        """Each image that has a weight, in this shape, on each of these backgrounds."""
        grid, count, size = self._grid, self._grid.count, self._canvas.size

        def frames(index: int) -> list[Pixels]:
            before = as_real(self._members[index].points[:count].astype(complex))
            mesh = self._canvas.layers(index), grid.triangles, (before, points[:count])
            runs_on = grid.cut & self._members[index].runs_on
            return [mesh_frame(*mesh, size, background, runs_on) for background in backgrounds]

        used = [index for index in self._members if weights[index]]
        step = max(1, _PIXELS_AT_ONCE // (size[0] * size[1] * 4))
        for start in range(0, len(used), step):
            batch = used[start : start + step]
            yield from zip(batch, parallel_map(frames, batch), strict=True)

    def _drawn(
        self, points: Points, weights: Floats, background: str, outlined: bool
    ) -> tuple[Pixels, Pixels]:
        """A blend's picture, and its matte if it is to be `outlined`."""
        shares, exaggerated = positive_shares(weights), bool(weights.min() < 0)
        own = background in ("blend", "first")
        backgrounds = [background] * own + ["transparent"] * (outlined or exaggerated or not own)
        size = self._canvas.size
        total, cover = PictureSum(size), np.full(size[::-1], 0.5, np.float32)
        for index, frames in self._bent(points, weights, backgrounds):
            total.add(frames[0], shares[index])
            if exaggerated:
                total.exaggerate(frames[-1], weights[index] - shares[index])
            cover += np.float32(shares[index]) * frames[-1][..., 3]
        matte = cover.astype(np.uint8)
        picture = total.pixels(matte if exaggerated else None)
        if background == "transparent" or np.array_equal(picture[..., 3], matte):
            matte = picture[..., 3].copy()
        if own:
            return without_opaque_alpha(picture), matte
        return picture if background == "transparent" else flatten(picture, background), matte

    def _checked(self, shape: ArrayLike | None, appearance: ArrayLike | None) -> list[Floats]:
        both = shape, shape if appearance is None else appearance
        return [checked_weights(weights, len(self._order)) for weights in both]

    def _blend(self, shape: Floats, appearance: Floats, background: str) -> Segmentation:
        points = self._shape(shape)
        image, matte = self._drawn(points, appearance, background, outlined=True)
        marks = points[self._grid.count :]
        return outlined(image, matte, marks if len(marks) else None, *self._like)

    def blend(
        self, shape: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Segmentation:
        """A blend as an object, with its outline and landmarks."""
        shape, appearance = self._checked(shape, appearance)
        return self._blend(shape, appearance, self.settings.background)

    def picture(
        self, shape: ArrayLike | None = None, appearance: ArrayLike | None = None
    ) -> Pixels:
        """A blend's image alone, which is quicker."""
        shape, appearance = self._checked(shape, appearance)
        return self._drawn(self._shape(shape), appearance, self.settings.background, False)[0]
