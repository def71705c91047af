"""The fitted model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading
from handlens.learning.head import STATUSES
from handlens.learning.judge import Judge
from handlens.model.recipe import Recipe
from handlens.model.score import CurvePoint, Score
from handlens.photos.find import Photos, gather
from handlens.photos.source import Photo, Skipped, at_scale, in_unit
from handlens.splits.seen import Seen
from handlens.support.typed import Floats, PathLike


@dataclass(frozen=True)
class Prediction:
    """The verdict on one photo. `label` is the best guess, and None only if it is unreadable.

    `status` is "ok", "unsure", "unfamiliar" or "unreadable"; `reason` says why it is not "ok".
    """

    path: str
    label: str | None
    confidence: float | None
    status: str
    reason: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)


def prediction_rows(rows: Sequence[Prediction], classes: Sequence[str]) -> Iterator[list[object]]:
    """Yield a header, and a table row for each prediction."""
    own = ["path", "label", "confidence", "status", "reason"]
    yield [*own, *(f"p({name})" for name in classes)]
    for row in rows:
        yield [*(getattr(row, name) for name in own), *map(row.probabilities.get, classes)]


@dataclass(frozen=True)
class RuledPrediction(Prediction):
    """`rules` has each rule that was tried, with its values, in order."""

    rules: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier, from `handlens.train` or `handlens.load`.

    `score` is its accuracy on photos that it had not seen. `skipped` lists the photos that
    training could not use; it is not saved, since a model file holds no paths. `ranges` has the
    10th, 50th and 90th percentile of each measurement, as (classes, 3, measurements).
    """

    classes: list[str]
    score: Score | None = field(repr=False)
    recipe: Recipe = field(repr=False)
    judge: Judge = field(repr=False)
    seen: Seen = field(repr=False)
    ranges: Floats = field(repr=False)
    curve: list[CurvePoint] = field(default_factory=list, repr=False)
    skipped: list[Skipped] = field(default_factory=list, repr=False)

    def predict(
        self,
        photos: Photos,
        *,
        px_per_mm: float | None = None,
        scheduler: str | None = None,
        jobs: int | None = None,
        cache: bool = True,
        progress: bool = True,
    ) -> list[Prediction]:
        """Return a row for each photo, readable or not.

        Parameters
        ----------
        photos : path, array or Pillow image, or a sequence of them
            Folders and zips are searched at every depth. An array is RGB, of shape
            (rows, columns, 3), or grey.
        px_per_mm : float, optional
            The photos' scale, for a grain model that was trained with one.
        """
        found = [at_scale(photo, px_per_mm) for photo in gather(photos)]
        return list(self.verdicts(found, Reading(jobs, cache, progress, scheduler)))

    def verdicts(self, photos: Sequence[Photo], reading: Reading) -> Iterator[Prediction]:
        photos = in_unit(photos, self.recipe.in_mm)
        for photo, row in zip(
            photos, measure_photos(photos, self.recipe.steps, reading), strict=True
        ):
            if isinstance(row, Skipped):
                yield Prediction(photo.path, None, None, "unreadable", row.reason)
            else:
                yield self.verdict(photo.path, row.values)

    def verdict(self, path: str, values: Floats) -> Prediction:
        (shares,), (status,) = self.judge.decide(values[None])
        best, second = np.argsort(-shares, kind="stable")[:2]
        reasons = (
            None,
            f"it could also be {self.classes[second]}",
            "it is unlike the training photos",
        )
        named = dict(zip(self.classes, shares.tolist(), strict=True))
        answer = (
            path,
            self.classes[best],
            float(shares[best]),
            STATUSES[status],
            reasons[status],
            named,
        )
        if self.judge.head.follows_rules:
            return RuledPrediction(*answer, self.judge.head.rules(values))
        return Prediction(*answer)

    def save(self, path: PathLike) -> None:
        """Write the model as one file. Only another model is ever overwritten."""
        from handlens.model.file import save

        save(self, Path(path))
