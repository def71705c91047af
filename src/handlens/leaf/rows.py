"""What is reported for each leaf."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from handlens.leaf.diseases import SIGNS, disease_named
from handlens.leaf.grades import Scale
from handlens.photos.tabular import RowList, table_of

NO_LESIONS = "no lesions"


@dataclass(frozen=True)
class Diagnosis:
    """A disease that a leaf may have, and how likely the model finds it, from 0 to 1."""

    name: str
    confidence: float

    @property
    def look_for(self) -> str | None:
        """The signs by which a person can tell this disease, if it is one that handlens knows."""
        return SIGNS.get(disease_named(self.name) or "")

    def __str__(self) -> str:
        return f"{self.name}: {self.confidence:.2f}"


@dataclass(frozen=True)
class LeafRow:
    """One leaf, or a photo in which none could be outlined.

    `label` is the best guess; `disease` repeats it only where it is a finding. Where severity is
    withheld, its fields are None and `withheld` says why. `ungraded` says why a measured leaf has
    no grade. `candidates` ranks the diseases, the likeliest first. `kind_percent` splits
    `affected_percent` if kinds of damage were taught. `date` is like "2027-01-31", and `columns`
    carries a table's other columns.
    """

    path: str
    plot: str
    date: str | None = None
    leaf: int | None = None
    label: str | None = None
    confidence: float | None = None
    status: str = "unreadable"
    reason: str | None = None
    disease: str | None = None
    candidates: list[Diagnosis] = field(default_factory=list)
    affected_percent: float | None = None
    kind_percent: dict[str, float] = field(default_factory=dict)
    grade: int | None = None
    scale: str | None = None
    lesion_count: int | None = None
    longest_lesion_px: float | None = None
    longest_lesion_mm: float | None = None
    leaf_area_mm2: float | None = None
    lesion_area_mm2: float | None = None
    px_per_mm: float | None = None
    cut_by_frame: bool | None = None
    withheld: str | None = None
    ungraded: str | None = None
    overlay: str | None = None
    mask: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LeftOut:
    """A leaf or a photo that is in no plot's mean, and why."""

    path: str
    plot: str
    date: str | None
    leaf: int | None
    reason: str


class LeftOutRows(RowList[LeftOut]):
    """A list of `LeftOut`."""

    row_type = LeftOut


class KindsApart[Row](RowList[Row]):
    """Rows whose table has a column for each kind of damage in their `kind_percent`."""

    hidden = ("kind_percent",)

    def _table(self) -> Iterator[Sequence[object]]:
        rows: list[Any] = list(self)
        named = (
            {f"{kind}_percent": area for kind, area in row.kind_percent.items()} for row in rows
        )
        widened = [
            replace(row, columns=kinds | row.columns)
            for row, kinds in zip(rows, named, strict=True)
        ]
        return table_of(self.row_type, widened, self.hidden)


class LeafRows(KindsApart[LeafRow]):
    """A list of `LeafRow`, with the `scale` on which all were graded, if one was asked for."""

    row_type = LeafRow

    def __init__(self, rows: Iterable[LeafRow] = (), scale: Scale | None = None) -> None:
        super().__init__(rows)
        self.scale = scale

    @property
    def left_out(self) -> LeftOutRows:
        """The leaves and photos whose severity was not measured."""
        return LeftOutRows(
            LeftOut(row.path, row.plot, row.date, row.leaf, row.withheld)
            for row in self
            if row.withheld
        )
