"""A recipe, fitted to a feature table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.extraction.extract import FeatureTable
from handlens.extraction.steps import Columns
from handlens.learning.classical_fit import fit_classical
from handlens.learning.cnn_fit import fit_cnn
from handlens.learning.judge import Head, Judge, least_confidence
from handlens.learning.linear_fit import fit_linear
from handlens.learning.novelty import Novelty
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
    "",
)
_USUAL_RANGE = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Fitted:
    """`left_out` has each training row's probabilities from a fit without its group."""

    judge: Judge
    left_out: Floats


def fit_recipe(
    recipe: Recipe, columns: Columns, values: Floats, labels: Integers, groups: Integers
) -> Fitted:
    """Make every choice, thresholds included, from these rows alone."""
    head: Head
    if recipe.head == "linear":
        head, left_out = fit_linear(
            values,
            labels,
            groups,
            families=recipe.family_of(columns),
            weights=[recipe.weights[family] for family in recipe.families],
            rooted=recipe.measured(columns),
        )
    elif recipe.head == "cnn":
        filters, epochs = (recipe.choices[name][0] for name in ("filters", "epochs"))
        head, left_out = fit_cnn(values, labels, groups, filters=filters, epochs=epochs)
    else:
        head, left_out = fit_classical(recipe.head, recipe.choices, values, labels, groups)
    novelty = fit_novelty(recipe, columns, values, groups)
    return Fitted(Judge(head, novelty, least_confidence(left_out, labels)), left_out)


def fit_novelty(recipe: Recipe, columns: Columns, values: Floats, groups: Integers) -> Novelty:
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
    )


def fit_model(
    recipe: Recipe,
    classes: Sequence[str],
    table: FeatureTable,
    labels: Integers,
    grouping: Grouping,
    rows: Integers,
) -> tuple[Model, Floats]:
    """Return a model, as yet without a score, of these `rows`; and their left-out probabilities."""
    values = table.values if len(rows) == len(labels) else table.values[rows]
    fitted = fit_recipe(recipe, table.columns, values, labels[rows], grouping.groups[rows])
    seen = Seen.of(
        [table.digests[row] for row in rows], table.sketches[rows], grouping.copies[rows]
    )
    measured = values[:, recipe.measured(table.columns)]
    ranges = [
        np.quantile(measured[labels[rows] == k], _USUAL_RANGE, axis=0) for k in range(len(classes))
    ]
    model = Model(list(classes), None, recipe, fitted.judge, seen, np.array(ranges, np.float32))
    return model, fitted.left_out
