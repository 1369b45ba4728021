// Frames along t, kept in the browser so that scrubbing and playing need not wait for the kernel.

const LEVELS = 80;
const REST_MS = 120;

/**
 * While t moves, small frames at even levels show. Once it rests, the exact frame is fetched, and
 * then the missing levels, nearest first. The view "frame" must take `t` and `moving`.
 */
export class Flipbook {
  #pages = new Map();
  #subject = null;
  #t = 0;
  #moving = false;
  #shown = null;
  #resting = null;

  constructor(shell, draw, stages) {
    Object.assign(this, { shell, draw });
    const onFail = () => stages.forEach((stage) => stage.clear());
    this.ask = shell.view("frame", (...reply) => this.#receive(...reply), { lanes: 2, onFail });
  }

  /** Show the frame at `t` of what `args` name. The view gets `t` as the argument `along`. */
  show(t, args = {}, moving = false, along = "t") {
    this.along = along;
    const subject = JSON.stringify([args, along, this.shell.state.revision]);
    if (subject !== this.#subject) [this.#subject, this.#pages, this.args] = [subject, new Map(), args];
    [this.#t, this.#moving] = [t, moving];
    clearTimeout(this.#resting);
    if (!moving) return this.#fetch(t, false);
    this.#resting = setTimeout(() => this.show(t, args, false, along), REST_MS);
    const page = this.#pages.get(Math.round(t * LEVELS));
    if (!page) this.#fetch(Math.round(t * LEVELS) / LEVELS, true);
    else if (page !== this.#shown) (this.draw((this.#shown = page), args), this.shell.drawn("frame"));
  }

  #fetch(t, moving) {
    this.ask({ ...this.args, [this.along]: t, moving }, { t, pages: this.#pages });
  }

  #receive(frame, args, { t, pages }) {
    if (args.moving) pages.set(Math.round(t * LEVELS), frame);
    const best = this.#pages.get(Math.round(this.#t * LEVELS)) ?? frame;
    const wanted = pages === this.#pages && (args.moving ? this.#moving && best === frame : !this.#moving);
    if (wanted) this.draw((this.#shown = frame), args);
    if (wanted && !args.moving && t === this.#t) this.#fill(pages);
    return wanted;
  }

  async #fill(pages) {
    if (this.filling === pages) return;
    this.filling = pages;
    const distance = (level) => Math.abs(level - this.#t * LEVELS);
    const levels = Array.from({ length: LEVELS + 1 }, (_, level) => level).sort((a, b) => distance(a) - distance(b));
    try {
      for (const level of levels) {
        if (this.#moving || pages !== this.#pages) break;
        const args = { ...this.args, [this.along]: level / LEVELS, moving: true };
        if (!pages.has(level)) pages.set(level, await this.shell.channel.request("frame", args));
      }
    } catch {
      // The same error shows if the user goes to that frame.
    }
    if (this.filling === pages) this.filling = null;
  }
}
