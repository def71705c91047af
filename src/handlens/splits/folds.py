"""Folds that keep each group whole and each class evenly spread."""

import numpy as np

from handlens.splits.components import members
from handlens.support.typed import Integers


def assign_folds(labels: Integers, groups: Integers, folds: int, seed: int) -> Integers:
    """Return each photo's fold. There are fewer than `folds` only if there are fewer groups."""
    random = np.random.default_rng(seed)
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    rows_of = members(groups)
    share = 1 / np.maximum(np.bincount(labels), 1)
    filled = np.zeros((len(share), min(folds, len(sizes))))
    totals = np.zeros(filled.shape[1])
    fold_of_group = np.empty(len(sizes), int)
    # Large groups go first, for balance, but loosely, so that seeds give different folds.
    for group in np.argsort(-sizes * random.uniform(0.5, 1.5, len(sizes))):
        group_labels = labels[rows_of[group]]
        crowding = np.round(share[group_labels] @ filled[group_labels], 12)
        fold = fold_of_group[group] = np.lexsort((totals, crowding))[0]
        np.add.at(filled[:, fold], group_labels, share[group_labels])
        totals[fold] += len(group_labels)
    return fold_of_group[groups]
