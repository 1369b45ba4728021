"""How many pairs of icons flubber morphs cleanly, and a sheet of its strips beside ours.

It needs Node and `npm install flubber`. flubber knows neither holes nor strokes, so it is given the
traced outlines, in layers: shapes, their holes, shapes within those, and their holes.
"""

import json
import subprocess
import sys
from itertools import compress, pairwise
from types import SimpleNamespace

import numpy as np
from PIL import Image

import cac
from benchmarks.artwork import FRAMES, SIDE, faults, icon_set
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.regions import trace_outlines
from cac.morphing.artwork.paths import closed, encloses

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
console.log(JSON.stringify(pairs.map(([a, b]) => a.map((rings, i) => played(rings, b[i])))));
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


def main(sheet=None):
    strips = []
    for kind in "line", "solid":
        pairs = list(pairwise(icon_set(kind).values()))
        task = json.dumps([[list(map(_rings, pair)) for pair in pairs], FRAMES])
        try:
            played = subprocess.check_output(["node", "-e", _SCRIPT], input=task, text=True)
        except (OSError, subprocess.CalledProcessError):
            return print("flubber is not installed")
        clean = 0
        for pair, layers in zip(pairs, json.loads(played), strict=True):
            frames = dict(zip(np.linspace(0, 1, FRAMES), map(_drawn, *layers), strict=True))
            theirs = SimpleNamespace(frame=frames.get)
            clean += not faults(theirs, kind == "line")
            morphs = (cac.Morph(*map(cac.segment, pair)), theirs) if sheet else ()
            strips += [[m.frame(t)[::2, ::2, 3] for m in morphs for t in list(frames)[::5]]]
        print(f"{kind} icons: {clean} of {len(pairs)} clean with flubber")
    if sheet:
        Image.fromarray(255 - np.block(strips)).save(sheet)


if __name__ == "__main__":
    main(*sys.argv[1:])
