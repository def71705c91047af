"""Time and memory from 2,000 to 20,000 photos and for 200 classes, on drawn seeds.

python -m benchmarks.scale
"""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import HANDLENS, header, row, run
from handlens.photos.drawn import KINDS, draw_seed


def draw(folder, photos, classes):
    """Each class is a kind of seed with a tint of its own."""
    random = np.random.default_rng(classes)
    tints = random.uniform(0.55, 1, (classes, 3))
    for number in range(photos):
        label = number % classes
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        picture = draw_seed([*KINDS][label % len(KINDS)], random) * tints[label]
        Image.fromarray(picture.astype(np.uint8)).save(folder / f"{label}/{number}.jpg", quality=92)
    return folder


if __name__ == "__main__":
    header(
        "photos x classes",
        "`train`",
        "ms a photo",
        "again, from the cache",
        "`predict`, from the cache",
        "accuracy",
    )
    for photos, classes in ((2000, 10), (20_000, 10), (2000, 200)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HANDLENS_CACHE_DIR"] = scratch
            data, model = draw(Path(scratch, "data"), photos, classes), Path(scratch, "m.lens")
            train = [*HANDLENS, "train", data, "-o", model, "--json"]
            first, again, predict = map(run, (train, train, [*HANDLENS, "predict", model, data]))
            cells = [
                f"{timed.seconds:.0f} s, {timed.megabytes:,.0f} MB"
                for timed in (first, again, predict)
            ]
            accuracy = json.loads(first.output)["accuracy"]
            row(
                f"{photos:,} x {classes}",
                cells[0],
                f"{1000 * first.seconds / photos:.0f}",
                *cells[1:],
                f"{100 * accuracy:.1f}",
            )
