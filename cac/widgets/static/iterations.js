// The solver's steps: the likelihood map, the energy curve and a scrubber.

import { colourKey, panel, timeline } from "./controls.js";
import { closedPath, toPoints } from "./dom.js";
import { paintField, ramp } from "./fields.js";
import { Plot } from "./plot.js";
import { Stage } from "./stage.js";

const LIKELIHOOD_COLOURS = ramp([24, 62, 122], [116, 160, 205], [245, 243, 238], [246, 172, 84], [200, 84, 16]);

function paintLikelihood({ values, width }) {
  const typical = values.reduce((sum, value) => sum + Math.abs(value), 0) / values.length || 1;
  return paintField(values, width, (value) => LIKELIHOOD_COLOURS(0.5 + Math.tanh(value / typical) / 2));
}

export class Iterations {
  #steps = [];
  #maps = [];

  /** `onStep` is given a step, or null at the end, where the result itself shows. */
  constructor(onStep) {
    this.onStep = onStep;
    this.stage = new Stage({ height: 156, margin: 0 });
    this.contour = this.stage.add("path.ink");
    this.time = timeline("Step", { step: 1, digits: 0, once: true }, (at) => this.#show(at));
    this.plot = new Plot({ height: 104, label: "Energy", onPick: this.time.scrub.set });
    const key = colourKey(["rgb(116 160 205)", "background"], ["rgb(246 172 84)", "object"]);
    this.mapPanel = panel("Likelihood", this.stage.element, key);
    this.energyPanel = panel("Energy", this.plot.element, this.time);
  }

  load({ steps, maps }) {
    [this.#steps, this.#maps] = [steps, maps];
    this.time.pause();
    this.time.scrub.input.max = Math.max(0, steps.length - 1);
    this.plot.show({ lines: [{ y: steps.map((step) => step.energy) }] });
    this.time.scrub.set(steps.length);
  }

  #show(at) {
    const index = Math.round(at);
    const step = this.#steps[index];
    const map = step && this.#maps[step.map];
    if (step) this.stage.frame(step.window);
    this.stage.picture("map", map && (map.picture ??= paintLikelihood(map)), step?.window);
    this.contour.setAttribute("d", step ? closedPath(toPoints(step.contour)) : "");
    this.plot.cursor(index);
    this.energyPanel.note(step ? step.energy.toFixed(4) : "");
    this.onStep(index < this.#steps.length - 1 ? step : null);
  }
}
