"""How many pairs of icons flubber morphs cleanly and how fast, with a sheet of strips beside ours.

It needs Node and `npm install flubber`. flubber knows neither holes nor strokes, so it is given the
traced outlines, in layers: shapes, their holes, shapes within those, and their holes.
"""

import json
import subprocess
import sys
import time
from itertools import compress, pairwise, starmap
from types import SimpleNamespace

import numpy as np
from PIL import Image

import cac
from benchmarks.artwork import FRAMES, SIDE, faults, icon_set
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.regions import trace_outlines
from cac.morphing.artwork.paths import closed, encloses

LEVELS = np.linspace(0, 1, FRAMES)
_SCRIPT = """
const flubber = require("flubber"), one = {single: true};
const [pairs, frames] = JSON.parse(require("fs").readFileSync(0));
const speck = (ring) => [0, 1, 2].map((i) => [ring[0][0] + i / 100, ring[0][1] + (i % 2) / 100]);
function morphs(a, b) {
  if (a.length > b.length) return morphs(b, a).map((morph) => (t) => morph(1 - t));
  if (!a.length) return b.map((ring) => flubber.interpolate(speck(ring), ring));
  if (a.length == b.length) return [flubber.interpolateAll(a, b, one)];
  const pieces = b.length - a.length + 1;
  const rest = a.slice(1).map((ring, i) => flubber.interpolate(ring, b[pieces + i]));
  return [flubber.separate(a[0], b.slice(0, pieces), one), ...rest];
}
const levels = [...Array(frames).keys()].map((frame) => frame / (frames - 1));
const played = (a, b) => ((all) => levels.map((t) => all.map((m) => m(t))))(morphs(a, b));
const before = process.cpuUsage();
const all = pairs.map(([a, b]) => a.map((rings, i) => played(rings, b[i])));
const {user, system} = process.cpuUsage(before);
console.log(JSON.stringify([all, (user + system) / 1e6]));
"""


def _rings(image):
    rings = [closed(as_complex(ring[::2] + 0.5)) for ring in trace_outlines(image[..., 3].copy())]
    depths = [sum(encloses(z, ring[:1])[0] for z in rings if z is not ring) for ring in rings]
    listed = [as_real(ring[:-1]).tolist() for ring in rings]
    return [list(compress(listed, np.equal(depths, depth))) for depth in range(4)]


def _drawn(*layers):
    colours = "#fff", "#000", "#fff", "#000"
    paths = [
        f'<path d="{d}" fill="{c}"/>' for ds, c in zip(layers, colours, strict=True) for d in ds
    ]
    body = '<rect width="100%" height="100%"/>' + "".join(paths)
    svg = f'<svg viewBox="0 0 {SIDE} {SIDE}">{body}</svg>'
    return cac.read_image(svg.encode(), size=SIDE)[..., [3, 3, 3, 0]]


def _timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def _our_frames(a, b):
    morph = cac.Morph(cac.segment(a), cac.segment(b))
    return [morph.frame(t) for t in LEVELS]


def _is_clean(frames, kind):
    shown = SimpleNamespace(frame=dict(zip(LEVELS, frames, strict=True)).get)
    return not faults(shown, kind == "line")


def main(sheet=None):
    strips = []
    for kind in "line", "solid":
        pairs = list(pairwise(icon_set(kind).values()))
        task = json.dumps([[list(map(_rings, pair)) for pair in pairs], FRAMES])
        try:
            played = subprocess.check_output(["node", "-e", _SCRIPT], input=task, text=True)
        except (OSError, subprocess.CalledProcessError):
            return print("flubber is not installed")
        paths, planning = json.loads(played)
        theirs, drawing = _timed(list, (list(map(_drawn, *layers)) for layers in paths))
        _our_frames(*pairs[0])  # loads the libraries and kernels
        ours, seconds = _timed(list, starmap(_our_frames, pairs))
        clean = [sum(_is_clean(frames, kind) for frames in own) for own in (ours, theirs)]
        print(
            f"{kind} icons: {clean[0]} of {len(pairs)} clean, and {clean[1]} with flubber. CPU for "
            f"a pair's {FRAMES} frames: {seconds / len(pairs):.2f} s; flubber's paths "
            f"{planning / len(pairs):.2f} s, and {drawing / len(pairs):.2f} s to draw them with "
            f"resvg. Our speed is {(planning + drawing) / seconds:.2f} times theirs."
        )
        strips += [
            [f[::2, ::2, 3] for f in a[::5] + b[::5]] for a, b in zip(ours, theirs, strict=True)
        ]
    if sheet:
        Image.fromarray(255 - np.block(strips)).save(sheet)


if __name__ == "__main__":
    main(*sys.argv[1:])
