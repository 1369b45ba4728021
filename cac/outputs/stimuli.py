"""The stills of a stimulus set: each object, its controls, and the blends."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cac.arrays import Pixels
from cac.errors import naming
from cac.imaging.colour import flatten
from cac.io.stills import write_jpeg, write_png
from cac.morphing.bending import shown
from cac.morphing.morph import Morph
from cac.morphing.recipes import Recipe, families
from cac.outputs.figures.sheets import Tile, contact_sheet, thumbnail, tile_side
from cac.outputs.manifest import Row, describe_file
from cac.segmentation.result import Segmentation
from cac.settings.config import Config
from cac.settings.match import MatchSettings
from cac.settings.morph import MorphSettings
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.blends import Blends
from cac.stimuli.controls import diffeomorphic, phase_scrambled, symmetrised
from cac.stimuli.equalise import Stimulus, unmasked
from cac.stimuli.measures import Targets
from cac.threads import parallel_map

BLEND_SHEET = "blends.jpg"


def _written(root: Path, path: str, kind: str, picture: Pixels, **facts: Any) -> Row:
    write_png(root / path, picture)
    height, width = picture.shape[:2]
    return describe_file(root / path, root, kind, width=width, height=height, **facts)


def _stills(name: str, source: Segmentation, config: Config) -> Iterator[tuple[str, Pixels, Row]]:
    """The kind, picture and further facts of each of `still_paths`."""
    drawing = config.given(MorphSettings)
    still = Morph(source, source, **drawing)
    picture = still.frame(0)
    yield "stimulus", picture, {}
    # From the name, so that other images and other settings leave an image's scrambles alone.
    seed = zlib.crc32(f"{config.scramble_seed}/{name}".encode()) >> 1
    for control, level in config.control_levels:
        facts = {} if level is None else {"seed": seed, "scramble_level": level}
        if level is None:
            even = symmetrised(unmasked(source), **config.given(MatchSettings))
            made = shown(source.like(even) if isinstance(source, Stimulus) else even, **drawing)
        elif control == "phase":
            made = phase_scrambled(flatten(picture, config.flatten_onto), level, seed)
        else:
            made = diffeomorphic(replace(source, image=picture, mask=still.mask(0)), level, seed)
        yield control, made, facts


def write_stills(
    root: Path, stem: str, name: str, source: Segmentation, config: Config
) -> list[Row]:
    """Write the `still_paths` of an object, which is given as morphs show it."""
    paths = config.still_paths(stem)
    own = {"source": name, "mirrored": isinstance(source, Stimulus) and source.mirrored}
    return [
        _written(root, path, kind, picture, **own, **facts)
        for path, (kind, picture, facts) in zip(paths, _stills(name, source, config), strict=True)
    ]


def _as_text(weights: Mapping[str, float]) -> str:
    return "; ".join(f"{name}={weight:.6g}" for name, weight in weights.items())


def write_blends(
    root: Path,
    recipes: Sequence[Recipe],
    load: Callable[[str], Segmentation],
    config: Config,
    targets: Targets | None,
) -> list[Row]:
    """Write `blends/NAME.png` for each recipe, and a sheet of them all.

    `load` gives an ingredient as it was found, and `targets` are those of the equalised set.
    """
    settings = config.given(MatchSettings) | config.given(MorphSettings)
    settings |= config.given(StimulusSettings)

    def write(blends: Blends, names: list[str], recipe: Recipe) -> tuple[Row, Tile]:
        parts = recipe.shape, recipe.appearance
        with naming(f"the blend '{recipe.name}'"):
            picture = blends.picture(*([part.get(name, 0) for name in names] for part in parts))
        facts = dict(
            zip(("shape_weights", "appearance_weights"), map(_as_text, parts), strict=True)
        )
        row = _written(
            root, f"blends/{recipe.name}.png", "blend", picture, source=recipe.name, **facts
        )
        return row, Tile(thumbnail(picture, tile_side(len(recipes))), recipe.name, recipe.cell)

    def family(names: list[str], own: list[Recipe]) -> list[tuple[Row, Tile]]:
        blends = Blends.of(
            lambda k: load(names[k]), names, targets, reused=len(own) > 1, **settings
        )
        return parallel_map(partial(write, blends, names), own)

    made = {
        tile.caption: (row, tile) for group in families(recipes) for row, tile in family(*group)
    }
    rows, tiles = zip(*(made[recipe.name] for recipe in recipes), strict=True)
    write_jpeg(root / BLEND_SHEET, contact_sheet(tiles))
    return [*rows, describe_file(root / BLEND_SHEET, root, "sheet")]
