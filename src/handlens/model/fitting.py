"""A recipe, fitted to a feature table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from handlens.catalog import HEADS
from handlens.extraction.extract import FeatureTable
from handlens.extraction.steps import Columns
from handlens.learning.catching import Catcher
from handlens.learning.head import TrainingSet
from handlens.learning.judge import Judge, least_confidence
from handlens.learning.novelty import MOST_REFERENCES, Novelty
from handlens.learning.rows import Rows
from handlens.learning.steadying import Changed
from handlens.model.augmentation import Augmented
from handlens.model.model import Model
from handlens.model.recipe import Recipe, families_of, likeness_of, measurements_of
from handlens.splits.groups import Grouping
from handlens.splits.seen import Seen
from handlens.support.typed import Floats, Integers, Mask

_USUAL_RANGE = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Fitted:
    """`left_out` has each training row's probabilities from a fit without its group.

    `labels` has each row's index into those.
    """

    judge: Judge
    left_out: Floats
    labels: Integers

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.left_out.argmax(axis=1) == self.labels))

    @property
    def loss(self) -> float:
        """The mean log loss of the left-out probabilities."""
        shares = self.left_out[np.arange(len(self.labels)), self.labels]
        return float(-np.log(shares + 1e-12).mean())


@dataclass(frozen=True, eq=False)
class Problem:
    """A recipe with all that it could learn from: a row for each photo, and `augmented` ones.

    A linear head learns to ignore what sets the `changed` photos apart from their sources.
    """

    recipe: Recipe
    columns: Columns
    classes: Sequence[str]
    values: Floats
    labels: Integers
    groups: Integers
    augmented: Augmented | None = None
    changed: Changed | None = None
    most_references: int = MOST_REFERENCES

    def of_steps(self, recipe: Recipe) -> Self:
        """Return the problem of a recipe that has only some of these steps."""
        kept, columns = self.columns.of_steps([*map(self.recipe.steps.index, recipe.steps)])
        changed = self.changed and replace(self.changed, values=self.changed.values[:, kept])
        values = self.values[:, kept]
        return replace(self, recipe=recipe, columns=columns, values=values, changed=changed)

    def fit(self, rows: Integers, *, to_keep: bool = False) -> Fitted:
        """Make every choice, thresholds included, from these rows alone, for their classes.

        Unless it is `to_keep`, the fit need only answer for this problem's own photos.
        """
        weights = [self.recipe.weights[family] for family in self.recipe.families]
        return self.fit_weighted(rows, families_of(self.recipe, self.columns), weights, to_keep)

    def fit_weighted(
        self,
        rows: Integers,
        families: Integers,
        weights: Sequence[float],
        to_keep: bool,
        stepped: Mask | None = None,
    ) -> Fitted:
        """As `fit`, where `families` has each column's index into `weights`.

        `stepped` is as in `TrainingSet`.
        """
        known = np.unique(self.labels[rows])
        values = self.values if len(rows) == len(self.values) else Rows(self.values, rows)
        labels, groups = self.labels[rows], self.groups[rows]
        if (augmented := self.augmented) is not None:
            extra = np.isin(augmented.sources, rows) & np.isin(augmented.labels, known)
            values = np.concatenate([values[:], augmented.values[extra]])
            labels = np.concatenate([labels, augmented.labels[extra]])
            groups = np.concatenate([groups, self.groups[augmented.sources[extra]]])
        recipe, asked = self.recipe, [self.values, *([self.changed.values] if self.changed else [])]
        training = TrainingSet(
            values,
            np.searchsorted(known, labels),
            groups,
            classes=[self.classes[label] for label in known],
            choices=recipe.choices,
            weights=weights,
            families=families,
            measured=measurements_of(recipe, self.columns),
            changed=self.changed and self.changed.of_rows(rows),
            asked=None if to_keep else asked,
            stepped=stepped,
        )
        head, left_out = HEADS[recipe.head].fit(training)
        novelty = self.fit_novelty(values, groups, training.changed)
        cut, left_out = least_confidence(left_out, training.labels), left_out[: len(rows)]
        catcher, wanted = None, np.isin(training.classes, recipe.catch)
        if wanted.any():
            photos = training.labels[: len(rows)], groups[: len(rows)]
            catcher = Catcher.fit(left_out, *photos, wanted, recipe.recall)
        return Fitted(Judge(head, novelty, cut, catcher), left_out, training.labels[: len(rows)])

    def fit_novelty(
        self, values: Floats | Rows, groups: Integers, changed: Changed | None = None
    ) -> Novelty:
        """Learn from these rows what is familiar."""
        measured = bool(measurements_of(self.recipe, self.columns)[self._likeness].any())
        return Novelty.fit(
            values,
            groups,
            self._likeness,
            measured=measured,
            rule=self.recipe.reach,
            changed=changed,
            most_references=self.most_references,
            # The network's early blocks notice JPEG and light much more than its last does.
            covering=any("depth" in step.options for step in self.recipe.steps),
        )

    @cached_property
    def _likeness(self) -> Integers:
        return likeness_of(self.recipe, self.columns)


def fit_model(
    problem: Problem, table: FeatureTable, grouping: Grouping, rows: Integers
) -> tuple[Model, Fitted]:
    """Return a model, as yet without a score, of these `rows`; and its fit."""
    recipe, classes, labels, fitted = (
        problem.recipe,
        problem.classes,
        problem.labels,
        problem.fit(rows, to_keep=True),
    )
    seen = Seen.of(
        [table.digests[row] for row in rows], table.sketches[rows], grouping.specimens[rows]
    )
    measured = problem.values[:, measurements_of(recipe, problem.columns)][rows]
    ranges = [
        np.quantile(measured[labels[rows] == k], _USUAL_RANGE, axis=0) for k in range(len(classes))
    ]
    model = Model(list(classes), None, recipe, fitted.judge, seen, np.array(ranges, np.float32))
    return model, fitted
