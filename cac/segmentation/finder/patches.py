"""A view as a graph of superpixels: how each looks, which look alike, and where the seeds are."""

import numpy as np

from cac.arrays import Array, Floats
from cac.lazy import once
from cac.segmentation.finder.filters import blur, gradients
from cac.segmentation.finder.graphs import gather, likeness
from cac.segmentation.finder.superpixels import find_superpixels
from cac.segmentation.finder.views import Hints, View

_SPACING = 9
_FRAME_TRUST = np.array([[0.3], [0.3], [0.3], [0.15]])  # objects most often meet the bottom


def norm(vectors: Floats) -> Floats:
    """The lengths of (k, ...) vectors."""
    return np.sqrt(np.square(vectors).sum(axis=0))


def standardised(values: Floats) -> Floats:
    """Each row, less its mean, in units of its spread."""
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (np.sqrt(np.square(centred).mean(axis=-1, keepdims=True)) + 0.1)


def densities(alike: Floats, weights: Array) -> Floats:
    """(k, N): the log of how much of each of k weighted populations each patch resembles."""
    weights = weights + np.float32(1e-12)
    return np.log(gather(alike, weights / weights.sum(axis=1, keepdims=True)) + 2e-5)


class Patches:
    """The N superpixels of a view. Arrays are (N,) or (k, N)."""

    def __init__(self, view: View, seeds: Hints) -> None:
        self.view, self.seeds = view, seeds
        self._measure_looks()
        self._place_seeds()

    def _measure_looks(self) -> None:
        colour = self.view.colour
        soft = blur(colour, 1.5)
        across, down = gradients(np.concatenate([colour, soft]))
        grain = np.stack([across[0] ** 2 - down[0] ** 2, 2 * across[0] * down[0]])
        falloff = (down[3] / (soft[0] + 8)).clip(-0.1, 0.1)  # a shadow fades downward, gently
        energy = np.add(np.square(across, out=across), np.square(down, out=down), out=across)
        # Slopes of lightness and of hue, sharp and then softened.
        self.edges = np.sqrt([energy[0], energy[1] + energy[2], energy[3], energy[4] + energy[5]])
        tolerance = 4 + 1.2 * float(self.edges[0].mean())
        self.graph = graph = find_superpixels(0.6 * colour + 0.4 * soft, _SPACING, tolerance)
        self.links, self.shares = graph.links, graph.areas / graph.labels.size

        # Logarithms, so that one strong edge does not pass for texture.
        roughness = np.log(np.stack([*self.edges[:2], np.abs(colour[0] - soft[0])]) + 0.3)
        self.colour = graph.means(colour)
        self.texture, self.grain = graph.means(roughness), graph.means(grain / (energy[0] + 2))
        self.falloff = graph.means(falloff)[0]
        self.tint = self.colour[1:] / (self.colour[0] + 8)  # the same in light and in shade
        self.place = graph.centres / np.float32(np.sqrt(graph.labels.size))
        look = self.colour / 18, self.texture / 1.8, self.grain / 1.2
        self.alike = {
            "colour": likeness(self.colour / 7),
            "look": likeness(*look),
            "nearby": likeness(*look, self.place / 0.25),
            "surface": likeness(self.tint / 0.14, self.texture / 1.5, self.place / 0.8),
        }

    def _place_seeds(self) -> None:
        view, seeds, labels, count = self.view, self.seeds, self.graph.labels, len(self.shares)
        self.marks = np.array(
            [
                np.bincount(labels[view.marked(points)], minlength=count) > 0
                for points in (seeds.on_object, seeds.background_marks)
            ]
        )
        self.on_object, self.on_background = self.marks
        self.outside = (
            self.graph.means(view.outside(seeds.box))[0] if seeds.box else np.zeros(count)
        )
        rims = labels[:, 0], labels[0], labels[:, -1], labels[-1]  # in the order of a box's sides
        self.sides = np.array([np.bincount(rim, minlength=count) / len(rim) for rim in rims])
        # An object may touch the frame, so a patch there counts less if unlike the other sides.
        alike = gather(self.alike["look"], self.sides)
        echoed = ((alike.sum(axis=0) - alike) / 0.03).clip(0.15, 1)
        at_frame = np.equal(view.window, (0, 0, *view.image_size))[:, None]
        rim = ((self.sides > 0) * np.where(at_frame, _FRAME_TRUST * echoed, 1)).max(axis=0)
        # How surely each patch is background.
        self.ground = np.max([rim, self.outside, self.on_background], axis=0) * ~self.on_object

        points = view.to_image(self.graph.centres)
        low, high = np.reshape(seeds.box or (0, 0, *view.image_size), (2, 2, 1))
        # From -1 to 1 across the box, or across the image if there is none.
        self.in_box = ((2 * points + 1 - low - high) / (high - low)).clip(-1.5, 1.5)
        self.from_marks = np.array(
            [
                norm(self.place[:, marked, None] - self.place[:, None]).min(axis=0, initial=1)
                for marked in self.marks
            ]
        )
        self.from_circle: Floats = np.zeros(count)  # in radii; a click counts as a small circle
        if seeds.circle is not None:
            x, y, radius = seeds.circle
            self.from_circle = norm(points - [[x], [y]]) / max(radius, 0.04 * min(view.image_size))

    @once
    def first_guess(self) -> Floats:
        """The probability of object from the seeds' positions alone."""
        guess = 0.8 * np.exp(-2 * np.square(self.in_box).sum(axis=0))
        if self.on_object.any():
            to_object, to_background = self.from_marks
            near = np.exp(-to_object / 0.08) * to_background / (to_object + to_background + 1e-6)
            guess = np.maximum(guess * (self.seeds.box is not None), near)
        if self.seeds.circle is not None:
            guess = np.maximum(guess, 0.9 / (1 + self.from_circle**4))
        return (guess * (1 - self.ground)).astype(np.float32)

    def resemblance(self, belief: Floats) -> tuple[Floats, Floats]:
        """(4, N) twice: the log ratio of object to background, and log density of sure ground."""
        populations = np.array([belief**2, (1 - belief) ** 2, self.ground]) * self.shares
        found = np.array([densities(alike, populations) for alike in self.alike.values()])
        return found[:, 0] - found[:, 1], found[:, 2]
