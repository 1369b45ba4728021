"""What each stage stores, and reading it back so that later stages get the very same values."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import imageio.v3 as iio
import numpy as np
from pydantic import Field

from cac.arrays import Pixels, Points
from cac.correspondence.result import Correspondence, OutlineMatch
from cac.correspondence.rings import Pose
from cac.errors import CacError
from cac.files import PathLike, write_file
from cac.geometry.cages import contour_matrix
from cac.geometry.regions import fill_outlines
from cac.imaging.resize import size_of
from cac.io.records import Point, Record
from cac.io.stills import write_jpeg, write_png
from cac.morphing.canvas import place
from cac.morphing.mesh.paths import ShapePath
from cac.morphing.mesh.refining import SharedMesh
from cac.morphing.mesh.warp import Warp
from cac.segmentation.result import Segmentation

Polygon = Annotated[list[Point], Field(min_length=3)]
_WARP_VERSION = 1
_WARP_SCALARS = ("rotation", "likeness", "runs_on", "mirrored")


class CageRecord(Record):
    """`cage.json`"""

    FORMAT = "cac cage"

    size: tuple[int, int]
    confidence: float = Field(ge=0, le=1)
    cage_ratio: float = Field(gt=0)
    cage: Polygon
    contour: Polygon
    close_window: tuple[int, int, int, int] | None = None
    doubt: str = ""
    landmarks: list[Point | None] | None = None


class CorrespondenceRecord(Record):
    """`correspondence.json`"""

    FORMAT = "cac correspondence"

    shift: int
    cage_shift: int
    scores: list[float]
    rotation: float
    pins: list[tuple[Point, Point]]
    outlines: list[Annotated[list[tuple[Point, Point]], Field(min_length=3)]] = Field(min_length=1)
    only_in_a: list[Polygon]
    only_in_b: list[Polygon]
    firmness: list[list[tuple[float, float]]] = []
    landmarks: list[tuple[Point, Point]] = []
    ties: list[tuple[Point, Point]] = []
    tie_weights: list[float] = []
    likeness: float = 0.0
    kinship: float = 0.0
    runs_on: bool = False
    mirrored: bool = False


class CagesRecord(Record):
    """`cages.json`: the intermediate cage at each level, in pixels of the canvas."""

    FORMAT = "cac intermediate cages"

    size: tuple[int, int]
    levels: list[float]
    cages: list[Polygon]


def save_segmentation(
    segmentation: Segmentation, folder: Path, *, overlay: Pixels, with_image: bool = False
) -> None:
    """Write `cage.json`, `mask.png`, `matte.png` and `overlay.jpg`.

    `with_image` adds `image.png`, for an average or a photo that a shape model has completed.
    """
    marks = segmentation.landmarks
    CageRecord(
        size=size_of(segmentation.mask),
        confidence=segmentation.confidence,
        cage_ratio=segmentation.cage_ratio,
        cage=segmentation.cage.tolist(),
        contour=segmentation.contour.tolist(),
        close_window=segmentation.close_window,
        doubt=segmentation.doubt,
        landmarks=None
        if marks is None
        else [None if np.isnan(p).any() else p.tolist() for p in marks],
    ).save(folder / "cage.json")
    write_png(folder / "mask.png", segmentation.mask)
    write_png(folder / "matte.png", segmentation.matte)
    write_jpeg(folder / "overlay.jpg", overlay)
    if with_image:
        write_png(folder / "image.png", segmentation.image)


def load_segmentation(folder: Path, photo: Pixels | None = None) -> Segmentation:
    """What `save_segmentation` wrote. `photo` is needed unless the image was stored with it."""
    record = CageRecord.load(folder / "cage.json")
    if photo is None or (folder / "image.png").exists():
        photo = iio.imread((folder / "image.png").read_bytes())
    if record.size != size_of(photo):
        raise CacError(f"{folder}: is the outline of another image. Segment this one again.")
    return Segmentation(
        image=photo,
        mask=iio.imread((folder / "mask.png").read_bytes()) > 0,
        matte=iio.imread((folder / "matte.png").read_bytes()),
        cage=np.array(record.cage),
        contour=np.array(record.contour),
        confidence=record.confidence,
        cage_ratio=record.cage_ratio,
        close_window=record.close_window,
        doubt=record.doubt,
        landmarks=np.array([p or (np.nan,) * 2 for p in record.landmarks])
        if record.landmarks
        else None,
    )


def load_edited_cage(path: Path, photo: Pixels) -> tuple[Segmentation, Points]:
    """The segmentation that a `cage.json` was written for, and its cage as it now stands.

    Moving vertices leaves the stored contour as it was, and that determines the first cage.
    """
    record = CageRecord.load(path)
    contour, weights = np.array(record.contour), contour_matrix(len(record.cage), record.cage_ratio)
    if record.size != size_of(photo) or len(weights) != len(contour):
        raise CacError(
            f"{path}: is not this image's cage with its vertices moved. "
            "Edit the cage.json that 'cac segment' writes for it, and keep every vertex."
        )
    beside = path.with_name("mask.png")
    mask = fill_outlines([contour], photo.shape)
    if beside.exists():
        mask = iio.imread(beside.read_bytes()) > 0
        if mask.shape != photo.shape[:2]:
            raise CacError(f"{beside}: is not the mask that cac wrote for this image. Delete it.")
    rest = np.linalg.lstsq(weights, contour)[0]
    source = Segmentation(photo, mask, mask * np.uint8(255), rest, contour, 1.0, record.cage_ratio)
    return source, np.array(record.cage)


def save_correspondence(match: Correspondence, path: PathLike) -> None:
    """Write `correspondence.json`."""
    CorrespondenceRecord(
        shift=match.shift,
        cage_shift=match.cage_shift,
        scores=match.scores.tolist(),
        rotation=match.rotation,
        pins=match.pins.tolist(),
        outlines=[np.stack([ring.in_a, ring.in_b], axis=1).tolist() for ring in match.outlines],
        only_in_a=[ring.tolist() for ring in match.only_in_a],
        only_in_b=[ring.tolist() for ring in match.only_in_b],
        firmness=[ring.firmness.tolist() for ring in match.outlines],
        landmarks=match.landmarks.tolist(),
        ties=match.ties.tolist(),
        tie_weights=match.tie_weights.tolist(),
        likeness=match.likeness,
        kinship=match.kinship,
        runs_on=match.runs_on,
        mirrored=match.mirrored,
    ).save(path)


def load_correspondence(path: PathLike) -> Correspondence:
    """Read `correspondence.json`."""
    record = CorrespondenceRecord.load(path)
    firm = record.firmness or [[(1.0, 1.0)] * len(ring) for ring in record.outlines]
    return Correspondence(
        shift=record.shift,
        cage_shift=record.cage_shift,
        scores=np.array(record.scores),
        rotation=record.rotation,
        pins=np.array(record.pins).reshape(-1, 2, 2),
        outlines=tuple(
            OutlineMatch(np.array(ring)[:, 0], np.array(ring)[:, 1], np.array(firmness))
            for ring, firmness in zip(record.outlines, firm, strict=True)
        ),
        only_in_a=tuple(map(np.array, record.only_in_a)),
        only_in_b=tuple(map(np.array, record.only_in_b)),
        landmarks=np.array(record.landmarks).reshape(-1, 2, 2),
        ties=np.array(record.ties).reshape(-1, 2, 2),
        tie_weights=np.array(record.tie_weights),
        likeness=record.likeness,
        kinship=record.kinship,
        runs_on=record.runs_on,
        mirrored=record.mirrored,
    )


def save_cages(
    levels: Sequence[float], cages: Sequence[Points], size: tuple[int, int], path: PathLike
) -> None:
    """Write `cages.json`, to a thousandth of a pixel."""
    CagesRecord(size=size, levels=list(levels), cages=np.round(cages, 3).tolist()).save(path)


def save_warp(warp: Warp | None, path: PathLike) -> None:
    """Write `warp.npz`. It holds no canvas, and only its version if the morph has no mesh."""
    arrays: dict[str, Any] = {"version": _WARP_VERSION}
    if warp:
        mesh = warp.shape.mesh
        arrays |= mesh._asdict() | {
            "rings": np.concatenate(mesh.rings),
            "ring_ends": np.cumsum([len(ring) for ring in mesh.rings]),
            "outline_stages": warp.outline_shape.mesh.stages,
            "poses": np.array(warp.poses),
        }
        arrays |= {name: getattr(warp, name) for name in _WARP_SCALARS}
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_file(path, content.getvalue())


def load_warp(path: PathLike) -> Warp | None:
    """Read `warp.npz`, on a canvas of one pixel: a `Morph` places it on its own."""
    with np.load(path) as stored:
        if stored["version"] != _WARP_VERSION:
            raise CacError(f"{path}: is from another release of cac. Delete it and run again.")
        if "stages" not in stored:
            return None
        mesh = SharedMesh(**{name: stored[name] for name in SharedMesh._fields})
        mesh = mesh._replace(rings=np.split(stored["rings"], stored["ring_ends"][:-1]))
        outlined = mesh._replace(stages=stored["outline_stages"])
        first, second = (Pose(*pose) for pose in stored["poses"].tolist())
        scalars = {name: stored[name].item() for name in _WARP_SCALARS}
    shapes, dot = (ShapePath(mesh), ShapePath(outlined)), place((1, 1), (1, 1))
    return Warp(*shapes, (first, second), places=(dot, dot), size=(1, 1), **scalars)
