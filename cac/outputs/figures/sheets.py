"""Contact sheets: many small pictures, each with a caption."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cac.arrays import Pixels
from cac.imaging.resize import fit_within, resize, size_of
from cac.morphing.layers.image_layers import in_colour
from cac.outputs.figures.previews import on_checks

_LONGEST_SHEET = 6000
_GAP, _CAPTION = 6, 18


class Tile(NamedTuple):
    """One picture of a sheet."""

    picture: Pixels
    caption: str
    cell: tuple[float, int] | None = None
    """Its column and row. Tiles that have none fill the rows below those that do."""


def tile_side(count: int, usual: int = 256) -> int:
    """The longer side of each picture on a sheet of so many."""
    return min(usual, _LONGEST_SHEET // math.isqrt(count))


def thumbnail(picture: Pixels, longest: int) -> Pixels:
    """A small RGB copy."""
    return on_checks(in_colour(resize(picture, fit_within(size_of(picture), longest))))


def contact_sheet(tiles: Sequence[Tile]) -> Pixels:
    """The RGB tiles on white."""
    given = [tile.cell for tile in tiles if tile.cell]
    top = 1 + max((row for _, row in given), default=-1)
    columns = max(top, math.ceil(math.sqrt(len(tiles) - len(given))))
    free = ((k % columns, top + k // columns) for k in range(len(tiles)))
    cells = [tile.cell or next(free) for tile in tiles]
    width, height = np.max([size_of(tile.picture) for tile in tiles], axis=0).tolist()
    pitch = np.array([width + _GAP, height + _CAPTION + _GAP])
    size = np.ceil(np.add(cells, 1).max(axis=0) * pitch + _GAP).astype(int)
    sheet, font = Image.new("RGB", tuple(size.tolist()), "white"), ImageFont.load_default(13)
    for tile, cell in zip(tiles, cells, strict=True):
        x, y = (np.multiply(cell, pitch) + _GAP).astype(int).tolist()
        sheet.paste(Image.fromarray(tile.picture), (x + (width - tile.picture.shape[1]) // 2, y))
        caption = Image.new("RGB", (width, _CAPTION), "white")
        left = max((width - font.getlength(tile.caption)) // 2, 0)
        ImageDraw.Draw(caption).text((left, 1), tile.caption, "black", font)
        sheet.paste(caption, (x, y + height))
    return np.array(sheet)
