"""Drawn training shapes, so that shape models can be tried with no data."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from cac.arrays import Mask, Pixels

SIDE = 128
STRIDES = ("striding", "pushing off", "lifting", "passing", "reaching")
SPECIES = ("perch", "angelfish", "shark")
_FINE = 4  # shapes are drawn this much larger, then shrunk

Spot = tuple[float, float]


class _Figure:
    def __init__(self) -> None:
        self.picture = Image.new("L", (SIDE * _FINE, SIDE * _FINE))
        self.pen = ImageDraw.Draw(self.picture)

    def oval(self, centre: Spot, across: float, down: float) -> None:
        x, y = centre
        self.pen.ellipse([_FINE * v for v in (x - across, y - down, x + across, y + down)], 255)

    def polygon(self, *corners: Spot) -> None:
        self.pen.polygon([(_FINE * x, _FINE * y) for x, y in corners], 255)

    def limb(self, start: Spot, angle: float, length: float, radii: Spot) -> Spot:
        """Draw a tapered limb at `angle` forward of straight down, and return its end."""
        for share in np.linspace(0, 1, 24):
            reach, radius = share * length, radii[0] + share * (radii[1] - radii[0])
            end = (start[0] + reach * math.sin(angle), start[1] + reach * math.cos(angle))
            self.oval(end, radius, radius)
        return end

    def mask(self) -> Mask:
        return np.asarray(self.picture.reduce(_FINE)) >= 128


def ellipse(across: float, down: float) -> Mask:
    """A centred ellipse with these half-axes."""
    y, x = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2
    return (x / across) ** 2 + (y / down) ** 2 <= 1


def ellipses() -> tuple[Mask, list[str]]:
    """The paper's toy: two classes with one mean, that stretch sideways or up and down."""
    lengths = np.linspace(18, 46, 8)
    masks = [ellipse(length, 32) for length in lengths] + [ellipse(32, n) for n in lengths]
    return np.array(masks), ["horizontal"] * len(lengths) + ["vertical"] * len(lengths)


def _walker(phase: float, random: np.random.Generator) -> Mask:
    build, swing, lean = random.uniform((0.85, 0.42, -0.02), (1.2, 0.5, 0.1))
    sketch, hip = _Figure(), (64.0, 64.0)
    shoulder = sketch.limb(hip, math.pi - lean, 27, (7 * build, 7.5 * build))
    sketch.oval(sketch.limb(shoulder, math.pi - 0.15, 16, (3, 3)), 6, 7)
    for turn in (phase, phase + math.pi):
        thigh = swing * math.cos(turn) + 0.1
        bend = 0.1 + max(0.0, -math.sin(turn + 0.6)) ** 2
        knee = sketch.limb(hip, thigh, 24, (6.5 * build, 4.2 * build))
        ankle = sketch.limb(knee, thigh - bend, 24, (4.2 * build, 2.8))
        sketch.limb(ankle, thigh - bend + 1.5, 8, (2.8, 2))
        arm = -0.9 * swing * math.cos(turn)
        elbow = sketch.limb(shoulder, arm, 17, (4 * build, 3 * build))
        sketch.limb(elbow, arm + 0.35, 16, (3 * build, 2.3))
    return sketch.mask()


def walkers(count: int = 150, seed: int = 0) -> tuple[Mask, list[str]]:
    """People of varied build seen from the side, labelled by five stages of a step."""
    random = np.random.default_rng(seed)
    stages = np.arange(count) % len(STRIDES)
    phases = (stages + random.uniform(-0.35, 0.35, count)) * math.pi / len(STRIDES)
    return np.array([_walker(phase, random) for phase in phases]), [STRIDES[s] for s in stages]


def _fish(build: Sequence[float]) -> Mask:
    length, depth, fin, belly, tail, fork = build
    sketch, root = _Figure(), 70 - length
    sketch.oval((70, 64), length, depth)
    sketch.polygon((82, 64 - 0.8 * depth), (58, 64 - depth - fin), (56, 64 - 0.6 * depth))
    sketch.polygon((78, 64 + 0.8 * depth), (58, 64 + depth + belly), (60, 64 + 0.6 * depth))
    tips = [(root - 15, 64 - tail), (root - 15 + fork, 64), (root - 15, 64 + 0.8 * tail)]
    sketch.polygon((root + 10, 64), *tips)
    return sketch.mask()


def fish(count: int = 60, seed: int = 0) -> tuple[Mask, list[str]]:
    """Three species of fish."""
    builds = np.array([(38, 19, 8, 6, 16, 3), (27, 24, 22, 20, 14, 1), (46, 11, 15, 8, 21, 10)])
    kinds = np.arange(count) % len(SPECIES)
    varied = builds[kinds] * np.random.default_rng(seed).uniform(0.88, 1.12, (count, 6))
    return np.array([_fish(build) for build in varied]), [SPECIES[kind] for kind in kinds]


def photograph(mask: Mask, hidden: Mask | None = None, noise: float = 40, seed: int = 0) -> Pixels:
    """`mask` less `hidden`, at grey 192 on 64, with Gaussian noise of this standard deviation."""
    shown = mask if hidden is None else mask & ~hidden
    grey = np.where(shown, 192, 64) + np.random.default_rng(seed).normal(0, noise, mask.shape)
    return np.rint(grey.clip(0, 255)).astype(np.uint8)
