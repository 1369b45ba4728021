"""Landmarks as other programs store them: `.tem`, `.pts`, TPS and CSV files."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from cac.arrays import Points
from cac.errors import CacError, suggestion
from cac.files import PathLike, write_file
from cac.io.images import read_size
from cac.io.tables import Row, decimal, read_table, write_table
from cac.io.text import read_text

_IMAGE_COLUMNS = ("image", "file", "filename", "specimen", "name", "id")
_LABEL_COLUMNS = ("landmark", "point", "index", "name", "id")
_ABSENT = -1.0  # both coordinates of a missing point, in .pts and TPS files

_Line = tuple[str, str]  # where it is, and its text


@dataclass(frozen=True, eq=False)
class Marks:
    """One image's points, as a file has them."""

    file: Path
    image: str
    """As the file calls it."""
    place: str
    """The file and line, for messages."""
    stored: Points
    upwards: bool = False
    """Whether y counts up from the image's last row."""
    labels: Sequence[str] = ()
    """What a table calls the points."""

    def points(self, image: PathLike) -> Points:
        """The points on this image, whose height is read if they need it."""
        return _upended(self.stored, image) if self.upwards else self.stored


def _upended(points: Points, image: PathLike) -> Points:
    return points * (1, -1) + (0, read_size(image)[1] - 1)


def _lines(path: Path) -> list[_Line]:
    numbered = enumerate(read_text(path).splitlines(), 1)
    return [(f"{path}, line {number}", text.strip()) for number, text in numbered if text.strip()]


def _point(place: str, *cells: str) -> tuple[float, float]:
    x, y = (decimal(cell, f"{place}: a coordinate", "a number, or NA") for cell in cells)
    return (math.nan, math.nan) if x is None or y is None else (x, y)


def _counted(heading: _Line, count: str, lines: list[_Line]) -> Points:
    """The `count` points that a heading announces, from the lines below it."""
    if not count.strip().isdecimal():
        raise CacError(f"{heading[0]}: is '{heading[1][:40]}', not the number of points.")
    points: list[tuple[float, float]] = []
    for place, text in [*lines, (heading[0], "")][: int(count)]:
        cells = re.split(r"[,;]?\s+|;", text) if re.search(r"[\s;]", text) else text.split(",")
        if len(cells) != 2:
            raise CacError(
                f"{place}: point {len(points) + 1} of {int(count)} is not there as 'x y'. "
                "Correct the count, or write NA NA for a missing point."
            )
        points.append(_point(place, *cells))
    return np.array(points).reshape(-1, 2)


def _is_point(line: _Line) -> bool:
    return bool(re.fullmatch(r"[-+\d.,eE]+\s+[-+\d.,eE]+", line[1]))


def _whole(heading: _Line, count: str, lines: list[_Line]) -> Points:
    """`_counted`, unless more points follow than the heading says."""
    points = _counted(heading, count, lines)
    if any(map(_is_point, lines[len(points) :][:1])):
        raise CacError(f"{heading[0]}: says {len(points)} points, but more follow. Correct it.")
    return points


def _without_absent(points: Points) -> Points:
    return np.where((points == _ABSENT).all(axis=1, keepdims=True), np.nan, points)


def _read_tem(path: Path) -> list[Marks]:
    heading, *lines = _lines(path) or [(str(path), "")]
    return [Marks(path, path.stem, str(path), _whole(heading, heading[1], lines))]


def _read_pts(path: Path) -> list[Marks]:
    lines = [line for line in _lines(path) if line[1] not in ("{", "}")]
    for number, line in enumerate(lines):
        if found := re.fullmatch(r"n_points\s*:(.*?)\{?", line[1], re.IGNORECASE):
            points = _without_absent(_whole(line, found[1], lines[number + 1 :]))
            return [Marks(path, path.stem, str(path), points - 1)]
    raise CacError(f"{path}: has no line 'n_points:'. Save it as iBUG's .pts files are.")


def _read_tps(path: Path) -> list[Marks]:
    lines = _lines(path)
    fields = [(key.strip().upper(), value.strip()) for key, _, value in map(_field, lines)]
    starts = [number for number, (key, _) in enumerate(fields) if key == "LM"]
    if not starts:
        raise CacError(f"{path}: has no line 'LM='. Only landmarks in two dimensions are read.")
    specimens = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        points = _without_absent(_whole(lines[start], fields[start][1], lines[start + 1 : end]))
        named = dict(fields[start:end])
        # WebMorph and cac's own shape files turn y up by its sign, and know of no height.
        negated = not (points[:, 1] > 0).any()
        image = named.get("IMAGE") or named.get("ID", "")
        stored = points * (1, -1) if negated else points
        specimens.append(Marks(path, image, lines[start][0], stored, upwards=not negated))
    return specimens


def _field(line: _Line) -> tuple[str, str, str]:
    return line[1].partition("=")


def _wide_row(row: Row) -> Points:
    """The points of a row whose columns are such as x1, y1, x2, y2 or nose_x, nose_y."""
    pairs: dict[str, dict[str, str]] = {}
    for title, cell in row.unread.items():
        if found := re.fullmatch(r"([xy])[\W_]*(\d+)|(.*[\W_\d])([xy])", title.casefold()):
            pairs.setdefault(found[2] or found[3], {})[found[1] or found[4]] = cell
    if not pairs or any(len(pair) < 2 for pair in pairs.values()):
        raise CacError(
            f"{row.place}: has no whole points. Use the columns image,landmark,x,y, or "
            "image,x1,y1,x2,y2 and so on."
        )
    return np.array([_point(row.place, pair["x"], pair["y"]) for pair in pairs.values()])


def _read_csv(path: Path) -> list[Marks]:
    columns = dict.fromkeys((*_IMAGE_COLUMNS, *_LABEL_COLUMNS, "x", "y"))
    rows = read_table(path, list(columns), required=(), open_ended=True)
    present = {column for row in rows for column in row.cells}
    image = next((column for column in _IMAGE_COLUMNS if column in present), "")
    label = next((name for name in _LABEL_COLUMNS if name in present - {image}), "")
    if not present >= {"x", "y"}:
        return [Marks(path, row.cells.get(image, ""), row.place, _wide_row(row)) for row in rows]

    firsts: dict[str, Row] = {}
    spelt: dict[str, str] = {}
    found: dict[str, dict[str, tuple[float, float]]] = {}
    for row in rows:
        name = unicodedata.normalize("NFC", row.cells.get(image, "")).casefold()
        point = _point(row.place, row.cells.get("x", ""), row.cells.get("y", ""))
        key = row.cells.get(label, "").casefold() if label else str(len(found.get(name, ())))
        key = re.sub(r"^(\d+)[.,]0+$", r"\1", key)
        if not key and math.isnan(point[0]):
            continue
        if not key or key in found.setdefault(name, {}):
            raise CacError(
                f"{row.place}: has no {label}, or one that is given twice for its image. "
                "Fill in 'image' and 'landmark', or remove the row."
            )
        firsts.setdefault(name, row)
        spelt.setdefault(key, key if key.isdecimal() else row.cells[label])
        found[name][key] = point
    # With labels, a row that is left out is a missing point. Without, it changes the count.
    labels = list(dict.fromkeys(key for own in found.values() for key in own))
    if all(map(str.isdecimal, labels)):
        labels.sort(key=int)
    return [
        Marks(
            path,
            firsts[name].cells.get(image, ""),
            firsts[name].place,
            np.array([own.get(key, (math.nan, math.nan)) for key in (labels if label else own)]),
            labels=[spelt[key] for key in labels] if label else (),
        )
        for name, own in found.items()
    ]


_READERS = {".tem": _read_tem, ".pts": _read_pts, ".tps": _read_tps, ".csv": _read_csv}


def read_marks(path: Path) -> list[Marks]:
    """The points of every image in a file. Images that have none are left out."""
    if path.suffix.lower() not in _READERS:
        raise CacError(f"{path}: is not a file of landmarks. Use {', '.join(_READERS)}.")
    everything = _READERS[path.suffix.lower()](path)
    return [marks for marks in everything if np.isfinite(marks.stored).any()]


def read_landmarks(path: PathLike, image: PathLike | None = None) -> Points:
    """The (K, 2) points of a `.tem`, `.pts`, `.tps` or `.csv` file. A missing one is NaN.

    `image` is the photo. It picks one specimen from a file of several, and gives a TPS file the
    height that it counts from, unless the photo that the file names lies beside it.

    >>> with open("apple.tem", "w") as file:
    ...     print(2, "300 90", "300 330", sep="\\n", file=file)
    >>> cac.read_landmarks("apple.tem").tolist()
    [[300.0, 90.0], [300.0, 330.0]]
    """
    path = Path(path)
    found = everything = read_marks(path)
    if not found:
        raise CacError(f"{path}: holds no landmarks.")
    if image is not None and len(found) > 1:
        names = Path(image).name.casefold(), Path(image).stem.casefold()
        found = [m for m in found if _called(m.image) & set(names)]
    if len(found) != 1:
        raise CacError(
            f"{path}: holds the landmarks of {len(everything)} images. Name one with 'image'. "
            + suggestion(Path(image or "").name, (marks.image for marks in everything))
        )
    (marks,) = found
    beside = path.parent / PureWindowsPath(marks.image).name
    photos = [Path(image), path.parent / image, beside] if image is not None else [beside]
    photo = next(filter(Path.is_file, photos), None)
    if photo is None and marks.upwards:
        raise CacError(
            f"{path}: counts y from the bottom of the photo, which is not beside it. "
            "Give the photo's path as 'image'."
        )
    return marks.points(photo or path)


def _called(typed: str) -> set[str]:
    file = PureWindowsPath(typed.casefold())
    return {file.name, file.stem}


def _rows(points: Points, separator: str, missing: float = math.nan) -> list[str]:
    filled = np.where(np.isnan(points), missing, points).tolist()
    return [f"{x:z.2f}{separator}{y:z.2f}".replace("nan", "NaN") for x, y in filled]


def tem_lines(path: Path) -> list[str]:
    """What follows a template's points: the lines that WebMorph draws through them."""
    count = len(_read_tem(path)[0].stored)
    return [text for _, text in _lines(path)[1 + count :]]


def write_tem(path: Path, points: Points, lines: list[str] | None = None) -> None:
    """Write a Psychomorph template, with the `tem_lines` of another."""
    write_file(path, "\n".join([str(len(points)), *_rows(points, "\t"), *(lines or ["0"]), ""]))


def write_pts(path: Path, points: Points) -> None:
    """Write an iBUG file, whose first pixel is (1, 1)."""
    rows = _rows(points + 1, " ", _ABSENT)
    write_file(path, "\n".join(["version: 1", f"n_points: {len(points)}", "{", *rows, "}", ""]))


def write_landmarks_tps(path: Path, images: Mapping[Path, Points]) -> None:
    """Write the points of these photos as tpsDig does, with y up from each one's last row."""
    lines = []
    for number, (image, points) in enumerate(images.items()):
        upwards = _upended(points, image)
        lines += [f"LM={len(points)}", *_rows(upwards, " ", _ABSENT)]
        lines += [f"IMAGE={image.name}", f"ID={number}"]
    write_file(path, "\n".join([*lines, ""]))


def write_landmarks_csv(
    path: Path, images: Mapping[str, Points], labels: Sequence[str] = ()
) -> None:
    """Write a row for each point of each named image. Without `labels`, points count from 0."""
    rows = (
        (
            name,
            labels[number] if labels else number,
            *(None if math.isnan(value) else value for value in point),
        )
        for name, points in images.items()
        for number, point in enumerate(points.round(2).tolist())
    )
    write_table(path, ("image", "landmark", "x", "y"), rows)
