"""Comparing a folder's specimens, for `cac compare` and for the workflow's rule."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from cac.io.images import read_image
from cac.io.specimen_cache import Outlined
from cac.io.stills import write_jpeg
from cac.outputs.comparison import write_comparison
from cac.outputs.comparison_report import PhotoEntry, findings, write_comparison_report
from cac.outputs.figures.previews import numbered
from cac.outputs.report import Failure
from cac.project.listing import file_stem
from cac.project.specimens import Photo, Specimens, some_of
from cac.settings.shapes import CompareSettings, SpecimenSettings
from cac.shapes.comparison import Comparison
from cac.shapes.groups import LEAST_MEMBERS
from cac.threads import parallel_map

_AMBIGUOUS = "Point 1 may be at the wrong end."
_OUTLYING = "Its shape is like no other's."


def _warnings(comparison: Comparison) -> list[str]:
    notes = []
    if ambiguous := np.compress(comparison.modes.ambiguous, comparison.names).tolist():
        notes.append(
            f"Point 1 may be at the wrong end of {some_of(ambiguous)}. See the overlays. If all "
            "lie one way round, set 'rotation: upright'; or else give a landmark on each."
        )
    if outliers := np.compress(comparison.outliers, comparison.names).tolist():
        notes.append(
            f"No other shape is like {some_of(outliers)}. See the overlays. For specimens that "
            "touch, or to leave a thing out, give each wanted one a row in seeds.csv."
        )
    groups = comparison.groups
    if groups and (small := np.compress(groups.counts < LEAST_MEMBERS, groups.names).tolist()):
        notes.append(
            f"A group needs {LEAST_MEMBERS} specimens to be tested, so these are not: "
            f"{some_of(small)}."
        )
    return notes


def compare_specimens(
    specimens: Specimens,
    outlined: Mapping[Photo, Outlined],
    failures: Mapping[str, str],
    folder: Path,
    state: Path,
    progress: Callable[[int, int], object] | None = None,
    fewest: int = 2,
) -> tuple[list[str], list[str]]:
    """Write every result into `folder`, from what `specimens.outline` gave.

    Measured pairs are kept in `state`. Returns the findings, and the warnings on them.
    """
    config, scales = specimens.config, specimens.scales
    names = [name for found in outlined.values() for name in found.specimens]
    specimens.check_enough(len(names), fewest)
    images = [specimens.photo_of[name].label for name in names]
    comparison = write_comparison(
        names,
        (each for found in outlined.values() for each in found.specimens.values()),
        folder,
        config.only(CompareSettings),
        groups=map(specimens.groups.get, names),
        scales=map(scales.get, names),
        images=images,
        cache=state / f"{config.metric}.distances",
        progress=progress,
    )
    modes, places = comparison.modes, {name: place for place, name in enumerate(names)}

    def doubt_on(name: str, outline: str) -> str:
        flags = {_OUTLYING: comparison.outliers, _AMBIGUOUS: modes.ambiguous}
        return " ".join([outline, *(text for text in flags if flags[text][places[name]])]).strip()

    def draw(photo: Photo) -> PhotoEntry:
        found = outlined[photo]
        own = [places[name] for name in found.specimens]
        doubts = {name: doubt_on(name, doubt) for name, doubt in found.doubts.items()}
        picture = read_image(found.overlay)
        outlines = (modes.image_points[own] + 0.5) * picture.shape[1] / found.width - 0.5
        numbers = [name.rpartition("-")[2] * (len(photo.names) > 1) for name in doubts]
        path = Path("overlays", photo.subfolder, f"{file_stem(photo.stem)}.jpg")
        write_jpeg(
            folder / path, numbered(picture, outlines, numbers, list(map(bool, doubts.values())))
        )
        return PhotoEntry(photo.label, path.as_posix(), doubts)

    said, warnings = findings(comparison) + specimens.sources(), _warnings(comparison)
    inside = f"{specimens.project.path}{os.sep}"  # a page that is shared shows no own paths
    objects = specimens.photos[0].project.config.objects
    write_comparison_report(
        folder,
        comparison,
        photos=parallel_map(draw, outlined),
        failures=[Failure(name, message.replace(inside, "")) for name, message in failures.items()],
        findings=said,
        notes=[note.replace(inside, "") for note in specimens.review()] + warnings,
        settings={
            name: value
            for name, value in ({"objects": objects} | config.values(SpecimenSettings)).items()
            if name not in ("table", "backbone")
        },
    )
    return said, warnings
