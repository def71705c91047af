"""Shadaksharappa, Chakrasali and Ningappa (2025), IJECE 15(3):3202-3211."""

from dataclasses import replace

from handlens.grain.recipes import SHADAKSHARAPPA
from handlens.model.recipe import Recipe

CLASSIFIERS = ("svm-linear", "svm-poly", "svm-rbf", "knn", "tree", "vote")
#: The published accuracy of each feature set under each of `CLASSIFIERS`, on private photos.
PUBLISHED = {
    "glcm": (0.5633, 0.5885, 0.5890, 0.5681, 0.5765, 0.5968),
    "rgb": (0.5406, 0.7224, 0.6866, 0.4294, 0.4832, 0.5526),
    "hsv": (0.5693, 0.6913, 0.6722, 0.5215, 0.5143, 0.5885),
    "all": (0.6818, 0.7248, 0.6899, 0.5849, 0.6543, 0.6578),
}


def table_recipes() -> dict[str, Recipe]:
    """Return a recipe for each cell of the paper's table, named like "rgb knn"."""
    recipes = {}
    for features in PUBLISHED:
        for classifier in CLASSIFIERS:
            whole = SHADAKSHARAPPA[f"shadaksharappa-{classifier}"]
            unused = [family for family in whole.families if features not in (family, "all")]
            recipes[f"{features} {classifier}"] = whole.without(*unused)
    return recipes


def gamma_recipes() -> dict[str, Recipe]:
    """Return the RBF SVM at each gamma of the paper's sweep, named like "gamma 0.8"."""
    rbf = SHADAKSHARAPPA["shadaksharappa-svm-rbf"]
    return {
        f"gamma {gamma}": replace(rbf, choices={**rbf.choices, "gamma": [gamma]})
        for gamma in (0.05, 0.2, 0.5, 0.8, 1)
    }
