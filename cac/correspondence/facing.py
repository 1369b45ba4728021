"""Whether two objects face opposite ways."""

import math
from pathlib import Path

from cac.backbone.features import load_backbone
from cac.correspondence.field import NO_PAIRS
from cac.correspondence.pictures import is_plain
from cac.correspondence.rings import nested_rings
from cac.correspondence.rotation import upright_cost
from cac.correspondence.stance import HANDICAP, Stances
from cac.segmentation import mirroring
from cac.segmentation.result import Segmentation

_OUTLINE_HANDICAP = 1.3


def faces_opposite(a: Segmentation, b: Segmentation, backbone: str | Path = "auto") -> float:
    """Above 0 if `a` is clearly more like the mirror image of `b` than like `b`.

    It is the log of a ratio of scores, less a margin, so symmetric objects come out below 0.
    Objects of one kind are judged by their parts, and all others by their outlines.
    """
    model = None if is_plain(a) or is_plain(b) else load_backbone(backbone)
    if model and (stances := Stances(a, b, model, NO_PAIRS)).upright.likeness:
        if not stances.may_be_mirrored:
            return -math.log(HANDICAP)
        return math.log(stances.mirrored().score / stances.upright.score / HANDICAP)
    rings = nested_rings(a)
    straight, opposite = (
        upright_cost((rings, nested_rings(side))) for side in (b, mirroring.mirrored(b))
    )
    return math.log(straight / opposite / _OUTLINE_HANDICAP)
