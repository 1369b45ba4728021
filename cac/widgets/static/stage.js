// A zoomable view of one image's coordinates: picture layers under an SVG overlay.

import { button } from "./controls.js";
import { box, clamp, html, svg, trackPointer } from "./dom.js";

const MOST_ZOOM = 64;
const CLICK_SLACK = 3;
const DOUBLE_CLICK = { ms: 400, pixels: 6 };
const AROUND_STAGE = 280; // pixels of a low window that Jupyter and the tool’s bars take

const screenDistance = (from, to) => Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY);

export class Stage {
  #pictures = box("pictures");
  #layers = new Map();
  #linked = [this];
  #bounds = [0, 0, 1, 1];
  // The centre is a share of the bounds, so that linked stages of any size agree.
  #camera = { zoom: 1, x: 0.5, y: 0.5 };
  // How far from the centre a fitted stage shows, now and from the next fit on.
  #reach = [0, 0];
  #wantedReach = [0, 0];
  #takeBackClick = null;

  /** Given a point and the event, may return {move, finish, cancel} to draw in place of panning. */
  onPress = () => null;
  onClick = () => {};
  onHover = () => {};
  onView = () => {};

  constructor({ height, margin = 8 }) {
    this.margin = margin;
    this.overlay = svg("g");
    const fit = button({ symbol: "fit", title: "Fit (double-click)" }, () => this.fit());
    fit.addEventListener("pointerdown", (event) => event.stopPropagation());
    this.element = html(
      "div.stage",
      {
        style: { height: `min(${height}px, max(240px, 100vh - ${AROUND_STAGE}px))` },
        onpointerdown: (event) => this.#press(event),
        onpointermove: (event) => event.buttons || this.onHover(this.point(event)),
        onpointerleave: () => this.onHover(null),
        ondblclick: () => this.fit(),
      },
      this.#pictures, svg("svg.overlay", {}, this.overlay), fit,
    );
    this.element.clear = () => this.clear();
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(([{ contentRect }]) => {
      this.screen = [contentRect.width, contentRect.height];
      this.#place();
    }).observe(this.element);
  }

  /** Make stages zoom and pan together. */
  static link(...stages) {
    for (const stage of stages) stage.#linked = stages;
  }

  /** The part of the plane, [x0, y0, x1, y1], that shows when the stage is fitted. */
  frame(bounds) {
    delete this.element.dataset.empty;
    if (String(bounds) === String(this.#bounds)) return;
    this.#bounds = bounds;
    this.#wantedReach = [0, 0];
    this.fit();
  }

  /** Widen the fitted view, if need be, so that it holds these points too. */
  reveal(points) {
    const centre = [0, 1].map((k) => (this.#bounds[k] + this.#bounds[k + 2]) / 2);
    const reach = this.#wantedReach.map((old, k) => Math.max(old, ...points.map((at) => Math.abs(at[k] - centre[k]))));
    for (const stage of this.#linked) stage.#wantedReach = reach;
    if (this.element.dataset.zoomed !== "true") this.fit();
  }

  fit() {
    for (const stage of this.#linked) stage.#reach = stage.#wantedReach;
    this.#look({ zoom: 1, x: 0.5, y: 0.5 });
  }

  /** Show nothing until the stage is framed again. */
  clear() {
    for (const canvas of this.#layers.values()) canvas.hidden = true;
    this.element.dataset.empty = true;
    this.#wantedReach = [0, 0];
  }

  /** Stretch a bitmap over the pixels [x0, y0, x1, y1], or hide the layer if there is none. */
  picture(layer, bitmap, [x0, y0, x1, y1] = [0, 0, bitmap?.width, bitmap?.height]) {
    if (!this.#layers.has(layer)) {
      this.#layers.set(layer, this.#pictures.appendChild(html(`canvas.layer-${layer}`)));
    }
    const canvas = this.#layers.get(layer);
    canvas.hidden = !bitmap;
    if (!bitmap) return;
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(bitmap, 0, 0);
    const stretch = `${(x1 - x0) / width}, 0, 0, ${(y1 - y0) / height}`;
    canvas.style.transform = `matrix(${stretch}, ${x0 - 0.5}, ${y0 - 0.5})`;
  }

  /** Show a bitmap as the whole of an image of `size`, and fit the stage to it or a part. */
  show(bitmap, size = [bitmap.width, bitmap.height], focus = [0, 0, ...size]) {
    this.frame(focus);
    this.picture("base", bitmap, [0, 0, ...size]);
  }

  add(selector, properties) {
    return this.overlay.appendChild(svg(selector, properties));
  }

  /** The point of the image under a pointer event. */
  point(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return this.#toImage(event.clientX - left, event.clientY - top);
  }

  /** The part of the plane that shows now. */
  get visible() {
    return [...this.#toImage(0, 0), ...this.#toImage(...this.screen)];
  }

  #toImage(x, y) {
    return [(x - this.offset[0]) / this.scale, (y - this.offset[1]) / this.scale];
  }

  #look(camera) {
    for (const stage of this.#linked) {
      stage.#camera = { zoom: camera.zoom, x: clamp(camera.x, -1, 2), y: clamp(camera.y, -1, 2) };
      stage.#place();
    }
  }

  #place() {
    if (!this.screen?.[0]) return;
    const [x0, y0, x1, y1] = this.#bounds;
    const { zoom, x, y } = this.#camera;
    const [width, height] = this.screen;
    const room = 2 * this.margin;
    const [across, down] = [x1 - x0, y1 - y0].map((side, k) => Math.max(side, 2 * this.#reach[k]));
    this.scale = zoom * Math.min((width - room) / across, (height - room) / down);
    this.offset = [
      width / 2 - this.scale * (x0 + x * (x1 - x0) - 0.5),
      height / 2 - this.scale * (y0 + y * (y1 - y0) - 0.5),
    ];
    const matrix = `matrix(${this.scale}, 0, 0, ${this.scale}, ${this.offset.join(", ")})`;
    this.#pictures.style.transform = matrix;
    this.overlay.setAttribute("transform", matrix);
    this.element.style.setProperty("--cac-unit", 1 / this.scale);
    this.element.dataset.zoomed = zoom !== 1 || x !== 0.5 || y !== 0.5;
    this.onView();
  }

  #pan(dx, dy) {
    const [x0, y0, x1, y1] = this.#bounds;
    const { zoom, x, y } = this.#camera;
    this.#look({ zoom, x: x + dx / (x1 - x0), y: y + dy / (y1 - y0) });
  }

  #wheel(event) {
    // Until the tool has been clicked, the wheel scrolls the notebook.
    if (!event.ctrlKey && !this.element.closest(".cac-tool").matches(":focus-within")) return;
    event.preventDefault();
    const before = this.point(event);
    const zoom = this.#camera.zoom * Math.exp(-clamp(event.deltaY, -60, 60) / 240);
    this.#look({ ...this.#camera, zoom: clamp(zoom, 0.2, MOST_ZOOM) });
    const after = this.point(event);
    this.#pan(before[0] - after[0], before[1] - after[1]);
  }

  #press(start) {
    if (start.button > 1 || this.#takeBackClick?.()) return;
    const grabbed = this.point(start);
    const drawing = start.button === 0 && !start.shiftKey && this.onPress(grabbed, start);
    let moved = false;
    const move = (event) => {
      moved ||= screenDistance(start, event) > CLICK_SLACK;
      const [x, y] = this.point(event);
      if (drawing) drawing.move([x, y]);
      else if (moved) this.#pan(grabbed[0] - x, grabbed[1] - y);
    };
    const click = drawing ? drawing.finish : () => this.onClick(grabbed, start);
    trackPointer(this.element, start, move, () => {
      if (moved) drawing?.finish?.();
      else if (this.element.dataset.cursor === "draw") this.#awaitSecondClick(start, click, drawing?.cancel);
      else click();
    });
  }

  /** A click that edits waits, as it may begin a double-click. Any other input ends the wait. */
  #awaitSecondClick(first, click, cancel) {
    const listening = new AbortController();
    const end = (outcome) => {
      clearTimeout(timer);
      listening.abort();
      this.#takeBackClick = null;
      delete this.element.dataset.waiting;
      outcome?.();
    };
    const timer = setTimeout(() => end(click), DOUBLE_CLICK.ms);
    const isSecond = (event) => screenDistance(first, event) <= DOUBLE_CLICK.pixels;
    for (const kind of ["pointerdown", "keydown"]) {
      addEventListener(kind, (event) => isSecond(event) || end(click), { capture: true, signal: listening.signal });
    }
    this.element.dataset.waiting = true;
    this.#takeBackClick = () => (end(cancel), true);
  }
}
