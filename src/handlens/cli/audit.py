"""handlens audit"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, say
from handlens.support.errors import UsageError
from handlens.support.words import counted


def audit(
    data: options.Data,
    groups: options.Groups = None,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a label table with the suggested groups, to train on."),
    ] = None,
    no_pretrained: options.NoPretrained = False,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Look for copies, shortcuts, wrong labels and poor photos. Labels are optional."""
    from handlens.cli.findings import audit_document, print_findings
    from handlens.evaluation.audit import NO_TABLE_OF_A_ZIP
    from handlens.photos.find import is_zip
    from handlens.photos.outputs import check_output

    if csv is not None:
        if is_zip(data):
            raise UsageError(NO_TABLE_OF_A_ZIP)
        check_output(csv, [data])
    result = handlens.audit(
        data, pretrained=not no_pretrained, groups=groups, jobs=jobs, cache=not no_cache
    )
    samples, skipped = result.data.samples, result.data.skipped
    if csv is not None:
        result.save_groups(csv)
    if as_json:
        about = {
            "n": len(samples),
            "classes": [*filter(None, result.data.classes)],
            "skipped": [*map(asdict, skipped)],
        }
        print_json(audit_document(result) | about)
    else:
        say(f"Read {counted(len(samples), 'photo')}.")
        print_findings(result)
