// A row of every image's outline, with the doubtful ones first.

import { box, html } from "./dom.js";

export class Filmstrip {
  #cards = new Map();
  #current = null;
  element = box("filmstrip");

  constructor(onChoose) {
    this.onChoose = onChoose;
  }

  clear() {
    this.#cards.clear();
    this.element.replaceChildren();
  }

  /** Add or redraw one image. It keeps its place, so correcting it does not reorder the row. */
  put(glance) {
    const { index, name, caption, picture, confidence, doubtful } = glance;
    if (!this.#cards.has(index)) {
      const card = html("button.card", { type: "button", onclick: () => this.onChoose(index) });
      card.rank = doubtful ? confidence - 1 : index;
      const later = [...this.element.children].find((other) => other.rank > card.rank);
      this.#cards.set(index, this.element.insertBefore(card, later ?? null));
    }
    const card = Object.assign(this.#cards.get(index), { title: name });
    const canvas = html("canvas", { width: picture?.width ?? 4, height: picture?.height ?? 3 });
    if (picture) canvas.getContext("2d").drawImage(picture, 0, 0);
    const flag = doubtful && html("span.flag", {}, picture ? "doubtful" : "failed");
    card.replaceChildren(canvas, flag || "", html("span.caption", {}, caption));
    card.setAttribute("aria-pressed", index === this.#current);
  }

  mark(current) {
    this.#current = current;
    for (const [index, card] of this.#cards) card.setAttribute("aria-pressed", index === current);
    const card = this.#cards.get(current);
    if (card) this.element.scrollLeft = card.offsetLeft - (this.element.clientWidth - card.clientWidth) / 2;
  }
}
