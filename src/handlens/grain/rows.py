"""What is reported for each grain, and for each photo."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from handlens.photos.tabular import RowList

if TYPE_CHECKING:
    from handlens.model.model import Model


@dataclass(frozen=True)
class Grain:
    """One numbered piece, centred at `row` and `column` of the photo, or of a marker sheet's field.

    `kind` is "whole", "broken", "clump", "cut" (by the frame), "foreign" or, if a person said so,
    "background"; only the first two are measured. `count` is how many grains it stands for.
    `relative_length` is its length over a whole kernel's. `doubts` lists those of "broken",
    "chalky", "discoloured" and "foreign" that could be either way. `corrected` is "by hand" or "by
    likeness". `variety` is None unless one is named; `variety_status` is "ok", "unsure" or
    "unfamiliar" for a grain that a model has judged. `damaged_percent` is the share of its area in
    which a taught outliner finds damage.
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
    relative_length: float | None = None
    chalk_percent: float | None = None
    whiteness: float | None = None
    doubts: list[str] = field(default_factory=list)
    corrected: str | None = None


@dataclass(frozen=True)
class TrayRow:
    """One photo. Shares run from 0 to 1, over the `measured` grains; sizes are of the whole ones.

    `status` is "ok", "unsure", "unfamiliar", "unreadable" or "duplicate", and `reason` says why it
    is not "ok". `count` is None for a photo that is not counted. `scale` is "given", "marker
    sheet", "scanner" or None. `colour_basis` is "marker sheet", "reference lot" or None; without
    one, the shares of chalky and discoloured grains are the least that there are.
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
    colour_basis: str | None = None
    whiteness: float | None = None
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

    def by_folder(self) -> dict[str, TrayRows]:
        """Split the rows into one lot for each folder of photos.

        Returns
        -------
        dict
            The rows of each folder, by its path below the folder that holds them all.

        Examples
        --------
        >>> [*handlens.survey_grains("trays").by_folder()]
        ['trays']
        """
        folders = [Path(os.path.abspath(row.path)).parent.parts for row in self]
        shared = len(shared_start(folders))
        shared -= any(len(parts) == shared for parts in folders)
        lots: dict[str, TrayRows] = {}
        for row, parts in zip(self, folders, strict=True):
            name = "/".join(parts[shared:])
            lots.setdefault(name, TrayRows((), self.model, self.expect)).append(row)
        return lots


def shared_start(paths: Sequence[Sequence[str]]) -> list[str]:
    """Return the parts with which all of some paths begin."""
    levels = zip(*paths, strict=False)
    return [names[0] for names in takewhile(lambda names: len({*names}) == 1, levels)]
