"""Training, which always measures its own score."""

import html
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handlens.evaluation.audit import Audit, audit_of
from handlens.evaluation.depth import shallowest
from handlens.evaluation.detail import detail_in_words, look_closer, loses_detail
from handlens.evaluation.fairness import with_checks, with_moved_checks
from handlens.evaluation.held_out import HeldOutAnswers
from handlens.evaluation.labelled import (
    Labelled,
)
from handlens.evaluation.learning_curve import curve_of
from handlens.evaluation.metrics import catch_of, score_of, steadiness_of
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.readiness import (
    check_catch,
    check_scorable,
    checked,
    design_for,
    measured,
    warn_of_leaks,
    why_unscored,
)
from handlens.evaluation.validation import Answers, Design, Plan, held_out_answers
from handlens.extraction.workers import Reading
from handlens.model.file import is_onnx
from handlens.model.fitting import Problem, fit_model
from handlens.model.general import as_exported, is_general, is_portable, portable_recipe
from handlens.model.model import Model
from handlens.model.presets import catching, preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.model.set_depth import scaled_alike
from handlens.model.tiles import frame_suffices
from handlens.photos.dataset import Dataset, read_dataset
from handlens.photos.table import TABLE_SUFFIXES
from handlens.support.errors import HandlensError, UsageError
from handlens.support.public import public, require
from handlens.support.typed import Floats, PathLike

#: An ONNX file knows what is familiar from this many photos at most, to stay under 30 MB.
_PORTABLE_REFERENCES = 1000


class _Run(NamedTuple):
    """What a model was trained from: the problem of the `frame` alone, and the one it `tried`."""

    frame: Problem
    tried: Problem
    plan: Plan
    reading: Reading


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedModel(Model):
    """A model with all that its training found. Only the model and its score are saved.

    `audit` has the findings and suggestions about the photos, and `outcome` each photo's held-out
    answer. Where no fair score can be measured, `score` and `outcome` are None and `withheld` says
    why. For large photos, `detail` says how closely the model looks at them.
    """

    audit: Audit = field(repr=False)
    outcome: Outcome | None = field(default=None, repr=False)
    withheld: str | None = field(default=None, repr=False)
    detail: str | None = field(default=None, repr=False)
    _run: _Run = field(repr=False)

    @public
    def portable(self) -> TrainedModel:
        """Return the model that an ONNX file can hold, with its own score from the same folds.

        It uses the embedding of the whole photo alone.

        Returns
        -------
        TrainedModel

        Examples
        --------
        >>> portable = handlens.train("photos").portable()
        >>> portable.score.n
        36
        >>> portable.save("my.onnx")
        """
        (problem, _, plan, reading), data = self._run, self.audit.data
        if data.division:
            raise UsageError(
                f"this model learnt from each {data.division.noun} cut out of a photo, which an "
                "ONNX file cannot do: train on photos of one each"
            )
        recipe = portable_recipe(self.recipe)
        if recipe.steps[0] in problem.recipe.steps and problem.augmented is None:
            problem = problem.of_steps(recipe)
            table = replace(data.table, values=problem.values, columns=problem.columns)
            data = replace(data, table=table)
        else:
            data = data.measured_by(recipe.steps, reading)
            problem = replace(data.problem(recipe, reading), groups=problem.groups)
        problem = replace(problem, most_references=_PORTABLE_REFERENCES)
        return replace(_trained(data, problem, plan, reading), recipe=as_exported(recipe))

    @public
    def save(self, path: PathLike) -> None:
        """Write the model as one file.

        Parameters
        ----------
        path : path
            The file, best named like "my.lens". It replaces only another model. A name like
            "my.onnx" gives the `portable` model.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.train("photos", pretrained=False).save("other.lens")
        """
        is_ready = is_portable(self.recipe)
        Model.save(self.portable() if is_onnx(Path(path)) and not is_ready else self, path)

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
    catch: str | Sequence[str] = (),
    recall: float | None = None,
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
    catch : str or sequence of str, optional
        Classes that must not be missed, such as defects. A photo that might be one is never "ok"
        as another class. `score.catch` has the price.
    recall : float, optional
        The share of them to catch; 0.99 by default.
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
    recipe = catching(recipe, catch, recall)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, cache, progress, scheduler)
    model = train_recipe(data, recipe, plan, reading, groups=groups, px_per_mm=px_per_mm)
    if model.withheld:
        logging.getLogger("handlens").warning("No score: %s.", model.withheld)
    return with_learning_curve(model) if learning_curve else model


def train_recipe(
    source: PathLike | Dataset,
    recipe: Recipe,
    plan: Plan,
    reading: Reading,
    *,
    groups: str | None = None,
    px_per_mm: float | None = None,
    full_depth: bool = False,
) -> TrainedModel:
    """Read, group, fit, score and audit: all of training, for Python, the command and the app.

    The general preset is adapted to the photos. With `full_depth` it keeps the whole network.
    """
    dataset, adapts = read_dataset(source), is_general(recipe)
    if not isinstance(source, Dataset) and Path(source).suffix.lower() in TABLE_SUFFIXES:
        dataset = with_checks(dataset)
    dataset = with_moved_checks(dataset)
    check_catch(recipe, dataset.classes)
    (recipe,) = scaled_alike([sample.photo for sample in dataset.samples], recipe)
    dataset = checked(dataset, recipe.steps, groups, px_per_mm)
    known: Mapping[bytes, Floats] = {}
    if adapts and recipe.pretrained and not full_depth:
        recipe, known = shallowest(dataset, recipe, reading)
    data = measured(dataset, recipe.steps, reading, known)
    if withheld := why_unscored(data):
        # For want of whole groups to leave out, the tuning leaves out single pictures.
        problem = replace(data.problem(recipe, reading), groups=data.grouping.duplicates)
    else:
        check_scorable(data)
        problem = data.problem(recipe, reading, always_changed=True)
    may_tile = adapts and not withheld and loses_detail(data, recipe)
    return _trained(data, problem, plan, reading, may_tile=may_tile)


def with_learning_curve(model: TrainedModel) -> TrainedModel:
    """Return the model with its accuracy after training on fewer photos, if it has a score."""
    if (outcome := model.outcome) is None:
        return model
    design = design_for(outcome.data, model._run.plan)
    curve = curve_of(model._run.tried, design, outcome.answers)
    outcome = replace(outcome, model=replace(outcome.model, curve=curve))
    return replace(model, curve=curve, outcome=outcome)


def _trained(
    data: Labelled,
    problem: Problem,
    plan: Plan,
    reading: Reading,
    *,
    may_tile: bool = False,
) -> TrainedModel:
    rows, frame, tried = np.flatnonzero(~data.for_test), problem, problem
    model, fitted = fit_model(problem, data.table, data.grouping, rows)
    if may_tile and not frame_suffices(fitted):
        closer = look_closer(data, problem, rows, reading)
        tried, problem, data = closer.tried, closer.problem, closer.data
        model, fitted = fit_model(problem, data.table, data.grouping, rows)
    detail = detail_in_words(model.recipe, tried_tiles=tried is not frame) if may_tile else None
    run = _Run(frame, tried, plan, reading)
    related = np.flatnonzero(data.for_test & np.isin(problem.groups, problem.groups[rows]))
    seen = model.seen.with_relatives(
        [data.samples[row].group for row in rows], [data.table.digests[row] for row in related]
    )
    model = replace(model, seen=seen, skipped=data.skipped)
    beliefs = np.full((len(data.labels), len(data.classes)), np.nan)
    beliefs[rows] = fitted.left_out
    if withheld := why_unscored(data):
        audit = audit_of(data, beliefs, model.judge.novelty)
        return TrainedModel(**vars(model), audit=audit, withheld=withheld, _run=run)
    design = design_for(data, plan)
    warn_of_leaks(data, design)
    answers, score = _scored(model, problem if design.given else tried, design, reading)
    model = replace(model, score=score)
    beliefs[design.scored] = answers.probabilities.mean(axis=0)
    audit, leaked = audit_of(data, beliefs, model.judge.novelty), data.paths(design.leaked)
    outcome = Outcome(score, leaked, True, model, audit, data, design.scored, design.folds, answers)
    return TrainedModel(**vars(model), audit=audit, outcome=outcome, detail=detail, _run=run)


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
    results = problem.classes, labels, answers, problem.groups[rows]
    steadiness = steadiness_of(labels, answers, changed.sources) if changed else None
    catch = catch_of(model.recipe, *results)
    return answers, replace(score_of(*results, design.method), steadiness=steadiness, catch=catch)
