// Stepping through a folder's images or pairs.

import { dropdown, stepper } from "./controls.js";

const SURVEY_YIELD_MS = 100; // what is open comes first

export class Navigator {
  #labels = [];
  #ranks = new Map();
  #doubtful = new Set();
  #touched = false;

  /** With `onGlance`, the tool's survey puts the doubtful ones first, and hands on what it sees. */
  constructor(shell, label, onGlance) {
    Object.assign(this, { shell, onGlance, noun: `${label.toLowerCase()}s` });
    this.element = stepper(label, (index) => shell.act("go_to", { index: Number(index) }));
    shell.bind(this.element.keys);
    for (const kind of ["pointerdown", "keydown"]) {
      shell.root.addEventListener(kind, () => (this.#touched = true), { capture: true });
    }
    shell.watch((state, previous) => {
      if (previous.revision && state.listing === previous.listing) this.element.select(state.index);
      else this.#list(state.listing).catch(() => {}); // opening a subject shows the same error
    });
  }

  /** Note whether a subject is doubtful. It keeps its place, so correcting it reorders nothing. */
  rate({ index, confidence, doubtful }) {
    if (!this.#ranks.has(index)) this.#ranks.set(index, doubtful ? confidence - 1 : index);
    this.#doubtful[doubtful ? "add" : "delete"](index);
  }

  show() {
    const rank = (index) => this.#ranks.get(index) ?? index;
    const order = [...this.#labels.keys()].sort((a, b) => rank(a) - rank(b));
    const text = (index) => (this.#doubtful.has(index) ? "⚠ " : "") + this.#labels[index];
    this.element.show(this.shell.state.index, order.map((index) => [index, text(index)]));
    const [seen, count] = [this.#ranks.size, this.#labels.length];
    const found = this.#doubtful.size ? `${this.#doubtful.size} doubtful` : "";
    if (this.onGlance) this.shell.status.textContent = seen < count ? `Checking ${this.noun}: ${seen} of ${count}` : found;
    return order;
  }

  async #list(listing) {
    const { shell } = this;
    const isCurrent = () => shell.state.listing === listing;
    this.#ranks.clear();
    this.#doubtful.clear();
    shell.root.dataset.surveying = Boolean(this.onGlance);
    this.#labels = await shell.channel.request("labels");
    this.show();
    for (let start = 0; this.onGlance && start < this.#labels.length; ) {
      while (shell.root.dataset.result === "pending") {
        await new Promise((resume) => setTimeout(resume, SURVEY_YIELD_MS));
      }
      const glances = await shell.channel.request("survey", { start }, { quiet: true });
      if (!isCurrent()) return;
      for (const glance of glances) (this.rate(glance), this.onGlance(glance));
      start += glances.length;
      this.show();
    }
    const [first] = this.show();
    if (!this.#touched && shell.state.revision === 1 && this.#doubtful.has(first) && first !== shell.state.index) {
      await shell.act("go_to", { index: first });
    }
    shell.root.dataset.surveying = false;
  }
}

/** Two lists that open any pair of the folder's images. */
export function pairLists(shell) {
  const open = () => shell.act("open_pair", { source: lists[0].value, target: lists[1].value });
  const lists = ["First image", "Second image"].map((label) => dropdown(label, open));
  let images = [];
  const show = () => shell.state.names.forEach((name, side) => lists[side].show(name, [...new Set([...images, name])]));
  const ask = shell.view("image_names", (names) => ((images = names), show()));
  shell.watch((state, previous) => {
    if (state.subject !== previous.subject || state.listing !== previous.listing) (show(), ask());
  });
  return lists;
}
