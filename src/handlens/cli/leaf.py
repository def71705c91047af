"""handlens leaf"""

import logging
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import percent, quoted

if TYPE_CHECKING:
    from handlens.leaf.plots import Plot
    from handlens.leaf.rows import Diagnosis, LeafRow


def leaf(
    photos: Annotated[
        list[Path],
        Argument(metavar="PHOTOS...", help="Photos, folders, zips, or a table with a path column."),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Write the report, tables and overlays here."),
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write only the leaves' rows.")] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Your own, in place of the built-in one.")
    ] = None,
    outlines: options.Outlines = None,
    masks: options.Masks = None,
    disease: Annotated[
        str | None,
        Option(metavar="NAME", help="Grade all leaves as bacterial-blight, blast or brown-spot."),
    ] = None,
    grades: Annotated[
        str | None,
        Option(metavar="SCALE", help='Your own: each grade\'s highest %, as "1=5,2=25,3=100".'),
    ] = None,
    px_per_mm: options.PxPerMm = None,
    marker_sheet: options.MarkerSheet = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Measure the lesions of leaves, and diagnose rice; no training needed."""
    from handlens.leaf.files import NAMES
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.source import report_unreadable, unreadable_among

    for path in filter(None, [csv, *(output and output / name for name in NAMES)]):
        check_output(path, [*photos, *filter(None, (model, outlines))])
    rows = handlens.survey_leaves(
        photos,
        model,
        outlines=outlines,
        masks=masks,
        disease=disease,
        grades=grades,
        px_per_mm=px_per_mm,
        overlays=output and output / "overlays",
        jobs=jobs,
        cache=not no_cache,
    )
    require_photos(rows, photos)
    skipped = unreadable_among(rows)
    is_read = len(skipped) < len(rows)  # or a mistyped folder would replace the last results
    if csv and is_read:
        rows.save_csv(csv)
        logging.getLogger("handlens").info("Wrote %s.", csv)
    if output and is_read:
        handlens.write_trial(rows, output)
        logging.getLogger("handlens").info("Wrote the report, %s.", output / NAMES[-1])
    if as_json:
        print_json([asdict(row) for row in rows])
    elif is_read:
        _print_leaves(rows)
        _print_plots(handlens.summarise_plots(rows))
        _print_reasons(rows)
        _print_signs(rows)
    report_unreadable(skipped, len(rows))


def _shown(value: float | None, form: str = "") -> str:
    return "-" if value is None else format(value, form)


def _shortlist(row: LeafRow) -> list[Diagnosis]:
    return [] if row.status == "ok" else row.candidates[:2]


def _print_signs(rows: list[LeafRow]) -> None:
    signs = {guess.name: guess.look_for for row in rows for guess in _shortlist(row)}
    if lines := [f"  {name}: {sign}." for name, sign in sorted(signs.items()) if sign]:
        say(
            "", "Where there is no diagnosis, look at the leaf yourself. In rice, look for:", *lines
        )
        say("To have the rest named, train on five photos of each class with --preset leaf.")


def _print_leaves(rows: list[LeafRow]) -> None:
    from handlens.leaf.plots import finding

    lines = [["photo", "leaf", "finding", "confidence", "affected, %", "lesions", "grade", "note"]]
    for row in rows:
        notes = [
            "perhaps "
            + " or ".join(
                f"{name} ({percent(share)})" for name, share in map(astuple, _shortlist(row))
            )
            if _shortlist(row)
            else "",
            ", ".join(f"{kind} {share:.1f}%" for kind, share in row.kind_percent.items()),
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


def _print_plots(plots: list[Plot]) -> None:
    from handlens.photos.tabular import as_cell

    lines = [
        [
            "plot",
            "date",
            "leaves",
            "mean affected, %",
            "SD",
            "incidence, %",
            "AUDPC",
            "grade",
            "left out",
            "findings",
        ]
    ]
    for plot in plots:
        figures = (
            plot.mean_affected_percent,
            plot.sd_affected_percent,
            plot.incidence_percent,
            plot.audpc,
        )
        lines.append(
            [
                plot.plot,
                plot.date or "-",
                str(plot.leaves),
                *(_shown(figure, ".1f") for figure in figures),
                _shown(plot.grade),
                str(plot.left_out),
                str(as_cell(plot.findings)),
            ]
        )
    say()
    print_table(lines, left=[0, 1, 9])


def _print_reasons(rows: list[LeafRow]) -> None:
    """Say once for each reason why leaves were left out or have no grade."""
    paths: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        for what, reason in (("Left out of the means", row.withheld), ("No grade", row.ungraded)):
            if reason and row.label is not None:  # the others are named as skipped
                paths.setdefault((what, reason), []).append(row.path)
    for (what, reason), names in paths.items():
        say(f"{what}: {quoted(names, 3)}: {reason}.")
