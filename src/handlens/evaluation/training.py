"""Training, which always measures its own score."""

import logging
from dataclasses import dataclass
from functools import partial

import numpy as np

from handlens.evaluation.labelled import (
    Labelled,
    check_classes,
    check_groups,
    held_out_split,
    measure_dataset,
)
from handlens.evaluation.metrics import score_of
from handlens.evaluation.validation import Plan, cross_validate
from handlens.extraction.workers import Reading
from handlens.model.fitting import fit_head
from handlens.model.model import Model
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.photos.dataset import read_dataset
from handlens.splits.groups import with_named_groups
from handlens.splits.seen import Seen
from handlens.support.errors import counted
from handlens.support.typed import Floats, Integers, PathLike


@dataclass(frozen=True, eq=False)
class Training:
    """A model with the evidence for its score.

    The model learnt from the rows `fitted` of `data`. The rows `scored` got `probabilities`, of
    shape (repeats, scored, classes), in `folds`. The rows `leaked` were given as test photos, but
    share a group with training photos.
    """

    model: Model
    score: Score
    data: Labelled
    fitted: Integers
    scored: Integers
    leaked: Integers
    folds: Integers
    probabilities: Floats


def train(
    data: PathLike,
    *,
    preset: str = "general",
    pretrained: bool = True,
    groups: str | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Model:
    """Train a classifier. Its accuracy on photos that it had not seen is `model.score`.

    Parameters
    ----------
    data : path
        A folder of class folders, a zip of one, or a table with path and label columns.
    pretrained : bool
        False uses the measured descriptors alone, and needs no download.
    groups : regular expression, optional
        Its match in a file name is the person, plant or parent photo.
    folds, repeats, seed : int
        The cross-validation. They change the score, never the model.
    """
    recipe = preset_recipe(preset, pretrained=pretrained)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, cache, progress)
    return run_training(
        read_for_training(data, recipe, groups, reading), recipe, plan, reading
    ).model


def read_for_training(
    data: PathLike, recipe: Recipe, groups: str | None, reading: Reading
) -> Labelled:
    """Measure DATA, refusing it as early as possible if it cannot be trained on."""
    dataset = with_named_groups(read_dataset(data), groups)
    held_out = held_out_split(dataset.samples)
    check_classes(
        dataset.classes, [sample for sample in dataset.samples if sample.split != held_out]
    )
    labelled = measure_dataset(dataset, recipe.steps, reading)
    readable = [sample for sample in labelled.samples if sample.split != held_out]
    check_classes(dataset.classes, readable, labelled.table.skipped)
    return labelled


def run_training(data: Labelled, recipe: Recipe, plan: Plan, reading: Reading) -> Training:
    held_out = held_out_split(data.samples)
    for_test = np.array([sample.split == held_out for sample in data.samples])
    table, labels, groups = data.table, data.labels, data.grouping.groups
    fitted = np.flatnonzero(~for_test)
    check_groups(data, fitted)
    related = np.isin(groups, groups[fitted])
    scored, leaked = np.flatnonzero(~related), np.flatnonzero(for_test & related)
    if len(leaked):
        logging.getLogger("handlens").warning(
            "Left out of the score: %s in the %s split with a copy, or the same group, among the "
            "training photos, such as %s.",
            counted(len(leaked), "photo"),
            held_out,
            data.paths(leaked)[0],
        )
    fit = partial(fit_head, recipe, table.columns)
    rows = table.values[fitted] if held_out else table.values, labels[fitted], groups[fitted]
    head = fit(*rows)
    if len(scored):
        method = f"the given {held_out} split"
        folds = np.zeros((1, len(scored)), int)
        probabilities = head.probabilities(table.values[scored])[None]
    else:
        scored, folds = fitted, plan.deal(*rows[1:])
        method = plan.describe(folds)
        probabilities = cross_validate(fit, *rows, folds, progress=reading.progress)
    score = score_of(
        data.classes, labels[scored], probabilities.argmax(axis=2), groups[scored], method
    )
    digests = [table.digests[row] for row in fitted]
    seen = Seen.of(digests, table.sketches[fitted], data.grouping.copies[fitted])
    model = Model(data.classes, score, recipe, head, seen, data.skipped)
    return Training(model, score, data, fitted, scored, leaked, folds, probabilities)
