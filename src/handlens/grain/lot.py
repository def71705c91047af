"""Several photos pooled into one lot, and the lot judged against limits or a standard."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from handlens.grain.limits import (
    AT_LEAST,
    LIMITS,
    Check,
    Limit,
    check_limits,
    checks_of,
    is_met_as_measured,
    worst_verdict,
)
from handlens.grain.pooling import (
    LengthBand,
    length_bands,
    pooled_shares,
    pooled_sizes,
    pooled_whiteness,
)
from handlens.grain.rows import Grain, TrayRow, TrayRows
from handlens.grain.shares import Composition, Share, composition_of
from handlens.grain.specification import standard_from
from handlens.grain.standards import Standard
from handlens.photos.source import Skipped
from handlens.photos.tabular import Tabular
from handlens.support.errors import UsageError
from handlens.support.public import public, require
from handlens.support.typed import PathLike
from handlens.support.words import counted, quoted

if TYPE_CHECKING:
    from handlens.model.model import Model

_ROWS = "the rows that `survey_grains` returns"


@dataclass(frozen=True)
class Grading:
    """A lot against the standard of this `title`.

    Where that has several grades, `verdicts` has one for each, and `grade` is the best whose limits
    the measured shares meet, if all could be measured. `not_judged` lists the criteria that a
    photo cannot judge.
    """

    title: str
    grade: str | None
    verdicts: dict[str, str | None]
    not_judged: list[str]


@dataclass(frozen=True)
class Lot(Tabular):
    """`shares` has those that could be measured, and `checks` is keyed like it.

    A verdict is "pass" or "fail" where the whole interval lies on one side of the limit, and else
    "inconclusive". The lot's is the worst of them, or None without limits. It is "inconclusive" too
    if `withheld` gives a reason why it cannot pass.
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
    withheld: str | None = None
    standard: Grading | None = None
    whiteness: float | None = None
    lengths: list[LengthBand] = field(default_factory=list)

    @property
    def headline(self) -> str:
        """How many grains were counted, in how many of the photos."""
        given = self.photos + len(self.left_out)
        some = f"{self.photos} of " if self.left_out else ""
        return f"{counted(self.count, 'grain')} in {some}{counted(given, 'photo')}"

    @property
    def lines(self) -> list[tuple[str, Share | None, str, str]]:
        """Each share's name, value, limit and verdict."""
        lines = []
        for name in dict.fromkeys([*self.shares, *self.checks, *["purity"] * bool(self.expect)]):
            check, bound = self.checks.get(name), "at least" if name in AT_LEAST else "at most"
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
        return [f"{self.headline}.", *verdict]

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
    standard: Standard | PathLike | None = None,
) -> Lot:
    """Pool photos of grains into one lot, and judge it against a buyer's limits or a standard.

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
    standard : str or path, optional
        "usda", one of its grades from "usda-1" to "usda-6", "codex", or a buyer's file.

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
    chosen = checked_standard(standard, limits or {}, expect)
    judge, expect = model_and_variety(model, expect)
    if judge is not None:
        _check_named_by(judge, [grain for row in rows for grain in row.grains])
    return _lot(rows, judge, expect, limits or {}, chosen)


def checked_standard(
    standard: Standard | PathLike | None, limits: Mapping[str, float], expect: str | None
) -> Standard | None:
    """Return the standard, having refused limits that cannot be judged."""
    if standard is not None:
        require(standard, (Standard, str, os.PathLike), "a standard's name or file")
    chosen = standard_from(standard)
    check_limits(limits, expect)
    if chosen and any("purity" in grade for grade in chosen.grades.values()):
        check_limits({"purity": 1}, expect)
    return chosen


def model_and_variety(
    model: Model | PathLike | None, expect: str | None
) -> tuple[Model | None, str | None]:
    """Return the model that is to name varieties, if any, and its spelling of the expected one."""
    if model is None and expect is None:
        return None, None
    from handlens.grain.varieties import grain_model  # counting alone starts without it

    judge = grain_model(model)
    return judge, None if expect is None else _variety_named(expect, judge)


def _check_named_by(model: Model, grains: Sequence[Grain]) -> None:
    whole = [grain for grain in grains if grain.kind == "whole"]
    if any(
        not grain.variety_status or grain.variety not in (*model.classes, None) for grain in whole
    ):
        raise UsageError(
            "these grains were not named by this model: give `survey_grains` the same model"
        )


def _variety_named(name: str, model: Model) -> str:
    matches = [variety for variety in model.classes if variety.casefold() == name.casefold()]
    if not matches:
        raise UsageError(f"the model has no variety '{name}', only {quoted(model.classes, 20)}")
    return name if name in matches else matches[0]


def varieties_in(
    photos: Sequence[TrayRow], model: Model | None, expect: str | None
) -> tuple[Composition | None, Share | None]:
    """Return the composition, and the purity if it was measured.

    Where a whole photo is strange to the model, the light may be at fault, not the lot. So no
    variety then has a share.
    """
    mixture = composition_of([row.grains for row in photos], model) if model else None
    if mixture and any(is_strange(row) for row in photos):
        return replace(mixture, varieties={}), None
    return mixture, mixture.varieties[expect] if mixture and expect is not None else None


def is_strange(row: TrayRow) -> bool:
    """Tell whether a model looked at the photo's grains and knew none of them."""
    return {grain.variety_status for grain in row.grains} - {None} == {"unfamiliar"}


def _lot(
    rows: Sequence[TrayRow],
    model: Model | None,
    expect: str | None,
    limits: Mapping[str, float],
    standard: Standard | None,
) -> Lot:
    photos = [row for row in rows if row.count is not None]
    shares, sizes = (
        pooled_shares(photos, standard.chalky_from if standard else None),
        pooled_sizes(photos),
    )
    composition, purity = varieties_in(photos, model, expect)
    shares |= {"purity": purity} if purity else {}
    wanted, grading = {LIMITS[name]: Limit(limit) for name, limit in limits.items()}, None
    withheld = _why_no_pass(rows)
    if standard:
        grading, of_grade = _graded(standard, shares, sizes, withheld)
        if "purity" in wanted and "purity" in of_grade:
            wanted["purity"] = Limit(max(wanted["purity"].share, of_grade["purity"].share))
        wanted = of_grade | wanted
    checks = checks_of(shares, wanted)
    return Lot(
        photos=len(photos),
        count=sum(row.count or 0 for row in photos),
        measured=sum(grain.ratio is not None for row in photos for grain in row.grains),
        shares=shares,
        sizes=sizes,
        composition=composition,
        checks=checks,
        verdict=_verdict(checks, withheld),
        left_out=[Skipped(row.path, row.reason or "") for row in rows if row.count is None],
        expect=expect,
        withheld=withheld if worst_verdict(checks.values()) == "pass" else None,
        standard=grading,
        whiteness=pooled_whiteness(photos),
        lengths=length_bands(photos),
    )


def _why_no_pass(rows: Sequence[TrayRow]) -> str | None:
    """A photo that could not be counted well may show the worst of the lot."""
    doubted = [
        row.path
        for row in rows
        if row.status == "unsure" or (row.status == "unfamiliar" and row.count is None)
    ]
    if not doubted:
        return None
    return f"{quoted(doubted, 3)} could not be counted surely: take that again, or leave it out"


def _verdict(checks: Mapping[str, Check], withheld: str | None) -> str | None:
    verdict = worst_verdict(checks.values())
    return "inconclusive" if withheld and verdict == "pass" else verdict


def _graded(
    standard: Standard,
    shares: Mapping[str, Share],
    sizes: Mapping[str, float | str],
    withheld: str | None,
) -> tuple[Grading, dict[str, Limit]]:
    """Return the grading, and the limits of the lot's grade or else of the worst one."""
    grades = standard.limits(float(sizes["ratio"]) if "ratio" in sizes else None)
    verdicts = {name: _verdict(checks_of(shares, grades[name]), withheld) for name in grades}
    met = next((name for name in grades if is_met_as_measured(shares, grades[name])), None)
    grade = (met or standard.below_all) if len(grades) > 1 and shares else None
    if met and not all(name in shares and shares[name].interval[1] < 1 for name in grades[met]):
        grade = None  # a share that is only the least there is could spoil any grade
    verdicts = verdicts if len(grades) > 1 and shares else {}
    grading = Grading(standard.title, grade, verdicts, [*standard.not_judged])
    return grading, grades[met or [*grades][-1]]
