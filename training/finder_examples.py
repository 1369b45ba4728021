"""Varied examples to fit the finder on: real photos, altered, and drawn studio shots."""

import io
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import Image

from benchmarks.datasets import DATA
from benchmarks.object_sets import read_cases
from cac.arrays import Array, Floats, Mask, Pixels
from cac.geometry.regions import bounding_box
from cac.io.images import read_image
from cac.segmentation.finder.views import Hints
from training.product_photos import labelled_portraits, labelled_products, objects_on_paper

Random = np.random.Generator
_SHARES = {"tuning": 0.48, "product": 0.2, "studio": 0.26, "pasted": 0.06}
_TURNS = (*["real"] * 22, *["studio"] * 5, "pasted", *["product"] * 2, "portrait")
_HEAD = (0.23, 0.14, 0.77, 0.9)  # the box round a portrait's head, as shares of its side
_STRIDE = 101  # a prime, so that any stretch of examples mixes the sets


@dataclass(frozen=True)
class Example:
    image: Pixels
    truth: Pixels  # the object's share of each pixel, 0..255
    seeds: Hints
    exact: bool  # whether the truth is right to the pixel, as a drawn outline is not


@cache
def _photos(kind: str) -> list[tuple[Pixels, Pixels]]:
    if kind == "product":
        return labelled_products()
    if kind == "paper":
        return objects_on_paper()
    if kind == "portrait":
        return labelled_portraits()
    names = ["ecssd"] if kind == "cluttered" else ["weizmann", "grabcut", "berkeley"]
    return [(case.image, case.truth) for name in names for case in read_cases(name, "tuning")]


def _any_photo(kind: str, random: Random) -> tuple[Pixels, Pixels]:
    return _photos(kind)[random.integers(len(_photos(kind)))]


@cache
def _drawings() -> list[Pixels]:
    return [read_image(path)[::2, ::2] for path in sorted((DATA / "cutouts").glob("*.png"))]


def _recoloured(image: Array, random: Random) -> Array:
    if random.random() < 0.25:
        image = image[..., random.permutation(3)]
    saturation = 0 if random.random() < 0.06 else random.uniform(0.6, 1.3)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    image = cv2.transform(image, mix * random.uniform(0.85, 1.1, (3, 1)) ** (saturation > 0))
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.2))
    return cv2.LUT(image, curve.astype(np.uint8))


def _reframed(image: Array, truth: Array, random: Random) -> tuple[Pixels, Pixels]:
    """Mirrored, tilted and cropped, at times through the object."""
    height, width = truth.shape
    if random.random() < 0.5:
        image, truth = image[:, ::-1], truth[:, ::-1]
    if random.random() < 0.6:
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 8), 1.08)
        image, truth = (
            cv2.warpAffine(plane, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
            for plane in (image, truth)
        )
    frame = np.array([0, 0, width, height])
    cut = random.uniform(-0.4, 0.8, 4).clip(0) + 0.6 * (random.random(4) < 0.06)
    box = np.array(bounding_box(truth > 128))
    cut *= random.random() < 0.75
    slack = np.tile(box[2:] - box[:2], 2) * [1, 1, -1, -1] * 0.15 * (cut > 1)
    x0, y0, x1, y1 = (frame + (box - frame) * cut.clip(0, 1) + slack).astype(int)
    return image[y0:y1, x0:x1].copy(), truth[y0:y1, x0:x1].copy()


def _clouds(shape: tuple[int, ...], cell: float, random: Random, channels: int = 1) -> Floats:
    """Smooth noise of about unit spread, (H, W, channels)."""
    cells = (int(shape[0] / cell) + 2, int(shape[1] / cell) + 2, channels)
    noise = random.standard_normal(cells, np.float32)
    return np.atleast_3d(cv2.resize(noise, shape[1::-1], interpolation=cv2.INTER_CUBIC))


def _paint(random: Random) -> Floats:
    grey = random.choice([25, 130, 235], p=[0.25, 0.25, 0.5]) + random.normal(0, 6, 3)
    return (grey if random.random() < 0.3 else random.uniform(10, 255, 3)).astype(np.float32)


def _drawn_object(random: Random) -> tuple[Array, Array]:
    """A lit, rounded thing with parts in other colours, a highlight and perhaps a stalk."""
    shape, centre = (220, 220), np.array([110, 120])
    parts = np.zeros(shape, np.uint8)
    angles = np.linspace(0, 2 * np.pi, 80)
    for part in range(1, random.choice([2, 2, 3, 5, 7])):
        radii: Any = 1 + sum(
            random.normal(0, 0.16 / k) * np.cos(k * angles + 7 * random.random()) for k in (2, 3, 4)
        )
        size = random.uniform(38, 70, 2) if part == 1 else random.uniform(10, 36, 2)
        at = centre + (part > 1) * random.uniform(-46, 46, 2)
        outline = at + size * radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.fillPoly(parts, [outline.astype(np.int32)], part)
    if random.random() < 0.5:
        stalk = np.zeros(shape, np.uint8)
        tip = (int(random.uniform(80, 140)), int(random.uniform(15, 50)))
        cv2.line(stalk, (110, 110), tip, 7, int(random.integers(2, 7)))
        parts = np.where(parts > 0, parts, stalk)
    if random.random() < 0.12:
        hole = (centre + random.normal(0, 14, 2)).astype(int).tolist()
        cv2.ellipse(parts, hole, random.integers(8, 26, 2).tolist(), 0, 0, 360, 0, -1)
    alpha = cv2.GaussianBlur((parts > 0).astype(np.float32), (0, 0), 0.7)
    colour = np.array([_paint(random) for _ in range(8)])[parts]
    colour += _clouds(shape, 110, random, 3) * random.choice([4, 15, 40])
    colour += _clouds(shape, random.uniform(1, 6), random) * random.choice([1, 4, 12])
    dome = cv2.blur(cv2.blur(alpha, (31, 31)), (31, 31))
    light = np.gradient(dome, axis=0) * random.uniform(3, 28) + np.gradient(
        dome, axis=1
    ) * random.normal(0, 10)
    colour *= (0.85 + light + 0.15 * dome)[..., None]
    spot = np.square(np.indices(shape).T - centre - random.normal(0, 18, 2)).sum(axis=2).T
    shine = (random.uniform(0, 2) * np.exp(-spot / random.uniform(20, 250))).clip(0, 1)[..., None]
    return (colour * (1 - shine) + 255 * shine).clip(0, 255).astype(np.float32), alpha


def _cut_out(random: Random) -> tuple[Array, Array]:
    kind = random.choice(
        ["drawn", "drawing", "paper", "product", "tuning"], p=[0.3, 0.1, 0.2, 0.2, 0.2]
    )
    if kind == "drawn":
        return _drawn_object(random)
    if kind == "drawing":
        drawing = _drawings()[random.integers(len(_drawings()))].astype(np.float32)
        return drawing[..., :3], drawing[..., 3] / 255
    while True:
        image, truth = _any_photo(kind, random)
        if not (truth[[0, -1]].any() or truth[:, [0, -1]].any()):
            return _recoloured(image, random).astype(np.float32), (truth > 128).astype(np.float32)


def _backdrop(shape: tuple[int, int], random: Random) -> Floats:
    """White paper, or a lit floor with a grain and perhaps a wall behind it."""
    if random.random() < 0.35:
        return np.full((*shape, 3), random.choice([255, 255, 255, 245, 0]), np.float32)

    def surface() -> Floats:
        paint = random.uniform(60, 250) + random.normal(0, random.choice([3, 8, 40]), 3)
        grain = _clouds(shape, random.uniform(1, 4), random) * random.choice(
            [0.004, 0.02, 0.1, 0.2]
        )
        light = _clouds(shape, 250, random) * 0.07 + _clouds(shape, 30, random) * random.choice(
            [0, 0.03]
        )
        return paint.astype(np.float32) * (1 + grain + light)

    floor = surface()
    if random.random() < 0.35:
        horizon = int(shape[0] * random.uniform(0.05, 0.65))
        floor[:horizon] = surface()[:horizon]
    return floor


def _scenery(shape: tuple[int, int], random: Random) -> Floats:
    """The largest part of a real photo that lies to one side of its object."""
    while True:
        image, truth = _any_photo("tuning", random)
        x0, y0, x1, y1 = bounding_box(truth)
        parts = image[:y0], image[y1:], image[:, :x0], image[:, x1:]
        part = max(parts, key=lambda part: min(part.shape[:2]))
        if min(part.shape[:2]) > 110:
            return cv2.resize(_recoloured(part[:300, :300], random), shape[::-1]).astype(np.float32)


def _shade(colour: Floats, alpha: Floats, random: Random) -> Floats:
    """The light on the floor: a cast shadow, and a line of contact that the object's glow tints."""
    x0, y0, x1, y1 = bounding_box(alpha > 0.5)
    size, light = np.sqrt((x1 - x0) * (y1 - y0)), np.ones_like(colour)
    glow = colour[alpha > 0.5][::9].mean(axis=0) + 1
    # Each pair bounds the squash, lean, softness, drop, depth and tint.
    cast = (0.1, 0.9), (-0.5, 0.5), (0.01, 0.09), (0, 0.06), (0.1, 0.75), (0, 0.25)
    contact = (0.1, 0.6), (0, 0), (0.008, 0.03), (0, 0.03), (0.7, 1.5), (0, 0.8)
    for bounds in (cast, contact):
        squash, lean, softness, drop, depth, tint = (random.uniform(*pair) for pair in bounds)
        if random.random() < 0.75:
            onto_floor = [[1, lean, -lean * y1], [0, squash, y1 * (1 - squash) + drop * size]]
            shadow = cv2.warpAffine(alpha, np.array(onto_floor), alpha.shape[::-1])
            width = (int(2.4 * softness * size) | 1,) * 2
            lit = (1 - depth * cv2.blur(cv2.blur(shadow, width), width)).clip(0.08)[..., None]
            light *= lit ** (1 + 2 * tint * (glow.mean() - glow) / glow.max())
    return light


def _staged(random: Random, in_studio: bool) -> tuple[Pixels, Pixels]:
    colour, alpha = _cut_out(random)
    shape = int(random.uniform(260, 380)), int(random.uniform(280, 380))
    x0, y0, x1, y1 = bounding_box(alpha > 0.5)
    scale = random.uniform(0.3, 0.85) * min(shape[1] / (x1 - x0), shape[0] / (y1 - y0))
    room = np.array(shape[::-1]) - scale * np.array([x1 - x0, y1 - y0])
    corner = room * random.uniform(0.2, 0.8, 2)
    for axis in np.flatnonzero(random.random(2) < 0.14):  # partly out of the frame
        beyond = random.uniform(0, 0.4) * (shape[1 - axis] - room[axis])
        corner[axis] = random.choice([-beyond, room[axis] + beyond])
    shift = corner - scale * np.array([x0, y0])
    place = np.column_stack([scale * np.eye(2), shift])
    colour, alpha = (cv2.warpAffine(plane, place, shape[::-1]) for plane in (colour, alpha))
    ground = (_backdrop if in_studio else _scenery)(shape, random)
    if random.random() < 0.85:
        ground = ground * _shade(colour, alpha, random)
    image = (ground + alpha[..., None] * (colour - ground)).clip(0, 255).astype(np.uint8)
    stored = io.BytesIO()
    Image.fromarray(image).save(stored, "JPEG", quality=int(random.uniform(80, 98)))
    return np.array(Image.open(stored)), (255 * alpha).astype(np.uint8)


def _stroke(allowed: Floats, random: Random, points: int | np.int64) -> Mask:
    """A line through points drawn by the weights in `allowed`, kept to where they are positive."""
    sparse = allowed[::3, ::3].astype(float) + 1e-12
    y, x = np.divmod(
        random.choice(sparse.size, points, p=sparse.ravel() / sparse.sum()), sparse.shape[1]
    )
    order = np.argsort(x if np.ptp(x) > np.ptp(y) else y)
    line = np.zeros(allowed.shape, np.uint8)
    cv2.polylines(line, [3 * np.column_stack([x, y])[order].astype(np.int32)], False, 1, 2)
    return (line > 0) & (allowed > 0)


def _seeds(truth: Pixels, random: Random, kinds: str) -> Hints:
    """Seeds as a user might give them. `kinds` has the initials of box, circle and scribbles."""
    mask = truth > 128
    tight = np.array(bounding_box(mask))
    box = circle = scribbles = None
    if "b" in kinds:
        margins = (
            random.normal(0.08, 0.01, 4) if random.random() < 0.5 else random.uniform(0, 0.2, 4)
        )
        loose = tight + margins * np.tile(tight[2:] - tight[:2], 2) * [-1, -1, 1, 1]
        box = tuple(loose.round().clip(0, mask.shape[::-1] * 2).astype(int).tolist())
    if "c" in kinds or "s" in kinds:
        depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    if "c" in kinds:
        weights = (depth.ravel().astype(float) / depth.max()) ** 6
        y, x = divmod(int(random.choice(mask.size, p=weights / weights.sum())), mask.shape[1])
        radius = np.sqrt(mask.sum() / np.pi * random.lognormal(-0.35, 0.55))
        circle = (
            x,
            y,
            random.choice([radius, depth[y, x] * random.random(), 1], p=[0.7, 0.15, 0.15]),
        )
    if "s" in kinds:
        inside = _stroke((depth > 0.15 * depth.max()) * depth**1.5, random, random.integers(2, 8))
        gap = cv2.distanceTransform((truth == 0).astype(np.uint8), cv2.DIST_L2, 3)
        around, outside = (gap > 6) * np.exp(-gap / 40), np.zeros_like(mask)
        y, x = np.indices(mask.shape) - (tight[[1, 0]] + tight[[3, 2]])[:, None, None] / 2
        for side in [x < -abs(y), x > abs(y), y < -abs(x), y > abs(x)] * (random.random() < 0.85):
            if random.random() < 0.75:
                outside |= _stroke(around * side, random, 3)
        scribbles = inside, outside
    return Hints.of(box, circle, scribbles)


def make_example(number: int) -> Example:
    """The same example for the same number."""
    random = np.random.default_rng(number)
    kind = random.choice(list(_SHARES), p=list(_SHARES.values()))
    if kind in ("studio", "pasted"):
        image, truth = _staged(random, kind == "studio")
    else:
        image, truth = _reframed(*_any_photo(kind, random), random)
        image = _recoloured(255 - image if random.random() < 0.05 else image, random)
    kinds = random.choice(["b", "c", "s", "bs", "bc"], p=[0.52, 0.2, 0.22, 0.04, 0.02])
    unseeded = random.random() < (0.3 if kind == "tuning" else 0.7)
    seeds = Hints() if unseeded else _seeds(truth, random, kinds)
    return Example(image, truth, seeds, exact=kind != "tuning")


def _with_rival(image: Pixels, truth: Pixels, random: Random) -> tuple[Pixels, Pixels]:
    """Another object is pasted beside or over the first. Either may be the one that is meant."""
    colour, alpha = _cut_out(random)
    if random.random() < 0.35:  # one of the same kind
        colour, alpha = image[:, ::-1].astype(np.float32), (truth[:, ::-1] > 128).astype("f")
    box, size = np.reshape(bounding_box(alpha > 0.5), (2, 2)), np.array(truth.shape[::-1])
    scale = random.uniform(0.3, 0.7) * (size / np.ptp(box, axis=0)).min()
    for _ in range(8):
        shift = size * random.uniform(0.15, 0.85, 2) - scale * box.mean(axis=0)
        place = np.column_stack([scale * np.eye(2), shift])
        cover = cv2.warpAffine(alpha, place, size.tolist())
        if (cover * truth).sum() < 0.15 * truth.sum():
            pasted = image + cover[..., None] * (
                cv2.warpAffine(colour, place, size.tolist()) - image
            )
            meant = 255 * cover if random.random() < 0.5 else truth * (1 - cover)
            return pasted.astype(np.uint8), meant.astype(np.uint8)
    return image, truth


def make_variants(number: int) -> list[Example]:
    """One image with three sets of seeds, for the backbone, whose features are costly to make.

    Real photos come in turn, so that each is seen equally often.
    """
    random = np.random.default_rng(number)
    turn, kind = number // len(_TURNS), _TURNS[number % len(_TURNS)]
    if kind in ("studio", "pasted"):
        image, truth = _staged(random, kind == "studio")
    else:
        photos = _photos("tuning") + _photos("cluttered") if kind == "real" else _photos(kind)
        index = turn * _TURNS.count(kind) + _TURNS[: number % len(_TURNS)].count(kind)
        image, truth = photos[index * _STRIDE % len(photos)]
        if kind == "portrait" and random.random() < 0.5:
            image = np.where(truth[..., None], image, _scenery(truth.shape, random).clip(0, 255))
        image, truth = _reframed(image.astype(np.uint8), truth, random)
        image = _recoloured(image, random) if random.random() < 0.6 else image
    kinds = ["", "b", random.choice(["c", "s", "bs", "bc"], p=[0.4, 0.5, 0.07, 0.03])]
    if random.random() < (0.15 if kind == "real" else 0.25):
        (image, truth), kinds = _with_rival(image, truth, random), ["c", "b", "s"]
    exact = kind != "real"
    return [Example(image, truth, _seeds(truth, random, each), exact) for each in kinds]


def make_tight_variants(number: int) -> list[Example]:
    """A face or another object that fills the frame, and mostly runs out of it."""
    random = np.random.default_rng([number, 1])
    kind = "cluttered" if number % 5 in (1, 3) else "portrait"
    image, truth = _any_photo(kind, random)
    box = np.reshape(bounding_box(truth > 128), (2, 2))
    if kind == "portrait":
        box = np.reshape(_HEAD, (2, 2)) * len(truth)
        if random.random() < 0.25:
            image = np.where(truth[..., None], image, _scenery(truth.shape, random).clip(0, 255))
    inward = random.uniform(-0.08, 0.2, (2, 2)) * np.ptp(box, axis=0) * [[1], [-1]]
    (x0, y0), (x1, y1) = (box + inward).clip(0).astype(int)
    facing = random.choice([1, -1])
    image, truth = (each[y0:y1, x0:x1][:, ::facing].astype(np.uint8) for each in (image, truth))
    image = _recoloured(image, random) if random.random() < 0.4 else image
    return [Example(image, truth, _seeds(truth, random, kinds), False) for kinds in ("", "c")]


def corrected(example: Example, part: Mask, random: Random) -> Example:
    """A stroke on `part` takes it from the object or adds it. Or a box cuts the object short."""
    mask = example.truth > 128
    depth = cv2.distanceTransform(part.astype(np.uint8), cv2.DIST_L2, 3)
    if depth.max() < 4 or (mask ^ part).sum() < 0.25 * mask.sum() or random.random() < 0.2:
        box = np.array(_seeds(example.truth, random, "b").box).tolist()
        side = random.choice([0, 1, 2, 3, 3])
        along = np.nonzero(mask)[1 - side % 2]
        box[side] = int(np.quantile(along, abs(side // 2 - random.uniform(0.15, 0.5))))
        inside = np.zeros_like(mask)
        inside[box[1] : box[3], box[0] : box[2]] = True
        return Example(example.image, example.truth * inside, Hints(tuple(box)), False)
    truth = np.uint8(255) * (mask ^ part)
    seeds = _seeds(truth, random, random.choice(["", "b", "s"], p=[0.3, 0.2, 0.5]))
    stroke = _stroke((depth > 0.3 * depth.max()) * depth, random, random.integers(2, 5))
    which = "background_marks" if (mask & part).any() else "object_marks"
    marks: Any = np.hstack([getattr(seeds, which), np.nonzero(stroke)[::-1]])
    return Example(example.image, truth, replace(seeds, **{which: marks}), False)
