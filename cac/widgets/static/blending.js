// The front end of BlendingTool.

import { dropdown, field, panel, segmented, slider, timeline, toggle } from "./controls.js";
import { box, closedPath, html, ringsPath, svg, toPoints } from "./dom.js";
import { levelLines } from "./fields.js";
import { Flipbook } from "./flipbook.js";
import { Navigator, pairLists } from "./navigator.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const METHOD_NAMES = { mesh: "Default method", cage: "The paper’s method" };
const EXPORTS = [
  ["mp4", "MP4 video"], ["webm", "WebM video"], ["mov", "ProRes video"], ["gif", "GIF"],
  ["webp", "Animated WebP"], ["apng", "Animated PNG"], ["svg", "SVG outline"],
  ["steps", "Numbered PNGs"], ["png", "This frame, PNG"],
];

/** One method's frame, under its grid, folds and cage. */
class FrameView {
  constructor() {
    const stage = (this.stage = new Stage({ height: 420, margin: 0 }));
    const id = `cac-clip-${Math.random().toString(36).slice(2)}`;
    this.clip = svg("path", { "clip-rule": "evenodd" });
    stage.add("clipPath", { id }).append(this.clip);
    this.grid = stage.add("path.grid", { "clip-path": `url(#${id})` });
    [this.folds, this.cage, this.vertices] = ["folds", "cage", "vertices"].map((name) => stage.add(`path.${name}`));
    this.panel = panel("", stage.element);
  }

  draw({ picture, size, cage, outlines, grid, folded, pins_idle }, shown, focus) {
    this.stage.show(picture, size, focus);
    this.clip.setAttribute("d", shown.grid ? ringsPath(outlines) : "");
    if (shown.grid) grid.path ??= grid.levels.map((values) => levelLines(values, grid.size[0], size)).join("");
    this.grid.setAttribute("d", shown.grid ? grid.path : "");
    const [across, down] = size.map((length, axis) => length / grid.size[axis]);
    const cell = ([x, y]) => `M${(x + 0.5) * across - 0.5} ${(y + 0.5) * down - 0.5}h${across}v${down}h${-across}z`;
    this.folds.setAttribute("d", shown.grid ? toPoints(grid.folds).map(cell).join("") : "");
    const corners = shown.cage ? toPoints(cage) : [];
    this.cage.setAttribute("d", closedPath(corners));
    this.vertices.setAttribute("d", corners.map(([x, y]) => `M${x} ${y}h0`).join(""));
    const folds = folded ? `${(100 * folded).toFixed(folded < 0.001 ? 2 : 1)}% folded` : "no folds";
    this.panel.note(pins_idle ? `cannot follow pins · ${folds}` : folds, folded ? "bad" : pins_idle ? "warn" : "good");
  }
}

class BlendingView {
  constructor(context) {
    const shell = (this.shell = new Shell(context, "blending"));
    this.frames = [new FrameView(), new FrameView()];
    this.warped = pairLists(shell).map((list) => {
      const stage = new Stage({ height: 184, margin: 0 });
      return { stage, panel: panel(box("group", list, "warped"), stage.element) };
    });
    const stages = [...this.frames, ...this.warped].map(({ stage }) => stage);
    Stage.link(...stages);
    this.flipbook = new Flipbook(shell, (reply, { methods }) => this.draw(reply, methods), stages);
    this.buildControls();
    shell.bind(this.time.keys, { ArrowLeft: this.time.keys[","], ArrowRight: this.time.keys["."] });
    shell.hint("Space plays, and the arrow keys step. Folds are red. Scroll to zoom.");
    shell.watch(() => this.update());
  }

  buildControls() {
    const { shell } = this;
    const update = () => this.update();
    const choices = { mesh: { text: "Default" }, cage: { text: "Paper" }, both: { text: "Side by side" } };
    this.method = segmented(choices, update);
    this.method.show(shell.state.method);
    this.showCage = toggle("Cage", true, update);
    this.showGrid = toggle("Grid and folds", true, update);
    this.time = timeline("Shape", { value: 0.5 }, () => this.update(true));
    this.linked = toggle("Follows shape", true, update);
    const unlink = () => ((this.linked.input.checked = false), this.update(true, "appearance"));
    this.appearance = slider("Appearance", { value: 0.5 }, { onInput: unlink });
    this.format = dropdown("Format", () => (this.count.disabled = this.format.value === "png"));
    this.format.show("mp4", EXPORTS);
    this.count = html("input.input", { type: "number", min: 2, value: shell.state.frames });
    this.main = box("frames", ...this.frames.map((each) => each.panel));
    shell.bar.append(
      new Navigator(shell, "Pair", () => {}).element, this.method, this.showCage, this.showGrid, box("spacer"),
      box("group", field("Frames", this.count), this.format, shell.exportButton(() => this.exportRequest())),
    );
    shell.body.append(
      box("split", this.main, box("stack", ...this.warped.map((each) => each.panel))),
      box("halves", this.time, box("timeline", this.appearance, this.linked)),
    );
  }

  get request() {
    const methods = this.method.value === "both" ? ["mesh", "cage"] : [this.method.value];
    const appearance = this.linked.input.checked ? null : this.appearance.value;
    return { t: this.time.scrub.value, methods, appearance };
  }

  update(moving = false, along = "t") {
    if (this.linked.input.checked) this.appearance.show(this.time.scrub.value);
    const { [along]: level, ...args } = this.request;
    this.flipbook.show(level, args, moving, along);
  }

  draw({ frames, warped }, methods) {
    const shown = { cage: this.showCage.input.checked, grid: this.showGrid.input.checked };
    const { size } = frames[0];
    const focus = frames.length > 1 ? frames[0].focus : undefined;
    this.frames.forEach((each, index) => {
      each.panel.hidden = index >= frames.length;
      if (each.panel.hidden) return;
      each.panel.retitle(METHOD_NAMES[methods[index]]);
      each.draw(frames[index], shown, focus);
    });
    this.warped.forEach(({ stage }, side) => stage.show(warped[side], size, focus));
  }

  exportRequest() {
    const { t, appearance } = this.request;
    this.time.pause();
    return { kind: this.format.value, method: this.method.value, frames: this.count.value, t, appearance };
  }
}

export default { render: (context) => void new BlendingView(context) };
