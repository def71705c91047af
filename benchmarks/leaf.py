"""The leaf preset against the paper's methods, and with five photos a class.

python -m benchmarks.leaf
"""

import numpy as np

import handlens
from benchmarks.harness import DATA, SEEDS, header, mean_of_seeds, percent, row
from handlens.evaluation.readiness import read_for_training
from handlens.extraction.workers import Reading
from handlens.leaf.paper import PUBLISHED


def accuracy():
    methods = [*PUBLISHED, "general", "leaf"]
    comparison = handlens.compare(DATA / "uci-rice-leaf", methods, repeats=SEEDS, progress=False)
    header("method", "published", "here")
    for entry in comparison.entries:
        published = PUBLISHED.get(entry.method)
        here = percent(entry.score.accuracy, entry.score.interval)
        row(f"`{entry.method}`", f"{100 * published[0]:.2f}" if published else "", here)


def five_a_class():
    """Learn from five photos of each class, and name the rest but for their copies."""
    header("source", "classes", "`general`", "`leaf`", "`ok`", "`ok` and wrong")
    for source in (*sorted(DATA.glob("rice-leaf-sources/*/")), DATA / "uci-rice-leaf"):
        general, leaf = (few_shots(source, preset) for preset in ("general", "leaf"))
        row(source.name, len([*source.glob("*/")]), *map(mean_of_seeds, (general[0], *leaf)))


def few_shots(source, preset):
    """Return, for each seed, the shares that are right, `ok`, and `ok` but wrong."""
    recipe, reading = handlens.get_recipe(preset), Reading(progress=False)
    problem, shares = (
        read_for_training(source, recipe.steps, None, reading).problem(recipe, reading),
        [],
    )
    for seed in range(SEEDS):
        random, labels = np.random.default_rng(1000 + seed), problem.labels
        rows = [
            random.permutation(np.flatnonzero(labels == label))[:5] for label in np.unique(labels)
        ]
        learnt = np.sort(np.concatenate(rows))
        asked = ~np.isin(problem.groups, problem.groups[learnt])
        probabilities, statuses = problem.fit(learnt).judge.decide(problem.values[asked])
        right, ok = probabilities.argmax(axis=1) == labels[asked], statuses == 0
        shares.append([right.mean(), ok.mean(), (ok & ~right).mean()])
    return np.transpose(shares)


if __name__ == "__main__":
    accuracy()
    five_a_class()
