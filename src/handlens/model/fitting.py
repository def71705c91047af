"""A recipe, fitted to a feature table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.descriptors.face import LEVELS
from handlens.extraction.extract import FeatureTable
from handlens.extraction.steps import Columns
from handlens.learning.classical_fit import fit_classical
from handlens.learning.cnn_fit import fit_cnn
from handlens.learning.faces_fit import crops_of, fit_faces
from handlens.learning.judge import Head, Judge, least_confidence
from handlens.learning.linear_fit import fit_linear
from handlens.learning.novelty import Novelty
from handlens.learning.rows import Rows
from handlens.learning.rules import view_numbers
from handlens.learning.steadying import Changed
from handlens.model.copies import Copies
from handlens.model.model import Model
from handlens.model.recipe import Recipe
from handlens.splits.groups import Grouping
from handlens.splits.seen import Seen
from handlens.support.typed import Floats, Integers

#: The columns by which photos count as alike: those of the first pattern that has any. Kernels all
#: look alike to the embedding, so size and colour tell a strange one. Without the embedding, coarse
#: texture and colour serve: fine texture changes when a photo is saved again.
_LIKENESS = (
    r"outline_|kernel_lab_(.*_mean|lightness_std)",
    r"dinov2_(class|block12_mean)",
    r"frame_(distance[38]|gabor|(rgb|lab)_.*_(mean|std))",
    "gabor_scale._angle._(mean|std)",
    "",
)
_USUAL_RANGE = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Fitted:
    """`left_out` has each training row's probabilities from a fit without its group."""

    judge: Judge
    left_out: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """A recipe with all that it could learn from: a row for each photo, and their `copies`.

    A linear head learns to ignore what sets the `changed` photos apart from their sources.
    """

    recipe: Recipe
    columns: Columns
    classes: Sequence[str]
    values: Floats
    labels: Integers
    groups: Integers
    copies: Copies | None = None
    changed: Changed | None = None

    def fit(self, rows: Integers, *, to_keep: bool = False) -> Fitted:
        """Make every choice, thresholds included, from these rows alone, for their classes.

        Unless it is `to_keep`, the fit need only answer for this problem's own photos.
        """
        known = np.unique(self.labels[rows])
        values = self.values if len(rows) == len(self.values) else Rows(self.values, rows)
        labels, groups = self.labels[rows], self.groups[rows]
        if (copies := self.copies) is not None:
            own = np.isin(copies.sources, rows) & np.isin(copies.labels, known)
            values = np.concatenate([values[:], copies.values[own]])
            labels = np.concatenate([labels, copies.labels[own]])
            groups = np.concatenate([groups, self.groups[copies.sources[own]]])
        labels = np.searchsorted(known, labels)
        changed = self.changed and self.changed.of_rows(rows)
        head, left_out = self._head(
            values, labels, groups, [self.classes[k] for k in known], changed, to_keep
        )
        novelty = fit_novelty(self.recipe, self.columns, values, groups, changed)
        return Fitted(
            Judge(head, novelty, least_confidence(left_out, labels)), left_out[: len(rows)]
        )

    def _head(
        self,
        values: Floats | Rows,
        labels: Integers,
        groups: Integers,
        classes: Sequence[str],
        changed: Changed | None,
        to_keep: bool,
    ) -> tuple[Head, Floats]:
        recipe, choices = self.recipe, self.recipe.choices
        if recipe.head == "linear":
            return fit_linear(
                values,
                labels,
                groups,
                families=recipe.family_of(self.columns),
                weights=[recipe.weights[family] for family in recipe.families],
                rooted=recipe.measured(self.columns),
                changed=changed,
            )
        values = values[:]
        if recipe.head == "cnn":
            return fit_cnn(
                values, labels, groups, filters=choices["filters"][0], epochs=choices["epochs"][0]
            )
        if recipe.head == "faces":
            asked = [self.values, *([self.changed.values] if self.changed else [])]
            used = {int(level) for table in asked for level in table[:, 0]}
            levels = range(len(LEVELS)) if to_keep else used
            return fit_faces(crops_of(values), labels, groups, levels)
        if recipe.head == "rules":
            choices = {"views": [view_numbers(classes)]}
        return fit_classical(recipe.head, choices, values, labels, groups)


def fit_novelty(
    recipe: Recipe,
    columns: Columns,
    values: Floats | Rows,
    groups: Integers,
    changed: Changed | None = None,
) -> Novelty:
    matches = (
        np.flatnonzero([bool(pattern.match(name)) for name in columns.names])
        for pattern in map(re.compile, _LIKENESS)
    )
    chosen = next(match for match in matches if len(match))
    return Novelty.fit(
        values,
        groups,
        chosen,
        measured=bool(recipe.measured(columns)[chosen].any()),
        rule=recipe.reach,
        changed=changed,
    )


def fit_model(
    problem: Problem, table: FeatureTable, grouping: Grouping, rows: Integers
) -> tuple[Model, Floats]:
    """Return a model, as yet without a score, of these `rows`; and their left-out probabilities."""
    recipe, classes, labels, fitted = (
        problem.recipe,
        problem.classes,
        problem.labels,
        problem.fit(rows, to_keep=True),
    )
    seen = Seen.of(
        [table.digests[row] for row in rows], table.sketches[rows], grouping.specimens[rows]
    )
    measured = problem.values[:, recipe.measured(problem.columns)][rows]
    ranges = [
        np.quantile(measured[labels[rows] == k], _USUAL_RANGE, axis=0) for k in range(len(classes))
    ]
    model = Model(list(classes), None, recipe, fitted.judge, seen, np.array(ranges, np.float32))
    return model, fitted.left_out
