"""How well the parts of a pair met, and what to do if they did not."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats, Mask, Points
from cac.correspondence.doubling import doubling
from cac.correspondence.result import Correspondence
from cac.correspondence.rings import pose_of
from cac.correspondence.stance import CLOSE_KINSHIP, TRUSTED

# Each of these is where the confidence is 1, 0.5 and 0.
_DOUBLED = (-0.3, -0.03, 0.3)
_DOUBLED_DESPITE_PARTS = (-0.1, 0.25, 0.6)  # what shows twice is then often only texture
_PARTS_ASTRAY = (0.0, 0.25, 0.6)  # their share
_LANDMARKS_MISSED = (0.0, 0.02, 0.06)  # the mean miss, in radii of the object
_ASTRAY = 0.12  # in radii of the object
# Ramps from objects that need not meet to those that must.
_AGREEMENT, _AGREEMENT_DESPITE_PARTS = (0.44, 0.5), (0.56, 0.64)
_LIKENESS = (0.7, 1.0)


class Verdict(NamedTuple):
    """A pair's confidence, 0..1, with the likeliest fault and its remedy."""

    confidence: float
    fault: str


FACING_APART = Verdict(
    0.0,
    "The objects face opposite ways, and the cage method cannot turn one round. Use the mesh "
    "method, or 'equalise: [facing]'.",
)


def _met(fault: float, limits: tuple[float, float, float], expected: float = 1.0) -> float:
    return float(1 - expected * np.interp(fault, limits, (0, 0.5, 1)))


def _by_pictures(match: Correspondence, halfway: tuple[Floats, Mask]) -> Verdict:
    gain, agreement = doubling(*halfway)
    seen = "Features that both objects have show twice halfway."
    remedy = "Check both outlines, or pin those features together."
    if match.likeness >= TRUSTED:
        expected = np.interp(agreement, _AGREEMENT_DESPITE_PARTS, (0, 1))
        return Verdict(_met(gain, _DOUBLED_DESPITE_PARTS, float(expected)), f"{seen} {remedy}")
    if not match.kinship:
        remedy += " If the backbone was not used, match with it: 'cac fetch' gets it."
    expected = np.interp(agreement, _AGREEMENT, (0, 1))
    return Verdict(_met(gain, _DOUBLED, float(expected)), f"{seen} {remedy}")


def judge(
    match: Correspondence, carry: Callable[[Points], Points], halfway: tuple[Floats, Mask]
) -> Verdict:
    """The worst finding on a morph that takes points of one image to the other by `carry`.

    `halfway` is what a `HalfwayView` shows of it. Unrelated objects have no parts that could miss.
    """
    radius = abs(pose_of([match.outlines[0].in_b]).axis)

    def misses(pairs: Floats) -> Floats:
        return np.linalg.norm(carry(pairs[:, 0]) - pairs[:, 1], axis=1) / radius

    findings = [Verdict(1.0, "")]
    # Only the closest kin have the same details. Without the backbone, any two objects may.
    if not match.kinship or match.kinship > CLOSE_KINSHIP[0]:
        findings.append(_by_pictures(match, halfway))
    if len(match.ties):
        share = np.average(misses(match.ties) > _ASTRAY, weights=match.tie_weights)
        met = _met(share, _PARTS_ASTRAY, float(np.interp(match.likeness, _LIKENESS, (0, 1))))
        fault = (
            f"{share:.0%} of the parts miss their partners, as when poses or views differ much. "
            "Check both outlines, pin the parts that matter, or use photos that are more alike."
        )
        findings.append(Verdict(met, fault))
    if len(match.landmarks):
        fault = "The landmarks do not meet. Check that both images have them in the same order."
        findings.append(Verdict(_met(misses(match.landmarks).mean(), _LANDMARKS_MISSED), fault))
    return min(findings)
