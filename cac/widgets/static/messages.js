// Errors and good news. They lie over the tool, in the part of it that is in sight.

import { button } from "./controls.js";
import { box, html } from "./dom.js";

export class Messages {
  #text = html("span");
  /** Whose message shows, so that its next success can take it away. */
  source = null;

  constructor() {
    const dismiss = button({ symbol: "close", title: "Dismiss" }, () => this.clear());
    this.element = html("div.alert", { role: "alert", hidden: "" }, this.#text, dismiss);
    this.anchor = box("anchor", this.element);
  }

  show(source, text, kind = "error") {
    this.source = source;
    this.#text.textContent = text;
    Object.assign(this.element, { hidden: false }).dataset.kind = kind;
    const sight = new IntersectionObserver(([{ intersectionRect, isIntersecting }]) => {
      const hidden = isIntersecting ? intersectionRect.top - this.anchor.getBoundingClientRect().top : 0;
      this.element.style.top = `${Math.max(0, hidden)}px`;
      sight.disconnect();
    });
    sight.observe(this.anchor.parentElement);
  }

  /** Take away the message, or only one from `source`. */
  clear(source = this.source) {
    if (source === this.source) [this.source, this.element.hidden] = [null, true];
  }
}
