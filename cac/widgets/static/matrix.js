// A distance matrix in the order of the tree, whose cells can be clicked.

import { svg, upright } from "./dom.js";
import { paintField, ramp } from "./fields.js";
import { Stage } from "./stage.js";

const NEARNESS = ramp([253, 231, 37], [94, 201, 98], [33, 145, 140], [59, 82, 139], [68, 1, 84]);
const MOST_NAMED = 30;
const LETTER = 0.03; // of the matrix's side

export class Matrix {
  order = [];

  /** Both callbacks are given the two shapes of a cell; `onHover` gets null off the matrix. */
  constructor({ height, onPick, onHover }) {
    const stage = (this.stage = new Stage({ height }));
    this.labels = stage.add("g.cell-names");
    this.marker = stage.add("rect.cell", { width: 1, height: 1, visibility: "hidden" });
    stage.element.dataset.cursor = "pick";
    stage.onClick = (point) => this.#cell(point) && onPick(this.#cell(point));
    stage.onHover = (point) => onHover(point && this.#cell(point));
  }

  show(distances, order, names) {
    this.order = order;
    const count = order.length;
    const sorted = Float32Array.from(distances, (_, i) => distances[order[Math.floor(i / count)] * count + order[i % count]]);
    const low = sorted.reduce((least, value) => (value > 0 ? Math.min(least, value) : least), Infinity);
    const high = sorted.reduce((most, value) => Math.max(most, value), 0);
    const floor = Math.max(0, low - 0.2 * (high - low)); // the diagonal would take up the scale
    this.stage.picture("cells", paintField(sorted, count, (value) => NEARNESS((value - floor) / (high - floor))));
    const named = count <= MOST_NAMED;
    const room = named ? Math.min(0.5, LETTER * Math.max(...names.map((name) => name.length + 2))) * count : 0;
    this.stage.frame([-room, 0, count, count + room]);
    const text = (shape, x, y, turn) => {
      const transform = `${upright(x, y)} rotate(${turn}deg)`;
      return svg("text", { x: -5, style: { transform } }, names[shape]);
    };
    const both = (shape, at) => [text(shape, -0.5, at, 0), text(shape, at, count - 0.5, -90)];
    this.labels.replaceChildren(...(named ? order.flatMap(both) : []));
  }

  mark([first, second]) {
    this.marker.setAttribute("x", this.order.indexOf(second) - 0.5);
    this.marker.setAttribute("y", this.order.indexOf(first) - 0.5);
    this.marker.removeAttribute("visibility");
  }

  #cell([x, y]) {
    const pair = [this.order[Math.round(y)], this.order[Math.round(x)]];
    return pair.includes(undefined) ? null : pair;
  }
}
