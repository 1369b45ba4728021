"""Points in Rohlf's TPS format, which geomorph and Momocs read."""

import re
from collections.abc import Sequence

import numpy as np

from cac.arrays import Points
from cac.files import PathLike, write_file


def _identifiers(names: Sequence[str]) -> list[str]:
    """Distinct words with nothing that a reader would take for a keyword, a quote or a comment."""
    taken: dict[str, None] = {}
    for name in names:
        # Momocs takes these capitals for keywords wherever they stand, as in ELM_1.
        word = re.sub(r"[^\w.-]", "_", name).replace("LM", "lm").replace("IMAGE", "image")
        while word in taken:
            word += "_"
        taken[word] = None
    return list(taken)


def write_tps(
    path: PathLike, names: Sequence[str], specimens: Points, scales: Sequence[float | None] = ()
) -> None:
    """Write (n, P, 2) points whose y points down. In the file it points up, as TPS has it.

    `scales` are pixels to a millimetre. With none at all, the unit is the pixel.
    """
    lines, scales = [], scales if any(scales) else [1.0] * len(names)
    for identifier, points, scale in zip(_identifiers(names), specimens, scales, strict=True):
        lines.append(f"LM={len(points)}")
        lines += [f"{x:.4f} {-y:.4f}" for x, y in points.tolist()]
        lines.append(f"ID={identifier}")
        if scale:  # R's readers do not all take an exponent
            millimetres = np.format_float_positional(1 / scale, 8, fractional=False, trim="-")
            lines.append(f"SCALE={millimetres}")
    write_file(path, "\n".join(lines) + "\n")
