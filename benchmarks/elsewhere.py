"""Each application's command, as it ships, on photos from sources that it was not built on.

python -m benchmarks.elsewhere [leaves] [grains] [faces]

The orthodontic figures are those of `python -m benchmarks.ortho elsewhere`.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, SEEDS, header, mean_of_seeds, percent, row
from handlens.leaf.diseases import disease_named
from handlens.photos.dataset import Dataset, read_dataset
from handlens.support.proportions import wilson

ENROLLED_PEOPLE, ENROLLED_PHOTOS = 30, 5


def share(hits):
    """Return the share of true values in %, with its interval."""
    return percent(np.mean(hits), wilson(np.mean(hits), len(hits)))


def first_leaves(paths):
    """Return each photo's first row. Copies count once."""
    rows = handlens.survey_leaves(paths, progress=False)
    return [row for row in rows if row.leaf in (None, 1) and row.status != "duplicate"]


def leaves():
    header(
        "source",
        "photos of diseases that it knows",
        "named rightly",
        "named wrongly",
        "first guess right",
    )
    for source in sorted((DATA / "rice-leaf-sources").glob("*/")):
        found = first_leaves([folder for folder in source.glob("*/") if disease_named(folder.name)])
        right = np.array(
            [disease_named(leaf.label) == disease_named(Path(leaf.plot).name) for leaf in found]
        )
        named = np.array([leaf.disease is not None for leaf in found])
        row(source.name, len(found), share(named & right), share(named & ~right), share(right))
    header("leaves with masks", "photos", "severity measured", "mean error, points")
    for crop in ("coffee", "wheat"):
        masks = (DATA / "leaf-masks" / crop).glob("*.mask.png")
        mask_of = {path.name.removesuffix(".mask.png"): path for path in masks}
        photos = [
            path for path in sorted((DATA / "leaf-masks" / crop).iterdir()) if path.stem in mask_of
        ]
        found, errors = first_leaves(photos), []
        for leaf in found:
            mask = np.asarray(Image.open(mask_of[Path(leaf.path).stem]).convert("L"))
            if leaf.affected_percent is not None and mask.any():
                errors.append(abs(leaf.affected_percent - 100 * np.mean(mask[mask > 0] == 255)))
        measured = [leaf.affected_percent is not None for leaf in found]
        row(crop, len(found), share(measured), f"{np.mean(errors):.1f}" if errors else "")


def grains():
    header("set", "photos", "counted", "within 3% or one grain", "`ok` and over 10% off")
    for name in ("rice-with-foreign", "rice-on-desks", "rice-on-chute"):
        trays = handlens.survey_grains(DATA / "grain-truth" / name, progress=False)
        trays = [tray for tray in trays if tray.status != "duplicate"]
        truth = np.array(
            [
                json.loads(Path(tray.path).with_suffix(".json").read_text())["count"]
                for tray in trays
            ]
        )
        errors = abs(np.array([tray.count for tray in trays], float) - truth)
        ok = np.array([tray.status == "ok" for tray in trays])
        close = errors <= np.maximum(1, 0.03 * truth)
        row(
            name,
            len(trays),
            share(~np.isnan(errors)),
            share(close),
            share(ok & (errors > 0.1 * truth)),
        )


def one_gallery(dataset, seed):
    """Return the shares of enrolled people guessed and named, and of strangers named."""
    random = np.random.default_rng(seed)
    people = random.permutation(dataset.classes)[:ENROLLED_PEOPLE].tolist()
    enrolled = []
    for person in people:
        samples = [sample for sample in dataset.samples if sample.label == person]
        enrolled += [samples[index] for index in random.permutation(len(samples))[:ENROLLED_PHOTOS]]
    probes = [sample for sample in dataset.samples if sample not in enrolled]
    with tempfile.TemporaryDirectory() as folder:
        gallery = handlens.enroll(Path(folder, "g"), Dataset(enrolled, [], []), progress=False)
    matches = gallery.identify([sample.photo for sample in probes], progress=False)
    known = np.array([sample.label in people for sample in probes])
    right = np.array(
        [match.label == sample.label for match, sample in zip(matches, probes, strict=True)]
    )
    ok = np.array([match.status == "ok" for match in matches])
    return right[known].mean(), (right & ok)[known].mean(), ok[~known].mean()


def faces():
    header("set", "first guess right", "named, and right", "strangers named")
    for name in ("gatech-faces", "lfw-faces"):
        dataset = read_dataset(DATA / name)
        shares = np.transpose([one_gallery(dataset, seed) for seed in range(SEEDS)])
        row(name, *map(mean_of_seeds, shares))


if __name__ == "__main__":
    for part in (leaves, grains, faces):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
