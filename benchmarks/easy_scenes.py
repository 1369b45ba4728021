"""Drawn scenes on plain backdrops, each with its true mask. A seed gives a different twin."""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from cac.arrays import Mask, Pixels

FINE = 3  # samples along a pixel
FONTS = ("DejaVuSans-Bold.ttf", "DejaVuSans.ttf", "DejaVuSerif-Bold.ttf", "DejaVuSerif.ttf")
INKS = ((215, 40, 40), (30, 90, 200), (240, 170, 0), (20, 150, 70), (130, 50, 160), (20, 20, 20))
PALE = ((255, 255, 255), (255, 255, 255), (250, 250, 250), (238, 232, 220), (205, 205, 200))


def as_jpeg(image: Pixels, quality: int) -> Pixels:
    """The image after it was saved as JPEG."""
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=int(quality))
    return np.array(Image.open(file))


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), size)


class Scene:
    """A picture and its truth, drawn on at once in units of a hundredth of the side."""

    def __init__(self, seed: int, side: int | None = None) -> None:
        self.random = np.random.default_rng(seed)
        self.side = side or self.pick((256, 400, 400, 600))
        self.unit, self.ground = self.side * FINE / 100, self.pick(PALE)
        self.picture = Image.new("RGB", (self.side * FINE,) * 2, self.ground)
        self.truth = Image.new("L", self.picture.size)

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def number(self, low, high):
        return self.random.uniform(low, high)

    def draw(self, shape, points, fill, own=True, line=0.0, outline=None):
        """Draw a shape of `ImageDraw`. `fill` may be a texture, or None for the backdrop."""
        places = (np.ravel(points) * self.unit).tolist()
        cover = Image.new("L", self.picture.size)
        width = {"width": max(round(line * self.unit), 1)} if line else {}
        getattr(ImageDraw.Draw(cover), shape)(places, fill=255, **width)
        self.paint(cover, fill or self.ground, own and fill is not None)
        if outline:
            getattr(ImageDraw.Draw(self.picture), shape)(places, outline=outline, **width)

    def paint(self, cover, fill, own):
        self.picture.paste(fill, mask=cover)
        self.truth.paste(255 * own, mask=cover)

    def write(self, text, place, size, fill, own, font=FONTS[1]):
        """Write from a baseline's left end, and return the right end."""
        cover, face = Image.new("L", self.picture.size), _font(font, round(size * self.unit))
        ImageDraw.Draw(cover).text(np.multiply(place, self.unit).tolist(), text, 255, face, "ls")
        self.paint(cover, fill, own)
        return place[0] + face.getlength(text) / self.unit

    def texture(self, colour, grain=True):
        """A colour with broad shading, and with a fine grain."""
        size = self.side
        shade = np.zeros((size, size))
        for cells, depth in ((5, 0.12), (size // 4, 0.12 * grain)):
            coarse = Image.fromarray(self.random.normal(size=(cells, cells)))
            shade += depth * np.array(coarse.resize((size, size), Image.Resampling.BICUBIC))
        tones = (np.multiply(colour, 1 + shade[..., None])).clip(0, 255).astype(np.uint8)
        return Image.fromarray(tones).resize(self.picture.size, Image.Resampling.NEAREST)

    def leaf(self, x, y, length, fill=None, turn=0.0):
        """A leaf whose tip is `length` / 2 above (x, y)."""
        t = np.linspace(0, 2 * np.pi, 120)
        across = self.number(0.25, 0.4) * np.sin(t) * np.sin(t / 2) ** 0.8
        points = (across - 0.5j * np.cos(t)) * length * np.exp(1j * turn) + x + 1j * y
        greens = ((60, 125, 45), (120, 85, 40))
        fill = fill or self.pick((self.texture(self.pick(greens)), self.pick(greens), INKS[-1]))
        self.draw("polygon", np.column_stack([points.real, points.imag]), fill)

    def done(self) -> tuple[Pixels, Mask]:
        """The picture, perhaps noisy and compressed, and its mask."""
        image = np.array(self.picture.reduce(FINE))
        noise = self.random.normal(0, self.pick((0, 0, 2, 4)), image.shape)
        image = np.rint(image + noise).clip(0, 255).astype(np.uint8)
        quality = self.pick((0, 92, 75))
        return as_jpeg(image, quality) if quality else image, np.array(
            self.truth.reduce(FINE)
        ) > 127


def ring(scene: Scene) -> None:
    shape, wall = scene.pick(("ellipse", "rectangle")), scene.pick((1.2, 2, 5, 9, 16))
    x, y = scene.number(8, 22), scene.number(8, 22)
    colour = scene.pick(((210, 165, 60), (140, 90, 45), (150, 150, 155), *INKS[:2]))
    fill = scene.pick((colour, scene.texture(colour), scene.texture(colour, grain=False)))
    scene.draw(shape, (x, y, 100 - x, 100 - y), fill)
    scene.draw(shape, (x + wall, y + wall, 100 - x - wall, 100 - y - wall), None)


def word(scene: Scene) -> None:
    text = scene.pick(("SOAP", "Bio8", "logo", "HILL", "pig!", "Quad", "A-OK", "iii"))
    x, font, tight = 6, scene.pick(FONTS), scene.pick((0, 0, 2))
    logo = scene.number(0, 1) < 0.4
    if logo:
        scene.draw("ellipse", (30, 10, 66, 46), scene.pick(INKS))
    for letter in text:
        x = scene.write(letter, (x, 78 if logo else 60), 27, scene.pick(INKS), True, font) - tight
    if logo and scene.number(0, 1) < 0.5:
        scene.write("since 1921", (30, 92), 7, INKS[-1], True)


def cartoon(scene: Scene) -> None:
    ink = {"line": scene.number(0.5, 1.6), "outline": scene.pick((INKS[-1], (70, 40, 25)))}
    white, colour, kind = scene.ground, scene.pick(INKS[:5]), scene.pick((0, 1, 2, 3))
    if kind == 0:  # a cook
        scene.draw("rectangle", (38, 62, 48, 92), white, **ink)
        scene.draw("rectangle", (52, 62, 62, 92), white, **ink)
        scene.draw("rectangle", (34, 38, 66, 64), colour, **ink)
        scene.draw("ellipse", (40, 20, 60, 40), (240, 195, 150), **ink)
        scene.draw("ellipse", (35, 6, 65, 25), white, **ink)
    elif kind == 1:  # a snowman
        scene.draw("ellipse", (26, 46, 74, 94), white, **ink)
        scene.draw("ellipse", (35, 20, 65, 50), white, **ink)
        scene.draw("rectangle", (39, 7, 61, 23), colour, **ink)
        scene.draw("polygon", (48, 33, 60, 36, 48, 39), (240, 130, 20))
    elif kind == 2:  # a bird with a white belly and eyes
        scene.draw("ellipse", (25, 10, 75, 90), colour, **ink)
        scene.draw("ellipse", (35, 46, 65, 84), white, **ink)
        for x in (38, 52):
            scene.draw("ellipse", (x, 22, x + 11, 35), white, **ink)
            scene.draw("ellipse", (x + 4, 27, x + 8, 31), INKS[-1])
    else:  # a boat
        scene.draw("polygon", (50, 8, 85, 62, 50, 62), white, **ink)
        scene.draw("polygon", (50, 20, 50, 62, 22, 62), white, **ink)
        scene.draw("polygon", (12, 62, 88, 62, 74, 84, 26, 84), colour, **ink)


def gauge(scene: Scene) -> None:
    """Add a scale bar, a ruler or a label below the top three quarters, and dust."""
    kind, x, y = scene.pick(range(6)), scene.number(5, 55), scene.number(88, 93)
    black, length = INKS[-1], scene.number(18, 38)
    if kind < 3:
        scene.draw("rectangle", (x, y, x + length, y + (0.8 if kind else 2.5)), black, False)
        for end in (x, x + length) * (kind == 2):
            scene.draw("line", (end, y - 1.5, end, y + 2.3), black, False, 0.8)
        if kind != 1:
            scene.write(scene.pick(("1 cm", "500 um")), (x + 3, y - 2), 5, black, False)
    elif kind < 5:
        left, right = scene.pick(((6, 94), (0, 100), (20, 80)))
        if kind == 3:
            scene.draw("rectangle", (left, 83, right, 96), (225, 190, 80), False)
        scene.draw("line", (left, 83, right, 83), black, False, 0.5)
        for i, tick in enumerate(np.arange(left + 1, right, 2)):
            scene.draw("line", (tick, 83, tick, 86 if i % 5 else 89), black, False, 0.4)
            if i % 5 == 0:
                scene.write(str(i // 5), (tick, 94), 4, black, False)
    else:
        scene.write("No. 17b", (scene.pick((3, 68)), 95), 7, black, False)
    for x, y in scene.random.uniform(2, 98, (scene.pick((0, 12)), 2)):
        if not scene.truth.getpixel((x * scene.unit, y * scene.unit)):
            scene.draw("ellipse", (x, y, x + 0.8, y + 0.6), (90, 80, 70), False)


def specimen(scene: Scene) -> None:
    scene.leaf(scene.number(35, 65), 40, scene.number(30, 65), turn=scene.number(0, 6))
    gauge(scene)


def fixture(scene: Scene) -> None:
    scene.leaf(50, 52, 64, scene.pick((scene.texture((60, 125, 45)), (170, 60, 40))))
    half, reach = scene.pick((1.5, 6, 20)), scene.pick((12, 20.5, 26))
    colour = scene.pick(((15, 15, 15), (110, 110, 115), (40, 70, 160)))
    scene.draw("rectangle", (50 - half, 0, 50 + half, reach), colour, False)
    turn = scene.pick((0, 90, 180, 270))
    scene.picture, scene.truth = scene.picture.rotate(turn), scene.truth.rotate(turn)


def shadowed(scene: Scene) -> None:
    shadow, spread = Image.new("L", scene.picture.size), scene.number(18, 34)
    x = 50 + scene.number(-8, 8)
    box = np.array([x - spread, 72, x + spread, 85]) * scene.unit
    ImageDraw.Draw(shadow).ellipse(box.tolist(), round(scene.number(50, 150)))
    blur = ImageFilter.GaussianBlur(scene.number(1.5, 4) * scene.unit)
    scene.paint(shadow.filter(blur), (20, 18, 18), False)
    colour = scene.pick((*INKS[:5], (90, 90, 95)))
    scene.draw("ellipse", (25, scene.number(15, 40), 75, 80), scene.texture(colour))


def rectangle(scene: Scene) -> None:
    """A card, a flag or a plank, which is no picture in a border."""
    x, y, kind = scene.number(12, 30), scene.number(12, 30), scene.pick(range(4))
    colour = scene.pick(INKS[:5])
    scene.draw(
        "rectangle", (x, y, 100 - x, 100 - y), scene.texture(colour) if kind == 0 else colour
    )
    if kind == 1:
        scene.draw("ellipse", (40, 40, 60, 60), (250, 220, 60))
    elif kind == 2:
        scene.draw("rectangle", (44, y, 56, 100 - y), (40, 40, 60))
    if scene.number(0, 1) < 0.3:
        turn = scene.number(5, 40)
        scene.picture = scene.picture.rotate(turn, fillcolor=scene.ground)
        scene.truth = scene.truth.rotate(turn)


KINDS: dict[str, Callable[[Scene], None]] = {
    kind.__name__: kind for kind in (ring, word, cartoon, specimen, fixture, shadowed, rectangle)
}


def twin(kind: str, seed: int, side: int | None = None) -> tuple[Pixels, Mask]:
    """One scene of a kind, and its true mask."""
    KINDS[kind](scene := Scene(seed, side))
    return scene.done()


def furry(seed: int, side: int = 400) -> tuple[Pixels, Pixels]:
    """A ball of fur, and the same on black."""
    scene = Scene(seed, side)
    cover = Image.new("L", scene.picture.size)
    pen = ImageDraw.Draw(cover)
    pen.ellipse([place * scene.unit for place in (25, 25, 75, 75)], 255)
    for turn, bend, length in scene.random.uniform((0, -0.2, 2), (2 * np.pi, 0.2, 9), (700, 3)):
        along = np.linspace(0, 1, 6)
        points = (
            (24 + length * along) * np.exp(1j * (turn + bend * along**2)) + 50 + 50j
        ) * scene.unit
        pen.line([(point.real, point.imag) for point in points], 255, 2)
    fur = scene.texture(scene.pick(((70, 50, 35), (40, 38, 40), (120, 80, 45))))
    scene.paint(cover, fur, True)
    black = Image.composite(fur, Image.new("RGB", fur.size), cover)
    return scene.done()[0], np.array(black.reduce(FINE))


def tray(seed: int, side: int | None = None) -> tuple[Pixels, Mask]:
    """Six leaves in two rows, with a gauge."""
    scene = Scene(seed, side)
    for y in (21, 57):
        for x in (18, 50, 82):
            scene.leaf(x, y + scene.number(-3, 3), scene.number(16, 29), turn=scene.number(0, 6))
    gauge(scene)
    return scene.done()
