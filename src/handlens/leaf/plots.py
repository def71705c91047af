"""A summary of each plot's leaves on each date, and the disease's progress between the dates."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from handlens.leaf.grades import Scale, chosen_scale
from handlens.leaf.rows import NO_LESIONS, KindsApart, LeafRow, LeafRows
from handlens.splits.repeats import DUPLICATE
from handlens.support.public import public, require

_ROWS = "the rows that `survey_leaves` returns"


@dataclass(frozen=True)
class Plot:
    """One plot on one date. Its figures are over the `leaves` that were measured.

    Healthy leaves count as zero, and `incidence_percent` is the share of the others. `audpc` is the
    area under the disease progress curve up to this date, in percent times days. `grade` is that of
    the mean. `findings` counts the rows by their disease or, without one, by their status, and
    `left_out` those that were not measured. `kind_percent` has the mean of each kind of damage,
    and `columns` a table's cells on which all rows agree.
    """

    plot: str
    date: str | None
    leaves: int
    mean_affected_percent: float | None
    sd_affected_percent: float | None
    median_affected_percent: float | None
    incidence_percent: float | None
    audpc: float | None
    kind_percent: dict[str, float | None]
    mean_leaf_area_mm2: float | None
    mean_lesion_area_mm2: float | None
    grade: int | None
    findings: dict[str, int]
    left_out: int
    columns: dict[str, str]


class Plots(KindsApart[Plot]):
    """A list of `Plot`."""

    row_type = Plot


@public
def summarise_plots(
    rows: Sequence[LeafRow], *, disease: str | None = None, grades: str | None = None
) -> Plots:
    """Pool the leaves of each plot on each date.

    Parameters
    ----------
    rows : sequence of LeafRow
        From `survey_leaves`.
    disease : str, optional
        Grade each mean on this disease's scale. By default, on the one that `survey_leaves` was
        given.
    grades : str, optional
        A scale of your own instead, as for `survey_leaves`.

    Returns
    -------
    Plots
        A list with a `Plot` for each plot and date.

    Examples
    --------
    >>> plots = handlens.summarise_plots(handlens.survey_leaves("leaves"))
    >>> [(plot.plot, plot.leaves) for plot in plots]
    [('leaves/spots', 3), ('leaves/streak', 3)]
    """
    require(rows, Sequence, _ROWS)
    ratings: dict[tuple[str, str], list[LeafRow]] = {}
    for row in rows:
        require(row, LeafRow, _ROWS)
        ratings.setdefault((row.plot, row.date or ""), []).append(row)
    scale = chosen_scale(disease, grades) or (rows.scale if isinstance(rows, LeafRows) else None)
    ordered = sorted(ratings, key=lambda key: (in_natural_order(key[0]), key))
    plots = groupby((_plot(ratings[key], scale) for key in ordered), lambda plot: plot.plot)
    return Plots(plot for _, dates in plots for plot in _with_audpc(list(dates)))


def finding(row: LeafRow) -> str:
    """Return what may be said of a leaf: its disease, that it has no lesions, or why neither."""
    return row.disease or (NO_LESIONS if row.status == "ok" else row.status)


def in_natural_order(name: str) -> str:
    """Return a key by which "plot 2" comes before "plot 10"."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(12), name.casefold())


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def mean_of(figures: Iterable[float | None]) -> float | None:
    """Return the mean to two decimals, or None if there is no figure or one is not known."""
    given = list(figures)
    known = [figure for figure in given if figure is not None]
    return round(statistics.fmean(known), 2) if known and len(known) == len(given) else None


def deviation_of(figures: Sequence[float]) -> float | None:
    """Return the sample standard deviation to two decimals, if there are two figures or more."""
    return round(statistics.stdev(figures), 2) if len(figures) > 1 else None


def _plot(rows: list[LeafRow], scale: Scale | None) -> Plot:
    measured = [row for row in rows if row.affected_percent is not None]
    figures = [row.affected_percent or 0.0 for row in measured]
    lengths = [row.longest_lesion_mm for row in measured if row.longest_lesion_mm is not None]
    longest = max(lengths) if lengths and len(lengths) == len(measured) else None
    return Plot(
        plot=rows[0].plot,
        date=rows[0].date,
        leaves=len(figures),
        mean_affected_percent=mean_of(figures),
        sd_affected_percent=deviation_of(figures),
        median_affected_percent=round(statistics.median(figures), 2) if figures else None,
        incidence_percent=mean_of(100 if figure else 0 for figure in figures),
        audpc=None,
        kind_percent={
            kind: mean_of(row.kind_percent.get(kind) for row in measured)
            for kind in dict.fromkeys(kind for row in measured for kind in row.kind_percent)
        },
        mean_leaf_area_mm2=mean_of(row.leaf_area_mm2 for row in measured),
        mean_lesion_area_mm2=mean_of(row.lesion_area_mm2 for row in measured),
        grade=scale.grade(statistics.fmean(figures), longest) if scale and figures else None,
        findings=dict(
            Counter(finding(row) for row in rows if row.status != DUPLICATE).most_common()
        ),
        left_out=len(rows) - len(measured),
        columns={
            column: cell
            for column, cell in rows[0].columns.items()
            if all(row.columns.get(column) == cell for row in rows)
        },
    )


def _with_audpc(ratings: list[Plot]) -> Iterator[Plot]:
    """Add up trapezoids between one plot's dates, but for those on which nothing was measured."""
    curve = {
        plot.date: plot.mean_affected_percent
        for plot in ratings
        if plot.date and plot.mean_affected_percent is not None
    }
    area, before = 0.0, None
    for plot in ratings:
        if len(curve) < 2 or plot.date is None or plot.date not in curve:
            yield plot
            continue
        if before is not None:
            area += days_between(before, plot.date) * (curve[before] + curve[plot.date]) / 2
        before = plot.date
        yield replace(plot, audpc=round(area, 1))
