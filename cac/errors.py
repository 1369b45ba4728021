"""The errors that users are meant to read."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class CacError(ValueError):
    """Bad input. The message names the cause and the remedy, and commands show no traceback.

    >>> cac.read_image("lost.png")
    Traceback (most recent call last):
    cac.errors.CacError: lost.png: No such file or directory. Check the path.
    """

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in a notebook."""
        return [str(self)]


class TooLargeError(CacError):
    """An image is past the limit, so the job is refused as a whole."""


class NoObjectError(CacError):
    """The `CacError` of an image, mask or seed that holds no object.

    >>> cac.segment(0 * image)
    Traceback (most recent call last):
    cac.errors.NoObjectError: ...
    """


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put `source`, usually a file, in front of any `CacError` raised inside."""
    try:
        yield
    except CacError as error:
        if str(error).startswith(f"{source}:"):
            raise
        raise type(error)(f"{source}: {error}") from error


def suggestion(word: str, known: Iterable[str], likeness: float = 0) -> str:
    """A sentence that offers the nearest of `known`, if any has this `likeness` (0 to 1)."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=likeness)
    return f"Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def explain(error: Exception) -> str:
    """The message to show for bad input, or for a refusal by the operating system."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    remedy = "Free some space" if error.errno in OUT_OF_SPACE else "Check the path"
    return f"{place}{error.strerror}. {remedy}, then run the same command again."
