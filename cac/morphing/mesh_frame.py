"""One image drawn through a mesh of its own, as a blend draws each of its images."""

import numpy as np

from cac.arrays import Indices, Mask, Pixels, Points, Size
from cac.morphing.layers.image_layers import Layers
from cac.morphing.layers.layered_pair import LayeredPair
from cac.morphing.render.blending import Mixture
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import UNLIMITED
from cac.morphing.render.triangles import set_up


def mesh_frame(
    layers: Layers,
    triangles: Indices,
    ends: tuple[Points, Points],
    size: Size,
    background: str,
    runs_on: Mask,
) -> Pixels:
    """RGBA: the image, with the mesh's vertices moved on the canvas from `ends[0]` to `ends[1]`.

    The object is continued past each side (left, top, right, bottom) where it `runs_on`.
    """
    pair, (before, after) = LayeredPair((layers, layers), size), ends
    side = pair.side(0, background, 1.0, 1.0)
    side = side._replace(limits=tuple(np.where(runs_on, layers.limits, UNLIMITED).tolist()))
    mesh = set_up(triangles, after, np.hstack([before, before]), np.zeros(len(triangles), np.int8))
    return draw(FrameScene((side, side), mesh, Mixture()), size, 4)
