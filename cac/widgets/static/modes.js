// The front end of ModeTool.

import { button, panel, slider, stepper } from "./controls.js";
import { box, drawing, ringsPath, svg } from "./dom.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const EXTENT = 1000; // every family is drawn this large, whatever its own units

class ModeView {
  index = 0;
  sliders = [];

  constructor(context) {
    const shell = (this.shell = new Shell(context, "modes"));
    this.stage = new Stage({ height: 330, margin: 24 });
    [this.shape, this.mean] = ["filled", "mean"].map((name) => this.stage.add(`path.${name}`));
    this.askFamily = shell.view("family", (family) => this.showFamily(family));
    this.askShape = shell.view("shape", (rings) => this.shape.setAttribute("d", this.path(rings)));
    const { families } = shell.state;
    const classes = stepper("Class", (index) => this.askFamily({ index: (this.index = Number(index)) }));
    classes.show(0, families.map((name, index) => [index, name]));
    const reset = () => this.sliders.forEach((each) => each.set(0));
    shell.bar.append(families.length > 1 ? classes : "", box("spacer"), button({ text: "Back to the mean" }, reset));
    this.rows = box("mode-rows");
    this.shapePanel = panel("Shape", this.stage.element);
    this.modesPanel = panel("Modes, in standard deviations", this.rows);
    shell.body.append(box("halves", this.shapePanel, this.modesPanel));
    shell.bind(classes.keys);
    shell.hint("Beside each slider: the mode’s share of the variance, and the shapes at −2 and +2.");
    shell.watch((state, previous) => {
      if (!previous.revision || state.subject !== previous.subject) this.askFamily({ index: this.index });
    });
  }

  path(rings) {
    return ringsPath(rings.map((ring) => ring.map((at) => at * this.scale)));
  }

  showFamily({ mean, ends, shares, shapes, modes, bounds }) {
    this.scale = EXTENT / Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1]);
    const frame = bounds.map((at) => at * this.scale);
    this.stage.frame(frame);
    this.mean.setAttribute("d", this.path(mean));
    const update = () => this.askShape({ index: this.index, amounts: this.sliders.map(({ value }) => value) });
    const range = { min: -3, max: 3, step: 0.05, value: 0, digits: 1 };
    const percent = (share) => (100 * share).toFixed(share < 0.01 ? 1 : 0);
    this.sliders = ends.map((_, mode) =>
      slider(`Mode ${mode + 1} · ${percent(shares[mode])}%`, range, { onInput: update }),
    );
    const thumbnail = (rings) => drawing("thumbnail", frame, svg("path", { d: this.path(rings) }));
    this.rows.replaceChildren(...ends.map((pair, mode) => box("group", this.sliders[mode], ...pair.map(thumbnail))));
    this.shapePanel.note("dashed: the mean");
    this.modesPanel.note(`${ends.length} of ${modes} modes · ${shapes} shapes`);
    update();
  }
}

export default { render: (context) => void new ModeView(context) };
