"""Whether bare ONNX Runtime gives handlens's answers, on photos that the model has not seen.

python -m benchmarks.portable
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import handlens
from benchmarks.harness import DATA, header, row, share
from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading, in_order
from handlens.learning.head import STATUSES
from handlens.photos.dataset import read_dataset
from handlens.support.onnx_session import onnx_session

SETS = ("vn-rice-seed", "uci-rice-leaf", "rice-leaf-sources/huydo")
READING = Reading(progress=False)


def compare(name, file):
    whole = read_dataset(DATA / name)
    new = [sample.photo.path for sample in whole.samples[::3]]
    old = replace(whole, samples=[one for one in whole.samples if one.photo.path not in new])
    full = train_recipe(old, handlens.get_recipe("general"), Plan(), READING, full_depth=True)
    (portable := full.portable()).save(file)
    session = onnx_session(str(file))

    def bare(path):
        with Image.open(path) as image:
            pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
        probabilities, status = session.run(None, {"image": pixels})
        return portable.classes[probabilities.argmax()], STATUSES[status]

    pairs = [*zip(in_order(bare, new, READING), portable.predict(new, progress=False), strict=True)]
    row(
        Path(name).name,
        len(new),
        f"{file.stat().st_size / 1e6:.1f}",
        share([label == ours.label for (label, _), ours in pairs]),
        share([status == ours.status for (_, status), ours in pairs]),
        *(f"{100 * model.score.accuracy:.1f}" for model in (portable, full)),
    )


if __name__ == "__main__":
    header("set", "new photos", "MB", "same label", "same status", "its score", "the full model's")
    with tempfile.TemporaryDirectory() as scratch:
        for name in SETS:
            compare(name, Path(scratch, "model.onnx"))
