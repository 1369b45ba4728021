// Drawing boxes, circles and strokes on a stage.

import { clamp, openPath, svg } from "./dom.js";

const LEAST_DRAG = 4; // in screen pixels: less is a slip of the hand
const rounded = (value) => Math.round(value * 10) / 10;

const strokeShape = ({ points, radius, on_object }) =>
  svg("path.stroke", {
    d: `${openPath(points)}h0`,
    "stroke-width": 2 * radius,
    "data-label": on_object ? "object" : "background",
  });

const boxShape = ([x0, y0, x1, y1]) =>
  svg("rect.seed", { x: x0 - 0.5, y: y0 - 0.5, width: x1 - x0, height: y1 - y0 });

const circleShape = ([cx, cy, r]) => svg("circle.seed", { cx, cy, r });

/** The seeds of one image. Each gesture returns what `Stage.onPress` does. */
export class SeedLayer {
  constructor(stage) {
    this.stage = stage;
    this.shown = stage.add("g");
    this.live = stage.add("g");
  }

  show({ box, circle, strokes }) {
    const shapes = [...strokes.map(strokeShape), box && boxShape(box), circle && circleShape(circle)];
    this.shown.replaceChildren(...shapes.filter(Boolean));
  }

  #gesture(start, valueAt, shapeOf, done, isSlip = () => false) {
    let value = valueAt(start);
    this.live.replaceChildren(shapeOf(value));
    return {
      move: (point) => this.live.replaceChildren(shapeOf((value = valueAt(point)))),
      cancel: () => this.live.replaceChildren(),
      finish: async () => {
        const shape = this.live.firstChild;
        if (!isSlip(value)) await done(value);
        shape?.remove();
      },
    };
  }

  box(start, size, done) {
    const edge = (value, axis) => clamp(Math.round(value + 0.5), 0, size[axis]);
    const valueAt = (point) =>
      [Math.min, Math.max].flatMap((end) => [0, 1].map((k) => edge(end(start[k], point[k]), k)));
    const isSlip = ([x0, y0, x1, y1]) => Math.min(x1 - x0, y1 - y0) * this.stage.scale < LEAST_DRAG;
    return this.#gesture(start, valueAt, boxShape, done, isSlip);
  }

  circle(start, done) {
    const valueAt = ([x, y]) => [...start, Math.hypot(x - start[0], y - start[1])].map(rounded);
    const isSlip = ([, , radius]) => radius * this.stage.scale < LEAST_DRAG;
    return this.#gesture(start, valueAt, circleShape, done, isSlip);
  }

  stroke(start, radius, on_object, done) {
    const stroke = { points: [], radius: Math.max(0.5, rounded(radius)), on_object };
    const valueAt = ([x, y]) => {
      const last = stroke.points.at(-1);
      const isNew = !last || Math.hypot(x - last[0], y - last[1]) > radius / 3;
      if (isNew) stroke.points.push([rounded(x), rounded(y)]);
      return stroke;
    };
    return this.#gesture(start, valueAt, strokeShape, done);
  }
}
