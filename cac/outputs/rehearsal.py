"""The later stages of a morph in miniature, so that a second process can compile them ahead.

They are about half of what a first morph compiles, and come in the order in which it needs them.
"""

import numpy as np

from cac.io.encoders.yuv import fill_planes
from cac.morphing.layers.layered_pair import identity
from cac.morphing.layers.splitting import split
from cac.morphing.mesh.delaunay import Triangulation
from cac.morphing.render.blending import Mixture
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import Side
from cac.morphing.render.raster import draw_maps

_SIDE = 64


def rehearse() -> None:
    """Convert a square for video, mesh a point, split the square from its ground and draw it."""
    size, box = (_SIDE, _SIDE), (0, 0, _SIDE, _SIDE)
    matte = np.pad(np.full((_SIDE // 2,) * 2, 255, np.uint8), _SIDE // 4)
    image = np.dstack([matte] * 3)
    fill_planes(image, (0, 0, 0), [np.empty((_SIDE // n,) * 2, np.uint8) for n in (1, 2, 2)])
    Triangulation(1.0).insert(np.array([0.1 + 0.2j]))
    triangles = identity(size)
    draw_maps(triangles, size)
    parts = split(image, matte, box, box)
    side = Side(parts.object, 1.0, parts.background, 255, 0.0)
    draw(FrameScene((side, side), triangles, Mixture()), size, 3)
