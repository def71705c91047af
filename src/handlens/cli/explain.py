"""handlens explain"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, say
from handlens.support.errors import HandlensError, UnreadablePhotoError


def explain(
    model: options.ModelFile,
    photo: Annotated[Path, Argument(metavar="PHOTO")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    px_per_mm: options.PxPerMm = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Show why the model chose a photo's class."""
    from handlens.cli.predict import print_predictions
    from handlens.photos.outputs import check_output
    from handlens.report.explanation_page import write_explanation

    check_output(output, [model, photo])
    try:
        result = handlens.explain(model, photo, px_per_mm=px_per_mm, jobs=jobs, cache=not no_cache)
        write_explanation(result, output)
    except UnreadablePhotoError as error:  # it is read several times, and may go in between
        raise HandlensError(f"{photo}: {error}") from None
    if as_json:
        figures = {
            name: getattr(result, name) for name in ("runner_up", "margin", "baseline", "families")
        }
        lists = {
            "measurements": [*map(asdict, result.measurements)],
            "heat": result.heat.round(3).tolist(),
        }
        print_json(asdict(result.prediction) | figures | lists)
    else:
        print_predictions([result.prediction])
        say("", f"Wrote {output}, which explains it against the runner-up, {result.runner_up}.")
