"""handlens predict"""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import counted, percent

if TYPE_CHECKING:
    from handlens.model.prediction import Prediction


def predict(
    model: options.ModelFile,
    photos: options.Photos,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the rows as CSV.")] = None,
    sort_into: Annotated[
        Path | None, Option(metavar="DIR", help="Copy each photo into a folder named by its class.")
    ] = None,
    px_per_mm: options.PxPerMm = None,
    as_json: options.AsJson = False,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Name the class of each photo."""
    from handlens.model.file import as_model
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.source import report_unreadable, unreadable_among

    if csv is not None:
        check_output(csv, [model, *photos])
    rows = as_model(model, cache=not no_cache).predict(
        photos,
        sort_into=sort_into,
        px_per_mm=px_per_mm,
        scheduler=scheduler,
        jobs=jobs,
        cache=not no_cache,
    )
    require_photos(rows, photos)
    if sort_into is not None:
        count = counted(sum(row.label is not None for row in rows), "photo")
        logging.getLogger("handlens").info("Sorted copies of %s into %s.", count, sort_into)
    skipped = unreadable_among(rows)
    if csv is not None and len(skipped) < len(rows):
        rows.save_csv(csv)
    if as_json:
        print_json([asdict(row) for row in rows])
    else:
        print_predictions(rows)
    report_unreadable(skipped, len(rows))


def print_predictions(rows: Sequence[Prediction]) -> None:
    lines = [
        [row.path, row.label or "-", percent(row.confidence) if row.confidence else "-", row.status]
        for row in rows
    ]
    print_table([["photo", "label", "confidence", "status"], *lines], left=[0, 1, 3])
    print_rules(rows)


def print_rules(rows: Sequence[Any]) -> None:
    for row in rows:
        if rules := getattr(row, "rules", None):
            say("", row.path, *(f"  {rule}" for rule in rules))
