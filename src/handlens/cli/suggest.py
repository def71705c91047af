"""handlens suggest"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import HandlensError
from handlens.support.words import percent


def suggest(
    photos: options.Photos,
    labels: Annotated[
        Path | None, Option(metavar="TABLE", help="The labels so far, with path and label columns.")
    ] = None,
    count: Annotated[int, Option(metavar="N", help="How many photos to pick.")] = 12,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a new table: the labels so far, and rows to fill in."),
    ] = None,
    no_pretrained: options.NoPretrained = False,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Pick the photos that are most worth labelling next."""
    from handlens.photos.outputs import check_output

    if csv is not None:
        check_output(csv, [*photos, *filter(None, [labels])])
        if csv.exists():  # it may hold a day's labelling
            raise HandlensError(f"{csv} exists, and may hold labels: choose another name")
    rows = handlens.suggest(
        photos, labels, count=count, pretrained=not no_pretrained, jobs=jobs, cache=not no_cache
    )
    if csv is not None:
        rows.save_labels(csv)
    if as_json:
        print_json([asdict(row) for row in rows])
        return
    lines = [
        [row.path, "(a check photo)", ""]
        if row.check
        else [row.path, row.label or "-", percent(row.confidence) if row.confidence else "-"]
        for row in rows
    ]
    if lines:
        print_table([["photo", "guess", "confidence"], *lines], left=[0, 1])
    else:
        say("Every photo is in the table already.")
    say("", *rows.progress.in_words)
    if csv is not None:
        say(f"Fill in the empty labels in {csv}. Then give it as --labels, or train on it.")
