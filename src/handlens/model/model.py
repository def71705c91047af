"""The fitted model."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading
from handlens.learning.head import STATUSES
from handlens.learning.judge import Judge
from handlens.model.prediction import Prediction, Predictions, RuledPrediction
from handlens.model.recipe import Recipe
from handlens.model.score import CurvePoint, Score
from handlens.model.sorting import check_sorting_folder, sorted_into
from handlens.photos.find import Photos, gather
from handlens.photos.source import Photo, Skipped, at_scale, in_unit
from handlens.splits.seen import Seen
from handlens.support.public import public
from handlens.support.typed import Floats, PathLike
from handlens.support.words import quoted


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier, from `handlens.train` or `handlens.load`.

    Attributes
    ----------
    classes : list of str
    score : Score or None
        How well it did on photos that it had not seen.
    recipe : Recipe
    curve : list of CurvePoint
        The accuracy after training on fewer photos, if that was measured.
    skipped : list of Skipped
        The photos that training could not use. It is not saved, since a model file holds no paths.
    """

    classes: list[str]
    score: Score | None = field(repr=False)
    recipe: Recipe = field(repr=False)
    judge: Judge = field(repr=False)
    seen: Seen = field(repr=False)
    #: The 10th, 50th and 90th percentile of each measurement, as (classes, 3, measurements).
    ranges: Floats = field(repr=False)
    curve: list[CurvePoint] = field(default_factory=list, repr=False)
    skipped: list[Skipped] = field(default_factory=list, repr=False)

    @public
    def predict(
        self,
        photos: Photos,
        *,
        sort_into: PathLike | None = None,
        px_per_mm: float | None = None,
        scheduler: str | None = None,
        jobs: int | None = None,
        cache: bool = True,
        progress: bool = True,
    ) -> Predictions:
        """Name the class of each photo.

        Parameters
        ----------
        sort_into : path, optional
            A folder for a copy of each photo, in a folder for its class. Photos that need a look
            go to `_unsure` and `_unfamiliar`.

        Returns
        -------
        Predictions
            A list with a `Prediction` for each photo, readable or not.

        Examples
        --------
        >>> (row,) = handlens.load("my.lens").predict("new-photos/one.jpg", sort_into="sorted")
        >>> row.label, row.status
        ('plain', 'ok')
        """
        reading = Reading(jobs, cache, progress, scheduler)
        if sort_into is not None:
            check_sorting_folder(Path(sort_into))
        found = [at_scale(photo, px_per_mm) for photo in gather(photos)]
        rows = list(verdicts(self, found, reading))
        if sort_into is not None and rows:
            rows = sorted_into(Path(sort_into), found, rows, self.classes)
        return Predictions(rows, self.classes)

    @public
    def save(self, path: PathLike) -> None:
        """Write the model as one file.

        Parameters
        ----------
        path : path
            The file, best named like "my.lens". It replaces only another model.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.train("photos", pretrained=False).save("other.lens")
        """
        from handlens.model.file import save

        save(self, Path(path))

    def _repr_html_(self) -> str:
        about = f"A '{self.recipe.name}' model of {quoted(self.classes, 20)}."
        return f"<p>{html.escape(about)}</p>{self.score._repr_html_() if self.score else ''}"


def verdicts(model: Model, photos: Sequence[Photo], reading: Reading) -> Iterator[Prediction]:
    """Measure the photos, and yield the model's answer for each."""
    photos = in_unit(photos, model.recipe.in_mm)
    for photo, row in zip(photos, measure_photos(photos, model.recipe.steps, reading), strict=True):
        if isinstance(row, Skipped):
            yield Prediction(photo.path, None, None, "unreadable", row.reason)
        else:
            yield verdict(model, photo.path, row.values)


def verdict(model: Model, path: str, values: Floats) -> Prediction:
    """Return the model's answer for one row of measurements."""
    (shares,), (status,) = model.judge.decide(values[None])
    best, second = np.argsort(-shares, kind="stable")[:2]
    if (catcher := model.judge.catcher) and catcher.suspects(shares[None])[0]:
        second = (shares * catcher.wanted).argmax()
    reasons = (
        None,
        f"it could also be {model.classes[second]}",
        "it is unlike the training photos",
    )
    named = dict(zip(model.classes, shares.tolist(), strict=True))
    answer = (
        path,
        model.classes[best],
        float(shares[best]),
        STATUSES[status],
        reasons[status],
        named,
    )
    if model.judge.head.follows_rules:
        return RuledPrediction(*answer, model.judge.head.rules(values))
    return Prediction(*answer)
