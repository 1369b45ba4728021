"""Two images on one canvas: which layers a frame is made of, for each choice of background."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Pixels, Size
from cac.imaging.colour import without_hidden_colours
from cac.morphing.layers.image_layers import NOTHING, Layers, has_alpha, in_colour
from cac.morphing.render.blending import Mixture
from cac.morphing.render.collar import NO_COLLAR
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import Side
from cac.morphing.render.textures import Texture, plain_texture
from cac.morphing.render.triangles import Triangles, set_up
from cac.settings.colours import to_rgb

# A collar that cannot stay with its object is gone this far from its own end of the morph.
COLLAR_LASTS = 0.15


class LayeredPair(NamedTuple):
    """All of a morph that does not depend on the match."""

    layers: tuple[Layers, Layers]
    size: Size

    def end(self, which: int, background: str, channels: int) -> Pixels:
        """The first (0) or the last (1) frame."""
        layers = self.layers[which]
        image = layers.source.image
        keeps_own = background == "blend" or (background == "first" and which == 0)
        as_given = keeps_own or (background == "transparent" and layers.is_cut_out)
        if as_given and layers.box == (0, 0, *self.size) and image.shape[1::-1] == self.size:
            image = without_hidden_colours(image)
            if image.shape[2:] == (channels,):
                return image.copy()
            frame = np.full((*image.shape[:2], channels), 255, np.uint8)
            frame[..., : 3 + has_alpha(image)] = in_colour(image)
            return frame
        side = self.side(which, background, which, 0.0)
        scene = FrameScene((side, side), identity(self.size), Mixture())
        return draw(scene, self.size, channels)

    def side(self, which: int, background: str, level: float, sharpness: float) -> Side:
        """One image's layers, in a frame that is `level` away from the first image."""
        layers = self.layers[which]
        behind: Texture
        if background in ("blend", "first"):
            scenery = layers if background == "blend" else self.layers[0]
            behind, solidity = scenery.parts.background, scenery.solidity
            collar = 1.0 if background == "blend" else 1 - level / COLLAR_LASTS
            if collar > 0 and (background == "blend" or which == 0):
                collar = collar if solidity == 255 else NO_COLLAR
                return Side(layers.parts.object, collar, behind, solidity, sharpness)
        elif background == "transparent":
            behind, solidity = NOTHING, 0
        else:
            behind, solidity = plain_texture(*to_rgb(background), 255), 255
        return Side(layers.cut_out, NO_COLLAR, behind, solidity, sharpness)


def identity(size: Size) -> Triangles:
    """One triangle that covers the canvas and moves nothing."""
    corners = np.array([[-1.0, -1.0], [3.0 * size[0], -1.0], [-1.0, 3.0 * size[1]]])
    triangle = np.array([[0, 1, 2]], np.int32)
    return set_up(triangle, corners, np.hstack([corners, corners]), np.zeros(1, np.int8))
