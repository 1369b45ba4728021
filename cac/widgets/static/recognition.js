// The front end of RecognitionTool.

import { panel, segmented, slider, timeline, toggle } from "./controls.js";
import { box, classColour, drawing, html, ringsPath, svg } from "./dom.js";
import { Navigator } from "./navigator.js";
import { Plot } from "./plot.js";
import { SeedLayer } from "./seeds.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const BRUSH = 0.06; // of the picture's side

class RecognitionView {
  steps = [];

  constructor(context) {
    const shell = (this.shell = new Shell(context, "recognition"));
    this.buildStage();
    const ask = shell.view("descent", (descent) => this.showDescent(descent));
    const looks = { hide: { symbol: "background", text: "Hide" }, uncover: { symbol: "object", text: "Uncover" } };
    this.mode = segmented(looks, () => {});
    const range = { max: 120, step: 5, digits: 0 };
    const noise = slider("Noise", range, { onChange: (value) => shell.act("set_noise", { noise: value }) });
    const truth = toggle("True shape", false, (shown) => this.truth.setAttribute("opacity", Number(shown)));
    shell.bar.append(
      new Navigator(shell, "Shape").element, this.mode, noise, truth, box("spacer"),
      box("group", shell.historyButtons(), shell.resetButton()),
    );
    this.time = timeline("Step", { step: 1, digits: 0, once: true, seconds: 3 }, (at) => this.showStep(Math.round(at)));
    this.plot = new Plot({ height: 170, label: "Dissimilarities", onPick: this.time.scrub.set });
    this.cards = box("projections");
    this.cards.dataset.many = shell.state.classes.length > 5;
    this.scenePanel = panel("", this.stage.element);
    this.plotPanel = panel("Dissimilarity Υ of each model", this.plot.element, this.time);
    const side = box("stack", panel("The contour’s projection onto each model", this.cards), this.plotPanel);
    shell.body.append(box("halves", this.scenePanel, side));
    shell.bind(this.time.keys, { ArrowLeft: this.time.keys[","], ArrowRight: this.time.keys["."] });
    shell.hint("Paint on the picture to hide part of the shape. Space replays the descent.");
    shell.watch((state) => (noise.show(state.noise), ask()));
  }

  buildStage() {
    const stage = (this.stage = new Stage({ height: 400, margin: 0 }));
    [this.occluder, this.truth, this.projection, this.contour] = ["occluder", "seed", "projection", "outline"].map(
      (name) => stage.add(`path.${name}`),
    );
    this.truth.setAttribute("opacity", 0);
    const strokes = new SeedLayer(stage);
    stage.element.dataset.cursor = "draw";
    const add = (stroke) => this.shell.act("add_stroke", stroke);
    stage.onPress = (point) =>
      this.size && strokes.stroke(point, BRUSH * Math.max(...this.size), this.mode.value === "uncover", add);
  }

  showDescent({ picture, truth, occluder, steps, label, true_label, accepted, dice }) {
    this.steps = steps;
    this.size = [picture.width, picture.height];
    this.stage.show(picture);
    this.truth.setAttribute("d", ringsPath(truth));
    this.occluder.setAttribute("d", ringsPath(occluder));
    this.scenePanel.retitle(label === null ? "No object stands out" : accepted ? `Recognised: ${label}` : "Refused: no model explains it");
    const wrong = accepted && true_label !== null && true_label !== label;
    const overlap = `${(100 * dice).toFixed(1)}% Dice with the true shape`;
    this.scenePanel.note(wrong ? `truly ${true_label} · ${overlap}` : overlap, accepted && !wrong ? "good" : "warn");
    const lines = this.shell.state.classes.map((_, model) => ({
      y: steps.map((step) => step.dissimilarities[model]),
      colour: classColour(model),
    }));
    this.plot.show({ lines });
    this.time.pause();
    this.time.scrub.input.max = Math.max(0, steps.length - 1);
    this.time.scrub.set(steps.length);
  }

  showStep(index) {
    const step = this.steps[index] ?? { contour: [], projections: [], dissimilarities: [], chosen: null };
    const contour = ringsPath(step.contour);
    this.contour.setAttribute("d", contour);
    this.projection.setAttribute("d", ringsPath(step.projections[step.chosen] ?? []));
    this.projection.style.fill = classColour(step.chosen ?? 0);
    this.plot.cursor(index);
    this.plotPanel.note(step.chosen === null ? "λ = 0: the image alone" : "with the shape prior");
    this.cards.replaceChildren(...this.shell.state.classes.map((name, model) => {
      const projection = svg("path", { d: ringsPath(step.projections[model] ?? []), style: { fill: classColour(model) } });
      const value = step.dissimilarities[model];
      return html(
        "div.card", { title: name, "aria-current": model === step.chosen },
        drawing("thumbnail", [0, 0, ...this.size], projection, svg("path.traced", { d: contour })),
        html("span.caption", {}, name),
        html("span.caption.aside", {}, Number.isFinite(value) ? `Υ ${value.toFixed(2)}` : "–"),
      );
    }));
  }
}

export default { render: (context) => void new RecognitionView(context) };
