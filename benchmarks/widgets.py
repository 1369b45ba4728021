"""Frames a second and the wait after a stroke, in real JupyterLab, on 12-megapixel photos."""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import Locator

from benchmarks.browser import Lab, running_lab, spot
from benchmarks.datasets import DATA
from benchmarks.measure import print_table
from cac.project.demo import write_demo
from cac.widgets.correspondence import CorrespondenceTool
from cac.widgets.segmentation import SegmentationTool

SIZE = (4248, 2832)
SECONDS = 3
STROKES = 7
PAIRS = [
    ("monster_toy_03", "wolf_plushie_03"),
    ("red_apple", "persimmon"),
    ("shiny_sneaker_02", "rc_car_03"),
    ("005_03", "007_03"),
]

# Moves the pressed pointer to and fro at each screen refresh, as a hand would. It counts the
# refreshes, and those in which `view` had drawn something new.
_WIGGLE = """(tool, { x, y, reach, view, seconds }) => new Promise(done => {
  const target = document.elementFromPoint(x, y);
  const start = performance.now();
  let [refreshes, shown, fresh] = [0, 0, false];
  tool.addEventListener("cac-drawn", (event) => (fresh ||= event.detail === view));
  const tick = () => {
    const elapsed = (performance.now() - start) / 1000;
    [refreshes, shown, fresh] = [refreshes + 1, shown + fresh, false];
    if (elapsed > seconds) return done([refreshes / elapsed, shown / elapsed]);
    const swing = Math.sin(3 * elapsed);
    if (target.type === "range") {
      target.value = Number(target.max) * (0.5 + 0.49 * swing);
      target.dispatchEvent(new Event("input"));
    } else {
      const at = { clientX: x + reach * swing, clientY: y, buttons: 1, bubbles: true };
      target.dispatchEvent(new PointerEvent("pointermove", at));
    }
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
})"""

# From the release of the pointer to the screen refresh after each outline is drawn.
_TIME_STROKES = """tool => {
  let released;
  tool.waits = { exact: [] };
  tool.addEventListener("pointerup", (event) => (released = event.timeStamp), true);
  tool.addEventListener("cac-drawn", ({ detail }) =>
    requestAnimationFrame(() => tool.waits[detail]?.push(performance.now() - released)));
}"""


def write_photos(folder: Path) -> Path:
    """The demo's two real photos of objects, enlarged."""
    demo, photos = write_demo(folder / "demo"), folder / "photos"
    photos.mkdir()
    for name in "flower", "coffee":
        with Image.open(next(demo.glob(f"*{name}*"))) as picture:
            picture.resize(SIZE, Image.Resampling.LANCZOS).save(photos / f"{name}.jpg", quality=92)
    return photos


def wiggle(
    lab: Lab, tool: Locator, control: Locator, view: str = "", reach: int = 12
) -> list[float]:
    """Screen refreshes a second while `control` is dragged, and new results of `view` a second."""
    x, y = spot(control)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    for seconds in 1, SECONDS:  # the first second warms up
        arguments = {"x": x, "y": y, "reach": reach, "view": view, "seconds": seconds}
        rates = tool.evaluate(_WIGGLE, arguments)
    lab.page.mouse.up()
    lab.settled(tool)
    return rates


def stroke_waits(lab: Lab, tool: Locator) -> list[float]:
    """The milliseconds from the end of each stroke to the exact outline."""
    stage = tool.locator(".cac-stage").first
    tool.get_by_role("button", name="Object").click()
    tool.evaluate(_TIME_STROKES)
    for stroke in range(STROKES):
        down = 0.35 + 0.04 * stroke
        lab.drag(spot(stage, 0.44, down), spot(stage, 0.54, down))
        lab.settled(tool)
    return tool.evaluate("tool => tool.waits.exact")


def _process_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def _stroke_costs(photos: Path, name: str) -> list[float]:
    """Strokes from the outline towards the object's middle, and away from it, in turn."""
    tool, costs = SegmentationTool(photos), []
    tool.go_to(name)
    tool.exact()
    contour = tool.segmentation.contour
    for step in range(STROKES):
        edge, on_object = contour[step * len(contour) // STROKES], step % 2 == 0
        inward = (contour.mean(axis=0) - edge) * (1 if on_object else -0.5)
        tool.add_stroke([edge + 0.2 * inward, edge + 0.6 * inward], 36, on_object)
        costs.append(_process_ms(tool.exact))
    return costs


def _drag_costs(photos: Path, pair: tuple[str, str], depth: float) -> list[float]:
    """A pin that lies `depth` of the way from the outline to the middle is moved on and on."""
    tool = CorrespondenceTool(photos)
    tool.go_to(*pair)
    contour = tool.morph.a.contour
    top = contour[contour[:, 1].argmin()]
    tool.add_pin(top + depth * (contour.mean(axis=0) - top))
    tool.sketch()
    ((source, (x, y)),) = tool.draft.pins
    moves = ([(source, (x + 20 * step, y))] for step in range(STROKES))
    return [_process_ms(partial(tool.sketch, pins)) for pins in moves]


def kernel_costs(folder: Path) -> None:
    """Print the process time of an exact outline and of a dragged pin, on enlarged real photos."""
    folder.mkdir()
    for name in (name for pair in PAIRS for name in pair):
        with Image.open(next(DATA.glob(f"p*/{name}.jpg"))) as picture:
            scale = math.sqrt(math.prod(SIZE) / math.prod(picture.size))
            size = round(scale * picture.width), round(scale * picture.height)
            picture.resize(size, Image.Resampling.LANCZOS).save(folder / f"{name}.jpg", quality=92)
    costs = {
        "exact outline after a stroke (target 200)": [
            _stroke_costs(folder, name) for pair in PAIRS for name in pair
        ],
        "a pin dragged inside the object (50)": [_drag_costs(folder, p, 0.7) for p in PAIRS],
        "a pin dragged on the outline (50)": [_drag_costs(folder, p, 0) for p in PAIRS],
    }
    rows = [
        [work, f"{np.median(each):.0f}", ", ".join(f"{ms:.0f}" for ms in np.median(each, axis=1))]
        for work, each in costs.items()
    ]
    header = ["Work", "Median", "Of each photo or pair"]
    print_table("Notebooks, in milliseconds of process time at 12 megapixels", header, rows)


def main() -> None:
    rates: dict[str, float] = {}
    with TemporaryDirectory() as scratch:
        photos = write_photos(Path(scratch))
        kernel_costs(Path(scratch, "real"))
        with running_lab(Path(scratch), photos) as lab:
            tool = lab.open("3-segmentation.ipynb")
            rates["drag a vertex"] = wiggle(lab, tool, tool.locator(".cac-knob").first)[0]
            step = tool.get_by_role("slider", name="Step")
            rates["scrub the iterations"] = wiggle(lab, tool, step)[0]
            waits = stroke_waits(lab, tool)

            tool = lab.open("2-cages.ipynb")
            knob = tool.locator(".cac-knob").first
            rates["bend an image: frames shown"] = wiggle(lab, tool, knob, "prediction", 40)[1]

            tool = lab.open("4-correspondence.ipynb")
            tool.locator(".cac-stage").first.click()
            pin = lab.settled(tool).locator(".cac-knob").last
            rates["drag a pin: halfway frames shown"] = wiggle(lab, tool, pin, "prediction")[1]
            solves = wiggle(lab, tool, pin, "sketch")[1]

            tool = lab.open("5-blending.ipynb")
            shape = tool.get_by_role("slider", name="Shape")
            for method in "Default", "Paper", "Side by side":
                tool.get_by_role("button", name=method).click()
                rate = wiggle(lab, lab.settled(tool), shape, "frame")[1]
                rates[f"scrub t with grid and warped images: {method.lower()}"] = rate
            tool.get_by_role("button", name="Default").click()
            appearance = lab.settled(tool).get_by_role("slider", name="Appearance")
            rates["scrub the appearance"] = wiggle(lab, tool, appearance, "frame")[1]

    rows = [[name, f"{rate:.0f} a second", "≥ 30"] for name, rate in rates.items()]
    rows.append(["drag a pin: halfway frames solved afresh", f"{solves:.0f} a second", "≥ 20"])
    figures = f"{statistics.median(waits):.0f} ms (slowest {max(waits):.0f})"
    rows.append(["exact outline after a stroke", figures, "≤ 200 ms"])
    print_table("Notebooks, on 12-megapixel photos", ["Work", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
