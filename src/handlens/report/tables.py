"""Results as rows of a spreadsheet."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from typing import Any

from handlens.photos.source import Skipped


def table_rows(items: Sequence[Any], without: Collection[str] = ()) -> Iterator[list[object]]:
    """Yield a header and a row for each dataclass: its own fields, then its user's `columns`."""
    own = [item.name for item in fields(items[0]) if item.name not in ("columns", *without)]
    given = [getattr(item, "columns", {}) for item in items]
    carried = list(dict.fromkeys(name for columns in given for name in columns))
    yield [*own, *(f"given {name}" if name in own else name for name in carried)]
    for item, columns in zip(items, given, strict=True):
        yield [*(as_cell(getattr(item, name)) for name in own), *map(columns.get, carried)]


def as_cell(value: object) -> object:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_cell(own)}" for name, own in value.items())
    if isinstance(value, list):
        return "; ".join(str(as_cell(own)) for own in value)
    return f"{value.path} ({value.reason})" if isinstance(value, Skipped) else value
