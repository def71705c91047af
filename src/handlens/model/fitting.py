"""A recipe's head, fitted to a feature table."""

import numpy as np

from handlens.extraction.steps import Columns
from handlens.learning.linear import LinearHead
from handlens.learning.linear_fit import fit_linear
from handlens.model.recipe import PRETRAINED_FAMILY, Recipe
from handlens.support.typed import Floats, Integers


def fit_head(
    recipe: Recipe, columns: Columns, values: Floats, labels: Integers, groups: Integers
) -> LinearHead:
    families = np.array([recipe.families.index(step.family) for step in recipe.steps])
    measured = np.array([step.family != PRETRAINED_FAMILY for step in recipe.steps])
    return fit_linear(
        values,
        labels,
        groups,
        families=families[columns.steps],
        weights=[recipe.weights[family] for family in recipe.families],
        rooted=measured[columns.steps],
    )
