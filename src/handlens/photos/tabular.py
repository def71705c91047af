"""Results as tables: in a notebook, in a data frame, and in a CSV file."""

import html
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from handlens.photos.outputs import write_table
from handlens.photos.source import Skipped
from handlens.support.errors import HandlensError, missing_extra
from handlens.support.public import public
from handlens.support.typed import PathLike

_MOST_SHOWN = 30


class Tabular(ABC):
    """A result that shows itself as a table."""

    @abstractmethod
    def _table(self) -> Iterator[Sequence[object]]:
        """Yield a header, and then the rows."""

    def _summary(self) -> list[str]:
        """Return the sentences that stand above the table in a notebook."""
        return []

    @public
    def to_frame(self) -> Any:
        """Return the table as a data frame. This needs pandas.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> list(handlens.load("my.lens").predict("new-photos").to_frame().columns[:4])
        ['path', 'label', 'confidence', 'status']
        """
        try:
            import pandas
        except ImportError:
            raise HandlensError(missing_extra("a data frame", "pandas")) from None
        header, *rows = self._table()
        return pandas.DataFrame(rows, columns=header)

    @public
    def save_csv(self, path: PathLike) -> None:
        """Write the table as a CSV file, which spreadsheets open.

        Parameters
        ----------
        path : path
            The file. It never replaces a photo.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.load("my.lens").predict("new-photos").save_csv("answers.csv")
        """
        write_table(Path(path), self._table())

    def _repr_html_(self) -> str:
        header, *rows = islice(self._table(), _MOST_SHOWN + 2)
        lines = [_html_row("th", header), *(_html_row("td", row) for row in rows[:_MOST_SHOWN])]
        above = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self._summary())
        below = "<p>There are more rows: to_frame() has them all.</p>" if rows[_MOST_SHOWN:] else ""
        return f"{above}<table>{''.join(lines)}</table>{below}"


class RowList[Row](list[Row], Tabular):
    """A list of dataclasses of one `row_type`, whose table has their fields but the `hidden`."""

    row_type: ClassVar[type]
    hidden: ClassVar[Collection[str]] = ()

    def _table(self) -> Iterator[Sequence[object]]:
        return table_of(self.row_type, self, self.hidden)


def table_of(
    row_type: Any, rows: Sequence[Any], hidden: Collection[str] = ()
) -> Iterator[list[object]]:
    """Yield a header and a row for each dataclass: its fields, then its user's `columns`."""
    names = [field.name for field in fields(row_type) if field.name not in ("columns", *hidden)]
    given = [getattr(row, "columns", {}) for row in rows]
    carried = list(dict.fromkeys(name for columns in given for name in columns))
    yield [*names, *(f"given {name}" if name in names else name for name in carried)]
    for row, columns in zip(rows, given, strict=True):
        yield [*(as_cell(getattr(row, name)) for name in names), *map(columns.get, carried)]


def as_cell(value: object) -> object:
    """Return a value as one cell: the items of a list or dict are joined by semicolons."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_cell(item)}" for name, item in value.items())
    if isinstance(value, list):
        return "; ".join(str(as_cell(item)) for item in value)
    return f"{value.path} ({value.reason})" if isinstance(value, Skipped) else value


def _html_row(tag: str, cells: Sequence[object]) -> str:
    texts = (
        "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    escaped = (html.escape(text).encode(errors="replace").decode() for text in texts)
    return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in escaped)}</tr>"
