"""Drawn scans of leaves and photos of otoliths, for the tests and the manual's pictures."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from cac.geometry.gaussian import smoothed

PAPER, DPI = (236, 234, 228), 100
_FINE = 3
_OTOLITH = [
    *[(-1, -0.12), (-0.86, -0.3), (-0.4, -0.42), (0.2, -0.47), (0.7, -0.38), (0.98, -0.1)],
    *[(0.9, 0.1), (0.93, 0.28), (0.6, 0.47), (0, 0.53), (-0.42, 0.42), (-0.2, 0.1), (-0.8, 0.04)],
]
_POPULATIONS = {"north": (0, 0), "south": (0.22, 0), "west": (0, 0.16)}  # notch and depth


def _xy(plane):
    return np.column_stack([plane.real, plane.imag]).ravel().tolist()


def draw_leaf(pen, centre, degrees, length, random):
    """A leaf with two like ends, whose veins run towards its tip. Returns the tip and the area."""
    along, (wide, belly) = np.linspace(-1, 1, 120), random.uniform((0.3, -0.1), (0.38, 0.1))
    half = wide * np.cos(along * np.pi / 2) ** 1.15 * (1 + belly * along) + 0.012
    turn = np.exp(1j * np.radians(degrees - 90)) * length / 2

    def placed(plane):
        return (np.asarray(plane) * turn + complex(*centre) + 0.5 + 0.5j) * _FINE

    green = tuple(np.add((52, 98, 46), random.integers(-10, 10, 3)).tolist())
    pen.polygon(_xy(placed(np.append(along + 1j * half, (along - 1j * half)[::-1]))), green)
    for start in range(6, 96, 9):
        for side in (1j, -1j):
            end = along[start + 16] + 0.85 * side * half[start + 16]
            pen.line(_xy(placed([along[start], end])), (120, 150, 84), _FINE * 2)
    pen.line(_xy(placed([-0.97, 0.9])), (132, 150, 88), _FINE * 2)
    return np.add(centre, (turn.real, turn.imag)), 2 * np.trapezoid(half, along) * abs(turn) ** 2


def scan(angles, seed=0, length=260):
    """Leaves in a row on paper, with a ruler and dust; and each one's tip and area."""
    random, width = np.random.default_rng(seed), (length + 30) * len(angles) + 40
    picture = Image.new("RGB", (width * _FINE, (length + 130) * _FINE), PAPER)
    pen = ImageDraw.Draw(picture)
    centres = [((length + 30) * (i + 0.5) + 20, length / 2 + 30) for i in range(len(angles))]
    sizes = length * random.uniform(0.8, 1, len(angles))
    truth = [draw_leaf(pen, *leaf, random) for leaf in zip(centres, angles, sizes, strict=True)]
    top = (length + 80) * _FINE
    pen.rectangle([40 * _FINE, top, 240 * _FINE, top + 22 * _FINE], (214, 186, 96))
    for tick in range(44, 240, 8):
        pen.line([tick * _FINE, top, tick * _FINE, top + 10 * _FINE], (30, 30, 30), _FINE)
    for speck in random.uniform((8, 8), (width - 8, length + 120), (14, 2)):
        pen.circle((speck * _FINE).tolist(), _FINE, (90, 84, 70))
    noisy = np.asarray(picture.reduce(_FINE)) + random.normal(0, 2, (length + 130, width, 1))
    return noisy.clip(0, 255).astype(np.uint8), truth


def otolith(population, random, side=240):
    """A pale stone on black, with a notch whose depth goes with its population."""
    corners = np.array(_OTOLITH) + random.normal(0, 0.022, (len(_OTOLITH), 2))
    notch, depth = _POPULATIONS[population]
    corners[11, 0] += notch + random.normal(0, 0.035)
    corners[:, 1] *= 1 + depth
    steps = np.arange(260) / 20
    ring = np.transpose([np.interp(steps, range(13), axis, period=13) for axis in corners.T])
    plane = smoothed(ring, 5) @ [1, 1j] * np.exp(random.normal(0, 0.07) * 1j)
    picture = Image.new("L", (side * _FINE, side * _FINE * 3 // 4))
    placed = (plane * random.uniform(0.34, 0.42) + 0.5 + 0.36j) * side * _FINE
    ImageDraw.Draw(picture).polygon(_xy(placed), 255)
    cover = np.asarray(picture.reduce(_FINE)) / 255
    rings = 12 * np.sin(ndimage.distance_transform_edt(cover > 0.5) / 1.2)
    return (cover * (196 + rings) + random.uniform(6, 10, cover.shape)).astype(np.uint8)


def write_leaves(folder: Path, scans=((0, 190, 35), (170, 10), (-20,))):
    """Scans at `DPI`. Returns each leaf's tip and area in pixels, by name."""
    folder.mkdir(parents=True)
    truth = {}
    for number, angles in enumerate(scans, 1):
        image, leaves = scan(angles, seed=number)
        Image.fromarray(image).save(folder / f"scan{number}.png", dpi=(DPI, DPI))
        for index, leaf in enumerate(leaves, 1):
            truth[f"scan{number}" + f"-{index}" * (len(leaves) > 1)] = leaf
    return truth


def write_otoliths(folder: Path, count=12):
    """A subfolder for each population, and a table as shapeR keeps it."""
    random, rows = np.random.default_rng(0), [("pop", "sex", "picname", "cal")]
    for population in _POPULATIONS:
        (folder / population).mkdir(parents=True)
        for number in range(count):
            name = f"{population[0]}{number + 1}"
            picture = Image.fromarray(otolith(population, random))
            picture.save(folder / population / f"{name}.png", dpi=(72, 72))
            rows.append((population, "FM"[number % 2], name, 40))
    with (folder / "FISH.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
