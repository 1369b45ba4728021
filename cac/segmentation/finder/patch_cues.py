"""What is measured about borders, candidate regions and patches, to tell object from ground."""

import numpy as np

from cac.arrays import Floats
from cac.segmentation.finder.filters import blur
from cac.segmentation.finder.graphs import denoise_total_variation, gather, path_lengths
from cac.segmentation.finder.histograms import colour_log_ratio
from cac.segmentation.finder.merging import RegionTree
from cac.segmentation.finder.patches import Patches, densities, norm, standardised
from cac.segmentation.finder.perceptron import Cues, log_odds

_COARSE_STEP = 4


def border_cues(patches: Patches, resemblance: tuple[Floats, Floats]) -> Cues:
    """For each link: does the object's outline run between its two patches?"""
    a, b = patches.links.T.copy()
    ends, count = patches.links.ravel(), len(patches.shares)

    def step(values: Floats) -> Floats:
        return np.abs(values.take(a, axis=-1) - values.take(b, axis=-1))

    def both(values: Floats) -> Floats:
        first, second = values.take(a, axis=-1), values.take(b, axis=-1)
        return np.vstack([np.minimum(first, second), np.maximum(first, second)])

    contrast = np.log(norm(step(patches.colour)) + 0.3)
    degrees = np.maximum(np.bincount(ends, minlength=count), 1)
    ratios, like_ground = resemblance
    heading = patches.graph.centres[:, b] - patches.graph.centres[:, a]
    descent = heading[1] / (norm(heading) + 1e-3)
    edges = np.log(patches.graph.border_means(patches.edges) + 0.2)
    return {
        "contrast": contrast,
        "usual contrast": both(np.bincount(ends, contrast.repeat(2), count) / degrees),
        "relative contrast": standardised(np.vstack([contrast, edges[2:]])),
        "lightness step": np.log(step(patches.colour[0]) + 0.3),
        "hue step": np.log(norm(step(patches.colour[1:])) + 0.3),
        "tint step": np.log(norm(step(patches.tint)) + 0.005),
        "texture step": step(patches.texture),
        "grain step": norm(step(patches.grain)),
        "edges": edges,
        "texture": both(patches.texture[:2]),
        "lightness": both(patches.colour[0]),
        "saturation": both(np.sqrt(norm(patches.tint))),
        "length": np.log(patches.graph.lengths),
        "ground step": step(like_ground),
        "ground": both(like_ground[1]),
        "ratio step": step(ratios),
        "ratio": both(ratios[1]),
        "grain": both(norm(patches.grain)),
        "upright": np.array(
            [descent**2, descent * (patches.colour[0, b] - patches.colour[0, a]) / 20]
        ),
        "falloff": both(patches.falloff),
        "guess": both(patches.first_guess),
    }


def _kinds_of_seed(patches: Patches, count: int) -> Floats:
    """(4, count): whether there is a box, a circle, an object scribble, or none of them."""
    seeds = patches.seeds
    given = [seeds.box is not None, seeds.circle is not None, seeds.object_marks.size > 0]
    return np.array([*given, not any(given)], np.float32)[:, None].repeat(count, axis=1)


class Candidates:
    """The regions that `boundaries`, each link's boundary probability, set apart."""

    def __init__(self, patches: Patches, boundaries: Floats) -> None:
        self.patches, self.boundaries = patches, boundaries
        self.tree = RegionTree(
            patches.links, boundaries, patches.graph.lengths, len(patches.shares)
        )
        self.areas = self.tree.sums(patches.shares[None])[0] + 1e-6
        self.sides = self.tree.sums(patches.sides)
        self.rim = self.sides.mean(axis=0)
        rim_length = 4 * np.sqrt(patches.graph.labels.size) * self.rim
        self.outline = self.tree.perimeters + rim_length + 1
        self.closedness = self.tree.boundary_sums / (self.outline + 0.5 * rim_length)
        self.objectness = (
            self.closedness * np.sqrt(np.minimum(self.areas / 0.08, 1)) * np.exp(-5 * self.rim)
        )

    def means(self, values: Floats) -> Floats:
        """(k, R): the means of the patches' (k, N) values over each region."""
        return self.tree.sums(values * self.patches.shares) / self.areas

    def overlap(self, belief: Floats) -> Floats:
        """(R,): each region's Dice score against the patches' probabilities."""
        total = (belief * self.patches.shares).sum()
        return 2 * self.means(belief[None])[0] * self.areas / (self.areas + total)

    def cues(self, belief: Floats, resemblance: tuple[Floats, Floats]) -> Cues:
        """For each region: how well does it match the object?"""
        patches, tree = self.patches, self.tree
        kinds = _kinds_of_seed(patches, len(self.areas))
        x, y = patches.place
        mx, my, xx, yy, xy = self.means(np.array([x, y, x * x, y * y, x * y]))
        spread = (xx - mx**2 + 2e-4) * (yy - my**2 + 2e-4) - (xy - mx * my) ** 2
        solidity = (self.areas / (4 * np.pi * np.sqrt(spread.clip(1e-9)))).clip(
            0, 1
        )  # an ellipse has 1
        reach = tree.peaks(np.vstack([-patches.in_box, patches.in_box]) + 2) - 2
        off_box = np.abs(reach - 0.82)  # an object nearly touches each side of its box
        marks = tree.sums(patches.marks / np.maximum(patches.marks.sum(axis=1, keepdims=True), 1))
        ratios, like_ground = resemblance
        evidence = np.array([ratios[1], standardised(like_ground[1]), standardised(like_ground[3])])
        centred = (
            evidence - (evidence * patches.shares).sum(axis=1, keepdims=True)
        ) * patches.shares
        overlap = self.overlap(belief)
        return {
            "kinds": kinds,
            "size": np.array([np.log(self.areas), np.sqrt(self.areas)]),
            "rim": np.sqrt([*np.sort(self.sides[:3], axis=0), self.sides[3]]),
            "ground": np.sqrt(self.means(np.array([patches.ground, patches.outside])).clip(0)),
            "closure": np.sqrt([self.closedness, tree.levels, tree.lifetimes]),
            "objectness": np.array(
                [self.objectness, self.objectness / (self.objectness.max() + 1e-3)]
            ),
            "solidity": solidity,
            "raggedness": np.log(self.outline / np.sqrt(self.areas * patches.graph.labels.size)),
            "off centre": norm(self.means(patches.in_box)) * kinds[3],
            "off box": np.array([off_box.mean(axis=0), off_box.max(axis=0)]) * kinds[0],
            "marks": marks,
            "overlap": np.array([overlap, overlap / (overlap.max() + 1e-3), overlap * kinds[3]]),
            "belief": self.means(belief[None]),
            "evidence": self.means(evidence),
            "evidence held": tree.sums(centred)
            / (np.abs(centred).sum(axis=1, keepdims=True) + 1e-3),
        }

    def vote(self, matches: Floats, sharpness: float) -> Floats:
        """(N,): the share of the best-matching regions that hold each patch."""
        weights = np.exp(sharpness * (matches - matches.max())) * np.sqrt(self.tree.lifetimes)
        return self.tree.sums_above(weights[None] / weights.sum())[0].clip(0, 1)


def _seed_cues(patches: Patches) -> Cues:
    x, y = patches.in_box
    kinds = _kinds_of_seed(patches, len(x))
    position = np.array([np.abs(x), np.abs(y), y, np.maximum(np.abs(x), np.abs(y)), np.hypot(x, y)])
    at_frame = np.equal(patches.seeds.box or (-1,) * 4, (0, 0, *patches.view.image_size))
    marked = patches.marks.any(axis=1, keepdims=True)
    return {
        "kinds": kinds,
        "in box": position * kinds[0],
        "in frame": position[2:] * kinds[3],
        "box meets frame": at_frame[np.argmax([-x, -y, x, y], axis=0)] * position[3] ** 2,
        "ground": np.array([patches.outside, patches.ground]),
        "from circle": np.log(patches.from_circle + 0.5) * kinds[1],
        "from marks": np.sqrt(patches.from_marks),
        "like marks": (densities(patches.alike["look"], patches.marks) + 6) * marked,
    }


def _shape_cues(patches: Patches, belief: Floats) -> Cues:
    """Where each patch lies against the region believed so far."""
    mass = belief**2 * patches.shares + 1e-12
    mass /= mass.sum()
    offsets = patches.place - (patches.place * mass).sum(axis=1, keepdims=True)
    offsets /= np.sqrt((offsets**2 * mass).sum(axis=1, keepdims=True)) + 0.02
    coarse = belief.take(patches.graph.labels[::_COARSE_STEP, ::_COARSE_STEP])
    x, y = (patches.graph.centres / _COARSE_STEP).astype(int)
    left, above = (np.maximum.accumulate(coarse, axis)[y, x] for axis in (1, 0))
    right = np.maximum.accumulate(coarse[:, ::-1], 1)[y, -1 - x]
    below = np.maximum.accumulate(coarse[::-1], 0)[-1 - y, x]
    # An object nearly touches each side of its box, so a side left bare draws the region out.
    outward = np.vstack([-patches.in_box, patches.in_box])
    reached = np.where(belief >= 0.5 * belief.max(), outward, -1).max(axis=1, keepdims=True)
    wanting = (0.85 - reached).clip(0) * (outward - reached + 0.1).clip(0, 0.3)
    return {
        "box wants more": np.sqrt(wanting.max(axis=0)) * (patches.seeds.box is not None),
        "from centre": np.log(norm(offsets) + 0.5),
        "below centre": np.tanh(offsets[1] / 2),  # shadows lie below
        "enclosed": np.array([np.minimum(left, right), np.minimum(above, below), above - below]),
    }


def _path_cues(patches: Patches, boundaries: Floats, belief: Floats) -> Cues:
    """How much boundary lies between each patch and the marks, the ground and the object."""
    sets = np.array(
        [*patches.marks, patches.ground > 0.2, belief >= 0.8 * belief.max(), belief <= 0.1]
    )
    lengths = [
        path_lengths(patches.links, boundaries + 0.004, sets, summed=summed)
        for summed in (True, False)
    ]
    paths = np.log(np.minimum(lengths, 4) + 0.02) * sets.any(axis=1, keepdims=True)
    return {"paths": paths.reshape(-1, len(belief))}


def patch_cues(candidates: Candidates, matches: Floats, earlier: Floats) -> Cues:
    """For each patch: is it part of the object? `matches` rates each candidate, in 0..1."""
    patches, tree, areas = candidates.patches, candidates.tree, candidates.areas
    votes = np.array([candidates.vote(matches, sharpness) for sharpness in (8, 25)])
    belief = (votes[0] + votes[1] + earlier) / 3
    ratios, like_ground = patches.resemblance(belief)
    painted = belief.take(patches.graph.labels)
    best = tree.peaks_above(np.array([matches, candidates.objectness, candidates.overlap(belief)]))
    # A patch takes after the regions that hold it, and most after those that last long.
    traits = np.vstack(
        [
            np.ones_like(areas),
            np.log([candidates.rim / np.sqrt(areas) + 0.01, areas]),
            np.log(candidates.means(patches.ground[None]).clip(0) + 0.01),
            candidates.means(np.array([belief, earlier, ratios[1]])),
        ]
    )
    inherited = tree.sums_above(traits * tree.lifetimes)
    return {
        **_seed_cues(patches),
        **_shape_cues(patches, belief),
        **_path_cues(patches, candidates.boundaries, belief),
        "earlier": np.array([earlier, log_odds(earlier)]),
        "votes": np.vstack([votes, log_odds(votes[0])]),
        "best region": np.vstack([best[:2], best / (best.max(axis=1, keepdims=True) + 1e-3)]),
        "inherited": inherited[1:] / inherited[0],
        "ratios": ratios,
        "like ground": like_ground,
        "histogram": patches.graph.means(colour_log_ratio(patches.view.colour, painted)),
        "backdrop": patches.view.off_backdrop(patches.colour, painted),
        "shade": _shade(patches, belief),
        "falloff": patches.falloff,
    }


def _shade(patches: Patches, belief: Floats) -> Floats:
    """(2, N): how much lighter, and how much darker, than background of like tint and texture."""
    weights = (1 - belief) ** 2 * patches.shares + 1e-9
    total, lit = gather(patches.alike["surface"], np.array([weights, weights * patches.colour[0]]))
    shade = np.log((patches.colour[0] + 8) / (lit / (total + 1e-20) + 8))
    return np.array([shade.clip(0), shade.clip(None, 0)])


def review_cues(candidates: Candidates, belief: Floats, before: Cues) -> Cues:
    """For each patch, once more: does it fit with what was just made of the patches round it?"""
    patches, boundaries, tree = candidates.patches, candidates.boundaries, candidates.tree
    odds, masses = log_odds(belief), patches.shares * len(belief)
    capacities = np.sqrt(patches.graph.lengths) * np.exp(-5 * boundaries)
    cuts = [
        denoise_total_variation(patches.links, firmness * capacities, odds, masses, 20)
        for firmness in (0.5, 2.5)
    ]
    coarse = belief.take(patches.graph.labels[::_COARSE_STEP, ::_COARSE_STEP])
    x, y = (patches.graph.centres / _COARSE_STEP).astype(int)
    # What including a patch would do to the outline: add its borders with background, and drop
    # those with the object.
    a, b = patches.links.T
    lengths = patches.graph.lengths
    ends, others = np.concatenate([a, b]), belief.take(np.concatenate([b, a]))
    sides = np.array([others, 1 - others])[:, None] * np.tile([lengths, lengths * boundaries], 2)
    sums = np.array([np.bincount(ends, row, len(belief)) for row in sides.reshape(4, -1)])
    inherited = tree.sums_above(
        np.vstack([np.ones_like(tree.lifetimes), candidates.means(belief[None])]) * tree.lifetimes
    )
    return before | {
        **_shape_cues(patches, belief),
        **_path_cues(patches, boundaries, belief),
        "belief": np.array([belief, odds, inherited[1] / inherited[0]]),
        "cuts": np.array(cuts),
        "own": standardised(np.vstack([patches.colour[0], norm(patches.tint), patches.texture])),
        "grain": patches.grain[0],
        "around": np.array([blur([coarse], reach)[0, y, x] for reach in (2, 6)]),
        "neighbours": sums[[0, 1, 3]] / (sums[0] + sums[2] + 1),
    }
