"""Tables that come packed or uploaded with their photos, and so cannot point to files on disk."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from handlens.photos.dataset import COLUMNS
from handlens.photos.find import is_hidden, normalised
from handlens.photos.source import PhotoFile
from handlens.photos.table import NoHeaderError, read_table
from handlens.photos.zips import name_of, open_zip
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.words import counted

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
#: A table with all of one of these sets of columns is a result of ours, from an earlier run.
_RESULTS = ({"affected_percent", "withheld"}, {"leaf", "reason"})


@dataclass(frozen=True)
class TrialTable:
    """`name` is the table's path among the photos. Each of its `rows` has a "path"."""

    name: str
    rows: list[dict[str, str]]


def trial_table(file: PhotoFile) -> TrialTable | None:
    """Read a table with a column of photos. Returns None for one that handlens wrote."""
    try:
        with file.stream() as stream:
            rows = read_table(Path(file.path), {"path": COLUMNS["path"]}, ["path"], stream=stream)
    except UnreadablePhotoError as error:
        raise HandlensError(f"{file.path}: {error}") from None
    if any(columns <= row.cells.keys() for row in rows[:1] for columns in _RESULTS):
        return None
    return TrialTable(file.path, [row.cells for row in rows if row.cells["path"]])


def tables_in_zip(path: Path, shown_as: Path | None = None) -> list[TrialTable]:
    """Return the zip's tables of photos, named as if the zip were the folder `shown_as`."""
    archive, tables = open_zip(path), []
    for member in archive.infolist():
        name = PurePosixPath(normalised(name_of(member) or member.filename).replace("\\", "/"))
        if name.suffix.lower() in SUFFIXES and not any(map(is_hidden, name.parts)):
            try:
                tables.append(trial_table(PhotoFile(f"{shown_as or path}/{name}", archive, member)))
            except NoHeaderError as error:
                if name.name != "plots.csv":
                    logging.getLogger("handlens").warning("Passed over a table: %s.", error)
    return [table for table in tables if table]


def rows_by_photo(table: TrialTable, names: Sequence[str]) -> dict[int, dict[str, str]]:
    """Return each row's other cells, by its photo's place in `names`.

    A row's path starts at the table. Failing that, it is the photo whose path ends most like it.
    The suffix may be left out.
    """
    by_ending: dict[tuple[str, ...], list[int]] = {}
    for place, name in enumerate(names):
        *folders, file = _parts(name)
        for spelling in {file, PurePosixPath(file).stem}:
            for ending in _endings((*folders, spelling)):
                by_ending.setdefault(ending, []).append(place)
    rows, lost = dict[int, dict[str, str]](), []
    for row in table.rows:
        cells = {heading: cell for heading, cell in row.items() if heading != "path"}
        whole = (*_parts(table.name)[:-1], *_parts(row["path"]))
        place, *rivals = next(filter(None, map(by_ending.get, _endings(whole))), [-1])
        if rivals:
            raise HandlensError(
                f"{table.name}: '{row['path']}' fits both {names[place]} and {names[rivals[0]]}: "
                "write the photos' folders in the table too"
            )
        if place < 0:
            lost.append(row["path"])
        elif rows.setdefault(place, cells) != cells:
            raise HandlensError(f"{table.name}: two different rows fit {names[place]}: keep one")
    if lost:
        message = "%s names %s that did not come with it, such as %s."
        logging.getLogger("handlens").warning(
            message, table.name, counted(len(lost), "photo"), lost[0]
        )
    return rows


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalised(name).replace("\\", "/").casefold()).parts


def _endings(parts: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Yield the whole path, and then ever shorter ends of it."""
    return (parts[start:] for start in range(len(parts)))
