"""Several photos pooled into one lot, and the lot judged against a buyer's limits."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from handlens.grain.classes import length_class, shape_class
from handlens.grain.rows import Grain, TrayRow, TrayRows
from handlens.grain.shares import Composition, Share, composition_of, share_of
from handlens.photos.source import Skipped
from handlens.photos.tabular import Tabular
from handlens.support.errors import UsageError
from handlens.support.public import public, require
from handlens.support.typed import PathLike
from handlens.support.words import counted, quoted

if TYPE_CHECKING:
    from handlens.model.model import Model

_ROWS = "the rows that `survey_grains` returns"
#: The share that each limit is held against. The trade weighs, and area comes nearest to that.
LIMITS = {
    "broken": "broken by area",
    "chalky": "chalky",
    "discoloured": "discoloured",
    "foreign": "foreign",
    "purity": "purity",
}


@dataclass(frozen=True)
class Check:
    """`limit` is the least purity, or the most of anything else, from 0 to 1."""

    limit: float
    verdict: str


@dataclass(frozen=True)
class Lot(Tabular):
    """`shares` has those that could be measured, and `checks` is keyed like it.

    A verdict is "pass" or "fail" where the whole interval lies on one side of the limit, and else
    "inconclusive". The lot's is the worst of them, or None without limits.
    """

    photos: int
    count: int
    measured: int
    shares: dict[str, Share]
    sizes: dict[str, float | str]
    composition: Composition | None
    checks: dict[str, Check]
    verdict: str | None
    left_out: list[Skipped]
    expect: str | None = None

    @property
    def lines(self) -> list[tuple[str, Share | None, str, str]]:
        """Each share's name, value, limit and verdict."""
        lines = []
        for name in dict.fromkeys([*self.shares, *self.checks]):
            check, bound = self.checks.get(name), "at least" if name == "purity" else "at most"
            limit = f"{bound} {100 * check.limit:g}%" if check else ""
            title = f"purity as {self.expect}" if name == "purity" else name
            lines.append((title, self.shares.get(name), limit, check.verdict if check else ""))
        if mixture := self.composition:
            lines += [
                (f"variety {name}", share, "", "") for name, share in mixture.varieties.items()
            ]
            lines.append(("unfamiliar kernels", mixture.unfamiliar, "", ""))
        return lines

    def _summary(self) -> list[str]:
        verdict = [f"Against the limits: {self.verdict}."] if self.verdict else []
        return [f"{counted(self.count, 'grain')} in {counted(self.photos, 'photo')}.", *verdict]

    def _table(self) -> Iterator[Sequence[object]]:
        yield ["name", "share", "low", "high", "limit", "verdict"]
        for name, share, limit, verdict in self.lines:
            figures = (share.share, *share.interval) if share else (None, None, None)
            yield [name, *figures, limit, verdict]


@public
def summarise_lot(
    rows: Sequence[TrayRow],
    model: "Model | PathLike | None" = None,
    *,
    expect: str | None = None,
    limits: Mapping[str, float] | None = None,
) -> Lot:
    """Pool photos of grains into one lot, and judge it against a buyer's limits.

    Parameters
    ----------
    rows : sequence of TrayRow
        From `survey_grains`.
    model : Model, path or "koklu", optional
        The model that named the varieties. By default, the one that `survey_grains` used.
    expect : str, optional
        The variety whose purity is wanted. By default, the one that `survey_grains` was given.
    limits : dict, optional
        From 0 to 1: the most "broken" (by area), "chalky", "discoloured" and "foreign", and the
        least "purity".

    Returns
    -------
    Lot

    Examples
    --------
    >>> lot = handlens.summarise_lot(handlens.survey_grains("trays"), limits={"broken": 0.5})
    >>> lot.count, lot.verdict
    (33, 'pass')
    """
    require(rows, Sequence, _ROWS)
    for row in rows:
        require(row, TrayRow, _ROWS)
    if isinstance(rows, TrayRows):
        model, expect = model or rows.model, expect or rows.expect
    check_limits(limits or {}, expect)
    judge, expect = model_and_variety(model, expect)
    if judge is not None:
        _check_named_by(judge, [grain for row in rows for grain in row.grains])
    return pooled(rows, judge, expect, limits or {})


def model_and_variety(
    model: "Model | PathLike | None", expect: str | None
) -> tuple["Model | None", str | None]:
    """Return the model that is to name varieties, if any, and its spelling of the expected one."""
    if model is None and expect is None:
        return None, None
    from handlens.grain.varieties import grain_model  # counting alone starts without it

    judge = grain_model(model)
    return judge, None if expect is None else _variety_named(expect, judge)


def _check_named_by(model: "Model", grains: Sequence[Grain]) -> None:
    whole = [grain for grain in grains if grain.kind == "whole"]
    if any(
        not grain.variety_status or grain.variety not in (*model.classes, None) for grain in whole
    ):
        raise UsageError(
            "these grains were not named by this model: give `survey_grains` the same model"
        )


def pooled(
    rows: Sequence[TrayRow], model: "Model | None", expect: str | None, limits: Mapping[str, float]
) -> Lot:
    """Pool rows whose grains `model` has named, if there is one, and check the limits."""
    photos = [row for row in rows if row.count is not None]
    measured = [[grain for grain in row.grains if grain.ratio is not None] for row in photos]

    def by_count(trait: Callable[[Grain], bool | None]) -> Share | None:
        return share_of(
            [[(has, 1) for grain in tray if (has := trait(grain)) is not None] for tray in measured]
        )

    found = {
        "broken": by_count(lambda grain: grain.kind == "broken"),
        "broken by area": share_of([_by_area(tray) for tray in measured if tray]),
        "chalky": by_count(lambda grain: grain.chalky),
        "discoloured": by_count(lambda grain: grain.discoloured),
        "foreign": share_of(
            [[(True, 1)] * row.foreign + [(False, 1)] * (row.count or 0) for row in photos]
        ),
    }
    composition = composition_of(measured, model) if model else None
    if model and composition and expect is not None:
        found["purity"] = composition.varieties[expect]
    shares = {name: share for name, share in found.items() if share is not None}
    # Where a whole photo is strange to the model, the light may be at fault, not the lot.
    trusted = all(row.status != "unfamiliar" for row in photos)
    checks = {
        LIMITS[name]: Check(
            limit,
            _verdict(
                shares.get(LIMITS[name]) if trusted or name != "purity" else None,
                limit,
                name == "purity",
            ),
        )
        for name, limit in limits.items()
    }
    verdicts = [check.verdict for check in checks.values()]
    return Lot(
        photos=len(photos),
        count=sum(row.count or 0 for row in photos),
        measured=sum(map(len, measured)),
        shares=shares,
        sizes=_sizes([grain for tray in measured for grain in tray if grain.kind == "whole"]),
        composition=composition,
        checks=checks,
        verdict=max(verdicts, key=["pass", "inconclusive", "fail"].index, default=None),
        left_out=[Skipped(row.path, row.reason or "") for row in rows if row.count is None],
        expect=expect,
    )


def check_limits(limits: Mapping[str, float], expect: str | None) -> None:
    require(limits, Mapping, 'limits like {"broken": 0.05}')
    for name, limit in limits.items():
        require(limit, Real, f"a number as the {name} limit")
        if name not in LIMITS:
            raise UsageError(f"no limit '{name}': choose from {', '.join(LIMITS)}")
        if not 0 <= limit <= 1:
            raise UsageError(f"the {name} limit must be from 0 to 100%, not {100 * limit:g}%")
    if "purity" in limits and expect is None:
        raise UsageError("a purity limit needs the variety to expect: give --expect")


def _variety_named(name: str, model: "Model") -> str:
    matches = [variety for variety in model.classes if variety.casefold() == name.casefold()]
    if not matches:
        raise UsageError(f"the model has no variety '{name}', only {quoted(model.classes, 20)}")
    return name if name in matches else matches[0]


def _by_area(tray: Sequence[Grain]) -> list[tuple[bool, float]]:
    """Areas are in squares of the tray's usual width, so that a closer photo weighs no more."""
    unit = statistics.median(grain.width_px or 1 for grain in tray) ** 2
    return [(grain.kind == "broken", grain.area_px / unit) for grain in tray]


def _sizes(whole: Sequence[Grain]) -> dict[str, float | str]:
    sizes: dict[str, float | str] = {}
    for name in ("length_mm", "width_mm", "ratio"):
        if values := [value for grain in whole if (value := getattr(grain, name))]:
            sizes[name] = round(statistics.fmean(values), 2)
    for name, of, class_of in (
        ("length_class", "length_mm", length_class),
        ("shape_class", "ratio", shape_class),
    ):
        if of in sizes:
            sizes[name] = class_of(float(sizes[of]))
    return sizes


def _verdict(share: Share | None, limit: float, is_least: bool) -> str:
    if share is None or share.interval[0] < limit < share.interval[1]:
        return "inconclusive"
    low, high = share.interval
    if is_least:
        return "pass" if low >= limit else "fail" if high < limit else "inconclusive"
    return "pass" if high <= limit else "fail" if low > limit else "inconclusive"
