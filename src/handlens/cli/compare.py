"""handlens compare"""

from dataclasses import asdict
from typing import Annotated

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import counted, percent


def compare(
    data: options.Data,
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="NAME",
            help=f"{options.METHODS} Give two or more to compare them with the first. With one, or "
            "none for general, its feature families are left out in turn.",
        ),
    ] = None,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    folds: options.Folds = 5,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    csv: options.AnswersCsv = None,
    figures: options.Figures = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Compare methods, or feature families, on identical folds."""
    from handlens.cli.results import Outputs

    outputs = Outputs(csv=csv, figures=figures)
    outputs.check([data])
    result = handlens.compare(
        data,
        methods or ["general"],
        pretrained=not no_pretrained,
        groups=groups,
        folds=folds,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    if csv is not None:
        result.held_out.save_csv(csv)
    if figures is not None:
        handlens.write_figures(result, figures)
    outputs.announce()
    first = result.entries[0]
    if as_json:
        entries = [
            asdict(entry.score)
            | {
                "name": entry.method,
                "difference": entry.difference,
                "difference_interval": entry.difference_interval,
            }
            for entry in result.entries
        ]
        print_json({"methods": entries, "skipped": [*map(asdict, result.data.skipped)]})
        return
    rows = [["method", "accuracy", "95% interval", "ROC-AUC", f"points against {first.method}", ""]]
    for entry in result.entries:
        score, (low, high) = entry.score, entry.difference_interval
        against = [
            f"{100 * entry.difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})",
            entry.verdict,
        ]
        area = "-" if score.roc_auc is None else f"{score.roc_auc:.3f}"
        figures_shown = [percent(score.accuracy), " to ".join(map(percent, score.interval)), area]
        rows.append([entry.method, *figures_shown, *(["", ""] if entry is first else against)])
    print_table(rows, left=[0, 5])
    say(
        "",
        f"Measured on {counted(first.score.n, 'photo')}, the same for each: {first.score.method}.",
    )
