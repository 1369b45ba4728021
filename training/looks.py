"""The backbone's two looks at each example, made once and kept in the user's cache."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from sklearn.cluster import KMeans

from cac.arrays import Box, Floats, Mask, Pixels
from cac.backbone.features import CLOSE_UP_PATCHES, PatchFeatures, load_backbone
from cac.geometry.regions import bounding_box
from cac.imaging.resize import size_of
from cac.segmentation.finder.looks import SCENE_PATCHES, finer
from cac.segmentation.finder.perceptron import Cues, fitted_judge
from cac.segmentation.finder.planes import CELLS, PIXELS, seed_planes
from cac.segmentation.finder.search import search
from cac.segmentation.finder.views import View, resample, with_margin
from training.finder_examples import Example, Random, corrected, make_tight_variants, make_variants

COMPONENTS = {3: 48, 6: 64, 9: 128, 12: 192}  # the principal components kept of each layer
_SAMPLED_EXAMPLES = 120
FOLDER = user_cache_path("cac") / "looks"


@dataclass(frozen=True)
class Look:
    """One window of an image. Lists have an item for each set of seeds."""

    window: Box
    components: Floats  # (1 + patches, all components), float16
    attention: Floats
    seeds: list[Cues]
    by_colour: list[Pixels]  # at the size of `truth`
    truth: Pixels  # `PIXELS` to a patch's side


@dataclass(frozen=True)
class Looks:
    example: Example
    scene: Look
    close: Look


def _features(image: Pixels, window: Box | None, patches: int) -> PatchFeatures:
    backbone = load_backbone("dinov2")
    assert backbone is not None
    return backbone.features(image, window, patches)


def _kept(name: str, make: Callable[[], Any]) -> Any:
    path = FOLDER / f"{name}.pickle"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_bytes(pickle.dumps(make()))
        path.with_suffix(".partial").replace(path)
    return pickle.loads(path.read_bytes())


def _principal_axes() -> dict[int, tuple[Floats, Floats]]:
    seen = [_features(make_variants(n)[0].image, None, 256) for n in range(_SAMPLED_EXAMPLES)]
    axes = {}
    for layer, count in COMPONENTS.items():
        sample = np.vstack([each.layer(layer).reshape(-1, 384) for each in seen])
        variances, directions = (part[..., -count:] for part in np.linalg.eigh(np.cov(sample.T)))
        # Half whitened: the strong directions count for more, but not for everything.
        scales = variances**-0.25 / np.sqrt(np.sqrt(variances).mean())
        axes[layer] = sample.mean(axis=0), (directions * scales).astype(np.float32)
    return axes


@cache
def principal_axes() -> dict[int, tuple[Floats, Floats]]:
    """For each layer that is used, its mean and the (384, k) matrix that gives its components."""
    return _kept("axes", _principal_axes)


def _seeded(variants: list[Example], *seen: tuple[Box, Floats, Floats]) -> Looks:
    """The looks with these windows, components and attention, under each variant's seeds."""
    picture, truth = variants[0].image, Image.fromarray(variants[0].truth)
    by_colour = [search(picture, each.seeds, fitted_judge)[-1] for each in variants]
    looks = []
    for close, (window, components, attention) in zip((False, True), seen, strict=True):
        grid = size_of(attention)
        cells, pixels = (View(picture, window, finer(grid, side)) for side in (CELLS, PIXELS))
        planes = [
            seed_planes(cells, each.seeds, found.seen_from(cells), close)
            for each, found in zip(variants, by_colour, strict=True)
        ]
        beliefs = [(255 * found.seen_from(pixels)).astype(np.uint8) for found in by_colour]
        answer = np.array(truth.resize(pixels.size, Image.Resampling.BILINEAR, window))
        looks.append(Look(window, components, attention, planes, beliefs, answer))
    return Looks(variants[0], *looks)


def _seen(image: Pixels, window: Box, patches: int) -> tuple[Box, Floats, Floats]:
    features = _features(image, window, patches)
    components = [
        (features.tokens[layer] - mean) @ matrix
        for layer, (mean, matrix) in principal_axes().items()
    ]
    return window, np.hstack(components, dtype=np.float16), features.attention


def _at_object(variants: list[Example], number: int) -> Looks:
    random = np.random.default_rng(number)
    image, box = variants[0].image, bounding_box(variants[0].truth > 128)
    # Each side has its own margin, as when the first look took too much or too little.
    loose = random.random(4) < 0.12
    margins = np.where(loose, random.uniform(0, 0.6, 4), random.normal(0.1, 0.03, 4))
    close: Any = tuple(
        with_margin(box, margin, size_of(image))[side] for side, margin in enumerate(margins)
    )
    scene = _seen(image, (0, 0, *size_of(image)), SCENE_PATCHES)
    return _seeded(variants, scene, _seen(image, close, CLOSE_UP_PATCHES))


def _part(looks: Looks, among: Mask, random: Random) -> Mask:
    """One of a few clusters of like patches among these pixels: a part, or a thing beside."""
    look, size = looks.close, size_of(among)
    whole, grid = (0, 0, *size), size_of(look.attention)
    usable = np.flatnonzero(resample(among.astype("f"), whole, look.window, grid) > 0.5)
    if len(usable) < 20:
        return np.zeros_like(among)
    places = np.indices(grid[::-1]).reshape(2, -1).T
    traits = np.hstack([look.components[1:], 1.2 * places], dtype=np.float32)
    clusters = KMeans(random.integers(2, 5), n_init=1, random_state=0).fit(traits[usable])
    own, *others = random.permutation(clusters.transform(traits).T)
    nearer = (np.min(others, axis=0) - own).reshape(grid[::-1])
    return among & (resample(nearer, look.window, whole, size) > 0)


def _at_part(number: int) -> Looks:
    """The same two looks, with seeds that ask for less or more than the obvious object."""
    looks, random = looks_at_object(number), np.random.default_rng(number)
    mask = looks.example.truth > 128
    example = corrected(
        looks.example, _part(looks, mask ^ (random.random() < 0.35), random), random
    )
    return _seeded(
        [example], *((k.window, k.components, k.attention) for k in (looks.scene, looks.close))
    )


def looks_at_object(number: int) -> Looks:
    """The looks at the example of this number."""
    return _kept(str(number), lambda: _at_object(make_variants(number), number))


def looks_at_part(number: int) -> Looks:
    """The looks at the example of this number, when a user corrects its outline."""
    return _kept(f"part-{number}", lambda: _at_part(number))


def looks_at_tight_crop(number: int) -> Looks:
    """The looks at an object that fills the frame."""
    return _kept(f"tight-{number}", lambda: _at_object(make_tight_variants(number), number))
