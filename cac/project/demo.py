"""The demo's folder: photos that ship inside dependencies, and objects and icons drawn here."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cac.arrays import Pixels
from cac.files import PathLike, write_file
from cac.io.stills import write_png

_NAMES = ("apple", "pear", "fish", "horse", "starfish", "flower", "coffee", "cat")
_PEN = 'fill="none" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
_ICONS = {
    "menu": ("#2f6fde", "M5 6.5h14M5 12h14M5 17.5h14"),
    "close": ("#2f6fde", "M6.5 6.5l11 11M17.5 6.5l-11 11"),
    "tick": ("#1f9d63", "M5 12.5l4.7 4.7L19 7.2"),
    "heart": ("#e0405a", "M12 19.5L5.3 12.6A4.3 4.3 0 1 1 12 7.3A4.3 4.3 0 1 1 18.7 12.6z"),
    "house": ("#e58a1f", "M5 10.8L12 4.5l7 6.3v8.7H5zM12 19.5V15"),
    "lens": ("#8a52d6", "M10.5 4.5a6 6 0 1 0 0 12a6 6 0 1 0 0-12zM15 15l4.5 4.5"),
}
_ICON_SETTINGS = """\
pairs: loop
formats: [svg, lottie, webp]
size: 256
duration: 0.6
hold: 0.5
easing: cubic-bezier(0.4, 0, 0.2, 1)
"""


def _makers() -> dict[str, Callable[[], Pixels]]:
    from skimage import data
    from sklearn.datasets import load_sample_image

    from cac.project import drawings

    size = drawings.WIDTH, drawings.HEIGHT

    def fitted(photo: Pixels) -> Pixels:
        return np.array(ImageOps.fit(Image.fromarray(photo), size, Image.Resampling.LANCZOS))

    def horse() -> Pixels:
        silhouette = Image.fromarray(np.pad(~data.horse(), 12)[:, ::-1] * np.uint8(255))
        return drawings.painted(np.array(ImageOps.pad(silhouette, size)) / 255)

    return {
        "cat's mask": drawings.cat_head,
        "apple": drawings.apple,
        "pear": drawings.pear,
        "fish": drawings.fish,
        "horse": horse,
        "starfish": drawings.starfish,
        "flower": lambda: fitted(load_sample_image("flower.jpg")),
        "coffee": lambda: fitted(data.coffee()),
        "cat": lambda: fitted(data.chelsea()),
    }


def _icon_files() -> dict[str, str]:
    """The text of each file, by its name."""
    return {"config.yaml": _ICON_SETTINGS} | {
        f"{number}-{name}.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">'
        f'<path d="{path}" stroke="{colour}" {_PEN}/></svg>\n'
        for number, (name, (colour, path)) in enumerate(_ICONS.items(), 1)
    }


def write_demo(folder: PathLike) -> Path:
    """Put the demo's images in `folder`, leaving alone any that are already there."""
    folder = Path(folder)
    paths = {name: folder / f"{number}-{name}.png" for number, name in enumerate(_NAMES, 1)}
    paths["cat's mask"] = folder / "masks" / paths["cat"].name
    for name, path in paths.items():
        if not path.exists():
            write_png(path, _makers()[name]())
    for name, text in _icon_files().items():
        if not (folder / "icons" / name).exists():
            write_file(folder / "icons" / name, text)
    return folder
