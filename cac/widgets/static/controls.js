// Buttons, choices and sliders. Each is an element; those with a value have `show(value)`.

import { ahead, box, clamp, html, svg } from "./dom.js";

const ICONS = {
  back: "M10 3 5 8l5 5",
  next: "M6 3l5 5-5 5",
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10M10.5 3v10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  move: "M4 2.5v10l3-2.7 1.8 4 1.7-.8-1.8-3.9H12.5z",
  box: "M2.5 3.5h11v9h-11z",
  circle: "M2.5 8a5.5 5.5 0 1 0 11 0 5.5 5.5 0 1 0-11 0",
  object: "M8 3v10M3 8h10",
  background: "M3 8h10",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M3 10.5v3h10v-3",
  close: "M4 4l8 8M12 4l-8 8",
};

const icon = (name) => svg("svg.icon", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] }));

export function button({ text, symbol, title, primary }, onclick) {
  const properties = { type: "button", title, "aria-label": text ?? title, onclick };
  const kind = primary ? "button.button.primary" : "button.button";
  return html(kind, properties, symbol && icon(symbol), text);
}

/** Buttons of which one is pressed. `options` maps each value to what `button` takes. */
export function segmented(options, onChoose) {
  const buttons = Object.entries(options).map(([value, look]) => [
    value,
    button(look, () => element.choose(value)),
  ]);
  const element = box("segmented", ...buttons.map(([, each]) => each));
  element.show = (chosen) => {
    element.value = chosen;
    for (const [value, each] of buttons) each.setAttribute("aria-pressed", value === chosen);
  };
  element.choose = (value) => (element.show(value), onChoose(value));
  element.show(buttons[0][0]);
  return element;
}

export const field = (label, ...controls) =>
  html("label.field", {}, html("span.label", {}, label), ...controls);

/** `show(value, options)` takes options as values, or as [value, text]. */
export function dropdown(label, onChoose) {
  const onchange = () => onChoose(element.value);
  const element = html("select.select", { "aria-label": label, onchange });
  element.show = (chosen, options) => {
    const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
    element.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
    element.value = chosen;
  };
  return element;
}

export function toggle(label, checked, onChange) {
  const input = html("input", { type: "checkbox", onchange: () => onChange(input.checked) });
  input.checked = checked;
  return Object.assign(html("label.toggle", {}, input, label), { input });
}

/** `onInput` follows the thumb; `onChange` is called when it is let go. */
export function slider(label, { min = 0, max = 1, step = 0.001, value = min, digits = 2 }, on) {
  const input = html("input.range", {
    type: "range", min, max, step, "aria-label": label,
    oninput: () => element.set(input.valueAsNumber),
    onchange: () => on.onChange?.(element.value),
  });
  const readout = html("output.readout");
  const element = Object.assign(field(label, input, readout), { input });
  element.classList.add("cac-slider");
  element.show = (next) => {
    input.value = element.value = clamp(next, Number(input.min), Number(input.max));
    readout.textContent = element.value.toFixed(digits);
  };
  element.set = (next) => (element.show(next), on.onInput?.(element.value));
  element.show(value);
  return element;
}

/** A slider with a play button. It plays to and fro, or with `once` to the end. */
export function timeline(label, { seconds = 2, once = false, ...range }, onInput) {
  const scrub = slider(label, range, { onInput });
  const play = button({ symbol: "play", title: "Play or pause (Space)" }, () => element.toggle());
  const element = Object.assign(box("timeline", play, scrub), { scrub, playing: false });
  const limits = () => [Number(scrub.input.min), Number(scrub.input.max)];
  let frame;
  const setPlaying = (playing) => {
    cancelAnimationFrame(frame);
    element.playing = playing;
    play.replaceChildren(icon(playing ? "pause" : "play"));
  };
  element.pause = () => setPlaying(false);
  element.toggle = () => {
    setPlaying(!element.playing);
    const [low, high] = limits();
    const from = ((scrub.value - low) / (high - low || 1)) % (once ? 1 : 2);
    const started = performance.now();
    const tick = () => {
      const phase = from + (performance.now() - started) / (1000 * seconds);
      const share = once ? Math.min(phase, 1) : 1 - Math.abs(1 - (phase % 2));
      scrub.set(low + share * (high - low));
      if (!element.isConnected || (once && share === 1)) element.pause();
      else frame = requestAnimationFrame(tick);
    };
    if (element.playing) tick();
  };
  const nudge = (steps) => {
    element.pause();
    scrub.set(scrub.value + steps * Math.max(Number(scrub.input.step), 0.02));
  };
  element.keys = { " ": element.toggle, ",": () => nudge(-1), ".": () => nudge(1) };
  scrub.input.addEventListener("pointerdown", element.pause);
  return element;
}

/** A list to choose from, between buttons that step through it. */
export function stepper(label, onChoose) {
  const kernel = ahead((value) => (list.value = value));
  const choose = (value) => kernel.hold(() => onChoose(value));
  const list = dropdown(label, choose);
  const step = (by) => {
    list.selectedIndex = (list.selectedIndex + by + list.length) % list.length;
    choose(list.value);
  };
  const show = (chosen, options) => (list.show(list.value, options), kernel.show(chosen));
  const element = box(
    "stepper",
    button({ symbol: "back", title: `Previous ${label.toLowerCase()} ([)` }, () => step(-1)),
    list,
    button({ symbol: "next", title: `Next ${label.toLowerCase()} (])` }, () => step(1)),
  );
  const keys = { "[": () => step(-1), "]": () => step(1) };
  return Object.assign(element, { show, select: kernel.show, keys });
}

/** A titled part of a tool. `note(text)` writes beside the title, until the subject changes. */
export function panel(title, ...content) {
  const heading = html("span.title", {}, title);
  const aside = html("span.aside");
  const element = box("panel", box("heading", heading, aside), ...content);
  element.retitle = (text) => (heading.textContent = text);
  element.note = (text, tone = "") => {
    aside.textContent = aside.title = text;
    aside.dataset.tone = tone;
  };
  element.clear = () => element.note("");
  return element;
}

/** A line that says what each colour, or CSS background, stands for. */
export const colourKey = (...entries) =>
  box("legend", ...entries.map(([background, text]) =>
    html("span.caption", {}, html("span.swatch", { style: { background } }), text),
  ));

/** Options for `dropdown`: the usual counts, and `present` among them. */
export const countsWith = (present, usual) => [...new Set([...usual, present])].sort((a, b) => a - b);
