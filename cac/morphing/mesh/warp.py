"""The moving mesh of a morph: built once for a pair, then placed at any time `t`."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from cac.arrays import Array, Indices, Points, Size
from cac.correspondence.field import as_pairs
from cac.correspondence.result import Correspondence
from cac.correspondence.rings import Pose, pose_of
from cac.geometry.complex_plane import as_complex, as_real
from cac.lazy import once
from cac.morphing.canvas import Placement
from cac.morphing.mesh.building import build_mesh
from cac.morphing.mesh.locating import barycentric
from cac.morphing.mesh.paths import ShapePath, arch, detour, pose_at, width_at
from cac.morphing.mesh.refining import moved_ends
from cac.segmentation.result import Segmentation

_SKIRT_REACH = 8.0  # in diagonals of the canvas
_PIN_TOLERANCE = 0.5  # pixels


class MissedPinsWarning(UserWarning):
    """Some pins cannot be met without a fold."""


class Mesh(NamedTuple):
    """The mesh at one time. Only `points` depends on the time."""

    triangles: Indices
    """(T, 3), with positive area until the object turns round. The surround comes first."""
    points: Points
    """(V, 2) on the canvas, which they cover and reach far beyond."""
    in_a: Points
    """(V, 2): where each vertex reads the first image, in that image's pixels."""
    in_b: Points
    only: Array
    """(T,): 1 or 2 where a hole or part is drawn from the first or second image alone, else 0."""


@dataclass(eq=False)
class Warp:
    """A one-to-one map between two images, and the way from one to the other."""

    shape: ShapePath
    outline_shape: ShapePath
    """The shape before any `realigned`, whose outlines are those of the masks."""
    poses: tuple[Pose, Pose]
    """Of each object in its image."""
    rotation: float
    places: tuple[Placement, Placement]
    size: Size
    likeness: float = 0.0
    """0..1: how far the objects were matched by their contents, and not by outline alone."""
    runs_on: bool = False
    """Whether both objects go on beyond their frames, so that the mesh reads there too."""
    mirrored: bool = False
    """Whether the object turns round. The second pose is then that of the image with x negated."""

    def carry(self, points: Points) -> Points:
        """Where (..., 2) points of the first image lie in the second. NaN stays NaN."""
        mesh, flat = self._fixed, as_complex(np.asarray(points, float)).ravel()
        owners, shares = barycentric(flat, as_complex(mesh.in_a), mesh.triangles)
        corners = as_complex(mesh.in_b).take(mesh.triangles.take(owners, axis=0))
        return as_real(np.einsum("nk,nk->n", corners, shares)).reshape(np.shape(points))

    def mesh(self, t: float) -> Mesh:
        """The mesh at time `t`: on the first image at 0, and on the second at 1."""
        points = self._on_canvas(np.append(self.shape.at(t), self._skirt), t)
        return self._fixed._replace(points=points)

    def outlines(self, t: float) -> list[Points]:
        """The outlines on the canvas at time `t`, the main one first."""
        points = self.outline_shape.at(t)
        return [self._on_canvas(points[ring], t) for ring in self.outline_vertices]

    @property
    def outline_vertices(self) -> list[Indices]:
        """The mesh's vertices along each outline."""
        return self.shape.mesh.rings

    def missed(self, pins: Array) -> str:
        """What to tell the user if some of the (K, 2, 2) pins that it was built for are not met."""
        vertices = self.shape.mesh.pins[: len(pins)]
        reached = np.stack([self._fixed.in_a[vertices], self._fixed.in_b[vertices]], axis=1)
        misses = np.linalg.norm(reached - pins, axis=2).max(axis=1)
        if not (numbers := ", ".join(map(str, np.flatnonzero(misses > _PIN_TOLERANCE) + 1))):
            return ""
        return (
            f"These pins are missed by up to {misses.max():.1f} pixels, as meeting them would fold "
            f"the image: {numbers}. Move or remove pins that cross each other."
        )

    def placed(self, place_a: Placement, place_b: Placement, size: Size) -> Self:
        """The same warp on another canvas."""
        return replace(self, places=(place_a, place_b), size=size)

    def realigned(self, in_a: Points, in_b: Points) -> Self:
        """The same warp, with its vertices reading from these (V, 2) places instead.

        Both ends stay exact. Vertices go less far near a pin, near a hole or part that closes,
        and where the mesh would fold.
        """
        mesh = self.shape.mesh
        count = mesh.stages.shape[1]
        ends = self.poses[0].units(in_a[:count]), self.poses[1].units(in_b[:count] * self._flip)
        return replace(self, shape=ShapePath(moved_ends(mesh, *ends)))

    @property
    def _flip(self) -> tuple[int, int]:
        return -1 if self.mirrored else 1, 1

    def _on_canvas(self, shape: Array, t: float) -> Points:
        centre, axis = pose_at(self._canvas_poses, self.rotation, t)
        # A placement rounds its box to whole pixels, so it scales x and y not quite alike.
        stretch = self._stretches[0] + min(max(t, 0), 1) * (self._stretches[1] - self._stretches[0])
        turned, centre = shape * axis, centre + arch(t) * self._detour
        across = stretch.real * (width_at(t) if self.mirrored else 1)
        return np.column_stack(
            [across * turned.real + centre.real, stretch.imag * turned.imag + centre.imag]
        )

    @once
    def _canvas_poses(self) -> tuple[Pose, Pose]:
        first, second = (
            Pose(complex(*place.to_canvas(as_real(np.array(centre)) * flip)), place.scale * axis)
            for (centre, axis), place, flip in zip(
                self.poses, self.places, ((1, 1), self._flip), strict=True
            )
        )
        return first, second

    @once
    def _stretches(self) -> list[complex]:
        return [
            complex(*(place.to_canvas((1, 1)) - place.to_canvas((0, 0)))) / place.scale
            for place in self.places
        ]

    @once
    def _detour(self) -> complex:
        if not self.rotation:
            return 0j
        poses = {t: pose_at(self._canvas_poses, self.rotation, t) for t in (0.25, 0.5, 0.75)}
        main = self.outline_vertices[0]
        outlines = {t: as_complex(poses[t].pixels(self.outline_shape.at(t)[main])) for t in poses}
        return detour(outlines, abs(poses[0.5].axis), self.size)

    @once
    def _skirt(self) -> Array:
        """Four far corners, so that the canvas is covered however small the object is."""
        corners = self.shape.mesh.stages[1, :4]
        smallest = min(abs(pose.axis) for pose in self._canvas_poses)
        return corners * max(2, _SKIRT_REACH * np.hypot(*self.size) / smallest / corners[2].real)

    @once
    def _fixed(self) -> Mesh:
        mesh = self.shape.mesh
        corner, side, far = mesh.border[::2], mesh.border[1::2], mesh.stages.shape[1] + np.arange(4)
        next_corner, next_far = np.roll(corner, -1), np.roll(far, -1)
        fans = (corner, far, side), (side, far, next_far), (side, next_far, next_corner)
        skirt = np.vstack([np.column_stack(fan) for fan in fans])
        in_a, in_b = (
            pose.pixels(np.append(stage, self._skirt))
            for pose, stage in zip(self.poses, mesh.stages[::2], strict=True)
        )
        triangles = np.vstack([skirt, mesh.triangles]).astype(np.int32)
        return Mesh(triangles, in_a, in_a, in_b * self._flip, np.pad(mesh.only, (len(skirt), 0)))


def build_warp(
    a: Segmentation,
    b: Segmentation,
    correspondence: Correspondence,
    place_a: Placement,
    place_b: Placement,
    size: Size,
    coarseness: float = 1,
) -> Warp:
    """The warp that follows `correspondence`, with the images placed so on a canvas of `size`.

    For a quick sketch, its triangles may be `coarseness` times as long.
    """
    likeness, runs_on, mirrored = (
        correspondence.likeness,
        correspondence.runs_on,
        correspondence.mirrored,
    )
    pins = correspondence.pins
    if mirrored:
        correspondence = correspondence.reflected(1)
    poses = _poses(correspondence)
    mesh, outlined = build_mesh(correspondence, poses, coarseness)
    warp = Warp(
        ShapePath(mesh),
        ShapePath(outlined),
        poses,
        correspondence.rotation,
        (place_a, place_b),
        size,
        likeness,
        runs_on,
        mirrored,
    )
    if len(pins) and (missed := warp.missed(pins)):
        warnings.warn(missed, MissedPinsWarning, stacklevel=2)
    return warp


def _poses(match: Correspondence) -> tuple[Pose, Pose]:
    """Where each object is. One that a frame cuts is as large as its parts say, not its outline."""
    first = pose_of([*(ring.in_a for ring in match.outlines), *match.only_in_a])
    second = pose_of([*(ring.in_b for ring in match.outlines), *match.only_in_b], match.rotation)
    like = as_pairs(match.ties).weighted(match.tie_weights)
    like = like.joined(as_pairs(np.vstack([match.landmarks, match.pins])))
    if not match.runs_on or len(like.first) < 3:
        return first, second
    factor, offset = like.similarity()
    gap = (factor * first.centre + offset - second.centre) / 2
    growth = math.sqrt(abs(factor * first.axis / second.axis))
    return (
        Pose(first.centre - gap / factor, first.axis / growth),
        Pose(second.centre + gap, second.axis * growth),
    )
