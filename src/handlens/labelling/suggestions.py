"""Which photos to label next."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from handlens.extraction.workers import Reading
from handlens.labelling.pool import read_pool
from handlens.labelling.rounds import MOST_COUNT, USUAL_COUNT, Progress, next_round
from handlens.photos.dataset import Sample, read_dataset, table_dataset
from handlens.photos.find import Photos, gather, normalised
from handlens.photos.outputs import write_table
from handlens.photos.source import Photo, Skipped, warn_skipped
from handlens.photos.table import TABLE_SUFFIXES
from handlens.photos.tabular import RowList
from handlens.support.errors import HandlensError, UsageError
from handlens.support.public import public
from handlens.support.typed import PathLike


@dataclass(frozen=True)
class Suggestion:
    """A photo to label, with the guess so far if there is one.

    A `check` photo was drawn at random, to keep the score fair: label it without the guess.
    """

    path: str
    label: str | None
    confidence: float | None
    check: bool


class Suggestions(RowList[Suggestion]):
    """A list of `Suggestion`, with the `progress` so far and the photos that were `skipped`."""

    row_type = Suggestion

    def __init__(
        self,
        rows: Iterable[Suggestion],
        progress: Progress,
        skipped: list[Skipped],
        listed: Sequence[Sample],
    ) -> None:
        super().__init__(rows)
        self.progress, self.skipped, self._listed = progress, skipped, listed

    @public
    def save_labels(self, path: PathLike) -> None:
        """Write a label table of the labels so far, and a row to fill in for each suggestion.

        Parameters
        ----------
        path : path
            The CSV file.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.suggest("new-photos", pretrained=False).save_labels("to-label.csv")
        """
        write_table(Path(path), self._label_rows())

    def _summary(self) -> list[str]:
        return self.progress.in_words

    def _label_rows(self) -> Iterator[list[object]]:
        given = [{"group": one.group, "split": one.split} | one.notes for one in self._listed]
        carried = [*dict.fromkeys(name for cells in given for name in cells if cells[name])]
        carried = [name for name in carried if name != "guess"]
        yield ["path", "label", "guess", *carried]
        for sample, cells in zip(self._listed, given, strict=True):
            yield [os.path.abspath(sample.photo.path), sample.label, None, *map(cells.get, carried)]
        for row in self:
            guess = None if row.check else row.label
            yield [os.path.abspath(row.path), None, guess, *[None] * len(carried)]


@public
def suggest(
    photos: Photos,
    labels: PathLike | None = None,
    *,
    count: int = USUAL_COUNT,
    pretrained: bool = True,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Suggestions:
    """Pick the photos that are most worth labelling next.

    Parameters
    ----------
    labels : path, optional
        The labels so far: a table with path and label columns, or a folder of class folders. No
        photo in it is suggested, even if its label is empty.
    count : int
        How many to pick.

    Returns
    -------
    Suggestions
        A list of `Suggestion`. It is shorter than `count` only if no more photos are left.

    Examples
    --------
    >>> rows = handlens.suggest("new-photos", "photos", count=6, pretrained=False)
    >>> len(rows), rows.progress.labelled
    (6, 36)
    """
    if not 1 <= count <= MOST_COUNT:
        raise UsageError(f"count must be from 1 to {MOST_COUNT:,}, not {count}")
    listed = _listed(labels)
    if not (found := gather(photos)):
        raise HandlensError("there are no photos to choose from")
    # The pool's own photo comes first, since a table's path cannot lead into a zip.
    by_place: dict[str, Photo] = {_place(sample.photo): sample.photo for sample in listed}
    by_place |= {_place(photo): photo for photo in found}
    pool = read_pool([*by_place.values()], Reading(jobs, cache, progress), pretrained=pretrained)
    row_of = {_place(photo): row for row, photo in enumerate(pool.photos)}
    given = {row_of[at]: one.label for one in listed if (at := _place(one.photo)) in row_of}
    if listed and not given:
        raise HandlensError(f"none of the photos in {labels} was found: check its paths")
    named = {row: label for row, label in given.items() if label}
    # A photo that was copied to its class folder still lies in the pool.
    files = [*zip(pool.draws, pool.table.digests, strict=True)]
    seen = {files[row] for row in given}
    passed = {row for row, file in enumerate(files) if file in seen} - named.keys()
    chosen = next_round(pool, named, count, passed=passed)
    rows = (
        Suggestion(pool.photos[row].path, *chosen.guess_for(row), row in chosen.checks)
        for row in chosen.rows
    )
    return Suggestions(rows, chosen.progress, pool.table.skipped, listed)


def _listed(labels: PathLike | None) -> list[Sample]:
    """Return the labelled photos, in a table's own order. A table may still be empty."""
    if labels is None:
        return []
    path = Path(labels)
    is_table = path.is_file() and path.suffix.lower() in TABLE_SUFFIXES
    dataset = table_dataset(path, False, needs_column=True) if is_table else read_dataset(path)
    warn_skipped(dataset.skipped)
    return dataset.samples


def _place(photo: Photo) -> str:
    return normalised(os.path.abspath(photo.path))
