"""Frames a second and the wait after a stroke, in real JupyterLab, on 12-megapixel photos."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Locator

from benchmarks.browser import Lab, running_lab, spot
from benchmarks.measure import print_table
from cac.project.demo import write_demo
from cac.widgets.correspondence import CorrespondenceTool
from cac.widgets.segmentation import SegmentationTool

SIZE = (4248, 2832)
SECONDS = 3
STROKES = 7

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
  tool.waits = { sketch: [], exact: [] };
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


def stroke_waits(lab: Lab, tool: Locator) -> dict[str, list[float]]:
    """The milliseconds from the end of each stroke to the first outline, and to the exact one."""
    stage = tool.locator(".cac-stage").first
    tool.get_by_role("button", name="Object").click()
    tool.evaluate(_TIME_STROKES)
    for stroke in range(STROKES):
        down = 0.35 + 0.04 * stroke
        lab.drag(spot(stage, 0.44, down), spot(stage, 0.54, down))
        lab.settled(tool)
    return tool.evaluate("tool => tool.waits")


def _process_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def kernel_costs(photos: Path) -> dict[str, float]:
    """The median process time, in milliseconds, of an exact outline and of a dragged pin."""
    outlines, pins, strokes, drags = SegmentationTool(photos), CorrespondenceTool(photos), [], []
    outlines.go_to("flower")
    pins.add_pin((2100, 1400))
    ((source, (x, y)),) = pins.draft.pins
    for step in range(STROKES):
        outlines.add_stroke([(1870, 1000 + 110 * step), (2290, 1000 + 110 * step)], 36, True)
        strokes.append(_process_ms(outlines.exact))
        drags.append(_process_ms(partial(pins.sketch, [(source, (x + 20 * step, y))])))
    return {"exact outline": statistics.median(strokes), "dragged pin": statistics.median(drags)}


def main() -> None:
    rates: dict[str, float] = {}
    with TemporaryDirectory() as scratch:
        photos = write_photos(Path(scratch))
        costs = kernel_costs(photos)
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
    for name, view, target in ("first", "sketch", "≤ 150 ms"), ("exact", "exact", "≤ 200 ms"):
        figures = f"{statistics.median(waits[view]):.0f} ms (slowest {max(waits[view]):.0f})"
        rows.append([f"{name} outline after a stroke", figures, target])
    rows += [[f"{name}: process time", f"{cost:.0f} ms", ""] for name, cost in costs.items()]
    print_table("Notebooks, on 12-megapixel photos", ["Work", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
