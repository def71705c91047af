"""A paper's methods as measured here, beside the figures that it published."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from markupsafe import Markup

from handlens.model.score import Score
from handlens.photos.source import Skipped
from handlens.photos.tabular import Tabular, table_of


@dataclass(frozen=True)
class Reproduced:
    """One method's `score` here, and its accuracy in the paper if it is from there."""

    name: str
    score: Score
    published_accuracy: float | None


@dataclass(frozen=True, eq=False)
class Reproduction[Method](Tabular):
    """A paper's `methods`, and our default. `write_figures` saves its `figures`."""

    methods: list[Method]
    skipped: list[Skipped]
    figures: dict[str, Markup] = field(repr=False)

    def _table(self) -> Iterator[Sequence[object]]:
        if not isinstance(first := self.methods[0], Reproduced):
            yield from table_of(type(first), self.methods)
            return
        yield ["name", "published_accuracy", "accuracy", "low", "high"]
        for method in cast(list[Reproduced], self.methods):
            score = method.score
            yield [method.name, method.published_accuracy, score.accuracy, *score.interval]
