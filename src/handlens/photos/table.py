"""Tables as spreadsheets save them: CSV and xlsx."""

import csv
import io
import itertools
import logging
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from handlens.photos.find import normalised
from handlens.support.errors import HandlensError
from handlens.support.files import explaining
from handlens.support.spreadsheet import from_text_cell
from handlens.support.words import quoted

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
MAX_TABLE_BYTES = 100 * 2**20
_HEADER_WITHIN = 30


class NoHeaderError(HandlensError):
    """A table lacks the columns that were asked for."""


@dataclass(frozen=True)
class Row:
    """A row's `number` as a spreadsheet shows it, and its cells by column name."""

    number: int
    cells: dict[str, str]


def read_table(
    path: Path,
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    looser: Mapping[str, Collection[str]] | None = None,
    *,
    stream: IO[bytes] | None = None,
) -> list[Row]:
    """Read the rows under the first header that has the `required` columns.

    `columns` gives each known column's accepted headings, best first, in lower case and without
    spaces. Other columns keep their own heading. The `looser` headings are accepted as well if
    there is no header without them. With a `stream`, that is read and `path` only names it.
    """
    with explaining("read", path), stream or path.open("rb") as source:
        content = source.read(MAX_TABLE_BYTES + 1)
    if len(content) > MAX_TABLE_BYTES:
        raise HandlensError(
            f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 20} MB a table"
        )
    is_workbook = path.suffix.lower().startswith(".xls")
    workbook = _sheets(path, content) if is_workbook else None
    wider = {name: (*usual, *(looser or {}).get(name, ())) for name, usual in columns.items()}
    attempts = (
        (accepted, sheet)
        for accepted in (columns, wider)
        for sheet in (_readings(path, content) if workbook is None else workbook)
    )
    for accepted, sheet in attempts:
        rows = enumerate(([_text(cell) for cell in row] for row in sheet), start=1)
        names: list[str] = []
        try:
            for _, headings in itertools.islice(rows, _HEADER_WITHIN):
                if set(required) <= set(names := _column_names(headings, accepted)):
                    if accepted is wider:
                        taken = (
                            f"'{headings[names.index(name)]}' as the {name}" for name in required
                        )
                        logging.getLogger("handlens").info("Taking %s.", " and ".join(taken))
                    return list(_rows(path, rows, headings, names, columns))
        except csv.Error as error:
            if set(required) <= set(names):  # before the header, it is the wrong separator
                raise HandlensError(f"{path} has a stray or unclosed quote ({error})") from None
    raise NoHeaderError(f"{path} needs a header row with the columns {quoted(list(required))}")


def _rows(
    path: Path,
    rows: Iterable[tuple[int, list[str]]],
    headings: list[str],
    names: list[str],
    known: Collection[str],
) -> Iterator[Row]:
    if twice := [name for name in known if names.count(name) > 1]:
        raise HandlensError(f"{path} has two columns named '{twice[0]}': remove or rename one")
    for number, cells in rows:
        if any(cells[len(names) :]):
            raise HandlensError(
                f"{path}, row {number}, has more cells than the header: put quotes around a name "
                "that contains the separator"
            )
        if any(cells) and cells != headings:
            padded = itertools.zip_longest(names, cells, fillvalue="")
            yield Row(number, {name: cell for name, cell in padded if name})


def _column_names(headings: list[str], columns: Mapping[str, Collection[str]]) -> list[str]:
    keys = [re.sub(r"[\W_]", "", heading.lower()) for heading in headings]
    best = {
        next((key for key in accepted if key in keys), None): name
        for name, accepted in columns.items()
    }
    return [best.get(key, heading) for key, heading in zip(keys, headings, strict=True)]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else from_text_cell(normalised(str(cell)).replace("\0", "").strip())


def _readings(path: Path, content: bytes) -> Iterator[Iterable[Iterable[object]]]:
    """Yield the file split at each separator in use; only the right one shows the header."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HandlensError(
            f'{path} is not UTF-8 text: save it as "CSV UTF-8" or as an Excel workbook (.xlsx)'
        ) from None
    for separator in ",;\t|":
        lines = io.StringIO(text, newline=None)
        yield csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _sheets(path: Path, content: bytes) -> list[list[list[object]]]:
    import openpyxl

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other features unread
            workbook = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            rows = [
                [_shown(cell.value, cell.number_format) for cell in row]
                for row in sheet.iter_rows()
            ]
            for merged in sheet.merged_cells.ranges:  # a label merged down several rows
                for row in rows[merged.min_row : merged.max_row]:
                    row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
            sheets.append(rows)
    except Exception as error:  # the zip and XML layers raise many kinds
        raise HandlensError(
            f"{path} is not an Excel workbook, or is damaged or has a password"
        ) from error
    return sheets


def _shown(value: object, number_format: str) -> object:
    """Give a whole number the leading zeros that a format such as 0000 shows."""
    is_padded = type(value) in (int, float) and set(number_format) == {"0"}
    return _text(value).zfill(len(number_format)) if is_padded else value
