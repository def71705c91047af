"""A trial's treatments, each pooled over its plots. The plot is the unit, not the leaf."""

from collections.abc import Sequence
from dataclasses import dataclass

from handlens.leaf.plots import Plot, deviation_of, in_natural_order, mean_of
from handlens.support.words import plainly

#: The first of these columns that the table has says what is compared.
_HEADINGS = ("treatment", "genotype", "variety", "cultivar", "line", "entry")


@dataclass(frozen=True)
class Treatment:
    """`severity` has the mean of its plots' means on each date, or under "" if there is none.

    `audpc` and `sd_audpc` are over the `whole_plots`: those that were measured on the trial's first
    and last dates, since an area over fewer days would be too small.
    """

    name: str
    plots: int
    severity: dict[str, float]
    whole_plots: int
    audpc: float | None
    sd_audpc: float | None


def compared_column(plots: Sequence[Plot]) -> str | None:
    """Return the heading of the column that names the treatments, if there is one."""
    headings = {heading.lower(): heading for plot in plots for heading in plot.columns}
    return next((headings[name] for name in _HEADINGS if name in headings), None)


def treatments_of(plots: Sequence[Plot]) -> list[Treatment]:
    """Without a column for them, each plot is a treatment of its own."""
    column, measured = compared_column(plots), [plot for plot in plots if plot.leaves]
    dates = sorted({plot.date for plot in measured if plot.date})
    ratings: dict[str, list[Plot]] = {}
    spellings: dict[str, str] = {}
    for plot in measured:
        name = (plot.columns.get(column) or "not given") if column else plot.plot
        usual = spellings.setdefault(plainly(name) if column else name, name)
        ratings.setdefault(usual, []).append(plot)
    return [
        _treatment(name, ratings[name], dates) for name in sorted(ratings, key=in_natural_order)
    ]


def _treatment(name: str, ratings: list[Plot], dates: list[str]) -> Treatment:
    severity = {
        date: mean_of(plot.mean_affected_percent for plot in ratings if (plot.date or "") == date)
        or 0.0
        for date in sorted({plot.date or "" for plot in ratings})
    }
    from_the_start = {plot.plot for plot in ratings if plot.date in dates[:1]}
    areas = [
        plot.audpc
        for plot in ratings
        if plot.date in dates[-1:] and plot.plot in from_the_start and plot.audpc is not None
    ]
    count = len({plot.plot for plot in ratings})
    return Treatment(name, count, severity, len(areas), mean_of(areas), deviation_of(areas))
