"""Rating dates, as tables and folders spell them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime

from handlens.support.errors import HandlensError

_CLOCK = re.compile(r"[T ]+\d{1,2}:\d{2}.*")
_YEARS = ("%Y", "%y")
#: Spellings with one meaning, after slashes, hyphens and commas have become spaces.
_CERTAIN = (
    "%Y %m %d",
    "%Y.%m.%d",
    *(
        f"{start}{year}"
        for start in ("%d.%m.", "%d %b ", "%d %B ", "%b %d ", "%B %d ")
        for year in _YEARS
    ),
)
_DAY_FIRST, _MONTH_FIRST = ([f"{start} {year}" for year in _YEARS] for start in ("%d %m", "%m %d"))


def iso_date(text: str) -> str | None:
    """Return the date in a name such as "2027-01-02" or "20270102", if that is all it says."""
    with suppress(ValueError):
        if re.fullmatch(r"(19|20)\d\d-?\d\d-?\d\d", text):
            return date.fromisoformat(text).isoformat()
    return None


def read_dates(cells: Collection[str], table: str) -> dict[str, str]:
    """Return each cell's date as year-month-day. The whole column decides if days come first."""
    readings, unread = [], []
    for order in (_DAY_FIRST, _MONTH_FIRST):
        dates = {cell: _parsed(cell, [*_CERTAIN, *order]) for cell in cells}
        unread.append([cell for cell, found in dates.items() if not found])
        if not unread[-1]:
            readings.append(dates)
    remedy = "write the dates as year-month-day, such as 2027-01-31"
    if not readings:
        raise HandlensError(
            f"{table}: '{min(unread, key=len)[0]}' cannot be read as a date: {remedy}"
        )
    for cell in cells:
        if readings[0][cell] != readings[-1][cell]:
            meanings = f"{readings[0][cell]} or {readings[-1][cell]}"
            raise HandlensError(f"{table}: '{cell}' could be {meanings}: {remedy}")
    return readings[0]


def _parsed(cell: str, forms: Collection[str]) -> str:
    """Return the date by the first of these forms that fits, or nothing."""
    text = " ".join(re.split(r"[\s/,-]+", _CLOCK.sub("", cell).strip()))
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()
    return iso_date(text) or ""
