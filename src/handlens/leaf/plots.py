"""A summary of each plot's leaves."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from handlens.leaf.grades import grade, scale_named
from handlens.leaf.survey import NO_LESIONS, LeafRow
from handlens.photos.source import Skipped
from handlens.photos.tabular import RowList
from handlens.splits.repeats import DUPLICATE
from handlens.support.public import public, require


@dataclass(frozen=True)
class Plot:
    """Figures over the `leaves` that were measured, healthy ones as zero; the rest are `left_out`.

    `grade` is that of the mean, on a named scale. `findings` counts every row but duplicates by its
    disease or, without one, by its status. `columns` has the table's columns on which all its rows
    agree.
    """

    plot: str
    leaves: int
    mean_affected_percent: float | None
    median_affected_percent: float | None
    share_with_lesions: float | None
    grade: int | None
    findings: dict[str, int]
    left_out: list[Skipped]
    columns: dict[str, str]


class Plots(RowList[Plot]):
    """A list of `Plot`."""

    row_type = Plot


@public
def summarise_plots(rows: Sequence[LeafRow], *, disease: str | None = None) -> Plots:
    """Pool the leaves of each plot.

    Parameters
    ----------
    rows : sequence of LeafRow
        From `survey_leaves`.
    disease : {"bacterial-blight", "brown-spot"}, optional
        Grade each plot's mean on this disease's scale.

    Returns
    -------
    Plots
        A list with a `Plot` for each.

    Examples
    --------
    >>> plots = handlens.summarise_plots(handlens.survey_leaves("leaves"))
    >>> [(plot.plot, plot.leaves) for plot in plots]
    [('leaves/spots', 3), ('leaves/streak', 3)]
    """
    plots, scale = dict[str, list[LeafRow]](), scale_named(disease)
    for row in rows:
        require(row, LeafRow, "the rows that `survey_leaves` returns")
        plots.setdefault(row.plot, []).append(row)
    return Plots(_plot(name, leaves, scale) for name, leaves in sorted(plots.items()))


def finding(row: LeafRow) -> str:
    """Return what may be said of a leaf: its disease, that it has no lesions, or why neither."""
    return row.disease or (NO_LESIONS if row.status == "ok" else row.status)


def _plot(name: str, rows: list[LeafRow], scale: str | None) -> Plot:
    figures = [row.affected_percent for row in rows if row.affected_percent is not None]
    mean = statistics.fmean(figures) if figures else None
    return Plot(
        plot=name,
        leaves=len(figures),
        mean_affected_percent=None if mean is None else round(mean, 2),
        median_affected_percent=round(statistics.median(figures), 2) if figures else None,
        share_with_lesions=round(statistics.fmean(figure > 0 for figure in figures), 3)
        if figures
        else None,
        grade=None if mean is None else grade(scale, mean),
        findings=dict(
            Counter(finding(row) for row in rows if row.status != DUPLICATE).most_common()
        ),
        left_out=[
            Skipped(row.path + (f", leaf {row.leaf}" if row.leaf else ""), row.withheld)
            for row in rows
            if row.withheld
        ],
        columns={
            column: cell
            for column, cell in rows[0].columns.items()
            if all(row.columns.get(column) == cell for row in rows)
        },
    )
