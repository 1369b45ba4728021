// The front end of TriangleTool.

import { panel, toggle } from "./controls.js";
import { box, closedPath } from "./dom.js";
import { Handles } from "./handles.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const CORNERS = [[500, 270], [240, 720], [760, 720]];
const PHOTO_CENTRES = [[500, 130], [120, 850], [880, 850]];
const PHOTO_SIDE = 220;

const pointAt = (weights) =>
  [0, 1].map((axis) => CORNERS.reduce((sum, corner, k) => sum + weights[k] * corner[axis], 0));

/** Each corner's share in a point. Beyond a side, the corner opposite has none. */
function weightsAt([x, y]) {
  const areas = CORNERS.map((_, k) => {
    const [[ax, ay], [bx, by]] = [CORNERS[(k + 1) % 3], CORNERS[(k + 2) % 3]];
    return Math.max(0, (ay - y) * (bx - x) - (ax - x) * (by - y));
  });
  return areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
}

function render(context) {
  const shell = new Shell(context, "triangle");
  const [space, result] = [0, 1].map(() => new Stage({ height: 420 }));
  space.add("path.filled", { d: closedPath(CORNERS) });
  const centre = pointAt([1 / 3, 1 / 3, 1 / 3]);
  const request = () => ({ shape: weightsAt(handles.points[0]), appearance: weightsAt(handles.points.at(-1)) });
  const percents = (weights) => weights.map((weight) => `${Math.round(100 * weight)}%`).join(", ");
  const askBlend = shell.view("blend", (picture, { shape, appearance }) => {
    result.show(picture);
    blend.note(apart.input.checked ? `shape ${percents(shape)} · appearance ${percents(appearance)}` : percents(shape));
  });
  const update = () => askBlend(request());
  const place = (points) => (handles.show(points.map((point) => pointAt(weightsAt(point)))), update());
  const handles = new Handles(space, { numbered: true, onMove: update, onDrop: () => place(handles.points) });
  space.onClick = (point) => place(handles.points.with(handles.selected ?? 0, point));
  const apart = toggle("Set shape (1) and appearance (2) apart", false, (on) => {
    const [[x, y]] = handles.points;
    place(on ? [[x, y], [x, y + (y > centre[1] ? -60 : 60)]] : [[x, y]]);
  });
  const askCorners = shell.view("corners", (pictures) => {
    space.frame([0, 0, 1000, 980]);
    pictures.forEach((picture, k) => {
      const scale = PHOTO_SIDE / 2 / Math.max(picture.width, picture.height);
      const [[x, y], across, down] = [PHOTO_CENTRES[k], picture.width * scale, picture.height * scale];
      space.picture(`corner-${k}`, picture, [x - across, y - down, x + across, y + down]);
    });
  });
  const blend = panel("Blend", result.element);
  shell.bar.append(apart, box("spacer"), shell.exportButton(request));
  shell.body.append(box("halves", panel("Corners", space.element), blend));
  shell.bind(Handles.keys(() => handles));
  shell.hint("Drag the point, or click in the triangle. The corners are numbered from the top, then left and right.");
  handles.show([centre]);
  shell.watch(() => (askCorners(), update()));
}

export default { render };
