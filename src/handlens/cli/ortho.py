"""handlens ortho"""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.predict import print_rules
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import counted, percent

if TYPE_CHECKING:
    from handlens.ortho.records import Records


def ortho(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder of records.")],
    photos: Annotated[
        list[Path] | None,
        Argument(
            metavar="PHOTOS...",
            help="Photos, folders or zips. With none, corrections are carried out.",
        ),
    ] = None,
    patient: Annotated[
        str | None, Option(metavar="NAME", help="Whose they are.  [default: their folder's name]")
    ] = None,
    patient_id: Annotated[
        str | None, Option(metavar="ID", help="That patient's number in the practice.")
    ] = None,
    born: Annotated[
        str | None, Option(metavar="DATE", help="That patient's date of birth, like 2014-03-09.")
    ] = None,
    appointments: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A table of times and patients, to propose whose a sitting is."
        ),
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write the levelled, cropped photos here.")
    ] = None,
    form: Annotated[
        str, Option("--format", metavar="NAME", help="Of the exported photos: jpeg or dicom.")
    ] = "jpeg",
    names: Annotated[
        str, Option(metavar="TEXT", help="Their names. It may also use {id} and {code}.")
    ] = "{patient}/{visit}/{view}",
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Your own, for the views that it knows.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="riri-rules, in place of the built-in model.")
    ] = None,
    settings: Annotated[
        Path | None,
        Option(metavar="FILE", help="The clinic's settings.  [default: DIR/clinic.toml]"),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan, and write nothing.")] = False,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Sort orthodontic photos into patient records, with sheets; no training needed."""
    from handlens.photos.source import report_unreadable, unreadable_among

    records = handlens.sort_records(
        photos or [],
        output,
        patient=patient,
        patient_id=patient_id,
        born=born,
        appointments=appointments,
        export=export,
        format=form,
        names=names,
        model=model,
        method=method,
        settings=settings,
        dry_run=dry_run,
        jobs=jobs,
        cache=not no_cache,
    )
    if as_json:
        print_json([asdict(row) for row in records.rows])
    else:
        _print_photos(records)
    log = logging.getLogger("handlens")
    for line in _summary(records, dry_run):
        log.info("%s", line) if as_json else say(line)
    if records.rows:
        skipped = unreadable_among(records.rows)
        report_unreadable(skipped, len(records.rows))


def _print_photos(records: Records) -> None:
    lines = [
        [
            row.path,
            "-" if row.status == "unfamiliar" else row.view or "-",
            percent(row.confidence) if row.confidence and row.status != "unfamiliar" else "-",
            "corrected" if row.corrected else row.status,
            f"{row.file}{'' if row.added else ' (already there)'}" if row.file else "-",
        ]
        for row in records.rows
    ]
    if lines:
        print_table([["photo", "view", "confidence", "status", "copy"], *lines], left=[0, 1, 3, 4])
        print_rules(records.rows)
        say()


def _summary(records: Records, dry_run: bool) -> list[str]:
    lines = []
    for visit in records.visits:
        review = f", {visit.to_review} to review" if visit.to_review else ""
        missing = f"; missing: {', '.join(visit.missing)}" if visit.missing else ""
        photos = counted(len(visit.entries), "photo")
        proposed = f"; proposed: {visit.proposed.name}" if visit.proposed else ""
        lines.append(f"{visit.folder}/{visit.name}: {photos}{review}{missing}{proposed}")
    added = counted(sum(row.added for row in records.rows), "photo")
    return [
        *lines,
        *records.notes,
        f"Would add {added}; nothing was written." if dry_run else f"Added {added}.",
        *[f"Exported {counted(len(records.exported), 'photo')}."] * bool(records.exported),
    ]
