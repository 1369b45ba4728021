// Frames between two replies of the kernel, while a point is dragged.
//
// A reply takes several screen refreshes. Until the next one arrives, the last one is changed to
// first order in how far the point has moved since.

const REACH = 0.3; // of the part of the frame that holds the object
const FARTHEST = 0.5; // of the reach: a longer slide would fold the images

function pixelsOf(bitmap) {
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height).data;
}

function canvasOf(pixels, width) {
  const canvas = new OffscreenCanvas(width, pixels.length / 4 / width);
  canvas.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return canvas;
}

/** A bent image after one vertex moves on: each pixel follows by its weight, from a coarse grid. */
export function bentFurther(reply, [moveX, moveY]) {
  const { picture: { width, height }, weights: { values, width: columns } } = reply;
  const from = (reply.pixels ??= new Uint32Array(pixelsOf(reply.picture).buffer));
  const result = new Uint32Array(from.length);
  const [across, down] = [columns / width, values.length / columns / height];
  for (let y = 0; y < height; y++) {
    const row = Math.floor(y * down) * columns;
    for (let x = 0; x < width; x++) {
      const weight = values[row + ((x * across) | 0)];
      const fromX = Math.min(width - 1, Math.max(0, (x - weight * moveX + 0.5) | 0));
      const fromY = Math.min(height - 1, Math.max(0, (y - weight * moveY + 0.5) | 0));
      result[y * width + x] = from[fromY * width + fromX];
    }
  }
  return canvasOf(new Uint8ClampedArray(result.buffer), width);
}

/** The halfway frame: its two warped images slide against each other round the dragged pin. */
export class Prediction {
  /** Each of `anchors` is a pin as it was solved: its `ends`, where it is `at` in the frame, and
   * for each end the matrix that turns a move in its photo into one in the frame. */
  constructor({ halfway, warped, anchors, focus }) {
    Object.assign(this, { halfway, warped, anchors });
    this.reach = REACH * Math.max(focus[2] - focus[0], focus[3] - focus[1]) * Math.max(halfway.width, halfway.height);
  }

  /** The frame with one end of a pin at `point`, or null if that pin has not been solved yet. */
  frame(pin, side, point) {
    if (!this.anchors[pin]) return null;
    const { ends, at, matrices } = this.anchors[pin];
    const [moveX, moveY] = point.map((value, axis) => value - ends[side][axis]);
    const slide = matrices[side].map(([fromX, fromY]) => fromX * moveX + fromY * moveY);
    const share = Math.min(1, (FARTHEST * this.reach) / Math.hypot(...slide)) * (side ? -0.5 : 0.5);
    return this.#slid(at, share * slide[0], share * slide[1]);
  }

  #slid([atX, atY], slideX, slideY) {
    const { width, height } = this.halfway;
    const [frame, first, second] = (this.pixels ??= [this.halfway, ...this.warped].map(pixelsOf));
    const result = new Uint8ClampedArray(frame);
    const place = (x, y) =>
      4 * (Math.min(height - 1, Math.max(0, y)) * width + Math.min(width - 1, Math.max(0, x)));
    const reach = Math.ceil(this.reach);
    for (let y = Math.max(0, atY - reach); y < Math.min(height, atY + reach); y++) {
      for (let x = Math.max(0, atX - reach); x < Math.min(width, atX + reach); x++) {
        const near = 1 - ((x - atX) * (x - atX) + (y - atY) * (y - atY)) / (reach * reach);
        if (near <= 0) continue;
        const dx = Math.round(near * near * slideX) | 0, dy = Math.round(near * near * slideY) | 0;
        if (!dx && !dy) continue;
        const here = place(x, y), onward = place(x + dx, y + dy), behind = place(x - dx, y - dy);
        for (let k = 0; k < 4; k++) {
          // Only the change is added, so the frame keeps the contrast that the real blend gave it.
          result[here + k] += (first[onward + k] - first[here + k] + second[behind + k] - second[here + k]) / 2;
        }
      }
    }
    return canvasOf(result, width);
  }
}
