"""What is reported for each grain, and for each photo."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from handlens.photos.tabular import RowList

if TYPE_CHECKING:
    from handlens.model.model import Model


@dataclass(frozen=True)
class Grain:
    """One numbered piece, centred at `row` and `column` of the photo, or of a marker sheet's field.

    `kind` is "whole", "broken", "clump", "cut" (by the frame) or "foreign"; only the first two are
    measured. `count` is how many grains it stands for. `variety` is None unless one is named;
    `variety_status` is "ok", "unsure" or "unfamiliar" for a grain that a model has judged.
    `damaged_percent` is the share of its area in which a taught outliner finds damage.
    """

    path: str
    number: int
    kind: str
    count: int
    row: int
    column: int
    area_px: float
    length_px: float | None = None
    width_px: float | None = None
    ratio: float | None = None
    length_mm: float | None = None
    width_mm: float | None = None
    length_class: str | None = None
    shape_class: str | None = None
    chalky: bool | None = None
    discoloured: bool | None = None
    damaged_percent: float | None = None
    variety: str | None = None
    confidence: float | None = None
    variety_status: str | None = None


@dataclass(frozen=True)
class TrayRow:
    """One photo. Shares run from 0 to 1, over the `measured` grains; sizes are of the whole ones.

    `status` is "ok", "unsure", "unfamiliar", "unreadable" or "duplicate", and `reason` says why it
    is not "ok". `count` is None for a photo that is not counted. `scale` is "given", "marker
    sheet", "scanner" or None.
    """

    path: str
    status: str
    reason: str | None = None
    count: int | None = None
    measured: int = 0
    in_clumps: int = 0
    cut_by_frame: int = 0
    foreign: int = 0
    broken_share: float | None = None
    broken_area_share: float | None = None
    chalky_share: float | None = None
    discoloured_share: float | None = None
    foreign_share: float | None = None
    scale: str | None = None
    px_per_mm: float | None = None
    whole_length_px: float | None = None
    whole_length_mm: float | None = None
    whole_length_assumed: bool | None = None
    length_px: float | None = None
    width_px: float | None = None
    length_mm: float | None = None
    width_mm: float | None = None
    ratio: float | None = None
    length_class: str | None = None
    shape_class: str | None = None
    composition: dict[str, float] = field(default_factory=dict)
    unfamiliar_share: float | None = None
    purity: float | None = None
    notes: list[str] = field(default_factory=list)
    overlay: str | None = None
    mask: str | None = None
    grains: list[Grain] = field(default_factory=list, repr=False)


class Grains(RowList[Grain]):
    """A list of `Grain`."""

    row_type = Grain


class TrayRows(RowList[TrayRow]):
    """A list of `TrayRow`, with the `model` that named the varieties and the one to `expect`."""

    row_type, hidden = TrayRow, ("grains",)

    def __init__(
        self, rows: Iterable[TrayRow] = (), model: "Model | None" = None, expect: str | None = None
    ) -> None:
        super().__init__(rows)
        self.model, self.expect = model, expect

    @property
    def grains(self) -> Grains:
        """The grains of all the photos."""
        return Grains(grain for row in self for grain in row.grains)
