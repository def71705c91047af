"""CSV output that a spreadsheet shows as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell[1:] if as_text_cell(cell[1:]) == cell else cell


def write_csv(stream: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    """Write rows as UTF-8, with the byte-order mark by which Excel recognises it."""
    text = io.TextIOWrapper(stream, "utf-8-sig", errors="backslashreplace", newline="")
    csv.writer(text).writerows(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    text.detach()
