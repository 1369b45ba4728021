// The front end of ComparisonTool.

import { colourKey, dropdown, field, panel, timeline, toggle } from "./controls.js";
import { boundsOf, box, classColour, closedPath, nearestIndex, openPath, svg, toPoints, upright, wheelColour } from "./dom.js";
import { Flipbook } from "./flipbook.js";
import { SIDE_COLOURS, WHEEL } from "./matches.js";
import { Matrix } from "./matrix.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const MAP_EXTENT = 1000;
const LINK_EVERY = 2;

/** The points, centred on the origin and scaled so that their longer side is `side`. */
function scaledTo(points, side) {
  const [x0, y0, x1, y1] = boundsOf(points);
  const scale = side / (Math.max(x1 - x0, y1 - y0) || 1);
  return points.map(([x, y]) => [(x - (x0 + x1) / 2) * scale, (y - (y0 + y1) / 2) * scale]);
}

class ComparisonView {
  pair = null;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "comparison"));
    this.askOverview = shell.view("overview", (overview) => this.showOverview(overview));
    this.askMatch = shell.view("match", ({ outlines }) => this.showMatch(outlines.map(toPoints)));
    this.buildPanels();
    this.flipbook = new Flipbook(shell, ({ picture, size }) => this.morph.show(picture, size), [this.morph]);
    const set = (name) => (value) => shell.act("set_settings", { [name]: value });
    const metric = dropdown("Distance", set("metric"));
    const rerank = toggle("Rerank with the whole collection", false, set("rerank"));
    const mirror = toggle("Mirror images are alike", false, set("mirror"));
    this.byGroup = Object.assign(toggle("Colour by group", true, () => this.askOverview()), { hidden: true });
    shell.bar.append(field("Distance", metric), rerank, mirror, this.byGroup);
    const step = (axis, by) => () => {
      if (!this.pair) return;
      const { order } = this.matrix;
      this.choose(this.pair.with(axis, order.at((order.indexOf(this.pair[axis]) + by) % order.length)));
    };
    shell.bind(this.time.keys, { ArrowUp: step(0, -1), ArrowDown: step(0, 1), ArrowLeft: step(1, -1), ArrowRight: step(1, 1) });
    shell.hint("Click a cell, or a shape to see it with its nearest. Shift-click a second shape. Arrow keys move the cell.");
    shell.watch((state, previous) => {
      if (String(state.names) !== String(previous.names)) this.pair = null;
      metric.show(state.metric, state.metrics);
      [rerank.input.checked, mirror.input.checked] = [state.rerank, state.mirror];
      this.askOverview();
    });
  }

  buildPanels() {
    this.matrix = new Matrix({
      height: 340,
      onPick: (pair) => this.choose(pair),
      onHover: (pair) => this.matrixPanel.note(pair ? this.describe(pair) : "bright is alike"),
    });
    this.map = new Stage({ height: 340, margin: 34 });
    this.map.element.dataset.cursor = "pick";
    [this.link, this.shapes] = [this.map.add("path.mean"), this.map.add("g")];
    this.map.onClick = (point, { shiftKey }) => {
      const shape = nearestIndex(this.positions, point);
      this.choose(shiftKey ? [this.pair[0], shape] : [shape, this.nearestTo(shape)]);
    };
    this.match = new Stage({ height: 228, margin: 16 });
    this.morph = new Stage({ height: 217, margin: 0 });
    this.time = timeline("t", { value: 0.5 }, () => this.pair && this.updateFrame(true));
    this.matrixPanel = panel("Distances", this.matrix.stage.element);
    this.groupKey = box("stack");
    this.mapPanel = panel("Map", this.map.element, this.groupKey);
    this.key = box("stack");
    this.matchPanel = panel("Match", this.match.element, this.key);
    this.morphPanel = panel("Morph", this.morph.element, this.time);
    this.shell.body.append(box("halves", this.matrixPanel, this.mapPanel, this.matchPanel, this.morphPanel));
  }

  distance([first, second]) {
    return this.distances[first * this.positions.length + second];
  }

  describe(pair) {
    return `${pair.map((shape) => this.shell.state.stubs[shape]).join(" and ")}: ${this.distance(pair).toPrecision(3)}`;
  }

  nearestTo(shape) {
    const others = this.matrix.order.filter((other) => other !== shape);
    return others.reduce((best, other) => (this.distance([shape, other]) < this.distance([shape, best]) ? other : best));
  }

  showOverview({ distances, order, groups, clusters, positions, method, silhouettes }) {
    const { names, stubs } = this.shell.state;
    this.distances = distances;
    this.matrix.show(distances, order, stubs);
    this.matrixPanel.note("bright is alike");
    this.positions = scaledTo(toPoints(positions), MAP_EXTENT);
    const [x0, y0, x1, y1] = boundsOf(this.positions);
    this.map.frame([x0 - 1, y0 - 1, x1 + 1, y1 + 1]);
    const [side, length] = [Math.max(12, Math.min(50, 260 / Math.sqrt(names.length))), silhouettes.length / names.length];
    const known = [...new Set(groups)].filter(Boolean);
    const byGroup = known.length > 0 && this.byGroup.input.checked;
    const groupColour = (group) => (group ? classColour(known.indexOf(group)) : "#888");
    const colourOf = (shape) => (byGroup ? groupColour(groups[shape]) : classColour(clusters[shape]));
    this.byGroup.hidden = !known.length;
    this.groupKey.replaceChildren(byGroup ? colourKey(...known.map((group) => [groupColour(group), group])) : "");
    this.shapes.replaceChildren(...this.positions.map(([x, y], shape) => {
      const outline = scaledTo(toPoints(silhouettes.subarray(shape * length, (shape + 1) * length)), side);
      const style = { transform: upright(x, y), fill: colourOf(shape) };
      return svg("path.silhouette", { d: closedPath(outline), style }, svg("title", {}, [names[shape], groups[shape]].filter(Boolean).join(": ")));
    }));
    this.mapPanel.note(`${method} · ${byGroup ? `${known.length} groups` : `${new Set(clusters).size} clusters`}, by colour`);
    this.choose(this.pair ?? [0, this.nearestTo(0)]);
  }

  choose(pair) {
    this.pair = pair;
    this.matrix.mark(pair);
    [...this.shapes.children].forEach((each, shape) => each.classList.toggle("cac-on", pair.includes(shape)));
    this.link.setAttribute("d", openPath(pair.map((shape) => this.positions[shape])));
    this.matchPanel.note(this.describe(pair));
    const sides = pair.map((shape, side) => [SIDE_COLOURS[side], this.shell.state.stubs[shape]]);
    this.key.replaceChildren(colourKey(...sides, [WHEEL, "lines join partners"]));
    this.morphPanel.note(pair.map((shape) => this.shell.state.names[shape]).join(" → "));
    this.askMatch({ first: pair[0], second: pair[1] });
    this.updateFrame();
  }

  updateFrame(moving = false) {
    this.flipbook.show(this.time.scrub.value, { first: this.pair[0], second: this.pair[1] }, moving);
  }

  showMatch(outlines) {
    this.match.frame(boundsOf(outlines.flat()));
    const [first, second] = outlines;
    const links = first.map((point, i) =>
      svg("path", { d: openPath([point, second[i]]), stroke: wheelColour(i / first.length) }),
    );
    this.match.overlay.replaceChildren(
      ...outlines.map((outline, side) => svg(side ? "path.second" : "path.first", { d: closedPath(outline) })),
      ...links.filter((_, i) => i % LINK_EVERY === 0),
    );
  }
}

export default { render: (context) => void new ComparisonView(context) };
