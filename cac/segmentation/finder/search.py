"""The search for the object: over the whole scene, and then close up."""

from dataclasses import dataclass

import numpy as np

from cac.arrays import Box, Floats, Mask, Pixels
from cac.geometry.regions import bounding_box
from cac.imaging.morphology import label
from cac.imaging.resize import size_of
from cac.segmentation.finder.patch_cues import Candidates, border_cues, patch_cues, review_cues
from cac.segmentation.finder.patches import Patches
from cac.segmentation.finder.perceptron import Judge, probability
from cac.segmentation.finder.pixel_cues import classify_pixels
from cac.segmentation.finder.views import Hints, View, resample, with_margin

_SCENE_AREA, _CLOSE_AREA, PIXEL_AREA = 152**2, 184**2, 224**2
_THREAD, _SURE_PIECE, _LEAST_MASS = 0.15, 0.65, 10
LESSER_PIECE = 0.1  # of the largest: what a piece must weigh to be kept beside it in a box


@dataclass(frozen=True, eq=False)
class Estimate:
    """The probability of object for each pixel of a view."""

    view: View
    belief: Floats

    def seen_from(self, view: View) -> Floats:
        """The belief on another view's pixels."""
        return resample(self.belief, self.view.window, view.window, view.size)

    def threshold(self, seeds: Hints) -> float:
        """With no seed, doubt round a sure core is mostly clutter, except on plain paper."""
        if seeds.box is not None or seeds.on_object.size:
            return 0.5
        core = np.count_nonzero(self.belief > 0.9) / (np.count_nonzero(self.belief > 0.3) or 1)
        raised = np.interp(core, (0.25, 0.55), (0, 0.22))
        return 0.5 + float(raised) * (1 - self.view.backdrop(self.belief)[1])

    def main_pieces(self, seeds: Hints, level: float, lesser: float = 1) -> Mask:
        """Of the pieces above `level` of the highest belief, those marked or else the largest.

        Those that weigh over `lesser` of the largest are kept too, and in a box even smaller ones.
        """
        likely = self.belief >= level * self.belief.max()
        pieces, count = label(likely, diagonal=False)
        masses = np.bincount(pieces[likely], self.belief[likely] ** 2 + 1e-9)
        marked = pieces[self.view.marked(seeds.on_object) & likely]
        kept = np.zeros(count + 1, bool)
        kept[marked if len(marked) else masses.argmax()] = True
        # A sure piece may hang on by a thread that is less sure, as a wing does behind a pale head.
        groups = np.zeros(count + 1, int)
        threads = label(self.belief >= min(level, _THREAD) * self.belief.max(), diagonal=False)[0]
        groups[pieces[likely]] = threads[likely]
        sure = masses > _SURE_PIECE * np.bincount(pieces[likely]) + _LEAST_MASS
        kept |= sure & np.isin(groups, groups[kept])
        kept |= masses > (LESSER_PIECE if seeds.box else lesser) * masses.max()
        return kept.take(pieces)

    def window(self, seeds: Hints, level: float, margin: float, lesser: float = 1) -> Box:
        """The part of the image round the main pieces."""
        box = self.view.box_in_image(bounding_box(self.main_pieces(seeds, level, lesser)))
        return with_margin(box, margin, self.view.image_size)


def _classify_patches(patches: Patches, earlier: Floats, stage: str, judge: Judge) -> Estimate:
    resemblance = patches.resemblance(earlier)
    boundaries = probability(judge(f"{stage} borders", border_cues(patches, resemblance), patches))
    candidates = Candidates(patches, boundaries)
    matches = probability(
        judge(f"{stage} regions", candidates.cues(earlier, resemblance), candidates)
    )
    cues = patch_cues(candidates, matches, earlier)
    belief = probability(judge(f"{stage} patches", cues, patches))
    if stage == "close":
        belief = probability(
            judge("review patches", review_cues(candidates, belief, cues), patches)
        )
    belief[(patches.outside > 0.9) | patches.on_background] = 0
    belief[patches.on_object] = np.where(patches.on_background, 0.5, 1)[patches.on_object]
    return Estimate(patches.view, belief.take(patches.graph.labels))


def search(rgb: Pixels, seeds: Hints, judge: Judge) -> tuple[Estimate, Estimate, Estimate]:
    """Three estimates, each closer and finer than the last."""
    box, size = seeds.box, size_of(rgb)
    view = View(rgb, with_margin(box, 0.25, size) if box else (0, 0, *size), _SCENE_AREA)
    patches = Patches(view, seeds)
    scene = _classify_patches(patches, patches.first_guess, "scene", judge)

    view = View(
        rgb,
        with_margin(box, 0.06, size) if box else scene.window(seeds, 0.25, 0.18),
        _CLOSE_AREA,
    )
    patches = Patches(view, seeds)
    earlier = patches.graph.means(scene.seen_from(view))[0].clip(0, 1)
    close = _classify_patches(patches, earlier, "close", judge)

    # Close up, a hard object can dwindle to one of its parts; the wider look then has its say.
    wider = scene.seen_from(view)
    overlap = 2 * np.minimum(wider, close.belief).sum() / ((wider + close.belief).sum() + 1e-6)
    agreed = Estimate(
        view, close.belief + np.clip(2.5 * (0.85 - overlap), 0, 0.6) * (wider - close.belief)
    )

    view = View(rgb, agreed.window(seeds, 0.2, 0.06), PIXEL_AREA)
    return scene, close, Estimate(view, classify_pixels(view, agreed.seen_from(view), judge))
