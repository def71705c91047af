"""The general preset against the peer, on identical folds over ten split seeds.

python -m benchmarks.accuracy [SET...]
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import peer
from benchmarks.harness import DATA, GROUPS, SEEDS, header, percent, row
from handlens.evaluation.metrics import score_of
from handlens.evaluation.training import read_for_training, run_training
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.model.presets import preset_recipe

SETS = ["uci-rice-leaf", "vn-rice-seed", "koklu-rice", "neu-steel"]


def ours(name, pretrained):
    recipe, reading = (
        preset_recipe("general", pretrained=pretrained),
        Reading(cache=False, progress=False),
    )
    data = read_for_training(DATA / name, recipe, GROUPS.get(name), reading)
    return run_training(data, recipe, Plan(repeats=SEEDS), reading)


def peers(training):
    data = training.data
    values = peer.embed([sample.photo.path for sample in data.samples])
    labels, groups = data.labels, data.grouping.groups
    predicted = np.empty_like(training.folds)
    with threadpool_limits(1):
        for said, folds in zip(predicted, training.folds, strict=True):
            for test in (folds == fold for fold in np.unique(folds)):
                fitted = peer.tuned(values[~test], labels[~test], groups[~test])
                said[test] = fitted.predict(values[test])
    return score_of(data.classes, labels, predicted, groups, "")


def main():
    header("set", "handlens", "peer", "handlens `--no-pretrained`")
    for name in sys.argv[1:] or SETS:
        training = ours(name, pretrained=True)
        row(name, *map(percent, (training.score, peers(training), ours(name, False).score)))


if __name__ == "__main__":
    main()
