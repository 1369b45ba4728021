// The front end of ResultsTool.

import { button, panel } from "./controls.js";
import { box, html } from "./dom.js";
import { Shell } from "./shell.js";

const STATUSES = {
  current: ["up to date", "good"],
  outdated: ["outdated", "warn"],
  missing: ["not made yet", ""],
  failed: ["failed", "bad"],
};
const fileSize = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

function bitmapElement(bitmap) {
  const canvas = html("canvas.wide", { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}

class ResultsView {
  index = 0;
  played = null;

  constructor(context) {
    const shell = (this.shell = new Shell(context, "results"));
    this.askItem = shell.view("item", (item) => this.showItem(item));
    this.runButton = button({ text: "Run", primary: true }, () => shell.act("rerun"));
    this.stopButton = button({ text: "Stop" }, () => shell.act("stop"));
    this.summary = html("span.title");
    shell.bar.append(
      this.summary, box("spacer"),
      box("group", button({ text: "Check again" }, () => shell.act("reload")), this.stopButton, this.runButton),
    );
    [this.list, this.screen, this.strip, this.match] = ["list", "screen", "stack", "stack"].map((kind) => box(kind));
    this.log = html("pre.log");
    this.doubt = box("doubt");
    this.videoPanel = panel("", this.doubt, this.screen, this.strip);
    shell.body.append(this.log, box("split", this.videoPanel, box("stack", panel("Morphs", this.list), this.match)));
    const step = (by) => () => this.choose((this.index + by + this.list.children.length) % this.list.children.length);
    shell.bind({ ArrowUp: step(-1), ArrowDown: step(1), "[": step(-1), "]": step(1) });
    shell.hint("Save an edit in another notebook, and the pairs that it touches turn outdated here.");
    shell.watch((state, previous) => this.showState(state, previous));
  }

  showState({ items, captions, standing, has_run, jobs, running, failed, log, output }, previous) {
    [this.summary.textContent, this.summary.dataset.tone] = standing;
    this.runButton.textContent = this.runButton.ariaLabel = has_run ? "Rerun what is outdated" : "Run";
    this.runButton.disabled = running || !jobs;
    this.stopButton.disabled = !running;
    this.log.textContent = log.join("\n");
    this.log.hidden = !log.length || !(running || failed);
    this.shell.status.textContent = output;
    if (running && previous.running) return;
    this.list.replaceChildren(...items.map((item, index) => this.row(item, captions[index], index)));
    const title = previous.items?.[this.index]?.[0];
    if (items.length) this.choose(Math.max(0, items.findIndex((item) => item[0] === title)));
    else this.showItem({ title: "", doubt: "", files: [] });
  }

  row([title, status], [caption, doubt], index) {
    const [text, tone] = STATUSES[status];
    return html(
      "button.entry", { type: "button", title, onclick: () => this.choose(index) },
      html("span.caption", { "data-tone": doubt && "warn" }, doubt ? `⚠ ${caption}` : caption), html("span.aside", { "data-tone": tone }, text),
    );
  }

  choose(index) {
    if (!(index >= 0)) return;
    this.index = index;
    [...this.list.children].forEach((row, i) => row.setAttribute("aria-pressed", i === index));
    this.askItem({ index });
  }

  showItem({ title, doubt, strip, match, files, played }) {
    this.doubt.textContent = doubt;
    this.videoPanel.retitle(title);
    this.videoPanel.note(files.map(([name, size]) => `${name}, ${fileSize(size)}`).join(" · "));
    this.strip.replaceChildren(strip ? bitmapElement(strip) : "");
    this.match.replaceChildren(match ? panel("Matched points", bitmapElement(match)) : "");
    if (played && JSON.stringify(played) === JSON.stringify(this.played)) return;
    this.played = played;
    URL.revokeObjectURL(this.screen.firstChild?.src);
    const absent = strip || files.length ? "No file here that a browser can play" : "Nothing to show until it has run";
    this.screen.replaceChildren(played ? "Loading…" : absent);
    if (played) this.play(played).catch((error) => this.screen.replaceChildren(error.message));
  }

  async play(played) {
    const pieces = [];
    for (let offset = 0; offset < played.size; offset += pieces.at(-1).byteLength || played.size) {
      pieces.push(await this.shell.channel.request("piece", { name: played.name, offset }));
      if (played !== this.played) return;
    }
    const src = URL.createObjectURL(new Blob(pieces, { type: played.type }));
    const video = () => Object.assign(html("video"), { src, controls: true, loop: true, muted: true, autoplay: true });
    this.screen.replaceChildren(played.type.startsWith("video") ? video() : html("img", { src, alt: played.name }));
  }
}

export default { render: (context) => void new ResultsView(context) };
