"""From true and predicted classes to a score."""

from collections.abc import Sequence

import numpy as np

from handlens.evaluation.curves import reliability, roc_auc
from handlens.evaluation.interval import accuracy_interval
from handlens.evaluation.validation import Answers
from handlens.learning.catching import examples_needed
from handlens.learning.head import OK, UNFAMILIAR
from handlens.model.recipe import Recipe
from handlens.model.score import Catch, ClassScore, Score, Steadiness
from handlens.support.typed import Array, Integers


def score_of(
    classes: Sequence[str], labels: Integers, answers: Answers, groups: Integers, method: str
) -> Score:
    """Score the answers against `labels`, of shape (photos,).

    Averages over classes take those that have photos.
    """
    count, photos = len(classes), len(labels)
    predicted, accepted = answers.predicted, answers.statuses == OK
    areas = [roc_auc(answers.probabilities[:, :, k], labels == k) for k in range(count)]
    known_areas = [area for area in areas if area is not None]
    cells = np.bincount((labels * count + predicted).ravel(), minlength=count * count)
    confusion: Array = cells.reshape(count, count)
    if len(predicted) > 1:
        confusion = confusion / len(predicted)
    right, true, said = (
        confusion.diagonal(),
        np.bincount(labels, minlength=count),
        confusion.sum(axis=0),
    )
    precision, recall, f1 = _ratio(right, said), _ratio(right, true), _ratio(2 * right, true + said)
    specificity = 1 - _ratio(said - right, photos - true)
    shares = (predicted == labels).mean(axis=0)
    accuracy, by_chance = float(shares.mean()), float(true @ said) / photos**2
    figures = zip(
        *(array.tolist() for array in (true, precision, recall, specificity, f1)),
        areas,
        strict=True,
    )
    return Score(
        accuracy=accuracy,
        interval=accuracy_interval(shares, groups),
        n=photos,
        groups=len(np.unique(groups)),
        classes=list(classes),
        balanced_accuracy=float(recall[true > 0].mean()),
        kappa=(accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0,
        macro_precision=float(precision[true > 0].mean()),
        macro_f1=float(f1[true > 0].mean()),
        roc_auc=float(np.mean(known_areas)) if known_areas else None,
        calibration_error=reliability(answers.probabilities, labels).error,
        ok_share=float(accepted.mean()),
        ok_accuracy=float((predicted == labels)[accepted].mean()) if accepted.any() else None,
        unfamiliar_share=float((answers.statuses == UNFAMILIAR).mean()),
        per_class={
            name: ClassScore(*class_figures)
            for name, class_figures in zip(classes, figures, strict=True)
        },
        confusion=confusion.tolist(),
        method=method,
    )


def steadiness_of(labels: Integers, answers: Answers, sources: Integers) -> Steadiness | None:
    """Compare the answers for changed photos with those for their `sources` among the photos."""
    if (changed := answers.changed) is None:
        return None
    right, accepted = changed.predicted == labels[sources], changed.statuses == OK
    before = (answers.predicted == labels)[:, sources]
    shares = (right, before, accepted, accepted & ~right)
    return Steadiness(len(sources), *(float(share.mean()) for share in shares))


def catch_of(
    recipe: Recipe, classes: Sequence[str], labels: Integers, answers: Answers, groups: Integers
) -> Catch | None:
    """Score the recall that the recipe asks for, if it does and photos of those classes occur."""
    wanted = np.isin(classes, recipe.catch)
    if not (to_catch := wanted[labels]).any():
        return None
    passed = ((answers.statuses == OK) & ~wanted[answers.predicted]).mean(axis=0)
    caught, needed = 1 - passed[to_catch], examples_needed(recipe.recall)
    recall = float(caught.mean())
    return Catch(
        classes=list(recipe.catch),
        asked=recipe.recall,
        n=len(caught),
        missed=float(passed[to_catch].sum()),
        recall=recall,
        interval=accuracy_interval(caught, groups[to_catch]),
        held_share=0.0 if to_catch.all() else float(1 - passed[~to_catch].mean()),
        needed=needed,
        supported=recall >= recipe.recall and len(np.unique(groups[to_catch])) >= needed,
    )


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
