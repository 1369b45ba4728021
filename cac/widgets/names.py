"""What images and pairs are called on screen."""

from collections.abc import Iterable, Sequence
from os.path import commonprefix

Names = tuple[str, ...]


def label(names: Sequence[str]) -> str:
    """One image, or a pair."""
    return " → ".join(names)


def stubs(names: Iterable[str], letters: int) -> dict[str, str]:
    """Each name in so many letters, among them the first that tells it from the most similar."""
    ordered = ["", *sorted(names), ""]

    def stub(place: int) -> str:
        name = ordered[place]
        starts = (commonprefix([name, ordered[place + by]]) for by in (-1, 1))  # noqa: RUF071
        shared = max(map(len, starts))
        if len(name) <= letters:
            return name
        if shared < letters - 1:
            return f"{name[: letters - 1]}…"
        if len(name) - shared < letters:
            return f"…{name[1 - letters :]}"
        return f"…{name[shared - letters // 2 :][: letters - 2]}…"

    return {ordered[place]: stub(place) for place in range(1, len(ordered) - 1)}
