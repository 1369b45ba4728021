"""Drawing filled shapes and strokes with smooth edges."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats, Pixels
from cac.kernels import kernel
from cac.morphing.artwork.paths import Polyline


class Patch(NamedTuple):
    """Ink of one colour: filled rings, by the non-zero rule, or lines with round ends."""

    lines: Sequence[Polyline]
    colour: Floats
    """RGBA, 0..255."""
    width: float | None = None
    """Of the pen; None fills."""
    details: Sequence["Patch"] = ()
    """Drawn on it, and clipped to it."""


@kernel
def _add_edges(ring: Polyline, steps: Floats) -> None:
    """Add the area that each edge sweeps in each cell. Summed along a row, that is coverage."""
    height, width = steps.shape
    for i in range(len(ring) - 1):
        p, q, sign = ring[i] + (0.5 + 0.5j), ring[i + 1] + (0.5 + 0.5j), -1.0
        if p.imag > q.imag:
            p, q, sign = q, p, 1.0
        if p.imag == q.imag:
            continue
        slope = (q.real - p.real) / (q.imag - p.imag)
        for y in range(max(math.floor(p.imag), 0), min(math.ceil(q.imag), height)):
            top, bottom = max(p.imag, y), min(q.imag, y + 1)
            xa, xb = p.real + (top - p.imag) * slope, p.real + (bottom - p.imag) * slope
            left, right, before = min(xa, xb), max(xa, xb) + 1e-9, 0.0
            for x in range(max(math.floor(left), 0), min(max(math.floor(right) + 2, 1), width)):
                low, high = min(max(x, left), right), min(max(x + 1, left), right)
                covered = (low - left + (high - low) * (x + 1 - (low + high) / 2)) / (right - left)
                steps[y, x] += sign * (bottom - top) * (covered - before)
                before = covered


@kernel
def _sum_rows(steps: Floats) -> None:
    for y in range(steps.shape[0]):
        total = 0.0
        for x in range(steps.shape[1]):
            total += steps[y, x]
            steps[y, x] = min(abs(total), 1.0)


@kernel
def _add_stroke(line: Polyline, radius: float, cover: Floats) -> None:
    height, width = cover.shape
    reach = radius + 0.5
    for i in range(len(line) - 1):
        p, step = line[i], line[i + 1] - line[i]
        inverse = 1 / (step.real**2 + step.imag**2 + 1e-12)
        top, bottom = p.imag + min(step.imag, 0) - reach, p.imag + max(step.imag, 0) + reach
        left, right = p.real + min(step.real, 0) - reach, p.real + max(step.real, 0) + reach
        for y in range(max(math.ceil(top), 0), min(math.floor(bottom) + 1, height)):
            for x in range(max(math.ceil(left), 0), min(math.floor(right) + 1, width)):
                if cover[y, x] < 1:
                    dx, dy = x - p.real, y - p.imag
                    share = min(max((dx * step.real + dy * step.imag) * inverse, 0.0), 1.0)
                    gap = math.sqrt((dx - share * step.real) ** 2 + (dy - share * step.imag) ** 2)
                    cover[y, x] = max(cover[y, x], min(reach - gap, 2 * radius, 1.0))


@kernel
def _lay_over(canvas: Pixels, left: int, top: int, cover: Floats, ink: Pixels) -> None:
    """Put RGBA `ink`, of the size of `cover` or one pixel, over the canvas."""
    is_plain = ink.shape[0] * ink.shape[1] == 1
    for y in range(cover.shape[0]):
        for x in range(cover.shape[1]):
            if cover[y, x] > 0.002:
                i, j = (0, 0) if is_plain else (y, x)
                front = cover[y, x] * ink[i, j, 3] / 255
                back = canvas[top + y, left + x, 3] / 255 * (1 - front)
                for channel in range(3):
                    light = ink[i, j, channel] * front + canvas[top + y, left + x, channel] * back
                    canvas[top + y, left + x, channel] = int(light / (front + back + 1e-9) + 0.5)
                canvas[top + y, left + x, 3] = int(255 * (front + back) + 0.5)


def coverage(lines: Sequence[Polyline], width: float | None, shape: tuple[int, ...]) -> Floats:
    """The share of each cell of a grid that these rings, or strokes of this width, cover."""
    cover = np.zeros(shape, np.float32)
    for line in map(np.ascontiguousarray, lines):
        if width is None:
            _add_edges(line, cover)
        else:
            _add_stroke(line, width / 2, cover)
    if width is None:
        _sum_rows(cover)
    return cover


def plain(colour: Floats, shape: tuple[int, ...]) -> Pixels:
    """An RGBA picture of one colour."""
    packed = np.rint(colour).astype(np.uint8).view(np.uint32)[0]
    return np.full((*shape, 1), packed).view(np.uint8)


def paint(canvas: Pixels, patches: Sequence[Patch], origin: complex = 0) -> None:
    """Draw patches on an RGBA canvas, whose first pixel is at `origin`."""
    for patch in patches:
        points, margin = np.concatenate(patch.lines) - origin, (patch.width or 0) / 2 + 2
        left, top = (max(int(axis.min() - margin), 0) for axis in (points.real, points.imag))
        right = min(int(points.real.max() + margin), canvas.shape[1])
        bottom = min(int(points.imag.max() + margin), canvas.shape[0])
        if left < right and top < bottom:
            corner, shape = origin + complex(left, top), (bottom - top, right - left)
            cover = coverage([line - corner for line in patch.lines], patch.width, shape)
            ink = plain(patch.colour, shape if patch.details else (1, 1))
            paint(ink, patch.details, corner)
            _lay_over(canvas, left, top, cover, ink)
