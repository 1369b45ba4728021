"""Nested candidate regions, from merging patches across their weakest borders first."""

import numpy as np

from cac.arrays import Floats, Indices
from cac.kernels import kernel


@kernel
def _merge(
    ends: Indices,
    boundaries: Floats,
    lengths: Floats,
    slots: Indices,
    parents: Indices,
    lost: Floats,
) -> None:
    """Average linkage. `lost` gets the probability and length of the border that a merge removes.

    `slots` remembers which link joins the new region to each neighbour, to fold a second into it.
    """
    alive = len(ends)
    for region in range((len(parents) + 1) // 2, len(parents)):
        if alive == 0:
            break
        weakest, least = 0, boundaries[0]
        for link in range(alive):
            if boundaries[link] < least:
                weakest, least = link, boundaries[link]
        a, b = ends[weakest, 0], ends[weakest, 1]
        parents[a] = parents[b] = region
        lost[0, region], lost[1, region] = least, lengths[weakest]
        link = 0
        while link < alive:
            i = np.uint64(link)
            first_moves = (ends[i, 0] == a) | (ends[i, 0] == b)
            second_moves = (ends[i, 1] == a) | (ends[i, 1] == b)
            link += 1
            if not (first_moves | second_moves):
                continue
            if first_moves != second_moves:
                other = ends[i, 1] if first_moves else ends[i, 0]
                twin = slots[other]
                if twin >= link - 1 or ends[twin, 0] != region or ends[twin, 1] != other:
                    ends[i, 0], ends[i, 1], slots[other] = region, other, link - 1
                    continue
                lengths[twin] += lengths[i]
                boundaries[twin] += (boundaries[i] - boundaries[twin]) * lengths[i] / lengths[twin]
            alive, link = alive - 1, link - 1
            ends[i, 0], ends[i, 1] = ends[alive, 0], ends[alive, 1]
            boundaries[i], lengths[i] = boundaries[alive], lengths[alive]


@kernel
def _pass_along(parents: Indices, values: Floats, upward: bool, summed: bool) -> None:
    for row in values:
        for step in range(len(parents)):
            child = step if upward else len(parents) - 1 - step
            source, target = (child, parents[child]) if upward else (parents[child], child)
            if source != target:
                row[target] = row[target] + row[source] if summed else max(row[target], row[source])


class RegionTree:
    """R = 2 N − 1 regions: the N patches, then the union that each merge makes."""

    def __init__(self, links: Indices, boundaries: Floats, lengths: Floats, count: int) -> None:
        self.count = count
        self.parents = np.arange(2 * count - 1)  # a root is its own parent
        lost = np.zeros((2, len(self.parents)), np.float32)
        slots = np.zeros_like(self.parents)
        _merge(
            links.copy(), boundaries.astype(np.float32), lengths.copy(), slots, self.parents, lost
        )
        self.levels = lost[0]  # the mean boundary probability between a region's halves
        self.lifetimes = (self.levels[self.parents] - self.levels).clip(0) + 1e-5
        around = -2 * np.array([lost[0] * lost[1], lost[1]])
        for row, values in zip(around, (boundaries * lengths, lengths), strict=True):
            row[:count] = np.bincount(links.ravel(), values.repeat(2), count)
        # The sum of the boundary probability round each region, and the length of its outline.
        self.boundary_sums, self.perimeters = self._passed(around, upward=True, summed=True).clip(0)

    def _passed(self, values: Floats, *, upward: bool, summed: bool) -> Floats:
        passed = np.zeros((len(values), len(self.parents)), np.float32)
        passed[:, : values.shape[1]] = values
        _pass_along(self.parents, passed, upward, summed)
        return passed

    def sums(self, values: Floats) -> Floats:
        """(k, R): the sums of the patches' (k, N) values over each region."""
        return self._passed(values, upward=True, summed=True)

    def peaks(self, values: Floats) -> Floats:
        """(k, R): the largest of the patches' (k, N) values in each region, and at least 0."""
        return self._passed(values, upward=True, summed=False)

    def sums_above(self, values: Floats) -> Floats:
        """(k, N): the sums of (k, R) values over the regions that hold each patch."""
        return self._passed(values, upward=False, summed=True)[:, : self.count]

    def peaks_above(self, values: Floats) -> Floats:
        """(k, N): the largest of (k, R) values among the regions that hold each patch."""
        return self._passed(values, upward=False, summed=False)[:, : self.count]
