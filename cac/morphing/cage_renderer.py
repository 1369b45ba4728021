"""The paper's morph: equations 14-16, literally."""

import numpy as np

from cac.arrays import Array, Pixels, Points
from cac.geometry.cages import fitting_matrix
from cac.geometry.coordinates import deform
from cac.kernels.lanes import WIDTH, whole_lanes
from cac.lazy import once
from cac.morphing.cage import cage_maps
from cac.morphing.layers.image_layers import NOTHING
from cac.morphing.layers.layered_pair import LayeredPair, identity
from cac.morphing.render.blending import Mixture
from cac.morphing.render.collar import NO_COLLAR
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import Side
from cac.morphing.render.raster import BAND
from cac.morphing.render.textures import copy_in, new_texture, repeat_edges
from cac.morphing.renderer import Shape
from cac.segmentation.result import Segmentation
from cac.threads import parallel_ranges

_STIFFNESS = 0.002  # of a cage that is fitted again


def cage_like(a: Segmentation, b: Segmentation) -> Points:
    """The cage of `a`, fitted to its contour again if `b` has another number of vertices."""
    if len(a.cage) == len(b.cage):
        return a.cage
    fitting = fitting_matrix(len(b.cage), b.cage_ratio, _STIFFNESS)
    count = fitting.shape[1]
    return np.einsum("nm,mc->nc", fitting, a.contour[np.arange(count) * len(a.contour) // count])


class CageRenderer:
    """Every pixel follows its mean value coordinates in the intermediate cage."""

    def __init__(self, pair: LayeredPair, cages: tuple[Points, Points]) -> None:
        """`cages` have matching vertices, each in its own image's pixels."""
        self._pair, self._layers, self._size = pair, pair.layers, pair.size
        self._cages = np.hstack(cages)
        self._placed = np.hstack(
            [
                image.placement.to_canvas(cage)
                for image, cage in zip(self._layers, cages, strict=True)
            ]
        )

    def cage(self, shape: Shape) -> Points:
        """The intermediate cage of equation 14, whose weight w is 1 - t."""
        return shape.posed((1 - shape.t) * self._placed[:, :2] + shape.t * self._placed[:, 2:])

    def outlines(self, shape: Shape) -> list[Points]:
        return [deform(self._layers[0].source.contour, self._cages[:, :2], self.cage(shape))]

    def maps(self, shape: Shape) -> tuple[Array, Array]:
        (width, height), cage = self._size, self.cage(shape)
        maps = np.empty((2, height, width, 2), np.float32)

        def fill(start: int, stop: int) -> None:
            band = cage_maps(cage, self._cages, width, start, stop)
            for plane in range(4):
                maps[plane // 2, start:stop, :, plane % 2] = band[:, plane]

        parallel_ranges(fill, height, BAND)
        return maps[0], maps[1]

    @once
    def _whole_images(self) -> tuple[Side, Side]:
        sides = []
        for which in range(2):
            image, texture = self._pair.end(which, "blend", 4), new_texture((0, 0, *self._size))
            copy_in(texture, image, image[..., 3], (0, 0), True)
            repeat_edges(texture, self._size[0])
            sides.append(Side(texture, NO_COLLAR, NOTHING, 0, 0.0))
        return sides[0], sides[1]

    def frame(self, shape: Shape, appearance: float, background: str, channels: int) -> Pixels:
        cage, width = self.cage(shape), whole_lanes(self._size[0])
        last = np.array(self._size * 2, np.float32)[:, None] - 1

        def band_maps(top: int) -> Array:
            maps = cage_maps(cage, self._placed, width, top, top + BAND)
            if background == "blend":  # past its border, an image repeats its edge
                maps.clip(0, last, out=maps)
            return np.ascontiguousarray(maps.reshape(BAND, 4, -1, WIDTH).transpose(2, 0, 1, 3))

        if background == "blend":
            sides = self._whole_images
        else:
            level = max(abs(shape.t), abs(appearance))
            sides = (
                self._pair.side(0, background, level, 0.0),
                self._pair.side(1, background, level, 0.0),
            )
        share = min(max(appearance, 0.0), 1.0)
        mixture = Mixture(share, excess=appearance - share)
        scene = FrameScene(sides, identity(self._size), mixture)
        return draw(scene, self._size, channels, band_maps)
