"""Whether two objects face opposite ways."""

import math
from pathlib import Path

from cac.backbone.features import load_backbone
from cac.correspondence.field import NO_PAIRS
from cac.correspondence.guide import shared_landmarks, stance_of_landmarks
from cac.correspondence.pictures import is_plain
from cac.correspondence.rings import nested_rings
from cac.correspondence.rotation import upright_cost
from cac.correspondence.stance import Stances
from cac.segmentation import mirroring
from cac.segmentation.result import Segmentation

_OUTLINE_HANDICAP = 1.2


def faces_opposite(a: Segmentation, b: Segmentation, backbone: str | Path = "auto") -> float:
    """Above 0 if `a` is clearly more like the mirror image of `b` than like `b`.

    It is the log of a ratio of scores, less a margin, so symmetric objects come out below 0.
    Landmarks decide if both have them, then the parts of objects of one kind, then the outlines.
    """
    if len(landmarks := shared_landmarks(a, b)) > 2:
        return 1.0 if stance_of_landmarks(landmarks)[1] else -1.0
    model = None if is_plain(a) or is_plain(b) else load_backbone(backbone)
    if model and (stances := Stances(a, b, model, NO_PAIRS)).upright.likeness:
        if not stances.may_be_mirrored:
            return -1.0
        return math.log(stances.mirrored().score / stances.upright.score)
    rings = nested_rings(a)
    straight, opposite = (
        upright_cost((rings, nested_rings(side))) for side in (b, mirroring.mirrored(b))
    )
    return math.log(straight / opposite / _OUTLINE_HANDICAP)
