"""Cross-validation in which a fold's photos have no say in anything that is fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.head import UNSURE
from handlens.learning.judge import Judge
from handlens.learning.steadying import Changed
from handlens.model.fitting import Problem
from handlens.splits.folds import assign_folds
from handlens.support.errors import UsageError
from handlens.support.progress import tracked
from handlens.support.typed import Floats, Integers, Mask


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


@dataclass(frozen=True, eq=False)
class Design:
    """Which rows of a data set are learnt from, and which are scored in which fold.

    `folds` has shape (repeats, scored). With `given`, the scored rows are a test split and stand
    apart from the `fitted` ones; otherwise they are the same rows, or the check photos among them.
    The rows `leaked` were given for testing, but share a group with fitted ones.
    """

    fitted: Integers
    scored: Integers
    leaked: Integers
    folds: Integers
    given: bool
    method: str

    @classmethod
    def of(
        cls,
        plan: Plan,
        labels: Integers,
        groups: Integers,
        for_test: Mask,
        split: str | None,
        is_check: Mask | None = None,
    ) -> Self:
        fitted = np.flatnonzero(~for_test)
        related = np.isin(groups, groups[fitted])
        scored, leaked = np.flatnonzero(~related), np.flatnonzero(for_test & related)
        if len(scored):
            folds = np.zeros((1, len(scored)), int)
            return cls(fitted, scored, leaked, folds, True, f"the given {split} split")
        seeds = range(plan.seed, plan.seed + plan.repeats)
        scored = fitted if is_check is None else fitted[is_check[fitted]]
        folds = np.stack(
            [assign_folds(labels[scored], groups[scored], plan.folds, seed) for seed in seeds]
        )
        repeated = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
        among = "" if is_check is None else " of the check photos, which were drawn at random"
        method = f"{folds.max() + 1}-fold cross-validation{among}{repeated}, seed {plan.seed}"
        return cls(fitted, scored, leaked, folds, False, method)


@dataclass(frozen=True, eq=False)
class Answers:
    """`probabilities` has shape (repeats, photos, classes); `statuses`, (repeats, photos).

    `changed` has the answers for the changed photos that were made from these.
    """

    probabilities: Floats
    statuses: Integers
    changed: Answers | None = None

    @classmethod
    def of(cls, judge: Judge, values: Floats, changed: Changed | None = None) -> Self:
        probabilities, statuses = judge.decide(values)
        after_change = cls.of(judge, changed.values) if changed else None
        return cls(probabilities[None], statuses[None], after_change)

    @property
    def predicted(self) -> Integers:
        return np.asarray(self.probabilities.argmax(axis=2))


def held_out_answers(
    problem: Problem,
    design: Design,
    *,
    progress: bool = False,
    thin: Callable[[Integers], Integers] | None = None,
) -> Answers:
    """Answer for each scored row from a fit without its fold. `thin` picks among training rows."""
    labels, scored = problem.labels, design.scored
    changed = problem.changed and problem.changed.of_rows(scored)
    # A changed photo is scored in its source's fold, as one more photo after the others.
    folds = design.folds
    if changed:
        folds = np.hstack([folds, folds[:, changed.sources]])
    probabilities, statuses = (
        np.zeros((*folds.shape, labels.max() + 1)),
        np.full(folds.shape, UNSURE),
    )
    rounds = [(repeat, fold) for repeat, dealt in enumerate(folds) for fold in np.unique(dealt)]
    for repeat, fold in tracked(rounds, "Scoring", len(rounds), show=progress):
        asked = folds[repeat] == fold
        test = asked[: len(scored)]
        rows = design.fitted[~np.isin(problem.groups[design.fitted], problem.groups[scored[test]])]
        rows = rows if thin is None else thin(rows)
        # When groups span classes, a fold can hold all of a class. It is then never predicted.
        known = np.unique(labels[rows])
        shares: Floats = np.ones((1, 1))
        if len(known) > 1:
            values = problem.values[scored[test]]
            if changed:
                values = np.concatenate([values, changed.values[asked[len(scored) :]]])
            shares, statuses[repeat, asked] = problem.fit(rows).judge.decide(values)
        probabilities[repeat][np.ix_(asked, known)] = shares
    count = len(scored)
    after_change = Answers(probabilities[:, count:], statuses[:, count:]) if changed else None
    return Answers(probabilities[:, :count], statuses[:, :count], after_change)
