// The frame round every tool: its bars, keys, errors and line to the kernel.

import { Channel } from "./channel.js";
import { button } from "./controls.js";
import { box, html } from "./dom.js";
import { Messages } from "./messages.js";

const SLOW_MS = 600;
const CHECK_FILES_MS = 2000;
const KERNEL_GONE = "This tool’s kernel has stopped, and unsaved edits are gone. Run the cell again.";

export class Shell {
  #model;
  #keys = {};
  #messages = new Messages();
  #watchers = [];
  #views = new Set();
  #hint = html("span.hint");

  constructor({ model, el }, name) {
    this.#model = model;
    this.bar = box("bar");
    this.body = box("body");
    this.notice = html("div.notice", { role: "status", hidden: "" });
    this.status = html("span.status", { role: "status" });
    this.root = html(
      `div.tool.${name}`,
      // The attribute keeps JupyterLab's own keys, such as those that delete cells, out.
      { tabindex: 0, "data-lm-suppress-shortcuts": "true", onkeydown: (e) => this.#press(e) },
      this.bar, box("progress", html("span", {}, "Working…")), this.notice, this.#messages.anchor, this.body,
      box("footer", this.#hint, this.status),
    );
    this.root.addEventListener("mousedown", (event) => {
      event.stopPropagation(); // or the notebook would take the focus for its cell
      if (!event.target.closest("input, select")) this.root.focus({ preventScroll: true });
      if (event.target.closest("button")) event.preventDefault();
    });
    this.root.addEventListener("change", ({ target }) => {
      if (target.matches("select")) this.root.focus({ preventScroll: true });
    });
    let waiting;
    const showBusy = (busy) => {
      this.root.ariaBusy = busy;
      this.root.dataset.slow = false;
      clearTimeout(waiting);
      if (busy) waiting = setTimeout(() => (this.root.dataset.slow = true), SLOW_MS);
    };
    this.channel = new Channel(model, showBusy, () => this.#showGone(), (text) => this.#say(text, text, "warning"));
    this.root.ariaBusy = false;
    this.#follow();
    this.#watchFiles();
    el.append(this.root);
  }

  /** Hand on each state. What was drawn of one subject never stays under the name of the next. */
  #follow() {
    const update = () => {
      const previous = this.state ?? {};
      const state = (this.state = this.#model.get("state"));
      this.notice.textContent = this.#plain(state.notice ?? "");
      this.notice.hidden = !state.notice;
      if (state.subject !== previous.subject) {
        for (const part of this.body.querySelectorAll(".cac-stage, .cac-plot, .cac-panel")) part.clear();
        this.#messages.clear(this.#views);
        delete this.root.dataset.result;
      }
      for (const show of this.#watchers) show(state, previous);
    };
    this.#model.on("change:state", update);
    update();
  }

  /** Another notebook may save an edit, and the user may add a photo or change a seed. */
  #watchFiles() {
    let [inSight, asking, timer] = [false, false, null];
    const check = async () => {
      if (!inSight || asking || document.hidden) return;
      asking = true;
      try {
        if (await this.channel.request("check_files", {}, { quiet: true })) await this.channel.request("reload");
      } finally {
        asking = false;
      }
    };
    new IntersectionObserver((sights) => {
      inSight = sights.at(-1).isIntersecting;
      clearInterval(timer);
      if (inSight) (check(), (timer = setInterval(check, CHECK_FILES_MS)));
    }).observe(this.root);
  }

  /** The text, with the folder's files named from the folder. */
  #plain(text) {
    return this.state.folder ? text.replaceAll(this.state.folder, "") : text;
  }

  #say(source, text, kind) {
    this.#messages.show(source, this.#plain(text), kind);
  }

  #showGone() {
    this.root.dataset.gone = this.bar.inert = this.body.inert = true;
    this.#keys = {};
    this.status.textContent = "";
    this.#messages.clear();
    this.#say("kernel", KERNEL_GONE);
  }

  /** Call `show(state, previous)` now and after each change. */
  watch(show) {
    this.#watchers.push(show);
    show(this.state, {});
  }

  /** Make a request that is never dropped. Resolves to its result, or to undefined if it fails. */
  async act(name, args, content) {
    if (!this.channel.closed) this.#messages.clear();
    try {
      return await this.channel.request(name, args, { content });
    } catch (error) {
      this.#say(name, error.message);
    }
  }

  /**
   * A function that asks for a view; see `Channel.latest`. `draw` may decline with false.
   * A reply is dropped if the subject has changed since it was asked for.
   */
  view(name, draw, { onFail, lanes = 1 } = {}) {
    this.#views.add(name);
    const drawn = (result, args, { tag, subject }) => {
      if (subject !== this.state.subject) return;
      this.#messages.clear([name]);
      if (draw(result, args, tag) !== false) this.drawn(name);
    };
    const fail = (error, { subject }) => {
      if (subject === this.state.subject) (this.#say(name, error.message), onFail?.());
    };
    const ask = this.channel.latest(name, drawn, fail, lanes);
    return (args, tag) => ask(args, { tag, subject: this.state.subject });
  }

  /**
   * A result that has two views: "sketch", from small copies, and "exact".
   * `update(large)` asks for what is needed, and `sketch(args)` follows a drag.
   * The exact result of a large photo is asked for once the user has paused for `pauseMs`.
   */
  refined(draw, onFail, { pauseMs = 0, lanes } = {}) {
    let [turn, timer] = [0, null];
    const sketch = this.view("sketch", (result, args, asked) => {
      if (this.root.dataset.result === "exact" && asked <= turn) return false;
      draw(result, false, args);
    }, { lanes });
    const finish = (outcome) => (this.root.dataset.result = outcome);
    const exact = this.view(
      "exact",
      (result, args, asked) => {
        if (asked < turn) return false;
        this.#messages.clear(["sketch"]);
        finish("exact");
        draw(result, true, args);
      },
      { onFail: () => (finish("failed"), onFail?.()) },
    );
    const begin = () => (clearTimeout(timer), finish("pending"), ++turn);
    return {
      sketch: (args) => sketch(args, begin()),
      update: (large) => {
        begin();
        if (large) sketch({}, turn);
        timer = setTimeout(() => exact({}, turn), large ? pauseMs : 0);
      },
    };
  }

  /** A button that drops all corrections, for a state that says whether it is `edited`. */
  resetButton() {
    const control = button({ text: "Reset", title: "Drop all corrections" }, () => this.act("reset"));
    this.watch(({ edited }) => (control.disabled = !edited));
    return control;
  }

  /** Tell whoever is counting frames that something new has been drawn. */
  drawn(name) {
    this.root.dispatchEvent(new CustomEvent("cac-drawn", { detail: name }));
  }

  hint(text) {
    this.#hint.textContent = text;
  }

  /** Keys are named as in `KeyboardEvent.key`, after "mod+" for Ctrl or Command. */
  bind(...tables) {
    Object.assign(this.#keys, ...tables);
  }

  /** Undo and redo buttons, for a tool whose state has a `history`. */
  historyButtons() {
    const [undo, redo] = ["undo", "redo"].map((name) => () => this.act(name));
    const back = button({ symbol: "undo", title: "Undo (Ctrl+Z)" }, undo);
    const forward = button({ symbol: "redo", title: "Redo (Ctrl+Shift+Z)" }, redo);
    this.bind({ "mod+z": (event) => (event.shiftKey ? redo() : undo()), "mod+y": redo });
    this.watch(({ history }) => {
      back.disabled = !history.undo;
      forward.disabled = !history.redo;
    });
    return box("segmented", back, forward);
  }

  /** The save button and the sign of unsaved changes, for a state that lists `unsaved`. */
  saveButton() {
    const save = () => this.act("save");
    const control = button({ text: "Save", title: "Save all edits (Ctrl+S)", primary: true }, save);
    const sign = html("span.saved");
    this.bind({ "mod+s": save });
    this.watch(({ unsaved }) => {
      control.disabled = !unsaved.length;
      sign.dataset.unsaved = unsaved.length > 0;
      sign.title = unsaved.join(", ");
      sign.textContent = ["Saved", "Unsaved"][unsaved.length] ?? `${unsaved.length} unsaved`;
    });
    return box("group", sign, control);
  }

  /** A button that exports with the arguments that `request` gives, and meanwhile stops that. */
  exportButton(request = () => ({})) {
    let running = false;
    const show = (text) => (control.textContent = control.ariaLabel = text);
    const control = button({ text: "Export", title: "Save at full size", primary: true }, async () => {
      if (running) return this.act("stop_export");
      running = true;
      show("Stop");
      const saved = await this.act("export", request());
      running = false;
      show("Export");
      if (!saved) return;
      this.#say("export", `Saved ${saved}`, "news");
      this.status.textContent = `Saved in ${this.state.folder}exports`;
    });
    control.classList.add("cac-export");
    this.#model.on("change:progress", () => running && show(`Stop · ${this.#model.get("progress")}%`));
    return control;
  }

  #press(event) {
    event.stopPropagation();
    const { key, target } = event;
    const modified = event.ctrlKey || event.metaKey;
    const handler = this.#keys[modified ? `mod+${key.toLowerCase()}` : key];
    const forControl =
      target.matches("[type=number], select") ||
      (target.matches("[type=range]") && key.startsWith("Arrow")) ||
      (target.matches("button, [type=checkbox]") && key === " ");
    if (!handler || (forControl && !modified)) return;
    event.preventDefault();
    handler(event);
  }
}
