"""Reading the text files that users write."""

from pathlib import Path

from charset_normalizer import from_path

from cac.errors import CacError
from cac.files import PathLike


def read_text(path: PathLike) -> str:
    """A text file as editors and spreadsheets save it."""
    text = from_path(Path(path), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise CacError(f"{path}: is not text. Save it as UTF-8.")
    return str(text)
