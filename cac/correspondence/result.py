"""What matching returns. Points are in each image's own pixels, so no canvas is involved."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cac.arrays import Floats, Points
from cac.segmentation.mirroring import reflected


def second_reflected(pairs: Floats, width: int) -> Floats:
    """(K, 2, 2) pairs of points, with the second image, of this width, seen in a mirror."""
    return np.stack([pairs[:, 0], reflected(pairs[:, 1], width)], axis=1)


@dataclass(frozen=True, eq=False)
class OutlineMatch:
    """Two closed outlines whose points correspond one by one. Holes have negative area."""

    in_a: Points
    in_b: Points
    firmness: Floats
    """(N, 2): 1 where the warp must keep to the outline in a and in b, and 0 where it is free."""


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """Which point of one object goes to which point of the other."""

    shift: int
    """The cage shift nearest to the match: vertex 0 of a's cage goes to this vertex of b's."""
    cage_shift: int
    """The shift of `method="cage"`: the user's if there is one, else `shift` if the parts
    decided that, else the one that scores best."""
    scores: Floats
    """(N,): the turning distance between the cages for each shift. Lower is better."""
    rotation: float
    """How far the object turns, in radians, clockwise on screen."""
    outlines: tuple[OutlineMatch, ...]
    """The main outline, then the holes and parts that both objects have."""
    only_in_a: tuple[Points, ...]
    """Holes and parts that close on the way to b."""
    only_in_b: tuple[Points, ...]
    """Holes and parts that open on the way to b."""
    pins: Floats
    """(K, 2, 2): for each pin, its point in a and its point in b."""
    landmarks: Floats
    """(K, 2, 2): those that both objects have."""
    ties: Floats
    """(K, 2, 2): points that show the same part, such as an eye or a knee."""
    tie_weights: Floats
    """(K,): how far each can be trusted, 0..1."""
    likeness: float
    """0..1: how far parts and landmarks led the match. At 0 it is by outline alone."""
    kinship: float
    """0..1: how alike the backbone finds the objects; 0 only if it did not see them."""
    runs_on: bool
    """Whether both objects go on beyond their frames, so that their cut edges need not meet."""
    mirrored: bool = False
    """Whether the objects face opposite ways, so that the map from one to the other reflects."""

    def reflected(self, width: int) -> Self:
        """The match with the mirror image of the second image, which has this width."""
        return replace(
            self,
            outlines=tuple(replace(o, in_b=reflected(o.in_b, width)) for o in self.outlines),
            only_in_b=tuple(reflected(ring, width) for ring in self.only_in_b),
            pins=second_reflected(self.pins, width),
            landmarks=second_reflected(self.landmarks, width),
            ties=second_reflected(self.ties, width),
            mirrored=not self.mirrored,
        )

    def __repr__(self) -> str:
        return (
            f"Correspondence(shift {self.shift}, rotation {self.rotation:.2f}, "
            f"{len(self.outlines)} outlines, {len(self.pins)} pins)"
        )
