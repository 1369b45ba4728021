"""One image on the canvas, as the layers that frames are drawn from."""

from weakref import WeakValueDictionary

import numpy as np

from cac.arrays import Box, Floats, Mask, Pixels, Size
from cac.geometry.regions import bounding_box
from cac.imaging.colour import without_hidden_colours
from cac.imaging.planes import BICUBIC, stretched
from cac.imaging.resize import resize
from cac.lazy import once
from cac.morphing.canvas import Placement
from cac.morphing.layers.fringe import without_fringe
from cac.morphing.layers.splitting import Parts, split
from cac.morphing.render.painting import UNLIMITED
from cac.morphing.render.textures import Texture, copy_in, new_texture, plain_texture
from cac.segmentation.result import Segmentation

NOTHING = plain_texture(0, 0, 0, 0)
_RIM_SHARE = 0.004  # of the object's size: how far inside its edge the old background may show


def has_alpha(image: Pixels) -> bool:
    """Whether the image has an alpha channel."""
    return image.ndim == 3 and image.shape[2] in (2, 4)


def in_colour(image: Pixels) -> Pixels:
    """An RGB or RGBA image from one that may be grey."""
    planes = np.atleast_3d(image)
    return planes[..., [0, 0, 0, 1][: planes.shape[2] + 2]] if planes.shape[2] < 3 else planes


class Layers:
    """The layers of one image. They depend on nothing but it and the canvas."""

    def __init__(self, source: Segmentation, placement: Placement, size: Size) -> None:
        self.source, self.placement, self.box = source, placement, placement.box
        x0, y0, x1, y1 = self.box
        self._extent: Box = min(x0, 0), min(y0, 0), max(x1, size[0]), max(y1, size[1])
        edges, unpadded = (x0, y0, x1 - 1, y1 - 1), np.equal(self.box, self._extent)
        self.limits = tuple(np.where(unpadded, edges, UNLIMITED).tolist())
        """The `Side.limits` that continue an object past the frame, where no padding shows that."""

    @once
    def is_cut_out(self) -> bool:
        """Whether the image shows nothing but its object."""
        image = self.source.image
        return has_alpha(image) and np.array_equal(image[..., -1], self.source.matte)

    @once
    def placed(self) -> tuple[Pixels, Pixels]:
        """The image and its matte at the size of their box. An opaque photo is RGB."""
        size = self.box[2] - self.box[0], self.box[3] - self.box[1]
        image = in_colour(without_hidden_colours(self.source.image))
        if has_alpha(image) and not self.is_cut_out and image[..., 3].min() == 255:
            image = image[..., :3]
        image = stretched(image, size, BICUBIC)
        return image, image[..., 3] if self.is_cut_out else resize(self.source.matte, size)

    @once
    def cut_out(self) -> Texture:
        """The object alone, with no trace of its background."""
        image, matte = self.placed
        if not matte.any():  # scaled down to nothing
            return new_texture((0, 0, 1, 1))
        x0, y0, x1, y1 = bounding_box(matte)
        rim = max(1, round(_RIM_SHARE * np.sqrt((x1 - x0) * (y1 - y0))))
        x0, y0, x1, y1 = bounding_box(matte, 4 * rim)
        image, matte = image[y0:y1, x0:x1], matte[y0:y1, x0:x1]
        if not self.is_cut_out:
            alpha = image[..., 3] if has_alpha(image) else np.uint8(255)
            matte = np.minimum(matte, alpha)
            image = without_fringe(image, matte, alpha - matte, rim)
        left, top = self.box[:2]
        texture = new_texture((left + x0, top + y0, left + x1, top + y1))
        copy_in(texture, image, matte, (left + x0, top + y0), True)
        return texture

    @once
    def parts(self) -> Parts:
        """An object and a background that add up to the image."""
        if self.is_cut_out:
            return Parts(self.cut_out, NOTHING)
        image, matte = self.placed
        return split(image, matte, self.box, self._extent)

    @property
    def solidity(self) -> int:
        """The background's alpha: 0, or 255 behind a collared object, or -1 if it varies."""
        return 0 if self.is_cut_out else -1 if has_alpha(self.placed[0]) else 255

    def colours_at(self, points: Floats) -> tuple[Pixels, Mask]:
        """The colours nearest to canvas points (..., 2), and which of them are the object's."""
        image, matte = self.placed
        nearest = np.rint(points).astype(np.int64) - self.box[:2]
        held = nearest.clip(0, np.subtract(matte.shape[::-1], 1))
        x, y = held[..., 0], held[..., 1]
        return image[y, x, :3], (matte[y, x] >= 250) & (held == nearest).all(axis=-1)


_in_use: WeakValueDictionary[tuple[int, Placement, Size], Layers] = WeakValueDictionary()


def layers_of(source: Segmentation, placement: Placement, size: Size) -> Layers:
    """An image's layers, shared with any other morph that has it on the same canvas."""
    return _in_use.setdefault((id(source), placement, size), Layers(source, placement, size))
