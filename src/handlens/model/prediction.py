"""What a model says about photos."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from handlens.photos.tabular import RowList, table_of


@dataclass(frozen=True)
class Prediction:
    """The verdict on one photo. `label` is the best guess, and None only if it is unreadable.

    `status` is "ok", "unsure", "unfamiliar" or "unreadable"; `reason` says why it is not "ok".
    """

    path: str
    label: str | None
    confidence: float | None
    status: str
    reason: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class RuledPrediction(Prediction):
    """`rules` has each rule that was tried, with its values, in order."""

    rules: list[str] = field(default_factory=list)


class Predictions(RowList[Prediction]):
    """A list of `Prediction`. Its table has a column of probabilities for each of `classes`."""

    def __init__(self, rows: Iterable[Prediction] = (), classes: Sequence[str] = ()) -> None:
        super().__init__(rows)
        self.classes = classes

    def _table(self) -> Iterator[Sequence[object]]:
        return table_with_probabilities(Prediction, self, self.classes)


def table_with_probabilities(
    row_type: type, rows: Sequence[Any], classes: Sequence[str]
) -> Iterator[list[object]]:
    """Yield the table of these dataclasses, with their `probabilities` in a column a class."""
    table = table_of(row_type, rows, ["probabilities"])
    yield [*next(table), *(f"p({name})" for name in classes)]
    for cells, row in zip(table, rows, strict=True):
        yield [*cells, *map(row.probabilities.get, classes)]
