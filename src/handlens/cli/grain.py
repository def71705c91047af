"""handlens grain"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import HandlensError, UsageError
from handlens.support.words import percent

if TYPE_CHECKING:
    from handlens.grain.lot import Lot
    from handlens.grain.rows import TrayRows


def _limit(what: str) -> Any:
    return Option(metavar="PERCENT", help=f"The buyer's limit: {what}.")


def _on_certificate(what: str) -> Any:
    return Option(metavar="TEXT", help=f"{what}, for the certificate.")


def grain(
    photos: options.Photos,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Write the certificate, report, tables and overlays here.",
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
    standard: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="Grade against usda, usda-1 to usda-6, codex, or a buyer's file.",
        ),
    ] = None,
    reference: Annotated[
        Path | None, Option(metavar="PHOTO", help="Judge chalk and colour against this sound lot.")
    ] = None,
    lot: Annotated[str | None, _on_certificate("The lot's name")] = None,
    lab: Annotated[str | None, _on_certificate("The laboratory")] = None,
    operator: Annotated[str | None, _on_certificate("The operator")] = None,
    lot_per_folder: Annotated[
        bool, Option("--lot-per-folder", help="Take each folder of photos as a lot of its own.")
    ] = False,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Count, measure and grade scattered grains; no training needed."""
    from handlens.grain.limits import LIMITS
    from handlens.grain.lot import checked_standard
    from handlens.grain.scale import given_scale
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.source import warn_skipped

    percents = max_broken, max_chalky, max_discoloured, max_foreign, min_purity
    limits = {
        name: limit / 100 for name, limit in zip(LIMITS, percents, strict=True) if limit is not None
    }
    chosen = checked_standard(standard, limits, expect)
    scale = given_scale(px_per_mm, dpi)
    if lot and lot_per_folder:
        raise UsageError("with --lot-per-folder each lot has its folder's name: leave out --lot")
    if (lot or lab or operator) and not output:
        raise UsageError("--lot, --lab and --operator are for the certificate: give -o DIR too")
    written = [csv] if csv else []
    if output:
        from handlens.grain import certificate, files

        certificate.Signed(lot, lab, operator).checked()
        written += [output / name for name in ([files.LOTS] if lot_per_folder else files.NAMES)]
    for path in written:
        check_output(path, [*photos, *(Path(file) for file in (model, outlines, standard) if file)])
    rows = handlens.survey_grains(
        photos,
        model,
        outlines=outlines,
        masks=masks,
        expect=expect,
        px_per_mm=scale,
        whole_length=whole_length,
        whole_length_px=whole_length_px,
        reference=reference,
        overlays=output and output / files.OVERLAYS,
        jobs=jobs,
        cache=not no_cache,
    )
    require_photos(rows, photos)
    by_lot = rows.by_folder() if lot_per_folder else {lot or "": rows}
    lots = {
        name: handlens.summarise_lot(own, limits=limits, standard=chosen)
        for name, own in by_lot.items()
    }
    log, is_counted = logging.getLogger("handlens").info, any(own.photos for own in lots.values())
    if csv and is_counted:
        rows.grains.save_csv(csv)
        log("Wrote %s.", csv)
    if output and is_counted and lot_per_folder:
        files.write_lots(rows, lots, output, lab=lab, operator=operator)
        log("Wrote a folder for each lot, and %s.", output / files.LOTS)
    elif output and is_counted:
        files.write_lot(rows, lots[lot or ""], output, name=lot, lab=lab, operator=operator)
        log("Wrote %s and the report, %s.", *(output / name for name in files.NAMES[-2:]))
    if as_json:
        _print_json(rows, lots)
    elif is_counted:
        _print_photos(rows)
        _print_lots(by_lot, lots)
    if not is_counted:
        shown = f"; {rows[0].overlay} shows what was found" if rows[0].overlay else ""
        raise HandlensError(f"nothing can be counted in {rows[0].path}: {rows[0].reason}{shown}")
    warn_skipped([photo for own in lots.values() for photo in own.left_out])


def _print_json(rows: TrayRows, lots: dict[str, Lot]) -> None:
    from handlens.grain.wording import verdict_lines

    print_json([vars(row) | {"grains": [*map(vars, row.grains)]} for row in rows])
    for name, lot in lots.items():
        for line in verdict_lines(lot):
            logging.getLogger("handlens").info("%s", f"{name}: {line}" if name else line)


def _print_photos(rows: TrayRows) -> None:
    lines = [
        ["photo", "status", "grains", "in clumps", "cut off", "foreign", "broken", "whole length"]
    ]
    for row in rows:
        length = f"{row.whole_length_mm} mm" if row.scale else f"{row.whole_length_px} px"
        figures = [
            *(
                f"{count:,}"
                for count in (row.count or 0, row.in_clumps, row.cut_by_frame, row.foreign)
            ),
            percent(row.broken_share or 0),
            f"{length} (assumed)" if row.whole_length_assumed else length,
        ]
        lines.append([row.path, row.status, *(["-"] * 6 if row.count is None else figures)])
    print_table(lines, left=[0, 1, 7])


def _print_lots(rows: dict[str, TrayRows], lots: dict[str, Lot]) -> None:
    from handlens.grain.wording import lot_notes, lot_sizes, verdict_lines

    for name, lot in lots.items():
        title = f"Lot {name}" if name else "The lot"
        say("", f"{title}: {lot.headline}, {lot.measured:,} of them measured.")
        say(*filter(None, [lot_sizes(lot)]), "")
        lines = [
            [
                share_name,
                percent(share.share) if share else "not measured",
                " to ".join(map(percent, share.interval)) if share else "",
                *judged,
            ]
            for share_name, share, *judged in lot.lines
        ]
        header = ["", "share", "95% interval", "limit" if lot.checks else "", ""]
        print_table([header, *lines], left=[0, 3, 4])
        if lot.verdict:
            say("", *verdict_lines(lot))
    say(
        "",
        *dict.fromkeys(note for name, lot in lots.items() for note in lot_notes(rows[name], lot)),
    )
