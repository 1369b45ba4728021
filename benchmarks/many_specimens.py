"""`cac compare` at the usual size and at ten times that, on drawn seeds."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.measure import print_table
from benchmarks.specimens import rows_of
from benchmarks.workflow import process

A4 = 2480, 3508  # at 300 dpi


def scan(size: tuple[int, int], columns: int, rows: int, seed: int, group: int = 0) -> Image.Image:
    """Brown seeds in a grid on noisy paper, each at any angle."""
    random, cover = np.random.default_rng(seed), Image.new("L", size)
    cell, turns = np.divide(size, (columns, rows)), np.linspace(0, 2 * np.pi, 200, endpoint=False)
    for place in np.ndindex(columns, rows):
        radii = 1 + 0.15 * np.cos(2 * turns + 0.3) + 0.04 * (2 + group) * np.cos(3 * turns)
        for order in range(2, 8):
            radii += random.normal(0, 0.015) * np.cos(order * turns + random.uniform(0, 6))
        pose = cell.min() * random.uniform(0.24, 0.33) * np.exp(1j * random.uniform(0, 6.3))
        plane = radii * (np.cos(turns) + 0.62j * np.sin(turns)) * pose
        points = np.column_stack([plane.real, plane.imag]) + np.add(place, 0.5) * cell
        ImageDraw.Draw(cover).polygon(points.ravel().tolist(), 255)
    grain = Image.fromarray(random.normal(0, 14, (size[1] // 6, size[0] // 6))).resize(size)
    seeds = np.float32([120, 80, 40]) + np.asarray(grain)[..., None]
    share = np.asarray(cover.filter(ImageFilter.GaussianBlur(1)), np.float32)[..., None] / 255
    noise = 2 * random.standard_normal(share.shape, np.float32)
    pixels = share * seeds + (1 - share) * np.float32([238, 236, 230]) + noise
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def row(title: str, folder: Path, pictures: dict[str, Image.Image]) -> list[object]:
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(folder / name, quality=90)
    output = folder.with_suffix(".out")
    seconds, megabytes = process(sys.executable, "-m", "cac", "compare", folder, "-o", output)
    found = len(rows_of(output / "measurements.csv"))
    return [title, found, f"{seconds:.1f} s", f"{megabytes:.0f} MB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work, rows = Path(name), []
        row("compiling", work / "first", {"scan.jpg": scan((800, 600), 3, 2, 0)})
        for columns, lines in (4, 5), (10, 20):
            pictures = {"scan.jpg": scan(A4, columns, lines, 1)}
            rows.append(row(f"one A4 scan of {columns * lines}", work / f"{lines}", pictures))
        for count in 65, 650:
            pictures = {f"{i % 3}/{i}.jpg": scan((400, 300), 1, 1, i, i % 3) for i in range(count)}
            rows.append(row(f"{count} photos in three groups", work / f"{count}", pictures))
    print_table("Many specimens", ["Folder", "Found", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
