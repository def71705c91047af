"""handlens leaf"""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import percent

if TYPE_CHECKING:
    from handlens.leaf.plots import Plot
    from handlens.leaf.survey import LeafRow


def leaf(
    photos: Annotated[
        list[Path],
        Argument(metavar="PHOTOS...", help="Photos, folders, zips, or a table with a path column."),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="DIR", help="Write leaves.csv, plots.csv and overlays here."
        ),
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write only the leaves' rows.")] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Your own, in place of the built-in one.")
    ] = None,
    disease: Annotated[
        str | None,
        Option(metavar="NAME", help="Grade all leaves as bacterial-blight or as brown-spot."),
    ] = None,
    px_per_mm: options.PxPerMm = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Diagnose rice leaves and measure their lesions; no training needed."""
    from handlens.leaf.plots import summarise_plots
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.source import Skipped, report_unreadable

    leaf_tables = [path for path in (csv, output and output / "leaves.csv") if path]
    plot_tables = [output / "plots.csv"] if output else []
    for path in leaf_tables + plot_tables:
        check_output(path, [*photos, *([model] if model else [])])
    rows = handlens.survey_leaves(
        photos,
        model,
        disease=disease,
        px_per_mm=px_per_mm,
        overlays=output and output / "overlays",
        jobs=jobs,
        cache=not no_cache,
    )
    require_photos(rows, photos)
    plots = summarise_plots(rows, disease=disease)
    for path in leaf_tables + plot_tables:
        (rows if path in leaf_tables else plots).save_csv(path)
        logging.getLogger("handlens").info("Wrote %s.", path)
    if as_json:
        print_json([asdict(row) for row in rows])
    else:
        _print_leaves(rows)
        _print_plots(plots)
    skipped = [Skipped(row.path, row.reason or "") for row in rows if row.label is None]
    report_unreadable(skipped, len(rows))


def _shown(value: float | None, form: str = "") -> str:
    return "-" if value is None else format(value, form)


def _print_leaves(rows: "list[LeafRow]") -> None:
    from handlens.leaf.plots import finding

    lines = [["photo", "leaf", "finding", "confidence", "affected, %", "lesions", "grade", "note"]]
    for row in rows:
        notes = [
            f"perhaps {row.label}" if row.status == "unsure" else "",
            "not measured" if row.withheld else "",
            f"longest lesion {row.longest_lesion_mm:g} mm" if row.longest_lesion_mm else "",
            "runs out of the frame" if row.cut_by_frame else "",
        ]
        confidence = percent(row.confidence) if row.disease and row.confidence else "-"
        figures = _shown(row.affected_percent, ".1f"), _shown(row.lesion_count), _shown(row.grade)
        lines.append(
            [
                row.path,
                _shown(row.leaf),
                finding(row),
                confidence,
                *figures,
                "; ".join(filter(None, notes)),
            ]
        )
    print_table(lines, left=[0, 2, 7])


def _print_plots(plots: "list[Plot]") -> None:
    from handlens.photos.tabular import as_cell

    lines = [
        [
            plot.plot,
            str(plot.leaves),
            _shown(plot.mean_affected_percent, ".1f"),
            _shown(plot.grade),
            str(len(plot.left_out)),
            str(as_cell(plot.findings)),
        ]
        for plot in plots
    ]
    say()
    print_table(
        [["plot", "leaves measured", "mean affected, %", "grade", "left out", "findings"], *lines],
        left=[0, 5],
    )
    say(
        *(
            f"Left out of {plot.plot}: {item.path}: {item.reason}"
            for plot in plots
            for item in plot.left_out
        )
    )
