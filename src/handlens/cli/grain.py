"""handlens grain"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import HandlensError, UsageError
from handlens.support.words import counted, percent

if TYPE_CHECKING:
    from handlens.grain.lot import Lot
    from handlens.grain.rows import TrayRow


def _limit(what: str) -> Any:
    return Option(metavar="PERCENT", help=f"The buyer's limit: {what}.")


def grain(
    photos: options.Photos,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="DIR", help="Write the lot report, tables and overlays here."
        ),
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write only a row for each grain.")
    ] = None,
    px_per_mm: options.PxPerMm = None,
    dpi: Annotated[
        float | None, Option(metavar="N", help="The same, as a scanner's setting.")
    ] = None,
    marker_sheet: options.MarkerSheet = None,
    outlines: options.Outlines = None,
    masks: options.Masks = None,
    whole_length: Annotated[
        float | None, Option(metavar="MM", help="A whole kernel's length.  [default: assumed]")
    ] = None,
    whole_length_px: Annotated[
        float | None, Option(metavar="N", help="The same, in pixels.")
    ] = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Name varieties with this model; koklu is the built-in model."),
    ] = None,
    expect: Annotated[
        str | None, Option(metavar="NAME", help="Give the purity as this variety.")
    ] = None,
    max_broken: Annotated[float | None, _limit("broken grains, by area")] = None,
    max_chalky: Annotated[float | None, _limit("chalky grains")] = None,
    max_discoloured: Annotated[float | None, _limit("discoloured grains")] = None,
    max_foreign: Annotated[float | None, _limit("foreign things")] = None,
    min_purity: Annotated[float | None, _limit("the expected variety")] = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Count, measure and grade scattered grains; no training needed."""
    from handlens.grain import files
    from handlens.grain.lot import LIMITS, check_limits
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.resolution import MM_AN_INCH
    from handlens.photos.source import warn_skipped

    percents = max_broken, max_chalky, max_discoloured, max_foreign, min_purity
    limits = {
        name: limit / 100 for name, limit in zip(LIMITS, percents, strict=True) if limit is not None
    }
    check_limits(limits, expect)
    if dpi is not None and px_per_mm is not None:
        raise UsageError("give the scale once: --px-per-mm or --dpi")
    for path in filter(None, [csv, *(output and output / name for name in files.NAMES)]):
        check_output(path, [*photos, *filter(None, (model, outlines))])
    rows = handlens.survey_grains(
        photos,
        model,
        outlines=outlines,
        masks=masks,
        expect=expect,
        px_per_mm=px_per_mm if dpi is None else dpi / MM_AN_INCH,
        whole_length=whole_length,
        whole_length_px=whole_length_px,
        overlays=output and output / "overlays",
        jobs=jobs,
        cache=not no_cache,
    )
    require_photos(rows, photos)
    lot = handlens.summarise_lot(rows, limits=limits)
    if csv and lot.photos:
        rows.grains.save_csv(csv)
        logging.getLogger("handlens").info("Wrote %s.", csv)
    if output and lot.photos:
        files.write_lot(rows, lot, output)
        logging.getLogger("handlens").info("Wrote the report, %s.", output / files.NAMES[-1])
    if as_json:
        print_json([vars(row) | {"grains": [*map(vars, row.grains)]} for row in rows])
        if lot.verdict:
            logging.getLogger("handlens").info("Against the limits: %s.", lot.verdict)
    elif lot.photos:
        _print_photos(rows)
        _print_lot(rows, lot)
    if not lot.photos:
        first = lot.left_out[0]
        raise HandlensError(f"nothing can be counted in {first.path}: {first.reason}")
    warn_skipped(lot.left_out)


def _print_photos(rows: "list[TrayRow]") -> None:
    lines = [["photo", "status", "grains", "in clumps", "cut off", "broken", "whole length"]]
    for row in rows:
        length = f"{row.whole_length_mm} mm" if row.scale else f"{row.whole_length_px} px"
        figures = [
            *(f"{count:,}" for count in (row.count or 0, row.in_clumps, row.cut_by_frame)),
            percent(row.broken_share or 0),
            f"{length} (assumed)" if row.whole_length_assumed else length,
        ]
        lines.append([row.path, row.status, *(["-"] * 5 if row.count is None else figures)])
    print_table(lines, left=[0, 1, 6])


def _print_lot(rows: "list[TrayRow]", lot: "Lot") -> None:
    from handlens.grain.files import lot_notes, lot_sizes

    say(
        "",
        f"The lot: {counted(lot.count, 'grain')} in {counted(lot.photos, 'photo')}, "
        f"{lot.measured:,} of them measured.",
    )
    if lot.sizes:
        say(lot_sizes(lot))
    lines = [
        [
            name,
            percent(share.share) if share else "-",
            " to ".join(map(percent, share.interval)) if share else "-",
            *judged,
        ]
        for name, share, *judged in lot.lines
    ]
    say()
    print_table(
        [["", "share", "95% interval", "limit" if lot.checks else "", ""], *lines], left=[0, 3, 4]
    )
    say(
        *(["", f"Against the limits: {lot.verdict}."] if lot.verdict else []),
        "",
        *lot_notes(rows, lot),
    )
