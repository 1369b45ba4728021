"""The blends that a folder asks for, in `blends.csv` or by the corners of a morph space."""

import re
from pathlib import Path

from cac.errors import CacError, naming, suggestion
from cac.io.tables import Row, decimal, read_table
from cac.limits import MAX_PAIRS
from cac.morphing.recipes import Recipe
from cac.project.listing import NameIndex, entry, file_stem, folded
from cac.project.pairs import AVERAGE
from cac.settings.stimuli import BlendSettings

_PART = r"(shape|appearance)"
_TITLE = re.compile(rf"{_PART}[\s:_.]+(.+)|(.+?)[\s:_.(]+{_PART}\)?", re.IGNORECASE)
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_SUMS = ("sum", "total")  # a spreadsheet's check on the weights


class _Ingredients:
    """Finds the image, the subfolder (`NAME/`) or the folder's own average that a user means."""

    def __init__(self, folder: Path, index: NameIndex) -> None:
        self._index = index
        inner = sorted(path.name for path in folder.iterdir() if path.is_dir())
        self._others = {AVERAGE: AVERAGE} | {folded(name): f"{name}/" for name in inner}

    def knows(self, typed: str) -> bool:
        return bool(self._index.matches(typed)) or folded(typed.rstrip("/\\")) in self._others

    def resolve(self, typed: str, place: object) -> str:
        bare = folded(typed.rstrip("/\\"))
        if bare in self._others and (typed[-1] in "/\\" or not self._index.matches(typed)):
            return self._others[bare]
        if not self.knows(typed):
            raise CacError(
                f"{place}: there is no image or subfolder '{typed}'. "
                + (suggestion(bare, self._others, 0.6) or self._index.nearest(typed))
            )
        return self._index.resolve(typed, place)

    def column(self, title: str, place: object) -> tuple[str, str]:
        """What a column weighs, and whether for "shape" or "appearance"."""
        if not self.knows(title) and (found := _TITLE.fullmatch(title)):
            return self.resolve(found[2] or found[3], place), (found[1] or found[4]).casefold()
        return self.resolve(title, place), "shape"


def _weight(cell: str, what: str) -> float | None:
    """A number, a percentage or a fraction."""
    over, _, under = re.sub(r"\s*%$", "/100", cell).partition("/")
    if not under.strip().isdecimal() or not int(under):
        over, under = cell, "1"
    value = decimal(over.strip(), what, "a weight, such as 0.5, 50% or 1/2")
    return None if value is None else value / int(under)


def _recipe(row: Row, ingredients: _Ingredients) -> Recipe:
    name = row.cells.get("name", "").removeprefix("'")
    if not name or _UNSAFE.search(name):
        raise CacError(f"{row.place}: {name!r} cannot name a file. Give the blend a plain name.")
    parts: dict[str, dict[str, float]] = {"shape": {}, "appearance": {}}
    for title, cell in row.unread.items():
        is_remark = title.casefold() in _SUMS or re.search(r"[^\W\d]{2}", cell)
        if is_remark and not (ingredients.knows(title) or _TITLE.fullmatch(title)):
            continue
        if (weight := _weight(cell, f"{row.place}: the weight of {title}")) is not None:
            ingredient, part = ingredients.column(title, row.place)
            if ingredient in parts[part]:
                raise CacError(f"{row.place}: two columns weigh '{ingredient}'. Remove one.")
            parts[part][ingredient] = weight
    with naming(row.place):
        return Recipe.of(file_stem(name), parts["shape"], parts["appearance"] or parts["shape"])


def folder_recipes(folder: Path, index: NameIndex, settings: BlendSettings) -> list[Recipe]:
    """Every blend to make. Its weights are by image name, by `SUBFOLDER/` and by `AVERAGE`."""
    ingredients, table = _Ingredients(folder, index), entry(folder, "blends.csv")
    corners = [ingredients.resolve(name, "blend_corners") for name in settings.blend_corners]
    recipes = {recipe.name: recipe for recipe in Recipe.between(corners, settings.blend_steps)}
    rows = read_table(table, ("name",), ("name",), open_ended=True) if table else []
    if table and not 0 < len(rows) <= MAX_PAIRS:
        raise CacError(
            f"{table}: lists {len(rows):,} blends. Give from 1 to {MAX_PAIRS:,} rows of a name "
            "and weights."
        )
    for row in (row for row in rows if row.cells.get("name", "").casefold() != "total"):
        recipe = _recipe(row, ingredients)
        if recipes.setdefault(folded(recipe.name), recipe) != recipe:
            raise CacError(f"{row.place}: another blend is called '{recipe.name}'. Rename one.")
    return list(recipes.values())
