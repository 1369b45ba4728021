"""Set partitioning: the cheapest pairs of runs that use every link of two drawings once."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from cac.arrays import Floats, Indices, Mask

_ADDED, _CONSIDERED = 200, 600  # pairs: in each round of pricing, and in the end


class Partition:
    """`uses` says which links each run holds, as (links, runs) for each drawing.

    The last run of each holds none: a run that is paired with it has no partner.
    """

    def __init__(self, uses: tuple[Mask, Mask]) -> None:
        self._holds, self._uses = uses, [sparse.csc_array(use * 1.0) for use in uses]
        self._shape = rows, columns = uses[0].shape[1], uses[1].shape[1]
        in_a, in_b = (np.flatnonzero(use.sum(axis=0) == 1) for use in uses)
        self._alone = np.append(in_a * columns + columns - 1, (rows - 1) * columns + in_b)
        self._known = self._alone

    def _matrix(self, pairs: Indices) -> Mask:
        runs = np.unravel_index(pairs, self._shape)
        return np.vstack([use[:, own] for use, own in zip(self._holds, runs, strict=True)])

    def _relaxed(self, costs: Floats, pairs: Indices) -> tuple[Floats, Floats]:
        """The best shares of these pairs, if they could be taken in part, and each link's price."""
        matrix: Any = self._matrix(pairs)  # the stubs of linprog match no mask
        needed = 1.0 * matrix.any(axis=1)
        found = linprog(costs.flat[pairs], A_eq=matrix, b_eq=needed, options={"presolve": False})
        assert found.x is not None  # every link can go without a partner
        return found.x, found.eqlin.marginals

    def cheapest(self, costs: Floats) -> list[tuple[int, int]]:
        """The pairs (i, j). Few can be among them, so they are added as the prices ask."""
        in_a, in_b = self._uses
        for _ in range(20):
            prices = np.split(self._relaxed(costs, self._known)[1], [in_a.shape[0]])
            excess = costs - (in_a.T @ prices[0])[:, None] - in_b.T @ prices[1]
            best = np.arange(len(costs)) * costs.shape[1] + excess.argmin(axis=1)
            best = best[np.argsort(excess.flat[best], kind="stable")[:_ADDED]]
            if excess.flat[best[0]] > -0.004:
                break
            self._known = np.union1d(self._known, best[excess.flat[best] < 0])
        used, taken = np.zeros(in_a.shape[0] + in_b.shape[0]), []
        while not used.all():  # take the surest, and solve again for the links that are left
            rows, columns = (
                np.flatnonzero(use.T @ own == 0)
                for use, own in zip(self._uses, np.split(used, [in_a.shape[0]]), strict=True)
            )
            left = excess[np.ix_(rows, columns)].ravel()
            least = min(_CONSIDERED, len(left) - 2)
            i, j = np.divmod(np.flatnonzero(left <= np.partition(left, least)[least]), len(columns))
            known = self._known[~self._matrix(self._known)[used > 0].any(axis=0)]
            pairs = np.union1d(known, rows[i] * costs.shape[1] + columns[j])
            shares = self._relaxed(costs, pairs)[0]
            sure = pairs[np.union1d(np.flatnonzero(shares > 0.99), shares.argmax())]
            taken += sure.tolist()
            used += self._matrix(sure).sum(axis=1)
        return [divmod(pair, costs.shape[1]) for pair in taken]
