"""How models hold in another day's light, with and without the steadying that training adds.

python -m benchmarks.light [SET...]
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.harness import DATA, GROUPS, SEEDS, header, margin_of, row
from handlens.evaluation.readiness import read_for_training
from handlens.extraction.changes import Change
from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading
from handlens.learning.head import OK
from handlens.model.presets import preset_recipe
from handlens.photos.dataset import read_dataset

CHANGES = {
    "warmer": Change((1.06, 1, 0.92)),
    "dimmed": Change((0.85, 0.85, 0.85)),
    "JPEG 70": Change(quality=70),
}
PLAIN_SETS = ["vn-rice-seed", "uci-rice-leaf", "koklu-rice", "neu-steel"]
MODELS = [
    *((name, "general", True) for name in PLAIN_SETS),
    ("rice-leaf-sources/brri", "general", True),
    ("rice-leaf-sources/huydo", "general", True),
    *((name, "general", False) for name in PLAIN_SETS),
    ("uci-rice-leaf", "leaf", True),
    ("vn-rice-seed", "grain", True),
    ("koklu-rice", "grain", True),
    ("ortho-views", "ortho", True),
    ("orl-faces", "face", True),
    ("yaleb-faces", "face", True),
]
#: Of each class: the photos that take part, and those of them that are learnt from.
TAKING_PART, LEARNT = 60, 25
READING = Reading(progress=False)


def evenly_thinned(dataset):
    by_class = [[s for s in dataset.samples if s.label == name] for name in dataset.classes]
    kept = [
        samples[index]
        for samples in by_class
        for index in np.unique(np.linspace(0, len(samples) - 1, TAKING_PART).astype(int))
    ]
    return replace(dataset, samples=kept)


def training_rows(labels, groups, seed):
    """Mark whole groups, at random, until each class has `LEARNT` photos or 60% of its own."""
    wanted, chosen = np.minimum(LEARNT, 0.6 * np.bincount(labels)), np.zeros(len(labels), bool)
    for group in np.random.default_rng(seed).permutation(np.unique(groups)):
        short = np.bincount(labels[chosen], minlength=len(wanted)) < wanted
        chosen |= (groups == group) & short[labels[groups == group]].any()
    return chosen


def outcomes(name, recipe):
    """Return shares by seed; unsteadied and steadied; unchanged and each change; right, and `ok`
    but wrong."""
    dataset = evenly_thinned(read_dataset(DATA / name))
    data = read_for_training(dataset, recipe.steps, GROUPS.get(name), READING)
    photos, tables = [sample.photo for sample in data.samples], [data.table.values]
    for change in CHANGES.values():
        changed = measure_photos(photos, recipe.steps, READING, changes=[change] * len(photos))
        tables.append(np.array([photo.values for photo in changed]))
    shares = np.zeros((SEEDS, 2, len(tables), 2))
    for seed in range(SEEDS):
        learnt = training_rows(data.labels, data.grouping.groups, seed)
        samples = [data.samples[index] for index in np.flatnonzero(learnt)]
        part = read_for_training(replace(dataset, samples=samples), recipe.steps, None, READING)
        problem = part.problem(recipe, READING)
        for steadied, fitted in enumerate([replace(problem, changed=None), problem]):
            if steadied == 0 or problem.changed is not None:
                judge = fitted.fit(np.arange(len(part.labels)), to_keep=True).judge
            for index, values in enumerate(tables):
                probabilities, statuses = judge.decide(values[~learnt])
                right = probabilities.argmax(axis=1) == data.labels[~learnt]
                shares[seed, steadied, index] = right.mean(), (~right & (statuses == OK)).mean()
    return 100 * shares


def main():
    header("set", "model", "unchanged", *CHANGES, "worst loss", "`ok` and wrong, at worst")
    for name, preset, pretrained in MODELS:
        if name not in (sys.argv[1:] or [name]):
            continue
        shares = outcomes(name, preset_recipe(preset, pretrained=pretrained))
        (plain, steadied), (plain_wrong, wrong) = np.moveaxis(shares.mean(axis=0), 2, 0)
        losses = shares[:, 1, 0, 0] - shares[:, 1, 1 + steadied[1:].argmin(), 0]
        row(
            name.rpartition("/")[2],
            f"`{preset}`" if pretrained else "`--no-pretrained`",
            *(f"{now:.1f} [{before:.1f}]" for now, before in zip(steadied, plain, strict=True)),
            f"{losses.mean():.1f} ± {margin_of(losses):.1f}",
            f"{wrong[1:].max():.1f} [{plain_wrong[1:].max():.1f}]",
        )


if __name__ == "__main__":
    main()
