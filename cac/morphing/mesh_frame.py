"""One image drawn through a mesh of its own, as a blend draws each of its images."""

import numpy as np

from cac.arrays import Indices, Pixels, Points, Size
from cac.morphing.layers.image_layers import NOTHING, Layers
from cac.morphing.layers.layered_pair import LayeredPair
from cac.morphing.layers.surround import plan_surround
from cac.morphing.render.blending import Mixture
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.triangles import set_up


def mesh_frame(
    layers: Layers,
    triangles: Indices,
    outline: Indices,
    ends: tuple[Points, Points],
    size: Size,
    background: str,
) -> Pixels:
    """RGBA: the image, with the mesh's vertices moved on the canvas from `ends[0]` to `ends[1]`.

    `outline` names the vertices round the object, which a 'blend' background follows.
    """
    pair, (before, after) = LayeredPair((layers, layers), size), ends
    side = pair.side(0, background, 1.0, 1.0)
    drift = pair.no_drift()
    if background == "blend":
        rings, boxes = (before[outline], after[outline]), (layers.box, layers.box)
        drift = plan_surround(rings, boxes, (side.background, NOTHING), size).drift(rings[1], size)
    mesh = set_up(triangles, after, np.hstack([before, before]), np.zeros(len(triangles), np.int8))
    return draw(FrameScene((side, side), mesh, drift, Mixture()), size, 4)
