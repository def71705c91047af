"""The fitted model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading
from handlens.learning.linear import LinearHead
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.photos.find import Photos, gather
from handlens.photos.source import Photo, Skipped
from handlens.splits.seen import Seen
from handlens.support.typed import PathLike


@dataclass(frozen=True)
class Prediction:
    """The verdict on one photo. `label` is the best guess, and None only if it is unreadable."""

    path: str
    label: str | None
    confidence: float | None
    status: Literal["ok", "unreadable"]
    reason: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier, from `handlens.train` or `handlens.load`.

    `score` is its accuracy on photos that it had not seen. `skipped` lists the photos that
    training could not use; it is not saved, since a model file holds no paths.
    """

    classes: list[str]
    score: Score | None = field(repr=False)
    recipe: Recipe = field(repr=False)
    head: LinearHead = field(repr=False)
    seen: Seen = field(repr=False)
    skipped: list[Skipped] = field(default_factory=list, repr=False)

    def predict(
        self, photos: Photos, *, jobs: int | None = None, cache: bool = True, progress: bool = True
    ) -> list[Prediction]:
        """Return a row for each photo, readable or not.

        Parameters
        ----------
        photos : path, array or Pillow image, or a sequence of them
            Folders and zips are searched at every depth. An array is RGB, of shape
            (rows, columns, 3), or grey.
        """
        return list(self.verdicts(gather(photos), Reading(jobs, cache, progress)))

    def verdicts(self, photos: Sequence[Photo], reading: Reading) -> Iterator[Prediction]:
        for photo, row in zip(
            photos, measure_photos(photos, self.recipe.steps, reading), strict=True
        ):
            if isinstance(row, Skipped):
                yield Prediction(photo.path, None, None, "unreadable", row.reason)
                continue
            shares = self.head.probabilities(row.values[None])[0]
            best = int(shares.argmax())
            named = dict(zip(self.classes, shares.tolist(), strict=True))
            yield Prediction(photo.path, self.classes[best], float(shares[best]), "ok", None, named)

    def save(self, path: PathLike) -> None:
        """Write the model as one file. Only another model is ever overwritten."""
        from handlens.model.file import save

        save(self, Path(path))
