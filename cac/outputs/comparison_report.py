"""The `report.html` of a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cac.outputs.comparison import measurements
from cac.outputs.report import Failure, write_page
from cac.shapes.comparison import Comparison
from cac.shapes.groups import PERMUTATIONS

_MOST_ROWS = 1000
_NOT_SHOWN = (
    *("image", "x", "y", "ambiguous", "outlier"),
    *("pixels_per_mm", "convexity", "rectangularity"),
)


@dataclass(frozen=True)
class PhotoEntry:
    name: str
    overlay: str
    doubts: Mapping[str, str]
    """Of each of its specimens: why to look at it, or nothing."""

    @property
    def doubtful(self) -> bool:
        return any(self.doubts.values())


def findings(comparison: Comparison) -> list[str]:
    """The main results, a sentence each."""
    if (count := len(comparison.names)) == 1:
        return ["Measured the only shape. A comparison needs a second."]
    clusters, groups = comparison.clusters.max() + 1, comparison.groups
    said = [f"Compared {count:,} shapes, in {clusters} cluster{'s' * int(clusters != 1)}."]
    if groups and groups.tests:
        test = groups.tests[0]
        said += [
            f"The {len(test.groups)} groups explain {test.explained:.1%} of the variance in shape "
            f"(F = {test.f:.3g}, p = {test.p:.3g}).",
            f"Cross-validation puts {groups.confusion.trace():,} of {groups.confusion.sum():,} "
            f"specimens in their own group ({groups.accuracy:.1%}).",
        ]
    return said


def write_comparison_report(
    folder: Path,
    comparison: Comparison,
    *,
    photos: Sequence[PhotoEntry],
    failures: Sequence[Failure],
    findings: Sequence[str],
    notes: Sequence[str],
    settings: Mapping[str, Any],
) -> None:
    """Write the page beside the comparison's files, which are in `folder` already."""
    rows = measurements(comparison)
    write_page(
        folder / "report.html",
        "comparison.html",
        photos=sorted(photos, key=lambda photo: not photo.doubtful),
        rows=rows[:_MOST_ROWS],
        count=len(rows),
        columns=[column for column in rows[0] if column not in _NOT_SHOWN],
        groups=comparison.groups,
        permutations=PERMUTATIONS,
        files=sorted(path.name for path in folder.iterdir() if path.is_file()),
        failures=failures,
        findings=findings,
        notes=notes,
        settings=settings,
    )
