"""Leaves and plots as rows of a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from handlens.leaf.plots import Plot
from handlens.leaf.survey import LeafRow


def table_rows(items: Sequence[LeafRow] | Sequence[Plot]) -> Iterator[list[object]]:
    """Yield a header and a row for each item: its own fields, then the user's columns."""
    own = [item.name for item in fields(items[0]) if item.name != "columns"]
    carried = list(dict.fromkeys(name for item in items for name in item.columns))
    yield [*own, *(f"given {name}" if name in own else name for name in carried)]
    for item in items:
        yield [*(as_cell(getattr(item, name)) for name in own), *map(item.columns.get, carried)]


def as_cell(value: object) -> object:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {count}" for name, count in value.items())
    if isinstance(value, list):
        return "; ".join(f"{item.path} ({item.reason})" for item in value)
    return value
