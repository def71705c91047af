"""The sentences of a report that depend on its figures."""

from collections.abc import Sequence

import numpy as np

import handlens
from handlens.catalog import DESCRIPTORS
from handlens.evaluation.outcome import Outcome
from handlens.model.recipe import Recipe
from handlens.model.score import CurvePoint
from handlens.support.words import counted, percent


def more_photos(curve: Sequence[CurvePoint]) -> str:
    """Answer "would more photos help?" from the last step of the learning curve."""
    if not curve:
        return (
            "Train with --report, or in Python with learning_curve=True, to measure this. The "
            "model then keeps the curve."
        )
    if len(curve) < 2:
        return "Yes. There are too few photos even to draw a learning curve."
    before, now = curve[-2:]
    change = (
        f"Going from {before.photos:,} to {now.photos:,} training photos took the accuracy from "
        f"{percent(before.accuracy)} to {percent(now.accuracy)}."
    )
    gain = now.accuracy - before.accuracy
    if now.accuracy >= 0.99:
        return f"Hardly: there is little left to gain. {change}"
    if gain >= 0.01:
        return f"Probably yes. {change} Each further doubling usually gains somewhat less."
    return (
        f"Probably not much. {change} Check the labels, and whether the photos show the difference."
    )


def method_paragraph(outcome: Outcome) -> str:
    score, recipe = outcome.score, outcome.model.recipe
    parts = list(
        dict.fromkeys(
            DESCRIPTORS[step.descriptor].description
            for step in recipe.steps
            if recipe.weights[step.family]
        )
    )
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    named = any(sample.group for sample in outcome.data.samples)
    kept = "Duplicates, edited copies and repeated shots" + (
        " and images of the same group" if named else ""
    )
    if np.ptp(outcome.folds):
        design = (
            f"Performance was estimated by stratified {score.method}, with all fitting and tuning "
            f"repeated inside each fold. {kept} were kept in the same fold."
        )
    else:
        design = f"Performance was measured on {score.method}."
        if outcome.independent and outcome.seen:
            design += (
                f" We excluded {counted(len(outcome.seen), 'image')} related to training images."
            )
    area = "" if score.roc_auc is None else f", macro ROC-AUC {score.roc_auc:.3f}"
    return (
        f"Images were classified into {len(score.classes)} classes with handlens "
        f"{handlens.__version__} (recipe '{recipe.name}'). {_preparation(recipe)} and "
        f"described by {listed}. {outcome.model.judge.head.description} {design} "
        f"On {counted(score.n, 'image')} in "
        f"{counted(score.groups, 'independent group')}, accuracy was {percent(score.accuracy)} "
        f"(95% interval {percent(score.interval[0])} to {percent(score.interval[1])}; Wilson's "
        "method with a design effect for groups), balanced accuracy "
        f"{percent(score.balanced_accuracy)}, Cohen's kappa {score.kappa:.3f}{area}."
    )


def _preparation(recipe: Recipe) -> str:
    for subject in recipe.subjects.values():
        if subject.preparation:
            return subject.preparation
    side = recipe.view.side
    return {
        "within": f"Each image was shrunk to at most {side} pixels",
        "full": "Each image was kept at full resolution",
        "square": f"Each whole image was resized to {side} x {side} pixels",
    }[recipe.view.fit]
