"""The rasteriser and the sampler against slow references."""

import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial import Delaunay

from cac.morphing.layers.image_layers import NOTHING
from cac.morphing.render.blending import Mixture
from cac.morphing.render.collar import NO_COLLAR
from cac.morphing.render.frames import FrameScene, draw
from cac.morphing.render.painting import Side
from cac.morphing.render.raster import draw_maps
from cac.morphing.render.textures import copy_in, new_texture
from cac.morphing.render.triangles import set_up

SIZE = 101, 70
CORNERS = np.array([[-9.0, -9], [120, -9], [120, 90], [-9, 90]])


def triangles_of(points, sources):
    corners = Delaunay(points).simplices.astype(np.int32)
    return set_up(corners, points, sources, np.zeros(len(corners), np.int8))


@pytest.mark.parametrize("jitter", [0, 1e-13, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_every_pixel_gets_its_triangles_map(seed, jitter):
    """Corners on pixel centres, or a hair off them, are where gaps would open."""
    random = np.random.default_rng(seed)
    inner = np.unique(random.integers(0, 70, (400, 2)), axis=0)
    points = np.vstack([CORNERS, inner + random.uniform(-jitter, jitter, inner.shape)])
    sources = np.hstack([points, points]) + random.uniform(-1, 1, (len(points), 4))
    found = np.dstack(draw_maps(triangles_of(points, sources), SIZE))
    wanted = LinearNDInterpolator(points, sources)(np.indices(SIZE).T)
    assert np.abs(found - wanted).max() < 2e-3


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    "size", [(1, 1), (5, 17), (16, 16), (21, 3), (22, 33), (48, 31), (101, 70)]
)
def test_any_size_shows_only_what_triangles_cover(size, channels):
    image = np.random.default_rng(0).integers(0, 256, (70, 101, 4), np.uint8)
    texture = new_texture((0, 0, *SIZE))
    copy_in(texture, image, np.full((70, 101), 255, np.uint8), (0, 0), True)
    side = Side(texture, NO_COLLAR, NOTHING, 0, 0.0, (0.0, 0.0, 100.0, 69.0))
    points = np.array([[-0.5, -0.5], [61, -0.5], [-0.5, 61]])
    scene = FrameScene((side, side), triangles_of(points, np.tile(points, 2)), Mixture(0.5))
    image[..., 3] = 255
    image[np.indices((70, 101)).sum(axis=0) > 60] = 0
    assert np.array_equal(draw(scene, size, channels), image[: size[1], : size[0], :channels])


def catmull_rom(plane, where):
    def weights(distance):
        d = np.abs(distance)
        return np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2)

    x, y = np.floor(where).astype(int)
    return sum(
        plane[y + j, x + i] * weights(where[0] - x - i) * weights(where[1] - y - j)
        for i in range(-1, 3)
        for j in range(-1, 3)
    )


def bilinear(plane, where):
    return map_coordinates(plane, where[::-1], float, order=1)


@pytest.mark.parametrize(("sharpness", "reference"), [(0.0, bilinear), (1.0, catmull_rom)])
@pytest.mark.parametrize("matrix", [[[0.8, 0.5], [-0.5, 0.8]], [[1.01, 0.01], [0, 1]]])
def test_reads_between_pixels(matrix, sharpness, reference):
    image = np.random.default_rng(0).integers(40, 215, (160, 160, 3), np.uint8)
    texture = new_texture((0, 0, 160, 160))
    copy_in(texture, image, np.full((160, 160), 255, np.uint8), (0, 0), True)
    matrix, shift = np.array(matrix), (50.3, 10.6)
    sources = np.tile(CORNERS @ matrix + shift, 2)
    side = Side(texture, NO_COLLAR, NOTHING, 0, sharpness)
    frame = draw(FrameScene((side, side), triangles_of(CORNERS, sources), Mixture()), SIZE, 3)
    where = np.moveaxis(np.indices(SIZE).T @ matrix + shift, 2, 0)
    wanted = np.dstack([reference(plane, where) for plane in np.moveaxis(image, 2, 0)])
    assert np.abs(frame - wanted.clip(0, 255)).max() < 0.52
