"""The file that holds shape models.

It is a ZIP archive with no compression: `models.json`, and `fields.bin` with each class's
(96, 96, 1 + order) little-endian float32 array, one after another.
"""

import io
import zipfile
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, StrictInt, StrictStr, model_validator

from cac.errors import CacError
from cac.files import PathLike, write_file
from cac.io.records import Coordinate, Record
from cac.priors.fields import GRID
from cac.priors.model import MOST_EXEMPLARS, Frame, Habits, ShapeModel
from cac.priors.models import ShapeModels
from cac.settings.models import MAX_CLASSES, MAX_LABEL, MAX_ORDER, MAX_SHAPES

_HEADER, _FIELDS = "models.json", "fields.bin"
_NUMBER = np.dtype("<f4")
_LAYER_BYTES = GRID * GRID * _NUMBER.itemsize
_MOST_HEADER_BYTES = 2**21
_MOST_BYTES = MAX_CLASSES * (1 + MAX_ORDER) * _LAYER_BYTES + 2 * _MOST_HEADER_BYTES
_FARTHEST = 1e4  # cells: no distance on the grid comes near this

_Side = Annotated[int, Field(ge=1, le=10**8)]
_Scale = Annotated[float, Field(ge=1e-4, le=1e7)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Weight = Annotated[float, Field(ge=-MAX_SHAPES, le=MAX_SHAPES)]
_Depth = Annotated[float, Field(ge=0.1, le=GRID)]


class _Class(BaseModel):
    model_config = Record.model_config

    label: StrictInt | Annotated[StrictStr, Field(max_length=MAX_LABEL)]
    count: int = Field(ge=1, le=MAX_SHAPES)
    explained: list[_Share] = Field(max_length=MAX_ORDER)
    frame: tuple[_Side, _Side, Coordinate, Coordinate, _Scale] | None
    upright: bool
    habits: tuple[_Share, _Depth, _Depth, _Depth]
    exemplars: tuple[tuple[_Weight, ...], ...] = Field(default=(), max_length=MOST_EXEMPLARS)


class _Header(Record):
    FORMAT = "cac shape models"
    REMEDY = "Make it again with 'cac models fit'."

    aligned: bool
    classes: list[_Class] = Field(min_length=1, max_length=MAX_CLASSES)
    training: list[Annotated[int, Field(ge=0)]] = Field(max_length=MAX_SHAPES)
    """Each training mask's place in `classes`."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({entry.label for entry in self.classes}) < len(self.classes):
            raise ValueError("two classes share a label")
        if max(self.training, default=0) >= len(self.classes):
            raise ValueError("a mask has no class")
        if not self.aligned and not all(entry.frame for entry in self.classes):
            raise ValueError("a class has no pose")
        if any(len(row) != len(e.explained) for e in self.classes for row in e.exemplars):
            raise ValueError("an exemplar has the wrong number of weights")
        return self


def _refusal(path: PathLike, cause: str) -> CacError:
    return CacError(f"{path}: {cause}. {_Header.REMEDY}")


def _member(path: PathLike, name: str, most_bytes: int) -> bytes:
    """One member's checked bytes. Nothing is inflated, so none can outgrow the file."""
    try:
        if Path(path).stat().st_size > _MOST_BYTES:
            raise _refusal(path, "is larger than any model file")
        with zipfile.ZipFile(path) as archive:
            entry = archive.getinfo(name)
            if entry.compress_type or max(entry.file_size, entry.compress_size) > most_bytes:
                raise _refusal(path, f"its {name} is compressed or too large")
            return archive.read(entry)
    except CacError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise CacError(f"{path}: {error.strerror}. Check the path.") from None
    except Exception as error:  # zipfile reports damage with many kinds of exception
        raise _refusal(path, f"is not a model file, or is damaged ({error})") from None


def save_models(models: ShapeModels, path: PathLike) -> None:
    """Write the models to one file. The same models always give the same bytes."""
    places = {label: place for place, label in enumerate(models.labels)}
    header = _Header(
        aligned=models.aligned,
        classes=[
            _Class(
                label=model.label,
                count=model.count,
                explained=list(model.explained),
                frame=model.frame,
                upright=model.upright,
                habits=model.habits,
                exemplars=model.exemplars,
            )
            for model in models
        ],
        training=[places[label] for label in models.training_labels],
    )
    fields = b"".join(model.field.astype(_NUMBER).tobytes() for model in models)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in ((_HEADER, header.to_json().encode()), (_FIELDS, fields)):
            entry = zipfile.ZipInfo(name)  # which carries a fixed date
            entry.create_system = 0
            archive.writestr(entry, data)
    write_file(path, content.getvalue())


def load_models(path: PathLike) -> ShapeModels:
    """Read a file that `save_models` wrote. Nothing in it is run."""
    header = _Header.from_json(_member(path, _HEADER, _MOST_HEADER_BYTES), path)
    ends = np.cumsum([1 + len(entry.explained) for entry in header.classes]) * GRID * GRID
    data = _member(path, _FIELDS, ends[-1] * _NUMBER.itemsize)
    if len(data) != ends[-1] * _NUMBER.itemsize:
        raise _refusal(path, f"its {_FIELDS} is too short")
    numbers = np.frombuffer(data, _NUMBER).astype(np.float32)
    if not (np.abs(numbers) < _FARTHEST).all():
        raise _refusal(path, f"its {_FIELDS} holds a number that is not a distance")
    models = (
        ShapeModel(
            entry.label,
            field.reshape(GRID, GRID, -1),
            entry.count,
            tuple(entry.explained),
            Frame(*entry.frame) if entry.frame else None,
            entry.upright,
            Habits(*entry.habits),
            entry.exemplars,
        )
        for entry, field in zip(header.classes, np.split(numbers, ends[:-1]), strict=True)
    )
    training = (header.classes[place].label for place in header.training)
    return ShapeModels(models, training, aligned=header.aligned)
