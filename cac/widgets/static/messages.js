// Errors, warnings and good news. They lie over the tool, in the part of it that is in sight.

import { button } from "./controls.js";
import { box, html } from "./dom.js";

const GRAVEST_FIRST = ["error", "warning", "news"];

export class Messages {
  #text = html("span");
  /** By whose they are, so that one's next success takes away its own and no other's. */
  #shown = new Map();

  constructor() {
    const dismiss = button({ symbol: "close", title: "Dismiss" }, () => this.clear());
    this.element = html("div.alert", { role: "alert", hidden: "" }, this.#text, dismiss);
    this.anchor = box("anchor", this.element);
  }

  show(source, text, kind = "error") {
    this.#shown.set(source, { text, kind });
    this.#draw();
    const sight = new IntersectionObserver(([{ intersectionRect, isIntersecting }]) => {
      const hidden = isIntersecting ? intersectionRect.top - this.anchor.getBoundingClientRect().top : 0;
      this.element.style.top = `max(var(--cac-headings), ${hidden}px)`;
      sight.disconnect();
    });
    sight.observe(this.anchor.parentElement);
  }

  /** Take away the messages from these sources, or else all. */
  clear(sources = this.#shown.keys()) {
    for (const source of sources) this.#shown.delete(source);
    this.#draw();
  }

  #draw() {
    const shown = [...this.#shown.values()];
    const texts = [...new Set(shown.map(({ text }) => text))];
    const text = texts.filter((each) => !texts.some((other) => other !== each && other.includes(each))).join("\n");
    if (text !== this.#text.textContent) this.#text.textContent = text;
    this.element.hidden = !shown.length;
    this.element.dataset.kind = GRAVEST_FIRST.find((gravest) => shown.some(({ kind }) => kind === gravest));
  }
}
