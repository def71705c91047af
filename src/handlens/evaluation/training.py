"""Training, which always measures its own score."""

import html
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from handlens.catalog import SUBJECTS
from handlens.evaluation.audit import Audit, audit_of
from handlens.evaluation.held_out import HeldOutAnswers
from handlens.evaluation.labelled import (
    Labelled,
    check_classes,
    check_groups,
    division_of,
    held_out_split,
    measure_dataset,
    untestable,
)
from handlens.evaluation.learning_curve import curve_of
from handlens.evaluation.metrics import score_of, steadiness_of
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.validation import Answers, Design, Plan, held_out_answers
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.model.fitting import Problem, fit_model
from handlens.model.model import Model
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import Dataset, read_dataset
from handlens.splits.groups import with_named_groups
from handlens.support.errors import HandlensError, UsageError
from handlens.support.public import public, require
from handlens.support.typed import PathLike
from handlens.support.words import counted, quoted


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedModel(Model):
    """A model with all that its training found. Only the model and its score are saved.

    `audit` has the findings and suggestions about the photos, and `outcome` each photo's held-out
    answer. Where no fair score can be measured, `score` and `outcome` are None and `withheld` says
    why.
    """

    audit: Audit = field(repr=False)
    outcome: Outcome | None = field(default=None, repr=False)
    withheld: str | None = field(default=None, repr=False)

    @property
    def held_out(self) -> HeldOutAnswers:
        """Each photo's answer from a model that had not seen it; none without a score."""
        return self.outcome.held_out if self.outcome else HeldOutAnswers()

    def _repr_html_(self) -> str:
        withheld = f"<p>No score: {html.escape(self.withheld)}.</p>" if self.withheld else ""
        return super()._repr_html_() + withheld + self.audit._repr_html_()


def outcome_of(result: TrainedModel | Outcome) -> Outcome:
    """Return what `train` or `evaluate` found."""
    require(result, (TrainedModel, Outcome), "what `train` or `evaluate` returns")
    if isinstance(result, Outcome):
        return result
    if result.outcome is None:
        raise HandlensError(f"there is no score to show: {result.withheld}")
    return result.outcome


@public
def train(
    data: PathLike,
    *,
    preset: str = "general",
    method: str | Recipe | None = None,
    pretrained: bool = True,
    groups: str | None = None,
    px_per_mm: float | None = None,
    epochs: int | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    learning_curve: bool = False,
    scheduler: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> TrainedModel:
    """Train a classifier, score it on photos that it had not seen, and audit the photos.

    Parameters
    ----------
    preset : {"general", "leaf", "grain", "ortho", "face"}
        The recipe.
    method : str or Recipe, optional
        A paper's method, or a recipe of your own, in place of the preset.
    learning_curve : bool
        Also measure the accuracy after training on fewer photos, for the report.

    Returns
    -------
    TrainedModel
        A `Model` with its `score`, `audit` and `held_out` answers.

    Examples
    --------
    >>> model = handlens.train("photos", pretrained=False)
    >>> model.score.accuracy > 0.8, model.audit.findings, len(model.held_out)
    (True, [], 36)
    """
    recipe = preset_recipe(preset, pretrained=pretrained, method=method, epochs=epochs)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, cache, progress, scheduler)
    model = train_recipe(
        data, recipe, plan, reading, groups=groups, px_per_mm=px_per_mm, with_curve=learning_curve
    )
    if model.withheld:
        logging.getLogger("handlens").warning("No score: %s.", model.withheld)
    return model


def train_recipe(
    source: PathLike | Dataset,
    recipe: Recipe,
    plan: Plan,
    reading: Reading,
    *,
    groups: str | None = None,
    px_per_mm: float | None = None,
    with_curve: bool = False,
) -> TrainedModel:
    """Read, group, fit, score and audit: all of training, for Python, the command and the app."""
    dataset = read_dataset(source)
    (recipe,) = scaled_alike([sample.photo for sample in dataset.samples], recipe)
    data = read_for_training(dataset, recipe.steps, groups, reading, px_per_mm)
    fitted, withheld = np.flatnonzero(~data.for_test), _why_unscored(data)
    design = None if withheld else design_for(data, plan)
    problem = data.problem(recipe, reading, always_changed=not withheld)
    if withheld:  # for want of whole groups to leave out, the tuning leaves out single pictures
        problem = replace(problem, groups=data.grouping.duplicates)
    model, left_out = fit_model(problem, data.table, data.grouping, fitted)
    related = np.flatnonzero(data.for_test & np.isin(problem.groups, problem.groups[fitted]))
    seen = model.seen.with_relatives(
        [data.samples[row].group for row in fitted], [data.table.digests[row] for row in related]
    )
    model = replace(model, seen=seen, skipped=data.skipped)
    beliefs = np.full((len(data.labels), len(data.classes)), np.nan)
    beliefs[fitted] = left_out
    if design is None:
        audit = audit_of(data, beliefs, model.judge.novelty)
        return TrainedModel(**vars(model), audit=audit, withheld=withheld)
    answers, score = _scored(model, problem, design, reading)
    curve = curve_of(problem, design, answers) if with_curve else []
    model = replace(model, score=score, curve=curve)
    beliefs[design.scored] = answers.probabilities.mean(axis=0)
    audit, leaked = audit_of(data, beliefs, model.judge.novelty), data.paths(design.leaked)
    outcome = Outcome(score, leaked, True, model, audit, data, design.scored, design.folds, answers)
    return TrainedModel(**vars(model), audit=audit, outcome=outcome)


def read_for_training(
    data: PathLike | Dataset,
    steps: Sequence[Step],
    groups: str | None,
    reading: Reading,
    px_per_mm: float | None = None,
) -> Labelled:
    """Measure DATA, refusing it as early as possible if it cannot be trained on."""
    if px_per_mm is not None and not any(SUBJECTS[step.subject].to_scale for step in steps):
        raise UsageError("this recipe measures no lengths in mm: leave out --px-per-mm")
    dataset = with_named_groups(read_dataset(data).at_scale(px_per_mm), groups)
    held_out = held_out_split(dataset.samples)
    given = [sample for sample in dataset.samples if sample.split != held_out]
    check_classes(dataset.classes, given, may_show_many=division_of(steps) is not None)
    labelled = measure_dataset(dataset, steps, reading)
    readable = [sample for sample in labelled.samples if sample.split != held_out]
    check_classes(
        dataset.classes,
        readable,
        [item for item in labelled.skipped if item not in dataset.skipped],
    )
    return labelled


def _why_unscored(data: Labelled) -> str | None:
    """Say why these photos can be learnt from but not scored, if that is so."""
    rows = np.flatnonzero(~data.for_test)
    if not (lone := untestable(data, rows)):
        return None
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


def _scored(
    model: Model, problem: Problem, design: Design, reading: Reading
) -> tuple[Answers, Score]:
    rows = design.scored
    changed = problem.changed and problem.changed.of_rows(rows)
    if design.given:
        answers = Answers.of(model.judge, problem.values[rows], changed)
    else:
        answers = held_out_answers(problem, design, progress=reading.progress)
    labels = problem.labels[rows]
    score = score_of(problem.classes, labels, answers, problem.groups[rows], design.method)
    steadiness = steadiness_of(labels, answers, changed.sources) if changed else None
    return answers, replace(score, steadiness=steadiness)
