"""Rebuild the shipped leaf head from the UCI photos and Sethy's.

python -m scripts.build_leaf_head DATA

DATA holds uci-rice-leaf and rice-leaf-sources.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar

from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.leaf.diagnosis import SHIPPED_HEAD
from handlens.leaf.diseases import disease_named
from handlens.leaf.recipes import ANY_SOURCE
from handlens.learning.calibration import softmax
from handlens.photos.dataset import Dataset, read_dataset

SOURCES = ("uci-rice-leaf", "rice-leaf-sources/sethy")
NAMES = {
    "bacterial-blight": "Bacterial leaf blight",
    "blast": "Blast",
    "brown-spot": "Brown spot",
    "leaf-smut": "Leaf smut",
    "tungro": "Tungro",
}
#: Other crops' leaves, and diseases that it has never seen, must not be named.
REACH, LEAST_CONFIDENCE = (0.975, 1.0), 0.65


def samples_of(data, source):
    return [
        replace(sample, name=f"{source}/{sample.name}", label=NAMES[disease_named(sample.label)])
        for sample in read_dataset(Path(data, source)).samples
    ]


def trained(samples):
    dataset = Dataset(samples, sorted({sample.label for sample in samples}), [])
    return train_recipe(dataset, replace(ANY_SOURCE, reach=REACH), Plan(), Reading())


def cooling(sources):
    """Return the factor on log odds under which each source's head is honest about the other."""
    trials = []
    for learnt, asked in (sources, sources[::-1]):
        model = trained(learnt)
        known = [sample for sample in asked if sample.label in model.classes]
        answers = model.predict([sample.photo for sample in known])
        logs = np.log([[*answer.probabilities.values()] for answer in answers])
        trials.append((logs, [model.classes.index(sample.label) for sample in known]))

    def loss(factor):
        return -sum(
            np.log(softmax(factor * logs)[range(len(truth)), truth]).mean()
            for logs, truth in trials
        )

    return minimize_scalar(loss, bounds=(0.05, 1)).x


def build(data):
    sources = [samples_of(data, source) for source in SOURCES]
    model, factor = trained(sources[0] + sources[1]), cooling(sources)
    print(factor, model.score)
    head = model.judge.head
    head = replace(
        head, coefficients=head.coefficients * factor, intercepts=head.intercepts * factor
    )
    # With its sources mixed over the folds, its score would flatter.
    judge = replace(model.judge, head=head, least_confidence=LEAST_CONFIDENCE)
    return replace(model, judge=judge, score=None)


if __name__ == "__main__":
    build(sys.argv[1]).save(SHIPPED_HEAD)
