"""Suggested labels against random ones, the honesty of their score, and the wait for the next.

python -m benchmarks.labelling [worth] [speed]
"""

import hashlib
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import (
    DATA,
    GROUPS,
    HANDLENS,
    SEEDS,
    best_time,
    header,
    mean_of_seeds,
    row,
    run,
)
from handlens.evaluation.readiness import read_for_training
from handlens.evaluation.validation import Design, Plan, held_out_answers
from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import values_key
from handlens.extraction.workers import Reading
from handlens.labelling.pool import read_pool
from handlens.labelling.rounds import next_round
from handlens.model.fitting import Problem
from handlens.model.general import GENERAL
from handlens.photos.checks import check_photos
from handlens.photos.find import gather
from handlens.splits.folds import assign_folds

#: How many labels are suggested. They meet five thirds as many random ones, and twice as many.
BUDGETS = {
    "vn-rice-seed": 96,
    "uci-rice-leaf": 36,
    "rice-leaf-sources/huydo": 72,
    "rice-leaf-sources/sethy": 72,
    "rice-leaf-sources/brri": 48,
}
READING = Reading(progress=False)


def one_seed(data, problem, budget, seed):
    """A quarter of the groups is kept for the test. The rest is the pool."""
    is_test = assign_folds(problem.labels, problem.groups, 4, seed) == 0
    rows, random = np.flatnonzero(~is_test), np.random.default_rng(seed)
    pool = read_pool([data.samples[at].photo for at in rows], READING, pretrained=True)
    pool = replace(pool, draws=[random.bytes(8) for _ in rows])

    def accuracy(chosen):
        chosen = np.sort(rows[chosen])
        said = problem.fit(chosen).judge.decide(problem.values[is_test])[0].argmax(axis=1)
        return np.mean(np.unique(problem.labels[chosen])[said] == problem.labels[is_test])

    labels = {}
    while len(labels) < budget:
        labels |= {at: data.samples[rows[at]].label for at in next_round(pool, labels, 12).rows}
    picked = [*labels]
    waiting = [draw for at, draw in enumerate(pool.draws) if at not in labels]
    is_check = np.zeros(len(is_test), bool)
    is_check[rows[picked]] = check_photos([pool.draws[at] for at in picked], waiting)
    scores = []
    for checks in (is_check, None):
        part = np.sort(rows[picked])
        few = replace(
            problem,
            values=problem.values[part],
            labels=problem.labels[part],
            groups=problem.groups[part],
        )
        among = None if checks is None else checks[part]
        design = Design.of(Plan(), few.labels, few.groups, np.zeros(len(part), bool), None, among)
        scores.append(np.mean(held_out_answers(few, design).predicted == few.labels[design.scored]))
    while (chosen := next_round(pool, labels, 12)).rows and not chosen.progress.settled:
        labels |= {at: data.samples[rows[at]].label for at in chosen.rows}
    at_random = [
        np.mean([accuracy(random.permutation(len(rows))[:count]) for _ in range(2)])
        for count in (budget * 5 // 3, 2 * budget)
    ]
    stopped = len(labels) / len(rows), accuracy([*labels]), accuracy(np.arange(len(rows)))
    return accuracy(picked), *at_random, *scores, *stopped


def worth():
    header(
        "set, labels",
        *("suggested", "5/3 as many random", "twice as many random"),
        *("printed score", "plain cross-validation"),
        *("pool labelled when it says stop", "accuracy then", "with all labelled"),
    )
    for name, budget in BUDGETS.items():
        data = read_for_training(DATA / name, GENERAL.steps, GROUPS.get(name), READING)
        table, groups = data.table, data.grouping.groups
        problem = Problem(GENERAL, table.columns, data.classes, table.values, data.labels, groups)
        runs = [one_seed(data, problem, budget, seed) for seed in range(SEEDS)]
        row(f"{Path(name).name}, {budget}", *map(mean_of_seeds, zip(*runs, strict=True)))


def speed():
    """Time 5,000 small files whose cached values are those of real seeds, with noise."""
    real = read_pool(gather(DATA / "vn-rice-seed"), READING, pretrained=True)
    random, key = np.random.default_rng(0), values_key(GENERAL.steps)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDLENS_CACHE_DIR"] = str(Path(scratch, "cache"))
        cache, lines = FeatureCache(), ["path,label"]
        (folder := Path(scratch, "pool")).mkdir()
        for number in range(5000):
            source, file = random.integers(len(real.photos)), folder / f"{number}.jpg"
            Image.fromarray(random.integers(0, 255, (160, 160, 3), np.uint8)).save(file)
            values = real.table.values[source] * random.normal(1, 0.05, real.points.shape[1])
            digest = hashlib.sha256(file.read_bytes()).digest()
            cache.put(digest, key, values.astype(np.float32).tobytes())
            lines += [f"{file},{Path(real.photos[source].path).parent.name}"] * (number < 96)
        cache.close()
        (table := Path(scratch, "labels.csv")).write_text("\n".join(lines))
        pool = read_pool(gather(folder), READING, pretrained=True)
        labels = {at: line.rpartition(",")[2] for at, line in enumerate(lines[1:])}
        command = [*HANDLENS, "suggest", folder, "--labels", table]
        header("5,000 cached photos, 96 labels", "seconds")
        row(
            "the next round, as in the app",
            f"{best_time(lambda: next_round(pool, labels, 12)):.2f}",
        )
        row("`suggest`, whole process", f"{min(run(command).seconds for _ in range(3)):.1f}")
        row("`--version`, whole process", f"{run([*HANDLENS, '--version']).seconds:.1f}")


if __name__ == "__main__":
    for part in (worth, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
