"""Training, which always measures its own score."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handlens.evaluation.audit import audit_of
from handlens.evaluation.labelled import (
    Labelled,
    check_classes,
    check_groups,
    held_out_split,
    measure_dataset,
    untestable,
)
from handlens.evaluation.learning_curve import learning_curve
from handlens.evaluation.metrics import score_of
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.validation import Answers, Design, Plan, held_out_answers
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.model.fitting import fit_model
from handlens.model.model import Model
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.photos.dataset import Dataset, read_dataset
from handlens.splits.groups import with_named_groups
from handlens.support.errors import UsageError
from handlens.support.typed import Mask, PathLike
from handlens.support.words import counted, quoted


def train(
    data: PathLike,
    *,
    preset: str = "general",
    method: str | None = None,
    pretrained: bool = True,
    groups: str | None = None,
    px_per_mm: float | None = None,
    epochs: int | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Model:
    """Train a classifier. Its accuracy on photos that it had not seen is `model.score`.

    Parameters
    ----------
    data : path
        A folder of class folders, a zip of one, or a table with path and label columns.
    method : str, optional
        A method to use in place of the preset.
    pretrained : bool
        False uses the measured descriptors alone, and needs no download.
    groups : regular expression, optional
        Its match in a file name is the person, plant or parent photo.
    px_per_mm : float, optional
        The photos' scale. The grain preset then learns sizes in mm, not in pixels.
    epochs : int, optional
        How long a CNN method trains.
    folds, repeats, seed : int
        The cross-validation. They change the score, never the model.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then measure the photos.
    """
    recipe = preset_recipe(preset, pretrained=pretrained, method=method, epochs=epochs)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, cache, progress, scheduler)
    labelled = read_for_training(data, recipe.steps, groups, reading, px_per_mm)
    if withheld := why_unscored(labelled):
        logging.getLogger("handlens").warning("No score: %s.", withheld)
        return fit_unscored(labelled, recipe)
    return run_training(labelled, recipe, plan, reading).model


def read_for_training(
    data: PathLike | Dataset,
    steps: Sequence[Step],
    groups: str | None,
    reading: Reading,
    px_per_mm: float | None = None,
) -> Labelled:
    """Measure DATA, refusing it as early as possible if it cannot be trained on."""
    if px_per_mm is not None and not any(step.lengths for step in steps):
        raise UsageError("only the grain preset uses a scale: leave out --px-per-mm")
    dataset = with_named_groups(read_dataset(data).at_scale(px_per_mm), groups)
    held_out = held_out_split(dataset.samples)
    given = [sample for sample in dataset.samples if sample.split != held_out]
    check_classes(
        dataset.classes, given, may_be_trays=any(step.subject == "kernel" for step in steps)
    )
    labelled = measure_dataset(dataset, steps, reading)
    readable = [sample for sample in labelled.samples if sample.split != held_out]
    check_classes(
        dataset.classes, readable, [own for own in labelled.skipped if own not in dataset.skipped]
    )
    return labelled


def why_unscored(data: Labelled) -> str | None:
    """Say why grains from these trays can be learnt from, but not scored."""
    lone = untestable(data, np.flatnonzero(~_for_test(data))) if data.from_trays else []
    if not lone:
        return None
    return (
        f"there is one tray photo of {quoted(lone)}, and grains of one photo share its light, so a "
        "score would flatter: add a second photo of each variety, and train again"
    )


def fit_unscored(data: Labelled, recipe: Recipe) -> Model:
    """Fit to all the grains, tuning on single ones for want of whole photos to leave out."""
    problem = replace(data.problem(recipe, Reading()), groups=data.grouping.copies)
    model, _ = fit_model(problem, data.table, data.grouping, np.flatnonzero(~_for_test(data)))
    return replace(model, skipped=data.skipped)


def _for_test(data: Labelled) -> Mask:
    held_out = held_out_split(data.samples)
    return np.array([sample.split == held_out for sample in data.samples])


def design_for(data: Labelled, plan: Plan) -> Design:
    """Honour a given test split, or else deal folds."""
    held_out, for_test = held_out_split(data.samples), _for_test(data)
    check_groups(data, np.flatnonzero(~for_test))
    design = Design.of(plan, data.labels, data.grouping.groups, for_test, held_out)
    if len(design.leaked):
        logging.getLogger("handlens").warning(
            "Left out of the score: %s in the %s split with a copy, or the same group, among the "
            "training photos, such as %s.",
            counted(len(design.leaked), "photo"),
            held_out,
            data.paths(design.leaked)[0],
        )
    return design


def run_training(
    data: Labelled, recipe: Recipe, plan: Plan, reading: Reading, *, with_curve: bool = False
) -> Outcome:
    design, table, groups = design_for(data, plan), data.table, data.grouping.groups
    problem = data.problem(recipe, reading)
    model, left_out = fit_model(problem, table, data.grouping, design.fitted)
    if design.given:
        answers = Answers.of(model.judge, table.values[design.scored])
    else:
        answers = held_out_answers(problem, design, progress=reading.progress)
    scored = design.scored
    score = score_of(data.classes, data.labels[scored], answers, groups[scored], design.method)
    curve = learning_curve(problem, design, answers) if with_curve else []
    model = replace(model, score=score, curve=curve, skipped=data.skipped)
    beliefs = np.full((len(groups), len(data.classes)), np.nan)
    beliefs[design.fitted], beliefs[scored] = left_out, answers.probabilities.mean(axis=0)
    audit = audit_of(data, beliefs, model.judge.novelty)
    return Outcome(
        score, data.paths(design.leaked), True, model, audit, data, scored, design.folds, answers
    )
