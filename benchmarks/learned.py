"""The energy `sam` beside the default, on the same held-out photos.

It needs the extra `learned`, and takes seconds a photo, so it samples each set.
"""

import argparse
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from benchmarks.object_sets import SEEDS, read_cases
from benchmarks.segmentation import dice_and_time, measure, ours
from cac.segmentation.sam import load_model


def _share_embeddings() -> dict[int, Any]:
    """Have SAM embed a picture once for all its seeds, until the result is cleared."""
    model, kept = load_model(), {}
    embed = model.get_image_embeddings

    def embed_once(values: Any) -> Any:
        key = hash(values.numpy().tobytes())
        if key not in kept:
            kept[key] = embed(values)
        return kept[key]

    model.get_image_embeddings = embed_once
    return kept


def main(photos: int = 25) -> None:
    """Print a row for each set and seed, from this many photos of each set."""
    if not (find_spec("torch") and find_spec("transformers")):
        print("\nThe learned energy is not measured: the extra 'learned' is not installed.")
        return
    embeddings, rows, unseeded = _share_embeddings(), [], []
    methods = ours, partial(ours, energy="sam")
    for name, kinds in SEEDS.items():
        results = []
        for case in read_cases(name, "held out")[:photos]:
            embeddings.clear()
            results.append([[measure(each, [case], k)[0] for each in methods] for k in kinds])
        for kind, both in zip(kinds, np.transpose(results, (1, 2, 0, 3)), strict=True):
            rows.append([name, kind, len(results), *(dice_and_time(each)[0] for each in both)])
        unseeded += [result[0] for result in results]  # the first seed pays for the embedding
    print_table("Mean Dice beside sam", ["Set", "Seed", "Photos", "auto", "sam"], rows)
    own, peer = np.median(unseeded, axis=0)[:, 2]
    print(
        f"\nWith no seed, auto takes {own:.2f} s and sam {peer:.2f} s: {peer / own:.0f}× (aim 20×)."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=25, help="from each set")
    main(parser.parse_args().photos)
