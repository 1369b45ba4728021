// A small chart of lines or bars, with a cursor that the pointer can move.

import { clamp, html, openPath, svg, trackPointer } from "./dom.js";

const GUTTER = { left: 40, right: 10, top: 8, bottom: 20 };

/** About `count` round numbers between two limits. */
function ticks(low, high, count, whole = false) {
  const rough = Math.max((high - low) / count, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(6)));
}

const tickText = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function extent(values) {
  const finite = values.filter(Number.isFinite);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  return high > low ? [low, high] : [low - 0.5, low + 0.5];
}

export class Plot {
  #data = { lines: [] };
  #marker = svg("line.cursor", { visibility: "hidden" });
  #cursor = null;

  /** `onPick` is given the whole x nearest to a click or a drag. */
  constructor({ height, label, onPick }) {
    this.height = height;
    this.canvas = svg("svg", { width: "100%", height, role: "img", "aria-label": label });
    this.element = html(onPick ? "div.plot.pickable" : "div.plot", {}, this.canvas);
    this.element.clear = () => this.show({});
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.show(this.#data);
    }).observe(this.element);
    if (onPick) this.element.addEventListener("pointerdown", (start) => this.#pick(start, onPick));
  }

  /** Lines are {y, x, colour}; x counts from 0 if left out. Bars are {y, tone}. */
  show(data) {
    this.#data = data;
    if (!this.width) return;
    const { lines = [], bars = [] } = data;
    const curves = lines.map(({ x, y }) => Array.from(y, (value, i) => [x?.[i] ?? i, value]));
    const all = curves.flat();
    this.across = bars.length ? [-0.5, bars.length - 0.5] : extent(all.map(([x]) => x));
    this.up = extent(bars.length ? [0, ...bars.map(({ y }) => y)] : all.map(([, y]) => y));
    const placed = (curve) =>
      curve.filter(([, y]) => Number.isFinite(y)).map(([x, y]) => [this.#x(x), this.#y(y)]);
    this.canvas.replaceChildren(
      ...this.#axes(bars.length > 0 || lines.every(({ x }) => !x)),
      ...bars.map((bar, i) => this.#bar(bar, i)),
      ...curves.map((curve, i) =>
        svg("path.curve", { d: openPath(placed(curve)), style: { stroke: lines[i].colour } }),
      ),
      this.#marker,
    );
    this.cursor(this.#cursor);
  }

  cursor(x) {
    this.#cursor = x;
    if (x === null || !this.across) return;
    const at = this.#x(x);
    const ends = { x1: at, x2: at, y1: GUTTER.top, y2: this.height - GUTTER.bottom };
    for (const [name, value] of Object.entries(ends)) this.#marker.setAttribute(name, value);
    this.#marker.removeAttribute("visibility");
  }

  #x(value) {
    const [low, high] = this.across;
    return GUTTER.left + ((value - low) / (high - low)) * (this.width - GUTTER.left - GUTTER.right);
  }

  #y(value) {
    const [low, high] = this.up;
    return GUTTER.top + ((high - value) / (high - low)) * (this.height - GUTTER.top - GUTTER.bottom);
  }

  #axes(whole) {
    const rows = ticks(...this.up, this.height / 24).flatMap((value) => {
      const y = this.#y(value);
      return [
        svg("line.rule", { x1: GUTTER.left, x2: this.width - GUTTER.right, y1: y, y2: y }),
        svg("text", { x: GUTTER.left - 6, y: y + 3, "text-anchor": "end" }, tickText.format(value)),
      ];
    });
    const columns = ticks(...this.across, this.width / 60, whole).map((value) =>
      svg("text", { x: this.#x(value), y: this.height - 5, "text-anchor": "middle" }, `${value}`),
    );
    return [...rows, ...columns];
  }

  #bar({ y, tone }, index) {
    const [left, right] = [this.#x(index - 0.38), this.#x(index + 0.38)];
    const [top, height] = [this.#y(Math.max(y, 0)), Math.abs(this.#y(0) - this.#y(y))];
    const shape = { x: left, y: top, width: right - left, height: Math.max(height, 1.5), rx: 1.5 };
    return svg("rect.column", { ...shape, "data-tone": tone }, svg("title", {}, `${index}: ${y.toPrecision(3)}`));
  }

  #pick(start, onPick) {
    let last = null;
    const pick = (event) => {
      const [low, high] = this.across;
      const inside = event.clientX - this.element.getBoundingClientRect().left - GUTTER.left;
      const at = low + (inside / (this.width - GUTTER.left - GUTTER.right)) * (high - low);
      const x = clamp(Math.round(at), Math.ceil(low), Math.floor(high)) + 0;
      if (x !== last) onPick((last = x));
    };
    pick(start);
    trackPointer(this.element, start, pick);
  }
}
