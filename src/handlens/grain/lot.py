"""Several photos pooled into one lot, and the lot judged against a buyer's limits."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from handlens.grain.classes import length_class, shape_class
from handlens.grain.rows import Grain, TrayRow
from handlens.grain.shares import Composition, Share, composition_of, share_of
from handlens.photos.source import Skipped
from handlens.support.errors import UsageError
from handlens.support.words import quoted

if TYPE_CHECKING:
    from handlens.model.model import Model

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
class Lot:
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


def summarise_lot(
    rows: Sequence[TrayRow],
    model: "Model | None" = None,
    *,
    expect: str | None = None,
    limits: Mapping[str, float] | None = None,
) -> Lot:
    """Pool the rows of `survey_grains`.

    Parameters
    ----------
    model, expect
        As given to `survey_grains`.
    limits : dict, optional
        From 0 to 1: the most "broken" (by area), "chalky", "discoloured" and "foreign", and the
        least "purity".
    """
    check_limits(limits or {}, expect)
    counted = [row for row in rows if row.count is not None]
    measured = [[own for own in row.grains if own.ratio is not None] for row in counted]

    def by_count(trait: Callable[[Grain], bool | None]) -> Share | None:
        return share_of(
            [[(has, 1) for own in tray if (has := trait(own)) is not None] for tray in measured]
        )

    found = {
        "broken": by_count(lambda own: own.kind == "broken"),
        "broken by area": share_of([_by_area(tray) for tray in measured if tray]),
        "chalky": by_count(lambda own: own.chalky),
        "discoloured": by_count(lambda own: own.discoloured),
        "foreign": share_of(
            [[(True, 1)] * row.foreign + [(False, 1)] * (row.count or 0) for row in counted]
        ),
    }
    composition = composition_of(measured, model) if model else None
    if model and composition and expect is not None:
        found["purity"] = composition.varieties[variety_named(expect, model)]
    shares = {name: own for name, own in found.items() if own is not None}
    # Where a whole photo is strange to the model, the light may be at fault, not the lot.
    trusted = all(row.status != "unfamiliar" for row in counted)
    checks = {
        LIMITS[name]: Check(
            limit,
            _verdict(
                shares.get(LIMITS[name]) if trusted or name != "purity" else None,
                limit,
                name == "purity",
            ),
        )
        for name, limit in (limits or {}).items()
    }
    verdicts = [own.verdict for own in checks.values()]
    return Lot(
        photos=len(counted),
        count=sum(row.count or 0 for row in counted),
        measured=sum(map(len, measured)),
        shares=shares,
        sizes=_sizes([own for tray in measured for own in tray if own.kind == "whole"]),
        composition=composition,
        checks=checks,
        verdict=max(verdicts, key=["pass", "inconclusive", "fail"].index, default=None),
        left_out=[Skipped(row.path, row.reason or "") for row in rows if row.count is None],
    )


def check_limits(limits: Mapping[str, float], expect: str | None) -> None:
    for name, limit in limits.items():
        if name not in LIMITS:
            raise UsageError(f"no limit '{name}': choose from {', '.join(LIMITS)}")
        if not 0 <= limit <= 1:
            raise UsageError(f"the {name} limit must be from 0 to 100%, not {100 * limit:g}%")
    if "purity" in limits and expect is None:
        raise UsageError("a purity limit needs the variety to expect: give --expect")


def variety_named(name: str, model: "Model") -> str:
    matches = [own for own in model.classes if own.casefold() == name.casefold()]
    if not matches:
        raise UsageError(f"the model has no variety '{name}', only {quoted(model.classes, 20)}")
    return name if name in matches else matches[0]


def _by_area(tray: Sequence[Grain]) -> list[tuple[bool, float]]:
    """Areas are in squares of the tray's usual width, so that a closer photo weighs no more."""
    unit = statistics.median(own.width_px or 1 for own in tray) ** 2
    return [(own.kind == "broken", own.area_px / unit) for own in tray]


def _sizes(whole: Sequence[Grain]) -> dict[str, float | str]:
    sizes: dict[str, float | str] = {}
    for name in ("length_mm", "width_mm", "ratio"):
        if values := [value for own in whole if (value := getattr(own, name))]:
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
