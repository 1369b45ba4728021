"""Named blends of named things. Nothing numerical is loaded, as a run plans with these."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple, Self

from cac.errors import CacError


def total_weight(weights: Sequence[float]) -> float:
    """The sum by which weights are divided."""
    total = math.fsum(weights) if all(map(math.isfinite, weights)) else math.nan
    if not total > 1e-6 * sum(map(abs, weights)):
        raise CacError(
            f"Weights must add up to more than zero, but add up to {total:zg}. For A + k(B - C), "
            "give A 1, B k and C -k."
        )
    return total


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    total = total_weight(list(weights.values()))
    return {name: weight / total for name, weight in weights.items() if weight}


class Recipe(NamedTuple):
    """One blend. Each set of weights sums to one, and has no zeros."""

    name: str
    shape: dict[str, float]
    appearance: dict[str, float]
    cell: tuple[float, int] | None = None
    """Its column and row on the sheet of a morph space."""

    @classmethod
    def of(cls, name: str, shape: Mapping[str, float], appearance: Mapping[str, float]) -> Self:
        """From weights of any positive sum."""
        return cls(name, _shares(shape), _shares(appearance))

    @classmethod
    def between(cls, corners: Sequence[str], steps: int) -> list[Self]:
        """The blends of a triangle or a grid, with `steps` along each side, row by row."""
        recipes, last = [], steps - 1
        for row, column in product(range(steps if corners else 0), repeat=2):
            if len(corners) == 4:
                parts = [y * x for y in (last - row, row) for x in (last - column, column)]
                kind, x = "grid", float(column)
            elif column <= row:
                parts = [last - row, row - column, column]
                kind, x = "triangle", column + (last - row) / 2
            else:
                continue
            weights = dict.fromkeys(corners, 0.0)
            for corner, part in zip(corners, parts, strict=True):
                weights[corner] += part
            shares = _shares(weights)
            recipes.append(cls(f"{kind}_{row:02}_{column:02}", shares, shares, (x, row)))
        return recipes

    @property
    def ingredients(self) -> set[str]:
        """Whatever has a weight."""
        return {*self.shape, *self.appearance}


def families(recipes: Sequence[Recipe]) -> list[tuple[list[str], list[Recipe]]]:
    """The groups of ingredients that are ever blended together, each with its recipes."""
    groups: list[set[str]] = []
    for recipe in recipes:
        joined = recipe.ingredients.union(
            *(group for group in groups if group & recipe.ingredients)
        )
        groups = [group for group in groups if not group & joined] + [joined]
    return [(sorted(group), [r for r in recipes if r.ingredients <= group]) for group in groups]
