"""Find the objects in photos, match their outlines and morph one into the next.

Images are uint8 arrays of shape (H, W, channels), and masks are bool (H, W). Points are (x, y) in
pixels of the upright image, with pixel centres on integers. The examples start from the 600×400
images that `cac demo` draws:

>>> import cac
>>> image = cac.read_image("demo/1-apple.png")
>>> apple, pear = cac.segment(image), cac.segment(cac.read_image("demo/2-pear.png"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from cac.correspondence.match import correspond as correspond
    from cac.errors import CacError as CacError
    from cac.errors import NoObjectError as NoObjectError
    from cac.io.images import read_image as read_image
    from cac.io.images import read_mask as read_mask
    from cac.io.landmarks import read_landmarks as read_landmarks
    from cac.morphing.bending import warp as warp
    from cac.morphing.morph import Morph as Morph
    from cac.outputs.comparison import write_comparison as write_comparison
    from cac.priors.models import ShapeModels as ShapeModels
    from cac.project.project import Project as Project
    from cac.segmentation.editing import with_cage as with_cage
    from cac.segmentation.energies import Energy as Energy
    from cac.segmentation.result import Segmentation as Segmentation
    from cac.segmentation.segment import segment as segment
    from cac.segmentation.segment import segment_all as segment_all
    from cac.shapes.comparison import Comparison as Comparison
    from cac.shapes.distances import nearest_shapes as nearest_shapes
    from cac.shapes.distances import shape_distances as shape_distances
    from cac.shapes.modes import shape_modes as shape_modes
    from cac.shapes.order import similar_order as similar_order
    from cac.stimuli.blends import Blends as Blends
    from cac.stimuli.blends import average as average
    from cac.stimuli.controls import diffeomorphic as diffeomorphic
    from cac.stimuli.controls import phase_scrambled as phase_scrambled
    from cac.stimuli.controls import symmetrised as symmetrised
    from cac.stimuli.targets import equalise_set as equalise_set

# Imported on first use: numba alone would triple the time of `cac --help`.
_HOMES = {
    "Blends": "cac.stimuli.blends",
    "CacError": "cac.errors",
    "Comparison": "cac.shapes.comparison",
    "Energy": "cac.segmentation.energies",
    "Morph": "cac.morphing.morph",
    "NoObjectError": "cac.errors",
    "Project": "cac.project.project",
    "Segmentation": "cac.segmentation.result",
    "ShapeModels": "cac.priors.models",
    "average": "cac.stimuli.blends",
    "correspond": "cac.correspondence.match",
    "diffeomorphic": "cac.stimuli.controls",
    "equalise_set": "cac.stimuli.targets",
    "nearest_shapes": "cac.shapes.distances",
    "phase_scrambled": "cac.stimuli.controls",
    "read_image": "cac.io.images",
    "read_landmarks": "cac.io.landmarks",
    "read_mask": "cac.io.images",
    "segment": "cac.segmentation.segment",
    "segment_all": "cac.segmentation.segment",
    "shape_distances": "cac.shapes.distances",
    "shape_modes": "cac.shapes.modes",
    "similar_order": "cac.shapes.order",
    "symmetrised": "cac.stimuli.controls",
    "warp": "cac.morphing.bending",
    "with_cage": "cac.segmentation.editing",
    "write_comparison": "cac.outputs.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cac' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
