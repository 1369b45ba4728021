"""What is measured about single pixels near the outline, to place it exactly."""

import numpy as np

from cac.arrays import Floats, Indices
from cac.segmentation.finder.filters import blur, near_and_far_votes, passage, spread, squared_steps
from cac.segmentation.finder.graphs import denoise_total_variation
from cac.segmentation.finder.histograms import colour_log_ratio
from cac.segmentation.finder.patches import norm
from cac.segmentation.finder.perceptron import Cues, Judge, log_odds, probability
from cac.segmentation.finder.views import View

_SMOOTHNESS, _EDGE_STEP, _SWEEPS = 2.0, 6.0, 8


class UnsureBand:
    """The pixels of a view that are still in doubt, given each one's probability of object."""

    def __init__(self, view: View, belief: Floats) -> None:
        self.view, self.belief = view, belief
        self.steps = squared_steps(view.colour)
        self.wide = blur([belief], 3.0)[0]
        self.pixels: Indices = np.flatnonzero(np.abs(self.wide + belief - 1) < 0.96)

    def _at(self, *planes: Floats) -> Floats:
        return np.array([plane.take(self.pixels) for plane in planes])

    def _shifted(self, planes: Floats, down: int) -> Floats:
        moved = self.pixels + down * self.belief.shape[1]
        return planes.reshape(-1, self.belief.size).take(moved, axis=1, mode="clip")

    def _shadow_cues(self) -> Cues:
        """A contact shadow lies just under the object, differs from it, and fades downward."""
        colour = self.view.colour
        under = (self._shifted(self.wide, -5) - self._shifted(self.wide, 5))[0]
        own, above = self._at(*colour), self._shifted(colour, -7)
        lightness = np.log(colour[0] + 8)
        profile = np.vstack([self._shifted(lightness, down) for down in (-7, -3, -1, 1, 3, 7)])
        duller = np.log((norm(own[1:]) + 4) / (norm(above[1:]) + 4))
        changes = np.vstack([np.tanh(4 * np.diff(profile, axis=0)), duller, norm(own - above) / 30])
        return {"under": under, "changes": changes * (3 * under).clip(0, 1)}

    def cues(self) -> Cues:
        """For each pixel in doubt: is it part of the object?"""
        colour, belief = self.view.colour, self.belief
        ratio = colour_log_ratio(colour, belief)
        votes = near_and_far_votes(colour, belief)
        local = votes[2] - votes[3]
        sure = self.wide > 0.85, self.wide < 0.1
        guided = self._at(*spread([belief, local, *sure], *passage(self.steps)))
        beliefs = self._at(belief, self.wide)
        return {
            "belief": np.vstack([beliefs, log_odds(beliefs)]),
            "soft": self._at(*blur([belief, ratio + local], 1.2)),
            "votes": self._at(*votes),
            "guided": np.vstack([guided[:2], np.log(guided[2:] + 1e-3)]),
            "histogram": self._at(ratio),
            "backdrop": self.view.off_backdrop(self._at(*colour), belief),
            **self._shadow_cues(),
        }

    def smoothed(self, odds: Floats) -> Floats:
        """The odds after a minimum cut, which drops faint specks and slivers but no sharp edge."""
        numbers = np.full(np.add(self.belief.shape, 1), -1)
        numbers[1:, 1:].flat[self.pixels] = np.arange(len(odds))
        before = self._at(numbers[1:, :-1], numbers[:-1, 1:])
        side, own = np.nonzero(before >= 0)
        capacities = _SMOOTHNESS / (1 + self._at(*self.steps)[side, own] / _EDGE_STEP**2)
        links = np.column_stack([before[side, own], own])
        return denoise_total_variation(links, capacities, odds, np.ones_like(odds), _SWEEPS)


def classify_pixels(view: View, belief: Floats, judge: Judge) -> Floats:
    """`belief`, with the pixels near its outline decided one by one."""
    band, decided = UnsureBand(view, belief), belief.copy()
    decided.ravel()[band.pixels] = probability(band.smoothed(judge("pixels", band.cues(), band)))
    return decided
