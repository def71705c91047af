"""Azim, Islam, Rahman and Jahan (2021), TELKOMNIKA 19(2):463-470."""

from dataclasses import dataclass

from handlens.evaluation.comparison import compare
from handlens.report.reproduction import Reproduced, Reproduction
from handlens.support.public import public
from handlens.support.typed import PathLike

#: Each method's published accuracy and weighted F1 on the UCI photos, with 20% held out.
PUBLISHED = {"azim-xgboost": (0.8658, 0.87), "azim-svm": (0.8167, 0.82)}


@dataclass(frozen=True)
class LeafMethod(Reproduced):
    """Also has the paper's F1 and ours, both weighted by the sizes of the classes."""

    published_f1: float | None
    weighted_f1: float


@public
def reproduce_leaf(
    data: PathLike,
    *,
    pretrained: bool = True,
    groups: str | None = None,
    repeats: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Reproduction[LeafMethod]:
    """Score the methods of Azim et al. (2021) and the leaf preset on the same folds.

    Returns
    -------
    Reproduction

    Examples
    --------
    >>> result = handlens.reproduce_leaf("leaves", pretrained=False, repeats=1)
    >>> [(method.name, method.published_accuracy) for method in result.methods]
    [('azim-xgboost', 0.8658), ('azim-svm', 0.8167), ('leaf', None)]
    """
    comparison = compare(
        data,
        [*PUBLISHED, "leaf"],
        pretrained=pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=cache,
        progress=progress,
    )
    methods = []
    for entry in comparison.entries:
        score, (accuracy, f1) = entry.score, PUBLISHED.get(entry.method, (None, None))
        weighted = sum(figures.f1 * figures.n for figures in score.per_class.values()) / score.n
        methods.append(LeafMethod(entry.method, score, accuracy, f1, weighted))
    return Reproduction(methods, comparison.skipped, {})
