// The front end of CorrespondenceTool.

import { button, colourKey, dropdown, field, panel } from "./controls.js";
import { box, clamp, nearestIndex, openPath, toPoints } from "./dom.js";
import { Handles } from "./handles.js";
import { drawBeads, drawInColours, SIDE_COLOURS, WHEEL } from "./matches.js";
import { Navigator, pairLists } from "./navigator.js";
import { Plot } from "./plot.js";
import { Prediction } from "./prediction.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const SNAP = 12; // in screen pixels: a click this near to the outline lands on it
const REFINING = { pauseMs: 250, lanes: 2 };
const BEADS = 16;
const HALFWAY_EXTENT = 1000;
const ROTATION_NAMES = { auto: "Turn if clearly better", upright: "Keep upright", free: "Turn freely" };

class CorrespondenceView {
  photos = null;
  outlines = null;
  active = 0;
  /** The pin that was just added, and the photo on which a click would place its other end. */
  open = null;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "correspondence"));
    this.sides = pairLists(shell).map((list, side) => this.buildSide(list, side));
    this.halfway = new Stage({ height: 330, margin: 0 });
    this.halfwayPanel = panel("Halfway", this.halfway.element);
    this.match = shell.refined((match, exact) => this.showMatch(match, exact), () => this.clearMatch(), REFINING);
    this.askPhotos = shell.view("photos", (photos) => this.showPhotos(photos));
    this.askPartner = shell.view("partner", (partner, { point, side }) => {
      if (this.hovering) this.showPartners(side ? [partner, point] : [point, partner]);
    });
    this.buildControls();
    const remove = () => this.removePin();
    shell.bind(Handles.keys(() => this.sides[this.active].handles), { Delete: remove, Backspace: remove });
    shell.bind({ Escape: () => this.select(null, this.active) });
    shell.watch((state, previous) => this.showState(state, previous));
  }

  buildSide(list, side) {
    const stage = new Stage({ height: 330, margin: 0 });
    const [outline, partner] = [stage.add("g"), stage.add("path.partner")];
    const handles = new Handles(stage, {
      numbered: true,
      onMove: () => (this.match.sketch({ pins: this.pins }), this.predict()),
      onDrop: () => this.shell.act("set_pins", { pins: this.pins }),
      onSelect: (index) => this.select(index, side),
    });
    stage.element.dataset.cursor = "draw";
    // One after the other, as the second click of a pin may come before the first is answered.
    stage.onClick = (point) => (this.clicks = Promise.resolve(this.clicks).then(() => this.click(side, point)));
    stage.onHover = (point) => this.hover(side, point);
    return { stage, outline, partner, handles, panel: panel(list, stage.element) };
  }

  buildControls() {
    const { shell } = this;
    const set = (settings) => shell.act("set_settings", settings);
    this.rotation = dropdown("Rotation", (rotation) => set({ rotation }));
    this.deleteButton = button({ text: "Delete pin", title: "Delete the selected pin (Delete)" }, () => this.removePin());
    this.searchButton = button({ text: "Search for the shift" }, () => set({ shift: null }));
    this.scores = new Plot({ height: 140, label: "Score of every shift", onPick: (shift) => set({ shift }) });
    this.turning = new Plot({ height: 140, label: "Turning functions" });
    this.scoresPanel = panel("Score of every shift", this.scores.element);
    this.turningKey = box("stack");
    const turningPanel = panel("Turning functions, in degrees", this.turning.element, this.turningKey);
    this.pairs = new Navigator(shell, "Pair", () => {});
    this.doubt = box("doubt");
    shell.bar.append(
      this.pairs.element, field("Rotation", this.rotation), this.searchButton, this.deleteButton,
      box("spacer"), box("group", shell.historyButtons(), shell.resetButton(), shell.saveButton()),
    );
    shell.body.append(
      box("thirds", this.sides[0].panel, this.halfwayPanel, this.sides[1].panel),
      colourKey([WHEEL, "Places of one colour become each other"], ["#fff", "Where the point under the pointer goes"]),
      this.doubt,
      box("halves", this.scoresPanel, turningPanel),
    );
  }

  /** The pins as the handles now have them, kept on the photos. */
  get pins() {
    const within = (point, side) =>
      point.map((at, axis) => Math.round(100 * clamp(at, 0, this.photos.sizes[side][axis] - 1)) / 100);
    return this.sides[0].handles.points.map((_, pin) =>
      this.sides.map(({ handles }, side) => within(handles.points[pin], side)),
    );
  }

  /** The index of the outline's point near `point`, or null. */
  placeNear(side, point) {
    if (!this.outlines) return null;
    const index = nearestIndex(this.outlines[side], point);
    const [x, y] = this.outlines[side][index];
    return Math.hypot(x - point[0], y - point[1]) * this.sides[side].stage.scale < SNAP ? index : null;
  }

  isOnPhoto(side, point) {
    return point.every((at, axis) => at >= 0 && at <= this.photos.sizes[side][axis] - 1);
  }

  /** Add a pin, whose other end starts where the morph now goes, or else place that end. */
  async click(side, point) {
    if (!this.outlines || !this.isOnPhoto(side, point)) return;
    const { shell } = this;
    const [place, pins] = [this.placeNear(side, point), shell.state.edit.pins];
    if (this.open?.side === side) {
      const { pin } = this.open;
      this.select(pin, side);
      const end = place === null ? point : this.outlines[side][place];
      return shell.act("set_pins", { pins: pins.with(pin, pins[pin].with(side, end)) });
    }
    if (place === null) await shell.act("add_pin", { point, side });
    else await shell.act("set_pins", { pins: [...pins, this.outlines.map((ring) => ring[place])] });
    if (shell.state.edit.pins.length > pins.length) this.select(pins.length, 1 - side, true);
  }

  hover(side, point) {
    const isOn = point && this.outlines && this.isOnPhoto(side, point);
    const place = isOn ? this.placeNear(side, point) : null;
    this.hovering = isOn && place === null;
    if (this.hovering) this.askPartner({ point, side });
    else this.showPartners(place === null ? null : this.outlines.map((ring) => ring[place]));
  }

  removePin() {
    const { selected } = this.sides[0].handles;
    if (selected === null) return;
    this.select(null, this.active);
    this.shell.act("set_pins", { pins: this.shell.state.edit.pins.filter((_, pin) => pin !== selected) });
  }

  select(index, side, isOpen = false) {
    this.active = side;
    this.open = isOpen ? { pin: index, side } : null;
    for (const { handles } of this.sides) handles.select(index);
    this.deleteButton.disabled = index === null;
    this.sides.forEach(({ stage }, each) => stage.element.classList.toggle("cac-awaited", isOpen && each === side));
    this.shell.hint(
      isOpen
        ? `Now click the partner of pin ${index + 1} on the other photo. Escape leaves it where it is.`
        : "Click a point on one object, then its partner on the other. Drag a pin’s ends. Click a bar to choose a shift.",
    );
  }

  showPartners(points) {
    this.sides.forEach(({ partner }, side) => partner.setAttribute("d", points ? `${openPath([points[side]])}h0` : ""));
  }

  clearMatch() {
    this.outlines = this.focus = this.prediction = null;
    for (const { outline } of this.sides) outline.replaceChildren();
    for (const part of [this.halfway, this.halfwayPanel, this.scores.element, this.turning.element]) part.clear();
    this.showPartners(null);
    this.doubt.textContent = "";
  }

  showState(state, previous) {
    this.rotation.show(state.rotation, state.rotations.map((name) => [name, ROTATION_NAMES[name] ?? name]));
    this.searchButton.disabled = state.edit.shift === null;
    this.turningKey.replaceChildren(colourKey(...state.names.map((name, side) => [SIDE_COLOURS[side], name])));
    this.sides.forEach(({ handles }, side) => handles.show(state.edit.pins.map((pin) => pin[side])));
    this.select(this.sides[0].handles.selected, this.active);
    if (state.subject !== previous.subject) this.clearMatch();
    if (state.subject !== previous.subject || state.listing !== previous.listing) this.photos = null;
    if (this.photos) this.match.update(this.photos.large);
    else this.askPhotos();
  }

  showPhotos(photos) {
    this.photos = photos;
    this.sides.forEach(({ stage }, side) => stage.show(photos.pictures[side], photos.sizes[side], photos.focuses[side]));
    this.match.update(photos.large);
  }

  showHalfway(picture) {
    // Sketches and exact results differ in size, but share one frame so that the zoom survives.
    const scale = HALFWAY_EXTENT / Math.max(picture.width, picture.height);
    this.halfway.show(picture, [picture.width * scale, picture.height * scale], this.focus);
  }

  /** Show the halfway frame for where the dragged pin is now. Returns whether there is one. */
  predict() {
    const { dragging, selected, points } = this.sides[this.active].handles;
    const picture = dragging && this.prediction?.frame(selected, this.active, points[selected]);
    if (picture) (this.showHalfway(picture), this.shell.drawn("prediction"));
    return Boolean(picture);
  }

  showMatch(match, exact) {
    if (!this.photos) return;
    const { outlines, halfway, focus, scores, shift, rotation, turning } = match;
    this.outlines = outlines.map(toPoints);
    this.showPartners(null);
    this.sides.forEach(({ outline }, side) => {
      drawInColours(outline, this.outlines[side]);
      drawBeads(outline, this.outlines[side], BEADS);
    });
    this.focus ??= focus.map((share) => share * HALFWAY_EXTENT);
    this.prediction = new Prediction(match);
    if (!this.predict()) this.showHalfway(halfway);
    const turned = match.turns_round ? "turns round" : Math.round(rotation) ? `turns ${Math.round(rotation)}°` : "upright";
    if (exact) {
      const { doubt, confidence } = match;
      this.halfwayPanel.note(doubt ? `doubtful · ${turned}` : turned, doubt && "warn");
      this.doubt.textContent = [...match.pins, doubt].join("\n").trim();
      this.pairs.rate({ index: this.shell.state.index, confidence, doubtful: Boolean(doubt) });
      this.pairs.show();
    } else this.halfwayPanel.note("preview; refining…");
    const best = scores.indexOf(Math.min(...scores));
    const tone = (index) => (index === shift ? "chosen" : index === best ? "good" : undefined);
    this.scores.show({ bars: Array.from(scores, (y, index) => ({ y, tone: tone(index) })) });
    const source = this.shell.state.edit.shift === null ? "matched" : "chosen";
    this.scoresPanel.note(`${source}: ${shift} · lowest turning distance: ${best}`);
    this.turning.show({ lines: turning.map((line, side) => ({ ...line, colour: SIDE_COLOURS[side] })) });
  }
}

export default { render: (context) => void new CorrespondenceView(context) };
