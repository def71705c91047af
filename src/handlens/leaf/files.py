"""A trial's results as files: its tables and its report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from handlens.leaf.plots import days_between, summarise_plots
from handlens.leaf.rows import LeafRow, LeafRows
from handlens.leaf.treatments import compared_column, treatments_of
from handlens.photos.preview import data_uri
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.tabular import Tabular
from handlens.photos.view import View
from handlens.report.figures import progress_figures
from handlens.report.pages import rendered, write_text
from handlens.splits.repeats import DUPLICATE
from handlens.support.errors import UnreadablePhotoError
from handlens.support.public import public
from handlens.support.typed import PathLike

NAMES = ("leaves.csv", "plots.csv", "left-out.csv", "trial.html")
_MOST_SHOWN = 36


@public
def write_trial(rows: Sequence[LeafRow], folder: PathLike, *, title: str = "Leaf trial") -> None:
    """Write a trial's report, trial.html, with leaves.csv, plots.csv and left-out.csv.

    Parameters
    ----------
    rows : sequence of LeafRow
        From `survey_leaves`. If it wrote overlays, the report shows some of them.
    folder : path
        It is made if need be.
    title : str
        The report's heading.

    Returns
    -------
    None

    Examples
    --------
    >>> rows = handlens.survey_leaves("leaves", "my.lens", overlays="trial/overlays")
    >>> handlens.write_trial(rows, "trial")
    """
    plots = summarise_plots(rows)
    leaves, (*tables, page) = LeafRows(rows), (Path(folder, name) for name in NAMES)
    results: list[Tabular] = [leaves, plots, leaves.left_out]
    for table, path in zip(results, tables, strict=True):
        table.save_csv(path)
    treatments = treatments_of(plots)
    dates = sorted({date for treatment in treatments for date in treatment.severity})
    figures = []
    if len(dated := [*filter(None, dates)]) > 1:
        curves = {
            treatment.name: {
                days_between(dated[0], date): mean
                for date, mean in treatment.severity.items()
                if date
            }
            for treatment in treatments
        }
        figures = progress_figures(f"Days since {dated[0]}", "Leaf area affected, %", curves)
    reasons = Counter(
        "it is a copy of another photo" if row.status == DUPLICATE else row.withheld
        for row in rows
        if row.withheld
    )
    values = {"plots": plots, "treatments": treatments, "dates": dates, "figures": figures}
    write_text(
        page,
        rendered(
            "trial.html",
            "handlens.leaf",
            title=title,
            compared=compared_column(plots),
            reasons=reasons.most_common(),
            overlays=list(_overlays(rows)),
            **values,
        ),
    )


def _overlays(rows: Sequence[LeafRow]) -> Iterator[tuple[LeafRow, str]]:
    """Yield a spread of the overlays, from the most affected photo to the least."""
    ranked = sorted(rows, key=lambda row: -(row.affected_percent or 0))
    drawn = list({row.overlay: row for row in ranked if row.overlay}.values())
    for place in np.linspace(0, len(drawn) - 1, min(len(drawn), _MOST_SHOWN)).round():
        row = drawn[int(place)]
        with suppress(UnreadablePhotoError):  # deleted since it was drawn
            yield row, data_uri(picture_of(PhotoFile(str(row.overlay)), View("within", 700)), 72)
