"""Measured distances, kept between runs under the content of each outline.

The file is a line that names the format and the measure, a SHA-256 of that line and of the rest,
a 32-bit count, that many 32-byte keys, and the lower triangle as little-endian float64.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cac.arrays import Floats
from cac.files import PathLike, write_file

_VERSION = 1
_DIGEST_BYTES, _COUNT_BYTES = 32, 4


def _title(measure: str) -> bytes:
    return f"cac distances {_VERSION} {measure}\n".encode()


def save_distances(path: PathLike, measure: str, keys: Sequence[bytes], distances: Floats) -> None:
    """Store a symmetric matrix, in which NaN marks a pair that is not measured yet."""
    triangle = distances[np.tri(len(keys), k=-1, dtype=bool)].astype("<f8")
    body = b"".join([len(keys).to_bytes(_COUNT_BYTES, "little"), *keys, triangle.tobytes()])
    title = _title(measure)
    write_file(path, title + hashlib.sha256(title + body).digest() + body)


def _stored(path: Path, measure: str) -> tuple[list[bytes], Floats] | None:
    content, title = path.read_bytes() if path.is_file() else b"", _title(measure)
    start = len(title) + _DIGEST_BYTES
    body = content[start:]
    if content[:start] != title + hashlib.sha256(title + body).digest():
        return None
    count = int.from_bytes(body[:_COUNT_BYTES], "little")
    keys_end = _COUNT_BYTES + count * _DIGEST_BYTES
    if len(body) != keys_end + 4 * count * (count - 1):
        return None
    keys = [body[at : at + _DIGEST_BYTES] for at in range(_COUNT_BYTES, keys_end, _DIGEST_BYTES)]
    lower = np.zeros((count, count))
    lower[np.tri(count, k=-1, dtype=bool)] = np.frombuffer(body, "<f8", offset=keys_end)
    return keys, lower + lower.T


def load_distances(path: PathLike, measure: str, keys: Sequence[bytes]) -> Floats:
    """The matrix for these keys, with NaN for each pair that the file does not hold.

    A missing, damaged or outdated file holds none: its pairs are simply measured again.
    """
    distances = np.full((len(keys), len(keys)), np.nan)
    if stored := _stored(Path(path), measure):
        rows = {key: row for row, key in enumerate(stored[0])}
        known = [index for index, key in enumerate(keys) if key in rows]
        there = [rows[keys[index]] for index in known]
        distances[np.ix_(known, known)] = stored[1][np.ix_(there, there)]
    return distances
