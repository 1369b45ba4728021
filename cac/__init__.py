"""Find the objects in photos, match their outlines and morph one into the next."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from cac.correspondence.match import correspond as correspond
    from cac.errors import CacError as CacError
    from cac.errors import NoObjectError as NoObjectError
    from cac.io.images import read_image as read_image
    from cac.io.images import read_mask as read_mask
    from cac.morphing.averaging import average as average
    from cac.morphing.bending import warp as warp
    from cac.morphing.morph import Morph as Morph
    from cac.outputs.comparison import write_comparison as write_comparison
    from cac.priors.models import ShapeModels as ShapeModels
    from cac.project.project import Project as Project
    from cac.segmentation.editing import with_cage as with_cage
    from cac.segmentation.energies import Energy as Energy
    from cac.segmentation.result import Segmentation as Segmentation
    from cac.segmentation.segment import segment as segment
    from cac.shapes.comparison import Comparison as Comparison
    from cac.shapes.distances import nearest_shapes as nearest_shapes
    from cac.shapes.distances import shape_distances as shape_distances
    from cac.shapes.modes import shape_modes as shape_modes
    from cac.shapes.order import similar_order as similar_order
    from cac.stimuli.equalise import equalise_set as equalise_set

# Imported on first use: numba alone would triple the time of `cac --help`.
_HOMES = {
    "CacError": "cac.errors",
    "Comparison": "cac.shapes.comparison",
    "Energy": "cac.segmentation.energies",
    "Morph": "cac.morphing.morph",
    "NoObjectError": "cac.errors",
    "Project": "cac.project.project",
    "Segmentation": "cac.segmentation.result",
    "ShapeModels": "cac.priors.models",
    "average": "cac.morphing.averaging",
    "correspond": "cac.correspondence.match",
    "equalise_set": "cac.stimuli.equalise",
    "nearest_shapes": "cac.shapes.distances",
    "read_image": "cac.io.images",
    "read_mask": "cac.io.images",
    "segment": "cac.segmentation.segment",
    "shape_distances": "cac.shapes.distances",
    "shape_modes": "cac.shapes.modes",
    "similar_order": "cac.shapes.order",
    "write_comparison": "cac.outputs.comparison",
    "warp": "cac.morphing.bending",
    "with_cage": "cac.segmentation.editing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cac' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
