"""Shadaksharappa, Chakrasali and Ningappa (2025), IJECE 15(3):3202-3211."""

from dataclasses import dataclass, replace

from handlens.evaluation.comparison import compare_recipes
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.grain.cnn_study import Run, study_cnns
from handlens.grain.recipes import SHADAKSHARAPPA
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.report.reproduction import Reproduced, Reproduction
from handlens.support.errors import UsageError
from handlens.support.public import public
from handlens.support.typed import PathLike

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


@dataclass(frozen=True, eq=False)
class GrainReproduction(Reproduction[Reproduced]):
    """Also has a `Run` for each size of the `cnn`, if they were trained."""

    cnn: list[Run]


@public
def reproduce_grain(
    data: PathLike,
    *,
    pretrained: bool = True,
    groups: str | None = None,
    cnn: bool = False,
    epochs: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> GrainReproduction:
    """Score the methods of Shadaksharappa et al. (2025) and two presets on the same folds.

    Parameters
    ----------
    cnn : bool
        Also train the paper's three networks, which is slow and needs the `cnn` extra.

    Returns
    -------
    Reproduction
        Its methods are named like "rgb knn" and "gamma 0.8". `cnn` has the networks' figures.

    Examples
    --------
    >>> method = handlens.reproduce_grain("leaves", pretrained=False).methods[2]
    >>> method.name, method.published_accuracy
    ('glcm svm-linear', 0.5633)
    """
    presets = {name: preset_recipe(name, pretrained=pretrained) for name in ("general", "grain")}
    plan, reading = Plan(repeats=repeats, seed=seed), Reading(jobs, cache, progress)
    if epochs is not None and not cnn:
        raise UsageError("--epochs is for the CNNs: add --cnn")
    runs = study_cnns(data, groups, epochs, seed, reading) if cnn else []
    comparison = compare_recipes(
        data, presets | table_recipes() | gamma_recipes(), groups, plan, reading
    )
    published = {
        f"{features} {classifier}": accuracy
        for features, accuracies in PUBLISHED.items()
        for classifier, accuracy in zip(CLASSIFIERS, accuracies, strict=True)
    }
    methods = [
        Reproduced(entry.method, entry.score, published.get(entry.method))
        for entry in comparison.entries
    ]
    figures = {name: figure for run in runs for name, figure in run.figures().items()}
    return GrainReproduction(methods, comparison.skipped, figures, runs)
