"""The later stages of a morph in miniature, so that a second process can compile them ahead.

They are over half of what a first morph compiles. Those that it needs soonest come first, and
small ones last, so that the two processes finish together.
"""

import numpy as np

from cac.correspondence.interior import interior_flow
from cac.io.encoders.yuv import fill_planes
from cac.morphing.layers.layered_pair import identity
from cac.morphing.mesh.delaunay import Triangulation
from cac.morphing.mesh.solver import safe_shares
from cac.morphing.render.blending import Mixture, mixed_levels
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import Side
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.textures import new_texture
from cac.segmentation.segment import segment

_SIDE = 64


def rehearse() -> None:
    """Outline a square, convert it for video, mesh a point, draw, align, mix and unfold."""
    size, box = (_SIDE, _SIDE), (0, 0, _SIDE, _SIDE)
    matte = np.pad(np.full((_SIDE // 2,) * 2, 255, np.uint8), _SIDE // 4)
    image = np.dstack([matte] * 3)
    segment(image, mask=matte > 0)
    fill_planes(image, (0, 0, 0), [np.empty((_SIDE // n,) * 2, np.uint8) for n in (1, 2, 2)])
    mesh = Triangulation(1.0)
    mesh.insert(np.array([0.1 + 0.2j]))
    triangles, side = identity(size), Side(new_texture(box), 1.0, new_texture(box), 255, 0.0)
    draw(FrameScene((side, side), triangles, Mixture()), size, 3)
    draw_maps(triangles, size)
    pictures = np.random.default_rng(0).uniform(0, 255, (2, 3, *size)).astype(np.float32)
    interior_flow(pictures, matte > 0)
    mixed_levels(matte, matte, 0.5)
    safe_shares(mesh.points[None], 0 * mesh.points[None], mesh.triangles, 0.5)
