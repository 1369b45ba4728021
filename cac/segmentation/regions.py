"""The default's choice of method: alpha, a silhouette, a border, a plain backdrop or the finder."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Box, Mask, Pixels
from cac.errors import CacError, NoObjectError
from cac.imaging.holding import kept
from cac.imaging.resize import size_of
from cac.imaging.silhouettes import silhouette_mask
from cac.segmentation.borders import Inset, find_picture
from cac.segmentation.channels import as_pixels, split_alpha
from cac.segmentation.cutouts import (
    cutout_region,
    flattened,
    part_region,
    solid_pixels,
    within_alpha,
)
from cac.segmentation.editing import soft_edge
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.finder.find import find_object
from cac.segmentation.plain.clutter import nested, specimens, without_clutter
from cac.segmentation.plain.doubts import UNSURE, cut_off, white_parts
from cac.segmentation.plain.objects import Spread
from cac.segmentation.plain.parts import Part, joined, parts_of
from cac.segmentation.result import Region
from cac.segmentation.seeds import Seeds
from cac.segmentation.several import prominent_regions
from cac.segmentation.strands import with_strands

_MOST_BORDERS = 3  # one within another, as a mount within a letterbox
MAX_OBJECTS = 1000


def one_region(colour: Pixels, alpha: Pixels | None, seeds: Seeds, backbone: str | Path) -> Region:
    """The object that the seeds point at, or with none the image's subject."""
    return _Search(backbone, every=False).regions(colour, alpha, seeds)[0]


def every_region(colour: Pixels, alpha: Pixels | None, backbone: str | Path) -> list[Region]:
    """Each object by itself, in no order."""
    return _Search(backbone, every=True).regions(colour, alpha, Seeds())


def has_plain_backdrop(image: ArrayLike, *, several: bool = False) -> bool:
    """Whether objects stand clear on a plain or transparent backdrop, as on a scan or in a mask.

    `several` also rules out a backdrop on which only one thing shows, without outlining it.
    """
    colour, alpha = split_alpha(as_pixels(image), "auto")
    rgb = as_rgb(colour)
    if alpha is None and kept(_silhouette, colour) is not None:
        return True
    if (picture := _picture(rgb, alpha)) and picture.certain:
        rgb, alpha = picture.pixels, None
    if alpha is not None:
        return True
    spread = kept(Spread.of, rgb)
    return spread is not None and (not several or len(spread.objects) > 1)


def _picture(rgb: Pixels, alpha: Pixels | None) -> Inset | None:
    return kept(find_picture, rgb, None) if alpha is None else find_picture(rgb, alpha)


def _silhouette(colour: Pixels) -> Mask | None:
    with suppress(NoObjectError):  # the finder says what to do about a blank image
        return silhouette_mask(colour) if colour.shape[2] in (1, 3) else None
    return None


def _check_count(count: int) -> None:
    if count > MAX_OBJECTS:
        raise CacError(
            f"The image shows more than the limit of {MAX_OBJECTS} objects. Cut it into pieces."
        )


@dataclass(frozen=True)
class _Search:
    backbone: str | Path
    every: bool
    borders: int = 0

    def regions(self, colour: Pixels, alpha: Pixels | None, seeds: Seeds) -> list[Region]:
        if alpha is None and not seeds and (drawn := kept(_silhouette, colour)) is not None:
            found = self._in_mask(drawn, None)
            is_ink = len(found) == 1 and colour.flat[drawn.argmax() * colour.shape[2]] < 128
            doubt = white_parts(Part.of(found[0].mask, drawn.shape)) if is_ink else ""
            return [replace(found[0], confidence=UNSURE, doubt=doubt)] if doubt else found
        rgb = as_rgb(colour)
        picture = _picture(rgb, alpha) if self.borders < _MOST_BORDERS else None
        if picture and (found := self._in_picture(picture, size_of(rgb), seeds)):
            return [within_alpha(region, alpha) for region in found]
        if alpha is None:
            return self._on_backdrop(rgb, seeds) or self._in_photo(rgb, seeds)
        if region := cutout_region(alpha, seeds):
            return self._in_mask(region.mask, alpha) if self.every else [region]
        try:
            found = self.regions(flattened(colour, alpha), None, seeds)
        except NoObjectError:
            # Flat ink has no edge for a stroke to spread to, so there strokes only paint.
            if seeds.scribbles and (region := cutout_region(alpha, replace(seeds, scribbles=None))):
                return [region]
            if seeds:
                raise
            return [Region(solid_pixels(alpha), alpha.copy())]
        return [within_alpha(region, alpha) for region in found]

    def _find(self, rgb: Pixels, seeds: Seeds) -> Region:
        found = find_object(
            rgb,
            box=seeds.box,
            circle=seeds.circle,
            scribbles=seeds.scribbles,
            backbone=self.backbone,
        )
        return replace(found, matte=with_strands(rgb, found.matte, seeds))

    def _in_photo(self, rgb: Pixels, seeds: Seeds) -> list[Region]:
        first = self._find(rgb, seeds)
        if self.every:
            return prominent_regions(first, lambda box: self._find(rgb, Seeds(box)))
        return [first]

    def _in_mask(self, mask: Mask, alpha: Pixels | None) -> list[Region]:
        parts = nested(parts_of(mask))
        kept = without_clutter(parts, not self.every, None)
        matte = soft_edge(mask) if alpha is None else alpha
        if not self.every and len(kept) == len(parts) == 1 and kept[0].area == mask.sum():
            return [Region(mask, matte)]
        kept = specimens(kept) if self.every else [joined(kept)]
        _check_count(len(kept))
        return [part_region(part, mask, matte) for part in kept]

    def _on_backdrop(self, rgb: Pixels, seeds: Seeds) -> list[Region]:
        if (spread := kept(Spread.of, rgb)) is None:
            return []
        if not spread.exact and (
            seeds or not (len(spread.objects) > 1 if self.every else spread.cluttered)
        ):
            return []

        def find(box: Box | None) -> Region:
            return self._find(rgb, replace(seeds, box=seeds.box or box))

        if self.every:
            objects = spread.objects
            _check_count(len(objects))
            several = len(objects) > 1  # a lone drawing may just be cropped tightly
            found = [
                spread.region([part], find, seeds, cut_off(part) * several) for part in objects
            ]
        elif not seeds:
            parts, doubt = spread.subject()
            found = [spread.region(parts, find, seeds, doubt)]
        else:
            parts = spread.seeded(seeds)
            found = [spread.region(parts, find, seeds)] if parts else []
        found = [region for region in found if region.mask.any()]
        if len(found) == 1 and spread.is_furry(found[0].mask):
            return [replace(found[0], matte=with_strands(rgb, found[0].matte, seeds, furry=True))]
        return found

    def _in_picture(self, picture: Inset, size: tuple[int, int], seeds: Seeds) -> list[Region]:
        """The objects within a border. None if the rectangle is itself the object."""
        inner = _seeds_within(seeds, picture)
        if inner is None:
            return []
        try:
            found = replace(self, borders=self.borders + 1).regions(picture.pixels, None, inner)
        except NoObjectError:
            return []
        if not inner and picture.is_border(found[0].mask):
            return []
        if not picture.certain and not inner:
            share = sum(np.count_nonzero(each.mask) for each in found) / found[0].mask.size
            if found[0].confidence < picture.proof or share < 0.002:
                return []
        return [_placed(region, picture, size) for region in found]


def _seeds_within(seeds: Seeds, picture: Inset) -> Seeds | None:
    """The seeds in a picture's coordinates. None if they mean the rectangle, or miss it."""
    x0, y0, x1, y1 = picture.box
    box, circle, scribbles = seeds.box, seeds.circle, seeds.scribbles
    if box:
        box = max(box[0] - x0, 0), max(box[1] - y0, 0), min(box[2], x1) - x0, min(box[3], y1) - y0
        whole = box == (0, 0, x1 - x0, y1 - y0)
        if box[0] >= box[2] or box[1] >= box[3] or (whole and not picture.certain):
            return None
    if circle:
        circle = circle[0] - x0, circle[1] - y0, circle[2]
        if not (0 <= circle[0] <= x1 - x0 - 1 and 0 <= circle[1] <= y1 - y0 - 1):
            return None
    if scribbles:
        green, red = (np.ascontiguousarray(strokes[y0:y1, x0:x1]) for strokes in scribbles)
        scribbles = (green, red) if green.any() or red.any() else None
    excluding = box or (scribbles and scribbles[1].any())
    if (circle or scribbles) and not (picture.certain or excluding):
        return None
    return Seeds(box, circle, scribbles)


def _placed(region: Region, picture: Inset, size: tuple[int, int]) -> Region:
    """A picture's region in the whole image."""
    x0, y0, x1, y1 = picture.box

    def whole(plane: Array) -> Array:
        placed = np.zeros(size[::-1], plane.dtype)
        placed[y0:y1, x0:x1] = plane if picture.inside is None else plane * picture.inside
        return placed

    def shifted(box: Box) -> Box:
        return box[0] + x0, box[1] + y0, box[2] + x0, box[3] + y0

    return replace(
        region,
        mask=whole(region.mask),
        matte=whole(region.matte),
        window=shifted(region.window) if region.window else picture.box,
        close_window=region.close_window and shifted(region.close_window),
    )
