// Building elements. Text always goes in as text, never as markup.

const SVG_SPACE = "http://www.w3.org/2000/svg";

function fill(element, classes, properties, children) {
  for (const name of classes) element.classList.add(`cac-${name}`);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

/** `html("div.row.wide")` makes a div of the classes cac-row and cac-wide. */
export function html(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, properties, children);
}

export function svg(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS(SVG_SPACE, tag), classes, properties, children);
}

export const box = (classes, ...children) => html(`div.${classes}`, {}, ...children);

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** [[x, y], ...] from x, y, x, y, ... */
export const toPoints = (flat) =>
  Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);

export const openPath = (points) =>
  points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(2)} ${y.toFixed(2)}`).join("");

export const closedPath = (points) => (points.length ? `${openPath(points)}Z` : "");

/** One path through several outlines, each given as x, y, x, y, ... */
export const ringsPath = (rings) => rings.map((ring) => closedPath(toPoints(ring))).join("");

/** A colour for each place round an outline, from 0 to 1. */
export const wheelColour = (fraction) => `oklch(70% 0.17 ${360 * fraction + 25})`;

export function nearestIndex(points, [x, y]) {
  const distances = points.map((point) => Math.hypot(point[0] - x, point[1] - y));
  return distances.indexOf(Math.min(...distances));
}

/** Follow one pointer from `start` until it is released. */
export function trackPointer(element, start, move, finish = () => {}) {
  const tracking = new AbortController();
  const options = { signal: tracking.signal };
  element.setPointerCapture(start.pointerId);
  element.addEventListener("pointermove", move, options);
  for (const ending of ["pointerup", "pointercancel"]) {
    element.addEventListener(ending, () => (tracking.abort(), finish()), options);
  }
}

/** A colour for each class or cluster. Neighbouring numbers differ most. */
export const classColour = (index) => `oklch(66% 0.16 ${250 + 137.5 * index})`;

/** [x0, y0, x1, y1] round the points. */
export function boundsOf(points) {
  const ends = (end, start) => [0, 1].map((k) => points.reduce((far, point) => end(far, point[k]), start));
  return [...ends(Math.min, Infinity), ...ends(Math.max, -Infinity)];
}

/** A picture of the part `bounds` of the plane, that fills its element. */
export const drawing = (classes, [x0, y0, x1, y1], ...shapes) =>
  svg(`svg.${classes}`, { viewBox: `${x0} ${y0} ${x1 - x0} ${y1 - y0}` }, ...shapes);

/** The CSS transform that puts a mark at a point of a stage, in its own size at any zoom. */
export const upright = (x, y) => `translate(${x}px, ${y}px) scale(var(--cac-unit))`;

/** Where a cage puts the points that have these rows of weights (equation 5). */
export function carriedBy(weights, cage) {
  return Array.from({ length: weights.length / cage.length }, (_, row) => {
    const weighted = (axis) => (sum, vertex, i) => sum + weights[row * cage.length + i] * vertex[axis];
    return [cage.reduce(weighted(0), 0), cage.reduce(weighted(1), 0)];
  });
}

/**
 * `show` for a control that runs ahead of the kernel. While `hold` has changes under way, what
 * the kernel says is older than what the user sees, so only the last is shown, at the end.
 */
export function ahead(show) {
  let [underWay, last] = [0, null];
  const hold = async (change) => {
    underWay++;
    await change();
    if (!--underWay && last) show(...last);
    if (!underWay) last = null;
  };
  return { hold, show: (...values) => (underWay ? (last = values) : show(...values)) };
}
