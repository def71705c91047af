"""Cross-validation in which a fold's photos have no say in anything that is fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from handlens.learning.linear import LinearHead
from handlens.splits.folds import assign_folds
from handlens.support.errors import UsageError
from handlens.support.progress import tracked
from handlens.support.typed import Floats, Integers

Fit: TypeAlias = Callable[[Floats, Integers, Integers], LinearHead]


@dataclass(frozen=True)
class Plan:
    """Repeat number r deals its folds with the seed `seed` + r."""

    folds: int = 5
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("folds", 2), ("repeats", 1), ("seed", 0)):
            if getattr(self, name) < least:
                raise UsageError(f"{name} must be at least {least}, not {getattr(self, name)}")

    def deal(self, labels: Integers, groups: Integers) -> Integers:
        """Return each photo's fold, of shape (repeats, photos)."""
        seeds = range(self.seed, self.seed + self.repeats)
        return np.stack([assign_folds(labels, groups, self.folds, seed) for seed in seeds])

    def describe(self, folds: Integers) -> str:
        repeated = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        return f"{folds.max() + 1}-fold cross-validation{repeated}, seed {self.seed}"


def cross_validate(
    fit: Fit,
    values: Floats,
    labels: Integers,
    groups: Integers,
    folds: Integers,
    *,
    progress: bool = False,
) -> Floats:
    """Return out-of-fold probabilities, of shape (repeats, photos, classes)."""
    probabilities = np.zeros((*folds.shape, labels.max() + 1))
    rounds = [(repeat, fold) for repeat, dealt in enumerate(folds) for fold in np.unique(dealt)]
    for repeat, fold in tracked(rounds, "Scoring", len(rounds), show=progress):
        test = folds[repeat] == fold
        # When groups span classes, a fold can hold all of a class. It is then never predicted.
        known, renumbered = np.unique(labels[~test], return_inverse=True)
        shares: Floats = np.ones((1, 1))
        if len(known) > 1:
            shares = fit(values[~test], renumbered, groups[~test]).probabilities(values[test])
        probabilities[repeat][np.ix_(test, known)] = shares
    return probabilities
