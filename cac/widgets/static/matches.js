// Matched outlines, drawn so that partners have one colour.

import { openPath, svg, wheelColour } from "./dom.js";

const COLOUR_STEPS = 48;
/** The colours round an outline, as a CSS background. */
export const WHEEL = `linear-gradient(to right, ${[0, 1, 2, 3, 4, 5].map((step) => wheelColour(step / 6))})`;
export const SIDE_COLOURS = ["var(--cac-first)", "var(--cac-second)"];

/** Draw a closed outline in `group`, in colours that go once round the wheel. */
export function drawInColours(group, points) {
  const per = points.length / COLOUR_STEPS;
  const closed = [...points, points[0]];
  const pieces = Array.from({ length: COLOUR_STEPS }, (_, step) => {
    const piece = closed.slice(Math.round(step * per), Math.round((step + 1) * per) + 1);
    return svg("path.matched", { d: openPath(piece), stroke: wheelColour(step / COLOUR_STEPS) });
  });
  group.replaceChildren(svg("path.halo", { d: openPath(closed) }), ...pieces);
}

/** Draw `count` dots along the outline, on its colours. */
export function drawBeads(group, points, count) {
  for (let bead = 0; bead < count; bead++) {
    const d = `${openPath([points[Math.floor((bead * points.length) / count)]])}h0`;
    group.append(svg("path.bead-rim", { d }), svg("path.bead", { d, stroke: wheelColour(bead / count) }));
  }
}
