"""Which plot and date each photo is of: from a table, or else from its folders."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.leaf.dates import iso_date, read_dates
from handlens.leaf.tables import TrialTable, rows_by_photo, tables_in_zip
from handlens.photos.dataset import read_dataset
from handlens.photos.find import Photos, as_photos, gather, is_zip
from handlens.photos.source import Photo, PhotoArray, PhotoFile, warn_skipped
from handlens.photos.table import TABLE_SUFFIXES
from handlens.support.words import counted

_HEADINGS = {"plot": ("plot", "plotid", "plotno", "plotnumber"), "date": ("date", "ratingdate")}


@dataclass(frozen=True)
class Review:
    """What a person has decided about a photo.

    `mask` is an outline that they accepted or repaired. The leaves that lie on the `rejected`
    points, given as shares across and down, are left out. `diagnosis` is one that they confirmed.
    """

    mask: PhotoFile | None = None
    rejected: Sequence[Sequence[float]] = ()
    diagnosis: str | None = None


@dataclass(frozen=True)
class Listed:
    """A photo of a `plot`, with a table's other `columns`. Without a `date`, its own is used."""

    photo: Photo
    plot: str
    date: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    review: Review = field(default_factory=Review)


def list_trial(photos: Photos) -> Iterator[Listed]:
    """Yield the photos in these files, folders, zips and tables."""
    for given in as_photos(photos):
        path = Path(given.path)
        if isinstance(given, PhotoArray):
            yield Listed(given, "")
        elif given.location or path.suffix.lower() not in TABLE_SUFFIXES:
            tables = tables_in_zip(path) if not given.location and is_zip(path) else []
            yield from with_tables([*map(in_its_folder, gather(given))], tables)
        else:
            dataset = read_dataset(path, need_labels=False)
            cells = [
                {
                    name: cell
                    for name, cell in (("label", sample.label), ("group", sample.group))
                    if cell
                }
                | sample.notes
                for sample in dataset.samples
            ]
            listed = [in_its_folder(sample.photo) for sample in dataset.samples]
            yield from _described(listed, cells, given.path)
            warn_skipped(dataset.skipped)


def in_its_folder(photo: Photo) -> Listed:
    """Name the plot as its folder was given, so that two folders called "1" stay two plots.

    A folder that is named like a date gives the date, and is no part of the plot's name.
    """
    parent = Path(photo.path).parent
    parts = parent.parts if parent.name else (Path(os.path.abspath(parent)).name,)
    dated = [place for place, name in enumerate(parts) if iso_date(name)]
    if not dated or dated[-1] < len(parts) - 2:  # one higher up is the whole trial's
        return Listed(photo, Path(*parts).as_posix())
    others = parts[: dated[-1]] + parts[dated[-1] + 1 :]
    return Listed(photo, Path(*others).as_posix() if others else "", iso_date(parts[dated[-1]]))


def with_tables(listed: Sequence[Listed], tables: Sequence[TrialTable]) -> list[Listed]:
    """Give these photos the cells of the tables that came with them. A later table wins."""
    described, names = list(listed), [entry.photo.path for entry in listed]
    unlisted = set(range(len(listed)))
    for table in tables:
        rows = rows_by_photo(table, names)
        found = _described([described[place] for place in rows], [*rows.values()], table.name)
        for place, entry in zip(rows, found, strict=True):
            described[place] = entry
        unlisted -= rows.keys()
    if tables and unlisted:
        message = "The table has no row for %s, such as %s. Each counts under its folder's name."
        logging.getLogger("handlens").warning(
            message, counted(len(unlisted), "photo"), names[min(unlisted)]
        )
    return described


def _described(
    listed: Sequence[Listed], rows: Sequence[Mapping[str, str]], table: str
) -> list[Listed]:
    """Take each photo's plot and date from its row, and keep the row's other cells."""
    columns = [dict(row) for row in rows]
    plots, dates = ([_taken(cells, kind) for cells in columns] for kind in _HEADINGS)
    meaning = read_dates([*dict.fromkeys(filter(None, dates))], table)
    return [
        replace(
            entry,
            plot=plot or entry.plot,
            date=meaning.get(date, entry.date),
            columns=entry.columns | cells,
        )
        for entry, plot, date, cells in zip(listed, plots, dates, columns, strict=True)
    ]


def _taken(cells: dict[str, str], kind: str) -> str:
    """Remove and return the cell of the plot's or the date's column, under any usual heading."""
    headings = {re.sub(r"[\W_]", "", heading.lower()): heading for heading in cells}
    found = next((headings[key] for key in _HEADINGS[kind] if key in headings), None)
    return "" if found is None else cells.pop(found)
