"""Drawn portraits whose landmarks are known. The first two are the pupils."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.interpolate import CubicSpline

import cac

SKINS = np.array([(243, 205, 178), (120, 78, 54)])
HAIRS = [(60, 40, 30), (190, 140, 60), (28, 26, 30), (140, 66, 36), (96, 70, 48)]
IRISES = [(70, 110, 160), (90, 60, 30), (80, 120, 80)]
ZOOM = 3


def smooth(points):
    closed = np.append(points, points[0])
    curve = CubicSpline(np.arange(len(closed)), closed, bc_type="periodic")
    return curve(np.linspace(0, len(points), 120))


def both(points):
    """The right half of a closed outline, from top to bottom, with its mirror image."""
    return np.append(points, -np.conj(points[-2:0:-1]))


def portrait(number, side=256, tilt=5):
    """An RGB picture, its mask and its landmarks."""
    random = np.random.default_rng(number)

    def about(value, spread):
        return value + spread * random.uniform(-1, 1)

    wide, chin, jaw = about(0.66, 0.06), about(0.95, 0.07), about(0.5, 0.07)
    eye, eye_y, opening = about(0.28, 0.04), about(-0.08, 0.04), about(0.055, 0.012)
    nose, mouth, lips = about(0.29, 0.04), about(0.55, 0.04), about(0.22, 0.05)
    brow, fringe, mane = about(0.17, 0.04), about(0.58, 0.08), about(1.1, 0.08)
    skin = SKINS[0] + random.uniform() * (SKINS[1] - SKINS[0])
    hair, iris = HAIRS[number % 5], IRISES[number % 3]
    axis = about(0.34, 0.03) * side * np.exp(1j * np.radians(about(0, tilt)))
    centre = side * complex(about(0.5, 0.04), about(0.53, 0.03))
    picture = Image.new("RGBA", (ZOOM * side,) * 2)
    pen = ImageDraw.Draw(picture)

    def fill(points, colour):
        at = (centre + axis * smooth(np.array(points)) + 0.5 + 0.5j) * ZOOM
        pen.polygon(at.view(float).tolist(), tuple(np.rint(colour).astype(int).tolist()))
        return list(points)

    def disc(at, radius, colour, tall=1):
        turn = np.exp(2j * np.pi * np.arange(8) / 8)
        fill(at + radius * (turn.real + 1j * tall * turn.imag), colour)

    top = [-mane * 1j, 0.55 - 0.87j * mane, wide + 0.11 - 0.35j, wide + 0.02 + 0.1j, 0.3j]
    fill(both(np.array(top)), hair)
    for way in (-1, 1):
        disc(way * (wide + 0.02) + 0.1j, 0.09, 0.88 * skin, 1.9)
    half = [-fringe * 1j - 0.08j, 0.45 - fringe * 1j, wide - 0.1j, wide - 0.04 + 0.3j]
    marks = fill(both(np.array([*half, jaw - 0.04 + 0.68j, chin * 1j])), skin)
    pupils = [way * eye + 1j * eye_y for way in (-1, 1)]
    for way, pupil in zip((-1, 1), pupils, strict=True):
        lid = pupil + np.array([-0.13, -1j * opening, 0.13, 0.9j * opening])
        fill(pupil + (lid - pupil) * 1.14 - 0.008j, 0.35 * skin)
        marks += fill(lid, (245, 243, 238))
        disc(pupil, 0.9 * opening, iris)
        disc(pupil, 0.42 * opening, (15, 15, 18))
        arch = np.array([-0.14 + 0.02j, -0.035j, 0.17 + 0.035j, 0.012j])
        marks += fill(pupil - brow * 1j + way * arch.real + 1j * arch.imag, hair)[:3]
    tip = both(np.array([-0.27j, 0.045 - 0.13j, 0.11, 0.045j])) + nose * 1j
    marks += fill(tip, 0.9 * skin)[2:5]
    for way in (-1, 1):
        disc(way * 0.055 + 1j * nose, 0.028, 0.45 * skin, 0.6)
    outline = both(np.array([-0.04j, 0.07 - 0.055j, lips, 0.085j])) + mouth * 1j
    marks += fill(outline, skin * (0.86, 0.56, 0.6))
    disc(mouth * 1j, lips * 0.95, skin * (0.45, 0.25, 0.27), 0.05)

    drawn = np.array(picture.reduce(ZOOM)).astype(float)
    cover = drawn[..., 3:] / 255
    light = 0.55 + 0.47 * ndimage.gaussian_filter(cover, (side / 14, side / 14, 0))
    grain = ndimage.gaussian_filter(random.normal(0, 5, cover.shape), (0.7, 0.7, 0))
    image = cover * (drawn[..., :3] * light + grain) + (1 - cover) * (214, 222, 230)
    points = (centre + axis * np.array(pupils + marks)).view(float).reshape(-1, 2)
    return np.rint(image.clip(0, 255)).astype(np.uint8), cover[..., 0] >= 0.5, points


def sitter(number, side=160, marked=True):
    """The segmentation of a portrait."""
    image, mask, points = portrait(number, side)
    return cac.segment(image, mask=mask, landmarks=points if marked else None)


def draw_portraits(folder, names, side=160, first=0):
    """Write a PNG for each name, and return their landmarks."""
    folder.mkdir(parents=True, exist_ok=True)
    truth = {}
    for number, name in enumerate(names, first):
        image, _, truth[name] = portrait(number, side)
        Image.fromarray(image).save(folder / f"{name}.png")
    return truth
