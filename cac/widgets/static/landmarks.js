// The front end of LandmarkTool.

import { button, panel } from "./controls.js";
import { box } from "./dom.js";
import { Handles } from "./handles.js";
import { Navigator } from "./navigator.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

/** The numbers of the landmarks that are there. Only those get a handle. */
const placedNumbers = (points) => points.flatMap((point, number) => (point ? [number] : []));

class LandmarkView {
  chosen = null;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "landmarks"));
    [this.own, this.example] = this.sides = [0, 1].map(() => this.buildSide());
    this.example.handles.group.style.pointerEvents = "none";
    this.own.stage.element.dataset.cursor = "draw";
    this.own.stage.onClick = (point) => this.place(point);
    const remove = () => this.chosen !== null && shell.act("set_point", { number: this.chosen, point: null });
    this.removeButton = button({ text: "Remove point", title: "Mark the selected point as missing (Delete)" }, remove);
    shell.bar.append(
      new Navigator(shell, "Image").element, this.removeButton, box("spacer"),
      box("group", shell.historyButtons(), shell.saveButton()),
    );
    shell.body.append(box("halves", this.own.panel, this.example.panel));
    shell.bind(Handles.keys(() => this.own.handles), { Delete: remove, Backspace: remove });
    shell.hint("Drag a point, or step it with the arrow keys. A click places the next missing one. Scroll to zoom.");
    shell.watch((state, previous) => this.showState(state, previous));
  }

  buildSide() {
    const side = { stage: new Stage({ height: 520, margin: 0 }), numbers: [] };
    side.panel = panel("", side.stage.element);
    side.handles = new Handles(side.stage, {
      onMove: () => {},
      onDrop: (at) => this.shell.act("set_point", { number: side.numbers[at], point: side.handles.points[at] }),
      onSelect: (at) => this.choose(side.numbers[at]),
    });
    side.ask = this.shell.view("photo", ({ picture, size, focus }) => side.stage.show(picture, size, focus));
    return side;
  }

  /** The number that a click would place, or null if the image has all that its set has. */
  get next() {
    const { points, example_points: others } = this.shell.state;
    if (points.includes(null)) return points.indexOf(null);
    return !others.length || points.length < others.length ? points.length : null;
  }

  place(point) {
    const number = this.next;
    if (number === null) return this.choose(null);
    this.chosen = null;
    this.shell.act("set_point", { number, point });
  }

  choose(number) {
    this.chosen = this.own.numbers.includes(number) ? number : null;
    const shown = this.chosen ?? this.next;
    for (const { handles, numbers } of this.sides) {
      handles.select(numbers.includes(shown) ? numbers.indexOf(shown) : null);
    }
    this.removeButton.disabled = this.chosen === null;
    const waiting = shown === null ? `${this.own.numbers.length} points` : `click to place point ${shown}`;
    this.own.panel.note(this.chosen === null ? waiting : `point ${shown}`);
  }

  showState(state, previous) {
    const contents = [[state.names[0], state.points], [state.example, state.example_points]];
    this.sides.forEach((side, which) => {
      const [name, points] = contents[which];
      side.numbers = placedNumbers(points);
      side.handles.show(points.filter(Boolean));
      side.panel.retitle(name ?? "No other image is marked");
      if (name === null) side.stage.clear();
      else if (name !== side.name || state.subject !== previous.subject) side.ask({ name });
      side.name = name;
    });
    this.choose(this.chosen);
  }
}

export default { render: (context) => void new LandmarkView(context) };
