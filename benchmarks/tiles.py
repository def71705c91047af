"""What tiles gain over the shrunk frame: on composed steel plates, and on small real lesions.

python -m benchmarks.tiles
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, SEEDS, header, percent, row
from handlens.model.tiles import tile_families

#: The real surfaces that a plate is laid from, its size, their side, and the defect.
PLATES = {
    "1664 x 1664, scratch 3 px wide, +90": (
        ["crazing", "pitted_surface"],
        (1664, 1664),
        416,
        3,
        90,
    ),
    "2000 x 1600, scratch 2 px wide, +60": (["rolled-in_scale"], (2000, 1600), 200, 2, 60),
    "4000 x 3000, scratch 4 px wide, +110": (["crazing"], (4000, 3000), 416, 4, 110),
    "1600 x 1200, a real scratch": (["pitted_surface"], (1600, 1200), 200, 0, 90),
}


def surface(kinds, side, random):
    files = sorted(file for kind in kinds for file in (DATA / "neu-steel" / kind).iterdir())
    with Image.open(files[random.integers(len(files))]) as image:
        return np.asarray(image.convert("L").resize((side, side)), np.float32)


def plate(kinds, size, side, width, contrast, seed):
    """Odd seeds have one scratch of 100 pixels. The surfaces have other defects of their own."""
    random, (columns, rows) = np.random.default_rng([1, seed]), size
    pieces = [
        [surface(kinds, side, random) for _ in range(0, columns, side)]
        for _ in range(0, rows, side)
    ]
    levelled = [[one - one.mean() + random.normal(120, 4) for one in line] for line in pieces]
    picture = np.block(levelled)[:rows, :columns]
    top, left = random.integers(100, (rows - 200, columns - 200))
    if width:
        reach = 50 * np.exp(1j * random.uniform(0, np.pi))
        ends = [(round(50 + end.real), round(50 + end.imag)) for end in (reach, -reach)]
        fine = cv2.line(np.zeros((800, 800), "f4"), *8 * np.array(ends), 1, 8 * width)
        mark = cv2.GaussianBlur(
            cv2.resize(fine, (100, 100), interpolation=cv2.INTER_AREA), (0, 0), 0.7
        )
    else:
        real = surface(["scratches"], 100, random)
        mark = np.maximum(real - np.median(real) - 10, 0)
        mark /= mark.max() + 1e-6
    picture[top : top + 100, left : left + 100] += contrast * mark * (seed % 2)
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def compare(name, folder):
    frame = replace(handlens.get_recipe("general"), name="frame")
    models = [
        handlens.train(folder, method=method, repeats=SEEDS, progress=False)
        for method in (frame, None)
    ]
    scores = (percent(model.score.accuracy, model.score.interval) for model in models)
    row(name, *scores, "".join(tile_families(models[1].recipe)) or "none")


if __name__ == "__main__":
    header("set", "the frame alone", "default", "tiles chosen")
    compare("huydo", DATA / "rice-leaf-sources/huydo")
    for name, design in PLATES.items():
        with tempfile.TemporaryDirectory() as scratch:
            for seed in range(40):
                (folder := Path(scratch, "scratched" if seed % 2 else "good")).mkdir(exist_ok=True)
                plate(*design, seed).save(folder / f"{seed}.jpg", quality=90)
            compare(name, scratch)
