"""Whether a data set can be learnt from and scored, found out as early as possible."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from handlens.catalog import SUBJECTS
from handlens.evaluation.labelled import (
    Labelled,
    check_classes,
    check_groups,
    division_of,
    held_out_split,
    measure_dataset,
    untestable,
)
from handlens.evaluation.validation import Design, Plan
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.model.recipe import Recipe
from handlens.photos.dataset import Dataset, read_dataset
from handlens.splits.groups import with_named_groups
from handlens.support.errors import UnknownNameError, UsageError
from handlens.support.typed import Floats, PathLike
from handlens.support.words import counted, quoted

_FEWEST_CHECKS = 6


def read_for_training(
    data: PathLike | Dataset,
    steps: Sequence[Step],
    groups: str | None,
    reading: Reading,
    px_per_mm: float | None = None,
) -> Labelled:
    """Measure DATA, refusing it as early as possible if it cannot be trained on."""
    return measured(checked(read_dataset(data), steps, groups, px_per_mm), steps, reading)


def checked(
    dataset: Dataset, steps: Sequence[Step], groups: str | None, px_per_mm: float | None
) -> Dataset:
    """Return the dataset with its groups and scale, if its classes have enough photos."""
    if px_per_mm is not None and not any(SUBJECTS[step.subject].to_scale for step in steps):
        raise UsageError("this recipe measures no lengths in mm: leave out --px-per-mm")
    dataset = with_named_groups(dataset.at_scale(px_per_mm), groups)
    held_out = held_out_split(dataset.samples)
    given = [sample for sample in dataset.samples if sample.split != held_out]
    one_is_enough = dataset.unfinished or division_of(steps) is not None
    check_classes(dataset.classes, given, one_is_enough=one_is_enough)
    return dataset


def measured(
    dataset: Dataset,
    steps: Sequence[Step],
    reading: Reading,
    known: Mapping[bytes, Floats] | None = None,
) -> Labelled:
    labelled, held_out = (
        measure_dataset(dataset, steps, reading, known=known),
        held_out_split(dataset.samples),
    )
    check_classes(
        dataset.classes,
        [sample for sample in labelled.samples if sample.split != held_out],
        [item for item in labelled.skipped if item not in dataset.skipped],
        one_is_enough=dataset.unfinished,
    )
    return labelled


def check_catch(recipe: Recipe, classes: Sequence[str]) -> None:
    if unknown := set(recipe.catch) - set(classes):
        raise UnknownNameError("class", min(unknown), classes)
    if recipe.catch and set(recipe.catch) == set(classes):
        raise UsageError("if every class is to be caught, no photo can pass: leave one out")


def check_scorable(data: Labelled) -> None:
    if data.checks is None:
        check_groups(data, np.flatnonzero(~data.for_test))


def why_unscored(data: Labelled) -> str | None:
    """Say why these photos can be learnt from but not scored, if that is so."""
    rows = np.flatnonzero(~data.for_test)
    if data.checks is not None:
        if (
            count := len(np.unique(data.grouping.groups[data.among(data.checks)]))
        ) >= _FEWEST_CHECKS:
            return None
        return (
            f"suggested photos are no fair test, except for the check photos among them, and "
            f"{count} of those are too few: label more suggestions"
        )
    if not (lone := untestable(data, rows)):
        return None
    if data.unfinished and not data.division:
        return f"there is only one independent photo of {quoted(lone)} so far: label more"
    if data.division:
        return data.division.one_photo.format(quoted(lone))
    numbers = [data.classes.index(name) for name in lone]
    pictures, specimens = (
        data.group_counts(kind, rows)[numbers]
        for kind in (data.grouping.duplicates, data.grouping.specimens)
    )
    if (pictures == 1).any() or (specimens > 1).any():
        return None  # `check_groups` refuses these
    return (
        f"all photos of {quoted(lone)} are shots or edited copies of one specimen, so a score "
        "would flatter: add photos of others, and train again. If they do show different "
        'specimens, say so with --groups ".+"'
    )


def design_for(data: Labelled, plan: Plan) -> Design:
    """Honour a given test split, or else deal folds."""
    held_out, for_test = held_out_split(data.samples), data.for_test
    check_scorable(data)
    is_check = None if data.checks is None else data.among(data.checks)
    design = Design.of(plan, data.labels, data.grouping.groups, for_test, held_out, is_check)
    return replace(design, fitted=design.fitted[~data.among(data.guesses)[design.fitted]])


def warn_of_leaks(data: Labelled, design: Design) -> None:
    if len(design.leaked):
        logging.getLogger("handlens").warning(
            "Left out of the score: %s in the %s split with a copy, or the same group, among the "
            "training photos, such as %s.",
            counted(len(design.leaked), "photo"),
            held_out_split(data.samples),
            data.paths(design.leaked)[0],
        )
