// Points on a stage that are dragged with the pointer or stepped with the arrow keys.

import { ahead, nearestIndex, svg, trackPointer, upright } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Handles {
  points = [];
  selected = null;
  dragging = false;
  #kernel = ahead((points) => this.#draw(points));

  /** `onMove` follows a drag, and `onDrop` ends it. All three are given the point's index. */
  constructor(stage, { onMove, onDrop, onSelect = () => {}, numbered = false }) {
    Object.assign(this, { stage, onMove, onDrop, onSelect, numbered });
    this.group = stage.add(numbered ? "g.handles.pins" : "g.handles");
  }

  show(points) {
    this.#kernel.show(points);
  }

  #drop(index) {
    this.#kernel.hold(() => this.onDrop(index));
  }

  #draw(points) {
    if (this.dragging) return; // a reply from before this drag must not pull the point back
    this.points = points.map((point) => [...point]);
    if (this.group.children.length !== points.length) {
      this.group.replaceChildren(...points.map((_, index) => this.#handle(index)));
    }
    points.forEach((_, index) => this.#place(index));
    this.select(this.selected < points.length ? this.selected : null);
  }

  select(index) {
    this.selected = index;
    [...this.group.children].forEach((each, i) => each.classList.toggle("cac-on", i === index));
  }

  /** Keys that step the selected point of whichever handles `current()` returns. */
  static keys(current) {
    const nudges = Object.entries(ARROWS).map(([key, direction]) => [
      key,
      (event) => current().#nudge(direction, event.shiftKey ? 10 : 1),
    ]);
    return { ...Object.fromEntries(nudges), n: () => current().#next(1), p: () => current().#next(-1) };
  }

  #next(by) {
    const count = this.points.length;
    if (!count) return;
    this.select(((this.selected ?? -1) + by + count) % count);
    this.onSelect(this.selected);
  }

  #nudge([dx, dy], screenPixels) {
    if (this.selected === null) return;
    const [x, y] = this.points[this.selected];
    const step = screenPixels / this.stage.scale;
    this.#move(this.selected, [x + dx * step, y + dy * step]);
    this.#drop(this.selected);
  }

  #move(index, point) {
    this.points[index] = point;
    this.#place(index);
    this.onMove(index);
  }

  #place(index) {
    this.group.children[index].style.transform = upright(...this.points[index]);
  }

  #handle(index) {
    return svg(
      "g.handle",
      // Where handles overlap, the one on top may not be the one that is meant.
      { onpointerdown: (event) => this.#drag(nearestIndex(this.points, this.stage.point(event)), event) },
      svg("circle.reach", { r: 11 }),
      svg("circle.knob", { r: this.numbered ? 8.5 : 4.5 }),
      this.numbered && svg("text", {}, String(index + 1)),
    );
  }

  #drag(index, start) {
    if (start.button !== 0) return;
    start.stopPropagation();
    this.select(index);
    this.onSelect(index);
    const [grabbed, from] = [this.stage.point(start), this.points[index]];
    const move = (event) => {
      this.dragging = true;
      this.#move(index, this.stage.point(event).map((at, axis) => from[axis] + at - grabbed[axis]));
    };
    trackPointer(this.stage.element, start, move, () => {
      const moved = this.dragging;
      this.dragging = false;
      if (moved) this.#drop(index);
    });
  }
}
