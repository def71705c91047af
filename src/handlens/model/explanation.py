"""Why a model chose one class over the runner-up."""

import re
from dataclasses import dataclass, field

import numpy as np

from handlens.catalog import DESCRIPTORS, SUBJECTS
from handlens.extraction.extract import extract
from handlens.extraction.steps import Columns, Step
from handlens.extraction.workers import Reading
from handlens.learning.linear import LinearHead
from handlens.model.heat import heat_map
from handlens.model.model import Model, Prediction
from handlens.model.recipe import families_of, measurements_of
from handlens.photos.find import OnePhoto, as_photos
from handlens.photos.source import Photo, at_scale, in_unit
from handlens.support.errors import HandlensError
from handlens.support.typed import Floats

_SHOWN = 6
_PLACES = {"frame": "whole photo", "foreground": "object"}


@dataclass(frozen=True)
class Measurement:
    """A named value and its `part` of the margin. Ranges are 10th, 50th and 90th percentiles."""

    name: str
    description: str
    value: float
    part: float
    usual: list[float]
    usual_in_runner_up: list[float]


@dataclass(frozen=True, eq=False)
class Explanation:
    """`margin` is the log odds of the label against `runner_up`.

    It equals `baseline` plus the sum of `parts` (one a feature), and so of `families`. `heat` is a
    grid over the frame, high where the evidence for the label lies.
    """

    prediction: Prediction
    runner_up: str
    margin: float
    baseline: float
    families: dict[str, float]
    measurements: list[Measurement]
    parts: dict[str, float] = field(repr=False)
    heat: Floats = field(repr=False)
    photo: Photo = field(repr=False)


def explain(
    model: Model,
    photo: OnePhoto,
    *,
    px_per_mm: float | None = None,
    jobs: int | None = None,
    cache: bool = True,
) -> Explanation:
    """Split the decision on one photo into named parts, and find where its evidence lies."""
    head = model.judge.head
    if not isinstance(head, LinearHead):
        hint = "; `predict` shows its rules" if head.follows_rules else ""
        raise HandlensError(
            f"a '{model.recipe.name}' model does not split into parts, as a general one does{hint}"
        )
    source, *others = as_photos(photo)
    (source,) = in_unit([at_scale(source, px_per_mm)], model.recipe.in_mm)
    table = extract([source], model.recipe.steps, Reading(jobs, cache))
    if others or table.skipped:
        raise HandlensError(
            "give one photo" if others else f"{source.path}: {table.skipped[0].reason}"
        )
    values = table.values[0]
    best, second = np.argsort(-head.scores(table.values)[0], kind="stable")[:2].tolist()
    parts = head.parts(table.values, np.array([best]), np.array([second]))[0]
    baseline = float(head.intercepts[best] - head.intercepts[second])
    totals = np.bincount(families_of(model.recipe, table.columns), parts)
    return Explanation(
        prediction=model.verdict(source.path, values),
        runner_up=model.classes[second],
        margin=baseline + float(parts.sum()),
        baseline=baseline,
        families=dict(zip(model.recipe.families, totals.tolist(), strict=True)),
        measurements=_telling(model, table.columns, values, parts, [best, second]),
        parts=dict(zip(table.columns.names, parts.tolist(), strict=True)),
        heat=heat_map(model.recipe, head, table.columns, source, best, second, jobs),
        photo=source,
    )


def _telling(
    model: Model, all_columns: Columns, values: Floats, parts: Floats, pair: list[int]
) -> list[Measurement]:
    """Pick the measurements that count for the label and, by their ranges, set it apart."""
    names, columns = all_columns.names, np.flatnonzero(measurements_of(model.recipe, all_columns))
    own, other = model.ranges[pair]
    widths = own[2] - own[0] + other[2] - other[0] + np.abs(own[1] - other[1]) + 1e-30
    apart = (own[1] - other[1]) / widths * np.sign(values[columns] - other[1])
    telling = np.maximum(parts[columns], 0) * apart
    found: dict[str, Measurement] = {}
    for place in np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 0)]:
        column = columns[place]
        words = describe_column(model.recipe.steps[all_columns.steps[column]], names[column])
        figures = (
            float(values[column]),
            float(parts[column]),
            own[:, place].tolist(),
            other[:, place].tolist(),
        )
        # The same measure at another place or distance says much the same.
        found.setdefault(
            re.split(r" (?:in the|of the|over|at) ", words)[0],
            Measurement(names[column], words, *figures),
        )
        if len(found) == _SHOWN:
            break
    return list(found.values())


def describe_column(step: Step, name: str) -> str:
    """Return "Average red in the object" for "foreground_rgb_red_mean", and so on."""
    if (in_words := DESCRIPTORS[step.descriptor].in_words) is None:
        return name.replace("_", " ").capitalize()
    place = {**_PLACES, **SUBJECTS[step.subject].regions}[step.region]
    return in_words(name.removeprefix(step.prefix), step.options).format(place)
