// The front end of SegmentationTool.

import { countsWith, dropdown, field, panel, segmented, slider } from "./controls.js";
import { box, carriedBy, clamp, closedPath, ringsPath, toPoints } from "./dom.js";
import { Filmstrip } from "./filmstrip.js";
import { Handles } from "./handles.js";
import { Iterations } from "./iterations.js";
import { Navigator } from "./navigator.js";
import { SeedLayer } from "./seeds.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const MODES = {
  move: { text: "Cage", key: "v", hint: "Drag a vertex, or step it with the arrow keys. Scroll to zoom." },
  box: { text: "Box", key: "b", hint: "Drag a box round the object. Shift-drag to pan." },
  circle: { text: "Circle", key: "c", hint: "Drag a circle out from a point on the object." },
  object: { text: "Object", key: "o", hint: "Paint on what belongs to the object. Shift-drag to pan." },
  background: { text: "Background", key: "x", hint: "Paint on what does not belong to the object." },
};
const ENERGY_NAMES = {
  auto: "Automatic", mean: "Mean colour", gaussian: "Gaussian", histogram: "Histogram",
  gm: "Gaussian mixture", mgm: "Multivariate mixture", sam: "Pretrained model",
};
const DETAIL_PAUSE_MS = 150;

class SegmentationView {
  photo = null;
  result = null;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "segmentation"));
    this.buildStage();
    this.iterations = new Iterations((step) => this.showStep(step));
    this.outline = shell.refined((result) => this.showResult(result), () => this.clear());
    this.askPhoto = shell.view("photo", (photo) => this.showPhoto(photo), { onFail: () => this.showPhoto(null) });
    this.buildControls();
    shell.bind(Handles.keys(() => this.handles), this.iterations.time.keys);
    shell.watch((state, previous) => this.showState(state, previous));
  }

  buildStage() {
    const stage = (this.stage = new Stage({ height: 470 }));
    this.paths = Object.fromEntries(
      ["shade", "outline", "contour", "cage"].map((name) => [name, stage.add(`path.${name}`)]),
    );
    this.seeds = new SeedLayer(stage);
    this.handles = new Handles(stage, {
      onMove: () => this.drawCage(this.handles.points, true),
      onDrop: () => this.shell.act("set_cage", { cage: this.handles.points }),
    });
    stage.onPress = (point) => this.photo && this.gesture(point);
    const askDetail = this.shell.view("detail", ({ picture }, { window }, photo) => {
      if (photo === this.photo) stage.picture("detail", picture, window);
    });
    let timer;
    stage.onView = () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        const window = this.detailWindow();
        if (window) askDetail({ window }, this.photo);
        else stage.picture("detail", null);
      }, DETAIL_PAUSE_MS);
    };
  }

  /** The pixels in sight, if the screen could show more of them than the photo that was sent. */
  detailWindow() {
    if (!this.photo) return null;
    const { size, picture } = this.photo;
    const sent = picture.width / size[0];
    if (sent === 1 || this.stage.scale * devicePixelRatio <= sent) return null;
    const window = this.stage.visible.map((at, k) => clamp(Math.round(at + (k < 2 ? -1 : 2)), 0, size[k % 2]));
    return window[2] > window[0] && window[3] > window[1] ? window : null;
  }

  buildControls() {
    const { shell } = this;
    this.filmstrip = new Filmstrip((index) => shell.act("go_to", { index }));
    this.images = new Navigator(shell, "Image", (glance) => this.filmstrip.put(glance));
    const looks = Object.entries(MODES).map(([symbol, { text, key }]) => {
      shell.bind({ [key]: () => this.mode.choose(symbol) });
      return [symbol, { symbol, text, title: `${text} (${key.toUpperCase()})` }];
    });
    this.brush = slider("Brush", { min: 2, max: 40, step: 1, value: 6, digits: 0 }, {});
    this.mode = segmented(Object.fromEntries(looks), (mode) => {
      this.stage.element.dataset.cursor = mode === "move" ? "" : "draw";
      this.brush.input.disabled = !["object", "background"].includes(mode);
      shell.hint(MODES[mode].hint);
    });
    this.mode.choose("move");
    this.energy = dropdown("Energy", (energy) => shell.act("set_settings", { energy }));
    this.vertices = dropdown("Vertices", (vertices) => shell.act("set_settings", { vertices }));
    this.doubt = box("doubt");
    this.summary = panel("Outline", field("Energy", this.energy), field("Vertices", this.vertices), this.brush, this.doubt);
    shell.bar.append(
      this.images.element, this.mode, box("spacer"),
      box("group", shell.historyButtons(), shell.resetButton(), shell.saveButton()),
    );
    const side = box("stack", this.summary, this.iterations.mapPanel, this.iterations.energyPanel);
    shell.body.append(box("split", box("stack", this.stage.element, this.filmstrip.element), side));
  }

  gesture(point) {
    const { shell, seeds } = this;
    const mode = this.mode.value;
    if (mode === "move") return null;
    if (mode === "box") return seeds.box(point, this.photo.size, (box) => shell.act("set_box", { box }));
    if (mode === "circle") return seeds.circle(point, (circle) => shell.act("set_circle", { circle }));
    const radius = this.brush.value / this.stage.scale;
    return seeds.stroke(point, radius, mode === "object", (stroke) => shell.act("add_stroke", stroke));
  }

  showState(state, previous) {
    this.seeds.show({ ...state, strokes: state.edit.strokes });
    this.energy.show(state.energy, state.energies.map((name) => [name, ENERGY_NAMES[name] ?? name]));
    this.vertices.show(state.vertices, countsWith(state.vertices, [8, 12, 16, 20, 24, 32, 48, 64, 96, 128]));
    if (state.listing !== previous.listing) this.filmstrip.clear();
    if (state.index !== previous.index) this.filmstrip.mark(state.index);
    if (state.subject !== previous.subject) {
      this.photo = null;
      this.clear();
    }
    if (state.edit.cage) this.showCage(state.edit.cage);
    if (this.photo) this.outline.update();
    else this.askPhoto();
  }

  showPhoto(photo) {
    this.photo = photo;
    this.stage.picture("base", null);
    this.stage.picture("detail", null);
    if (!photo) return;
    this.stage.show(photo.picture, photo.size, photo.focus);
    this.stage.onView();
    this.outline.update();
  }

  showResult(result) {
    if (!this.photo) return;
    this.result = result;
    const [width, height] = this.photo.size;
    const rings = ringsPath(result.outlines);
    this.paths.outline.setAttribute("d", rings);
    this.paths.shade.setAttribute("d", `M-.5 -.5h${width}v${height}h${-width}z${rings}`);
    this.iterations.load(result);
    const percent = `${Math.round(100 * result.confidence)}%`;
    if (result.doubtful) this.summary.note(`doubtful: ${percent} confidence`, "warn");
    else this.summary.note(`${percent} confidence`, "good");
    this.doubt.textContent = result.doubtful ? result.doubt : "";
    this.filmstrip.put(result.glance);
    this.images.rate(result.glance);
    this.images.show();
  }

  showStep(step) {
    this.stage.element.classList.toggle("cac-scrubbing", step !== null);
    if (step) {
      this.paths.cage.setAttribute("d", closedPath(toPoints(step.cage)));
      this.paths.contour.setAttribute("d", closedPath(toPoints(step.contour)));
    } else if (this.result) this.showCage(this.shell.state.edit.cage ?? this.result.cage);
  }

  showCage(cage) {
    this.handles.show(cage);
    if (this.photo && !this.handles.dragging) this.stage.reveal(cage);
    this.drawCage(this.handles.points, this.handles.dragging);
  }

  drawCage(cage, moving) {
    this.stage.element.classList.toggle("cac-moving", moving);
    this.paths.cage.setAttribute("d", closedPath(cage));
    const fits = this.result?.cage.length === cage.length;
    this.paths.contour.setAttribute("d", fits ? closedPath(carriedBy(this.result.weights, cage)) : "");
  }

  clear() {
    this.result = null;
    for (const path of Object.values(this.paths)) path.setAttribute("d", "");
    this.handles.show([]);
    this.iterations.load({ steps: [], maps: [] });
    this.summary.note("");
    this.doubt.textContent = "";
  }
}

export default { render: (context) => void new SegmentationView(context) };
