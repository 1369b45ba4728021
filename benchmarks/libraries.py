"""What a user's job would lose if a library's routine stood in for ours.

A job runs in a new process, from the first import to the saved file. Each call to our routine is
noted, and then made again with the library's. The loss includes any import that the job lacks.
Each routine is shown with the job that loses most. A warm job is the second in its process.
"""

import copy
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.datasets import DATA
from benchmarks.measure import print_table

_MOST_REPLAYS = 24  # of one routine's calls, which stand for the rest


class Rival(NamedTuple):
    ours: str
    library: str
    prepare: Callable[..., Callable[[], object]]
    """From the library and our arguments, its work. What comes before that is not timed."""


def _delaunay(spatial: Any, mesh: Any, new: Any, *_: Any) -> Any:
    points = np.append(mesh.points, new)
    return lambda: spatial.Delaunay(np.column_stack([points.real, points.imag]))


def _cholesky(linalg: Any, pattern: Any, blocks: Any, values: Any) -> Any:
    from scipy import sparse

    upper = sparse.bsr_array((blocks.reshape(-1, 2, 2).mT, pattern._rows, pattern._starts))
    matrix = (sparse.triu(upper) + sparse.triu(upper, 1).T).tocsc()  # already in a good order
    return lambda: linalg.splu(matrix, "NATURAL", 0, options={"SymmetricMode": True}).solve(
        values.view(float)
    )


def _polygons(draw: Any, outlines: Any, shape: Any) -> Any:
    return lambda: [draw.polygon2mask(shape[:2], ring[:, ::-1]) for ring in outlines]


def _reconstruction(morphology: Any, heights: Any, drains: Any) -> Any:
    return lambda: morphology.reconstruction(np.where(drains, heights, np.inf), heights, "erosion")


def _slic(segmentation: Any, colour: Any, spacing: int, _: float) -> Any:
    options = {"max_num_iter": 3, "convert2lab": False, "enforce_connectivity": False}
    count = colour[0].size // spacing**2
    return lambda: segmentation.slic(colour, count, channel_axis=0, **options)


def _png(image: Any, pixels: Any, *_: Any) -> Any:
    return lambda: image.fromarray(pixels).save(io.BytesIO(), "PNG", compress_level=1)


def _yuv(av: Any, pixels: Any, *_: Any) -> Any:
    return lambda: av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
        format="yuv420p", dst_colorspace="ITU709", interpolation="BILINEAR"
    )


def _dither(image: Any, palette: Any, pixels: Any) -> Any:
    swatch = image.new("P", (1, 1))
    swatch.putpalette(palette.colours.tobytes())
    return lambda: image.fromarray(pixels).quantize(palette=swatch)


def _resize(image: Any, rgb: Any, window: Any, size: Any, method: Any) -> Any:
    kind = image.Resampling.BICUBIC if method.reach == 2 else image.Resampling.BILINEAR
    part = rgb[window[1] : window[3], window[0] : window[2]]
    return lambda: np.asarray(image.fromarray(part).resize(size, kind, reducing_gap=1.4))


def _read(ndimage: Any, planes: Any, places: Any) -> Any:
    yx = places[::-1]
    return lambda: [ndimage.map_coordinates(p, yx, order=1, mode="nearest") for p in planes]


def _call(name: str, arguments: Callable[..., tuple[Any, ...]]) -> Any:
    return lambda library, *given: lambda: getattr(library, name)(*arguments(*given))


RIVALS = [
    Rival("morphing.mesh.delaunay:Triangulation.insert", "scipy.spatial", _delaunay),
    Rival("morphing.mesh.cholesky:BlockPattern.solve", "scipy.sparse.linalg", _cholesky),
    Rival(
        "geometry.regions:distance_to",
        "scipy.ndimage",
        _call("distance_transform_edt", lambda target: (~target,)),
    ),
    Rival(
        "geometry.regions:trace_outlines",
        "skimage.measure",
        _call("find_contours", lambda region: (region,)),
    ),
    Rival("imaging.planes:resampled", "PIL.Image", _resize),
    Rival("imaging.bilinear:read_at", "scipy.ndimage", _read),
    Rival("geometry.regions:fill_outlines", "skimage.draw", _polygons),
    Rival("morphing.layers.shadows:_spill_levels", "skimage.morphology", _reconstruction),
    Rival("segmentation.finder.superpixels:find_superpixels", "skimage.segmentation", _slic),
    Rival("io.encoders.png:encode_png", "PIL.Image", _png),
    Rival("io.encoders.yuv:fill_planes", "av", _yuv),
    Rival("io.encoders.palette:Palette.indices", "PIL.Image", _dither),
]


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _noting_calls(name: str) -> tuple[Callable[..., Any], list[tuple[Any, ...]]]:
    """Our routine, and a list that gains the arguments of each call to it."""
    module, _, path = name.partition(":")
    *parents, leaf = path.split(".")
    owner = import_module(f"cac.{module}")
    owner = getattr(owner, parents[0]) if parents else owner
    routine, calls = getattr(owner, leaf), []

    def noting(*arguments: Any, **keywords: Any) -> Any:
        calls.append(_copied(arguments))
        return routine(*arguments, **keywords)

    for user in owner, *(m for key, m in sys.modules.items() if key.startswith("cac.")):
        if getattr(user, leaf, None) is routine:
            setattr(user, leaf, noting)
    return routine, calls


def _copied(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(copy.copy, arguments))


def _morph(name: str, backbone: str = "auto", **settings: Any) -> None:
    import cac

    paths = sorted((DATA / "photos").glob("*.jpg"))[-3::2]
    with tempfile.TemporaryDirectory() as output:
        a, b = (cac.segment(cac.read_image(path), backbone=backbone) for path in paths)
        cac.Morph(a, b, backbone=backbone).save(Path(output, name), **settings)


def _compare() -> None:
    import cac

    paths = sorted(path for path in (DATA / "mpeg7").rglob("*") if path.is_file())[::4]
    cac.shape_distances([cac.read_mask(path) for path in paths], metric="turning")


JOBS: dict[str, Callable[[], None]] = {
    "a still": partial(_morph, "halfway.png"),
    "a still, no backbone": partial(_morph, "halfway.png", backbone="none"),
    "11 steps": partial(_morph, "steps", steps=11),
    "an MP4": partial(_morph, "morph.mp4"),
    "a GIF": partial(_morph, "morph.gif"),
    "350 shapes compared": _compare,
}


def _import_and_use(rival: Rival, call: tuple[Any, ...]) -> float:
    """Seconds that the library's first use takes beyond its second, in a copy of this process."""
    reader, writer = os.pipe()
    if child := os.fork():
        os.waitpid(child, 0)
        os.close(writer)
        return float(os.read(reader, 100))

    def use() -> None:
        rival.prepare(import_module(rival.library), *call)()

    try:
        os.write(writer, str(max(_cpu_seconds(use) - _cpu_seconds(use), 0)).encode())
    finally:
        os._exit(0)


def _rows(job: str) -> Iterator[tuple[float, list[str]]]:
    """For each routine that a job uses: the loss, and its line of the table."""
    JOBS[job]()
    whole = time.process_time()
    noted = {rival: _noting_calls(rival.ours) for rival in RIVALS}
    again = _cpu_seconds(JOBS[job])
    used = {rival: list(calls) for rival, (_, calls) in noted.items() if calls}
    imports = {rival: _import_and_use(rival, calls[0]) for rival, calls in used.items()}
    for rival, calls in used.items():
        library, some = import_module(rival.library), calls[:: -(-len(calls) // _MOST_REPLAYS)]
        rival.prepare(library, *some[0])()
        theirs = sum(_cpu_seconds(rival.prepare(library, *call)) for call in some)
        ours = sum(_cpu_seconds(partial(noted[rival][0], *_copied(call))) for call in some)
        ours, theirs = (seconds * len(calls) / len(some) for seconds in (ours, theirs))
        for name, total, loading in (job, whole, imports[rival]), (f"{job}, warm", again, 0):
            times = (f"{1000 * seconds:.0f}" for seconds in (total, ours, theirs, loading))
            line = [rival.ours.partition(":")[2], rival.library, name, *times]
            yield (theirs + loading - ours) / total, line


def main() -> None:
    if sys.argv[1:]:
        print(json.dumps(list(_rows(sys.argv[1]))))
        return
    rows = []
    for job, run in JOBS.items():
        run()  # so that no job is timed while it compiles
        command = [sys.executable, "-m", "benchmarks.libraries", job]
        rows += json.loads(subprocess.check_output(command))
    worst = {line[0]: [*line, f"{loss:.0%}"] for loss, line in sorted(rows)}
    print_table(
        "Libraries in place of our routines: processor ms, with two 1200 px photos",
        ["Routine", "Library", "Job", "All of it", "Ours", "Theirs", "Import", "Loss (least 5%)"],
        sorted(worst.values()),
    )


if __name__ == "__main__":
    main()
