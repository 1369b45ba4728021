"""One figure for each stage, and the README's animation."""

from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image
from skimage import data

import cac
from benchmarks.drawn_specimens import otolith
from cac.geometry.contours import arc_lengths
from cac.geometry.regions import distance_to, trace_outlines
from cac.imaging.resize import resize
from cac.priors.examples import STRIDES, photograph, walkers
from manual import PHOTOS
from manual.panels import BLUE, GREEN, GREY, ORANGE, as_image, panels, pictures, ring, save, show


@cache
def _animal(name: str) -> cac.Segmentation:
    return cac.segment(cac.read_image(PHOTOS / "animals" / f"{name}.jpg"))


@cache
def _morph() -> cac.Morph:
    return cac.Morph(_animal("1-fish"), _animal("2-parrot"))


def outline() -> Figure:
    dog = _animal("4-dog")
    figure, (photo, matte, cage) = panels(["The photo", "Its matte", "Cage and contour"])
    show(photo, dog.image)
    show(matte, dog.matte)
    show(cage, dog.image // 2)
    ring(cage, dog.contour, color="#00e676", linewidth=2)
    ring(cage, dog.cage, "o-", color="white", linewidth=0.8, markersize=4)
    return figure


def match() -> Figure:
    morph = _morph()
    main, inside = morph.correspondence.outlines[0], distance_to(~morph.a.mask) > 10
    along = arc_lengths(main.in_a)[:-1]
    edge = np.searchsorted(along, np.arange(30) * along[-1] / 30)
    lattice = np.mgrid[30:400:36, 14:400:36].reshape(2, -1).T  # one point is on the eye
    lattice = lattice[inside[lattice[:, 1], lattice[:, 0]]]
    first = np.vstack([main.in_a[edge], lattice])
    second = np.vstack([main.in_b[edge], morph.warp.carry(lattice)])
    offsets = (first - first.mean(axis=0)) @ [1, 1j]
    colours = colormaps["hsv"](np.angle(offsets) / (2 * np.pi) % 1)
    figure, axes = panels(["Points of the fish", "Where they go on the parrot"])
    for panel, end, points in zip(axes, (morph.a, morph.b), (first, second), strict=True):
        grey = np.asarray(Image.fromarray(end.image).convert("L"))
        show(panel, np.where(end.mask, grey, 190 + grey // 4))
        panel.scatter(*points.T, 48, colours, edgecolors="black", linewidths=0.7)
    return figure


def in_between() -> Figure:
    morph, levels = _morph(), (0, 0.25, 0.5, 0.75, 1)
    start = morph.warp.mesh(0)
    x, y = start.in_a[start.triangles].mean(axis=1).clip(0, 399).astype(int).T
    triangles = start.triangles[morph.a.mask[y, x]]
    halfway = morph.warp.mesh(0.5).points
    figure, axes = panels([f"Level {level}" for level in levels])
    for panel, level in zip(axes, levels, strict=True):
        x, y = morph.warp.mesh(level).points.T
        (shape,) = panel.fill(*morph.outline(level).T, facecolor="#eef3fc", edgecolor="black")
        for axis in halfway.T:
            lines = panel.tricontour(x, y, triangles, axis, range(12, 400, 25), colors=BLUE)
            lines.set(linewidth=0.6, clip_path=shape)
        panel.set(xlim=(-10, 410), ylim=(410, -10))
    return figure


def blend() -> Figure:
    morph = _morph()
    first, second = morph.warped(0.5)
    captions = "First photo", "Bent halfway", "Their mix", "Bent halfway", "Second photo"
    frames = morph.a.image, first, morph.frame(0.5), second, morph.b.image
    return pictures(list(zip(captions, frames, strict=True)))


def comparing() -> Figure:
    random, groups = np.random.default_rng(0), {"north": BLUE, "south": ORANGE, "west": GREEN}
    masks = [otolith(group, random) > 100 for group in groups for _ in range(10)]
    modes, colours = cac.shape_modes(masks), np.repeat(list(groups.values()), 10)
    captions = "Matched points", "Aligned, with their mean", "First mode, ±2 SD", "Scores, by group"
    figure, (matched, aligned, mode, scores) = panels(captions)
    pair = modes.points[[0, 10]] + [[(0, -0.058)], [(0, 0.058)]]
    matched.plot(*pair[:, ::10].transpose(2, 0, 1), color="#bbbbbb", linewidth=0.6)
    for points, colour in zip(pair, colours[[0, 10]], strict=True):
        ring(matched, points, "o-", color=colour, markevery=10, markersize=3)
    for points, colour in zip(modes.points, colours, strict=True):
        ring(aligned, points, color=colour, linewidth=0.5, alpha=0.6)
    ring(aligned, modes.mean, color="black")
    for amount, style in ((-2, ":"), (0, "-"), (2, "--")):
        ring(mode, modes.outline([amount]), style, color=GREY if amount else "black")
    for panel in (matched, aligned, mode):
        panel.set(xlim=(-0.125, 0.125), ylim=(0.125, -0.125))
    reach = 1.15 * abs(modes.scores).max()
    scores.axhline(color="#dddddd", zorder=0)
    scores.axvline(color="#dddddd", zorder=0)
    scores.scatter(*modes.scores[:, :2].T, 18, colours)
    scores.set(xlim=(-reach, reach), ylim=(-reach, reach))
    return figure


def shape_models() -> Figure:
    models = cac.ShapeModels.fit(*walkers())
    bar = np.zeros((128, 128), bool)
    bar[60:85] = True
    image = photograph(walkers(1, seed=3)[0][0], hidden=bar)
    found = models.segment(image)
    captions = "The mean shapes of three classes", "", "", "A new walker, hidden", "Completed"
    figure, (*drawn, given, completed) = panels(captions)
    for panel, label in zip(drawn, STRIDES[2::-1], strict=True):
        show(panel, np.where(models[label].mask([0]), 70, 240))
    show(given, image)
    show(completed, np.where(found.hidden[..., None], (240, 138, 18), np.dstack([image] * 3)))
    for points in trace_outlines(found.mask):
        ring(completed, points, color="#00e676", linewidth=1.2)
    return figure


def draw_demo() -> None:
    """The README's animation, which rests at each end and halfway."""
    photos = data.chelsea()[:, 90:390], cac.read_image(PHOTOS / "raccoon.jpg")
    a, b = (cac.segment(resize(photo, (300, 300))) for photo in photos)
    ours, papers = cac.Morph(a, b), cac.Morph(a, b, method="cage")
    frames = []
    for level in np.linspace(0, 1, 11):
        dissolve = np.rint((1 - level) * a.image + level * b.image).astype(np.uint8)
        row = [
            ("cac", ours.frame(level)),
            ("The cage paper's method", papers.frame(level)),
            ("A dissolve", dissolve),
        ]
        frames.append(as_image(pictures(row)))
    order = [*range(10), *range(10, 0, -1)]
    order = order[5:] + order[:5]  # a viewer that shows one frame then shows the middle
    first, *rest = (frames[index] for index in order)
    durations = [110 if index % 5 else 900 for index in order]
    save("demo", first, 65, save_all=True, append_images=rest, duration=durations)


def draw() -> None:
    """Write them all."""
    for figure in (outline, match, in_between, blend, comparing, shape_models):
        save(figure.__name__.replace("_", "-"), as_image(figure()))
    draw_demo()
