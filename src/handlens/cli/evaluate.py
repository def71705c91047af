"""handlens evaluate"""

import logging

import handlens
from handlens.cli import options
from handlens.support.words import counted


def evaluate(
    model: options.ModelFile,
    data: options.Data,
    groups: options.Groups = None,
    report: options.Report = None,
    csv: options.AnswersCsv = None,
    figures: options.Figures = None,
    px_per_mm: options.PxPerMm = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Score a model on labelled photos that it was not trained on."""
    from handlens.cli.results import Outputs, show_outcome

    outputs = Outputs(report, csv, figures)
    outputs.check([model, data])
    result = handlens.evaluate(
        model,
        data,
        groups=groups,
        px_per_mm=px_per_mm,
        jobs=jobs,
        cache=not no_cache,
    )
    log = logging.getLogger("handlens")
    if not result.independent:
        log.warning("The model was trained on all these photos: score it on new ones instead.")
    elif result.seen:
        log.warning(
            "Left out of the score: %s that the model was trained on (or copies, or of the same "
            "group), such as %s.",
            counted(len(result.seen), "photo"),
            result.seen[0],
        )
    outputs.write(result, data, jobs)
    show_outcome(result, as_json)
