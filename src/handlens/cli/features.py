"""handlens features"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import handlens
from handlens.catalog import FEATURE_SETS
from handlens.cli import options
from handlens.cli.text import print_json, say
from handlens.support.words import counted

_SETS = ", ".join(FEATURE_SETS)


def features(
    data: options.Data,
    sets: Annotated[list[str], Option("--set", metavar="NAME[,NAME]", help=f"From: {_SETS}.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="A .csv, .parquet or .npz file to write."),
    ],
    as_json: options.AsJson = False,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Write each photo's measurements as a table."""
    from handlens.extraction.export import check_table_output

    check_table_output(output, [data])
    table = handlens.features(
        data, ",".join(sets), scheduler=scheduler, jobs=jobs, cache=not no_cache
    )
    table.save(output)
    if as_json:
        skipped = [asdict(item) for item in table.skipped]
        print_json(
            {"output": str(output), "n": len(table.paths), "names": table.names, "skipped": skipped}
        )
    else:
        photos = counted(len(table.paths), "photo")
        say(f"Saved {output}: {len(table.names):,} values for each of {photos}.")
