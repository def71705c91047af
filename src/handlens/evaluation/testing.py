"""Scoring a finished model on labelled photos."""

from dataclasses import replace

import numpy as np

from handlens.evaluation.audit import audit_of
from handlens.evaluation.labelled import held_out_split, measure_dataset
from handlens.evaluation.metrics import catch_of, score_of
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.validation import Answers
from handlens.extraction.workers import Reading
from handlens.model.file import as_model
from handlens.model.model import Model
from handlens.photos.dataset import read_dataset
from handlens.photos.source import Skipped
from handlens.splits.groups import with_named_groups
from handlens.support.errors import HandlensError
from handlens.support.public import public
from handlens.support.typed import PathLike
from handlens.support.words import quoted


@public
def evaluate(
    model: Model | PathLike,
    data: PathLike,
    *,
    groups: str | None = None,
    px_per_mm: float | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Outcome:
    """Score a model on labelled photos, or on their test split if they have one.

    Photos that it was trained on, their copies and their groups are left out.

    Returns
    -------
    Outcome
        The `score`, `audit`, `held_out` answers and `mistakes`.

    Examples
    --------
    >>> result = handlens.evaluate("my.lens", "test-photos")
    >>> result.score.n, result.seen
    (18, [])
    """
    model = as_model(model, cache=cache)
    dataset = with_named_groups(read_dataset(data, model.classes).at_scale(px_per_mm), groups)
    held_out = held_out_split(dataset.samples)
    given = [sample for sample in dataset.samples if held_out in (None, sample.split)]
    known = [sample for sample in given if sample.label in model.classes]
    if not known:
        raise HandlensError(
            f"the model knows the classes {quoted(model.classes)}, but {data} has "
            f"{quoted(dataset.classes)}: name them alike"
        )
    skipped = dataset.skipped + [
        Skipped(sample.photo.path, f"the model has no class '{sample.label}'")
        for sample in given
        if sample.label not in model.classes
    ]
    dataset = replace(dataset, samples=known, classes=model.classes, skipped=skipped)
    labelled = measure_dataset(
        dataset, model.recipe.steps, Reading(jobs, cache, progress), in_mm=model.recipe.in_mm
    )
    table, numbers = labelled.table, labelled.grouping.groups
    names = [sample.group for sample in labelled.samples]
    seen = np.isin(numbers, numbers[model.seen.contains(table.digests, table.sketches, names)])
    independent = not seen.all()
    scored = np.flatnonzero(~seen if independent else seen)
    source = f"the given {held_out} split" if held_out else "new photos"
    method = source if independent else "the training photos themselves, which overstates it"
    answers = Answers.of(model.judge, table.values[scored])
    results = model.classes, labelled.labels[scored], answers, numbers[scored]
    score = replace(score_of(*results, method), catch=catch_of(model.recipe, *results))
    beliefs = np.full((len(seen), len(model.classes)), np.nan)
    beliefs[scored] = answers.probabilities[0]
    audit = audit_of(labelled, beliefs, model.judge.novelty, for_training=False)
    paths, folds = labelled.paths(np.flatnonzero(seen)), np.zeros((1, len(scored)), int)
    return Outcome(score, paths, independent, model, audit, labelled, scored, folds, answers)
