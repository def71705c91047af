"""Why a model chose one class over the runner-up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from handlens.catalog import DESCRIPTORS, SUBJECTS
from handlens.extraction.extract import extract
from handlens.extraction.steps import Columns, Step
from handlens.extraction.workers import Reading
from handlens.learning.linear import LinearHead
from handlens.model.file import as_model
from handlens.model.heat import Margin, heat_map, heated
from handlens.model.model import Model, verdict
from handlens.model.prediction import Prediction
from handlens.model.recipe import families_of, measurements_of
from handlens.photos.find import OnePhoto, as_photos
from handlens.photos.preview import data_uri
from handlens.photos.source import Photo, at_scale, in_unit, picture_of
from handlens.photos.tabular import Tabular, table_of
from handlens.photos.view import View
from handlens.support.errors import HandlensError, UnreadablePhotoError, UsageError
from handlens.support.public import public
from handlens.support.typed import Floats, PathLike, Pixels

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
class Explanation(Tabular):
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

    @property
    def pictures(self) -> tuple[Pixels, Pixels]:
        """The photo at up to 1,000 pixels, and a grey version with the heat drawn on it."""
        try:
            picture = picture_of(self.photo, View("within", 1000))
        except UnreadablePhotoError as error:
            raise HandlensError(f"{self.photo.path}: {error}") from None
        return picture, heated(picture, self.heat)

    def _summary(self) -> list[str]:
        answer = self.prediction
        return [
            f"{answer.label} ({answer.status}), against {self.runner_up}. Orange speaks for it."
        ]

    def _table(self) -> Iterator[Sequence[object]]:
        return table_of(Measurement, self.measurements)

    def _repr_html_(self) -> str:
        images = (
            f'<img src="{data_uri(picture, 88)}" width="300" alt="">' for picture in self.pictures
        )
        return " ".join(images) + super()._repr_html_()


@public
def explain(
    model: Model | PathLike,
    photo: OnePhoto,
    *,
    px_per_mm: float | None = None,
    jobs: int | None = None,
    cache: bool = True,
) -> Explanation:
    """Split the decision on one photo into named parts, and find where its evidence lies.

    Parameters
    ----------
    photo : path, array or Pillow image

    Returns
    -------
    Explanation
        `write_explanation` makes a page of it.

    Examples
    --------
    >>> why = handlens.explain("my.lens", "new-photos/one.jpg")
    >>> why.prediction.label, why.margin > 0
    ('plain', True)
    """
    model = as_model(model)
    head = model.judge.head
    if not isinstance(head, LinearHead):
        hint = "; `predict` shows its rules" if head.follows_rules else ""
        raise HandlensError(
            f"a '{model.recipe.name}' model does not split into parts, as a general one does{hint}"
        )
    if len(given := as_photos(photo)) != 1:
        raise UsageError("give one photo")
    (source,) = in_unit([at_scale(given[0], px_per_mm)], model.recipe.in_mm)
    table = extract([source], model.recipe.steps, Reading(jobs, cache))
    if table.skipped:
        raise HandlensError(f"{source.path}: {table.skipped[0].reason}")
    values = table.values[0]
    best, second = np.argsort(-head.scores(table.values)[0], kind="stable")[:2].tolist()
    margin = Margin(head, values, best, second)
    parts = margin.parts(values)
    baseline = float(head.intercepts[best] - head.intercepts[second])
    totals = np.bincount(families_of(model.recipe, table.columns), parts)
    return Explanation(
        prediction=verdict(model, source.path, values),
        runner_up=model.classes[second],
        margin=baseline + float(parts.sum()),
        baseline=baseline,
        families=dict(zip(model.recipe.families, totals.tolist(), strict=True)),
        measurements=_telling(model, table.columns, values, parts, [best, second]),
        parts=dict(zip(table.columns.names, parts.tolist(), strict=True)),
        heat=heat_map(model.recipe, table.columns, margin, source, jobs),
        photo=source,
    )


def _telling(
    model: Model, all_columns: Columns, values: Floats, parts: Floats, pair: list[int]
) -> list[Measurement]:
    """Pick the measurements that count for the label and, by their ranges, set it apart."""
    names, columns = all_columns.names, np.flatnonzero(measurements_of(model.recipe, all_columns))
    usual, other = model.ranges[pair]
    widths = usual[2] - usual[0] + other[2] - other[0] + np.abs(usual[1] - other[1]) + 1e-30
    apart = (usual[1] - other[1]) / widths * np.sign(values[columns] - other[1])
    telling = np.maximum(parts[columns], 0) * apart
    found: dict[str, Measurement] = {}
    for place in np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 0)]:
        column = columns[place]
        words = describe_column(model.recipe.steps[all_columns.steps[column]], names[column])
        figures = (
            float(values[column]),
            float(parts[column]),
            usual[:, place].tolist(),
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
