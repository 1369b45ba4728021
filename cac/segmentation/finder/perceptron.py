"""The small neural networks that turn named cues into log odds. `training/` fits them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cac.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_UNTHREADED_PRODUCT = 250_000  # OpenBLAS threads larger ones, and their rounding may then differ

Cues: TypeAlias = dict[str, Floats]
"""Named measurements of n things: each is (n,), or (k, n) for k related ones."""
Judge: TypeAlias = Callable[[str, Cues, object], Floats]
"""(step, cues, what the cues describe) -> (n,) log odds. Fitting passes one that records."""


@dataclass(frozen=True, eq=False)
class Perceptron:
    """One hidden layer of rectified units, and a sum of them."""

    weights: dict[str, Floats]
    """For each cue, by name: (units, k)."""
    bias: Floats
    output: Floats
    """A weight for each unit, and then a bias."""

    def __call__(self, cues: Cues) -> Floats:
        """(n,) log odds."""
        stacked = np.vstack([cues[name] for name in self.weights], dtype=np.float32)
        weights = np.hstack(list(self.weights.values()))
        odds, step = np.empty(stacked.shape[1], np.float32), _UNTHREADED_PRODUCT // weights.size
        for start in range(0, len(odds), step):
            units = weights @ stacked[:, start : start + step]
            np.maximum(units, -self.bias[:, None], out=units)  # the biases are added once, below
            np.einsum("u,un->n", self.output[:-1], units, out=odds[start : start + step])
        return odds + (self.output[-1] + (self.output[:-1] * self.bias).sum())


def save_perceptrons(path: Path, by_step: Mapping[str, Perceptron]) -> None:
    """Write what `load_perceptrons` reads."""
    arrays: dict[str, Any] = {}
    for step, each in by_step.items():
        arrays |= {f"{step}/cue/{name}": weights for name, weights in each.weights.items()}
        arrays |= {f"{step}/bias": each.bias, f"{step}/output": each.output}
    np.savez(path, **arrays)


@cache
def load_perceptrons(path: Path) -> dict[str, Perceptron]:
    """The perceptron of each step."""
    with np.load(path) as stored:
        return {
            step: Perceptron(
                {k.split("/")[2]: stored[k] for k in stored if k.startswith(f"{step}/cue/")},
                stored[f"{step}/bias"],
                stored[f"{step}/output"],
            )
            for step in {key.split("/")[0] for key in stored}
        }


def fitted_judge(step: str, cues: Cues, subject: object) -> Floats:
    """The log odds that the shipped weights give."""
    return load_perceptrons(WEIGHTS_FILE)[step](cues)


def probability(odds: Floats) -> Floats:
    """The logistic function, in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


def log_odds(belief: Floats) -> Floats:
    """The inverse of `probability`, kept within about ±6."""
    return np.log((belief + 0.002) / (1.002 - belief))
