// The front end of CageTool.

import { countsWith, dropdown, field, panel } from "./controls.js";
import { box, carriedBy, closedPath, openPath, upright } from "./dom.js";
import { levelLines, paintField, ramp } from "./fields.js";
import { Handles } from "./handles.js";
import { Navigator } from "./navigator.js";
import { Plot } from "./plot.js";
import { bentFurther } from "./prediction.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const PULL = ramp([70, 20, 120, 0], [140, 41, 129, 170], [222, 73, 104, 205], [254, 159, 109, 225], [252, 253, 191, 240]);
const PUSH = ramp([20, 110, 200, 0], [20, 110, 200, 200]);
const ASK_EVERY_MS = 100;
const dot = (point) => `${openPath([point])}h0`;

class CageView {
  vertex = 0;
  rest = [];
  askedAt = 0;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "cages"));
    this.askBent = shell.view("bent", (...reply) => this.showBent(...reply));
    this.askWeights = shell.view("weights", (reply) => this.showWeights(reply));
    this.askProbe = shell.view("probe", (reply, { point }) => this.showProbe(reply, point));
    this.buildStages();
    const vertices = dropdown("Vertices", (count) => shell.act("set_vertices", { vertices: count }));
    shell.bar.append(
      new Navigator(shell, "Image").element, field("Vertices", vertices), box("spacer"),
      box("group", shell.historyButtons(), shell.resetButton(), shell.exportButton()),
    );
    this.coordinates = new Plot({ height: 96, label: "Coordinates", onPick: (vertex) => this.choose(vertex) });
    this.coordinatesPanel = panel("Mean value coordinates of the point p", this.coordinates.element);
    this.weightsPanel = panel("", this.weights.element);
    shell.body.append(
      box("halves", panel("The image follows the cage", this.bent.element), this.weightsPanel),
      this.coordinatesPanel,
    );
    shell.bind(Handles.keys(() => this.handles));
    shell.hint("Drag a vertex on the left, or step it with the arrow keys. Point at the right to move p.");
    shell.watch((state, previous) => {
      vertices.show(state.vertices, countsWith(state.vertices, [3, 4, 6, 8, 10, 12, 16, 20, 32]));
      if (state.cage || state.subject !== previous.subject) this.handles.show(state.cage ?? []);
      if (state.subject !== previous.subject || state.vertices !== previous.vertices) this.point = null;
      this.askBent({}, state.revision);
      this.choose(this.vertex % state.vertices);
    });
  }

  buildStages() {
    [this.bent, this.weights] = [0, 1].map(() => new Stage({ height: 390, margin: 14 }));
    Stage.link(this.bent, this.weights);
    const add = (stage, ...names) => names.map((name) => stage.add(`path.${name}`));
    [this.ghost, this.cage, this.moves, this.movedPoint] = add(this.bent, "ghost", "cage", "move", "partner");
    [this.levels, this.restCage, this.corners, this.restPoint] = add(this.weights, "grid", "cage", "vertices", "partner");
    this.handles = new Handles(this.bent, {
      onMove: (vertex) => this.follow(vertex),
      onDrop: () => this.shell.act("set_cage", { cage: this.handles.points }),
      onSelect: (vertex) => this.choose(vertex),
    });
    this.weights.element.dataset.cursor = "draw";
    this.weights.element.classList.add("cac-greyed");
    this.names = [[this.weights, "p"], [this.bent, "p′"]].map(([stage, name]) =>
      Object.assign(stage.add("text.point-name", { x: 9, y: -8 }), { textContent: name }),
    );
    this.weights.onHover = (point) => point && this.askProbe({ point: (this.point = point) });
  }

  choose(vertex) {
    this.vertex = vertex;
    this.handles.select(vertex);
    this.askWeights({ vertex });
  }

  drawCage() {
    const { points } = this.handles;
    if (points.length !== this.rest.length) return;
    this.cage.setAttribute("d", closedPath(points));
    this.moves.setAttribute("d", points.map((point, i) => openPath([this.rest[i], point])).join(""));
    if (this.pointWeights?.length !== points.length) return;
    const [moved] = carriedBy(this.pointWeights, points);
    this.movedPoint.setAttribute("d", dot(moved));
    this.names[1].style.transform = upright(...moved);
  }

  follow(vertex) {
    this.drawCage();
    this.predict();
    if (performance.now() - this.askedAt < ASK_EVERY_MS) return;
    this.askedAt = performance.now();
    this.askBent({ cage: this.handles.points.map((point) => [...point]), vertex });
  }

  /** Show the image for where the dragged vertex is now. Returns whether that was possible. */
  predict() {
    const { dragging, selected, points } = this.handles;
    if (!dragging || this.last?.vertex !== selected) return false;
    const move = points[selected].map((at, axis) => at - this.last.cage[selected][axis]);
    this.bent.show(bentFurther(this.last, move));
    this.shell.drawn("prediction");
    return true;
  }

  showBent(reply, args, revision) {
    const { picture, cage, rest } = reply;
    this.last = Object.assign(reply, { vertex: args.vertex });
    if (!this.predict()) this.bent.show(picture);
    if (revision !== this.shell.state.revision) return; // the handles have moved on since
    this.rest = rest;
    this.ghost.setAttribute("d", closedPath(rest));
    this.handles.show(cage);
    this.handles.select(this.vertex);
    if (!this.handles.dragging) this.bent.reveal([...rest, ...cage]);
    this.drawCage();
  }

  showWeights({ picture, window, cage, values, width }) {
    this.weights.show(picture);
    if (!this.handles.dragging) this.weights.reveal([...cage, ...this.handles.points]);
    const colourOf = (weight) => (weight < 0 ? PUSH(-2 * weight) : PULL(weight));
    this.weights.picture("weights", paintField(values, width, colourOf), window);
    const [x0, y0, x1, y1] = window;
    this.levels.setAttribute("transform", `translate(${x0} ${y0})`);
    this.levels.setAttribute("d", levelLines(values.map((weight) => 10 * weight), width, [x1 - x0, y1 - y0]));
    this.restCage.setAttribute("d", closedPath(cage));
    this.corners.setAttribute("d", cage.map(dot).join(""));
    this.weightsPanel.retitle(`The weight of vertex ${this.vertex} at every point`);
    this.weightsPanel.note("lines every 0.1 · blue is negative");
    const centre = [0, 1].map((axis) => cage.reduce((sum, corner) => sum + corner[axis], 0) / cage.length);
    this.point ??= centre.map((at, axis) => (at + cage[this.vertex % cage.length][axis]) / 2);
    this.askProbe({ point: this.point });
  }

  showProbe(coordinates, point) {
    this.restPoint.setAttribute("d", dot(point));
    this.names[0].style.transform = upright(...point);
    this.pointWeights = coordinates;
    this.drawCage();
    const tone = (index) => (index === this.vertex ? "chosen" : undefined);
    this.coordinates.show({ bars: Array.from(coordinates, (y, index) => ({ y, tone: tone(index) })) });
    const share = coordinates[this.vertex]?.toFixed(2);
    this.coordinatesPanel.note(`p follows ${share} of any move of vertex ${this.vertex}`);
  }
}

export default { render: (context) => void new CageView(context) };
