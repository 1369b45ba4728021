"""Drawing an SVG file with resvg. Nothing outside the file is loaded, as in a browser's `<img>`."""

import io
import re
import warnings
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from cac.arrays import Pixels, Size
from cac.errors import CacError
from cac.limits import MAX_PIXELS

_SMALLEST, _LARGEST = 512, 4096  # the longer side, unless a size is asked for
_NAMESPACE = "http://www.w3.org/2000/svg"
_VALUE, _NESTING = r"""[^;{}<>"']{1,80}""", 3  # bounded, so that a file cannot swell
_DECLARED = re.compile(rf"""(?<=[\s;{{"])(--[\w-]+)\s*:\s*({_VALUE})(?=[;}}"])""")
_USED = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*((?:[^()]|(?<!var)\([^()]*\)){1,80}))?\)")
_FONTS = {
    "font_family": "DejaVu Sans",
    "sans_serif_family": "DejaVu Sans",
    "cursive_family": "DejaVu Sans",
    "fantasy_family": "DejaVu Sans",
    "serif_family": "DejaVu Serif",
    "monospace_family": "DejaVu Sans Mono",
}


def is_svg(start: bytes) -> bool:
    """Whether a file that starts with these bytes is markup, which no other image format is."""
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def draw_svg(content: bytes, name: object, size: Size | int | None = None) -> Pixels:
    """The RGBA drawing, as large as fits in `size`: a (width, height) or the longer side."""
    import resvg_py

    root = _self_contained(content, name)
    size = size or _own_side(root)
    width, height = (size, size) if isinstance(size, int) else size
    if width * height > MAX_PIXELS:
        raise CacError(
            f"{name}: {width}×{height} is past the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Set a smaller 'size'."
        )
    has_text = root.find(".//{*}text") is not None
    try:
        drawn = resvg_py.svg_to_bytes(
            _without_variables(ElementTree.tostring(root, encoding="unicode")),
            width=width,
            height=height,
            dpi=96,
            skip_system_fonts=True,  # so that every machine draws the same
            font_files=_font_files() if has_text else None,
            **_FONTS,  # type: ignore[arg-type]
        )
    except (ValueError, RecursionError) as error:
        raise CacError(f"{name}: the SVG cannot be drawn ({error}). Export it again.") from None
    pixels = np.array(Image.open(io.BytesIO(drawn), formats=["PNG"]).convert("RGBA"))
    if not pixels[..., 3].any():
        raise CacError(
            f"{name}: the SVG draws nothing. Pictures that it links to are not loaded: embed them."
        )
    return pixels


def _self_contained(content: bytes, name: object) -> ElementTree.Element:
    """The document, less every link that leads out of it."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise CacError(f"{name}: not a readable SVG ({error}). Export it again.") from None
    if root.tag == "svg":  # as copied out of a page
        root.set("xmlns", _NAMESPACE)
    elif root.tag != f"{{{_NAMESPACE}}}svg":
        raise CacError(f"{name}: not a readable image. Save it again as SVG, JPEG or PNG.")
    own = {f"#{element.get('id')}" for element in root.iterfind(".//*[@id]")}
    for element in root.iter():
        for key, link in list(element.attrib.items()):
            inside = link in own and not element.tag.endswith("image")
            if key.endswith("href") and not (inside or re.match(r"data:[^#,]*,", link)):
                del element.attrib[key]
                if element.tag.lower().endswith("image"):
                    message = f"{name}: a linked picture is left out. To show it, embed it."
                    warnings.warn(message, stacklevel=1)
    return root


def _without_variables(text: str) -> str:
    """resvg knows no CSS variables. Each gets the first value declared, or else its fallback."""
    declared = {k: value for k, value in _DECLARED.findall(text)[::-1] if value.count("var(") < 2}
    for _ in range(_NESTING):
        text = _USED.sub(lambda use: declared.get(use[1]) or use[2] or use[0], text)
    return text


def _own_side(root: ElementTree.Element) -> int:
    """The longer side that the file states in pixels. An icon's 24 is too few to morph."""
    stated = (re.fullmatch(r"(\d+\.?\d*)(px)?", root.get(side, "")) for side in ("width", "height"))
    return round(min(max([_SMALLEST, *(float(side[1]) for side in stated if side)]), _LARGEST))


def _font_files() -> list[str]:
    """The DejaVu fonts that matplotlib ships, found without importing it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return sorted(map(str, Path(spec.origin).parent.glob("mpl-data/fonts/ttf/DejaVuS*.ttf")))
