"""handlens reproduce ortho"""

import handlens
from handlens.cli import options
from handlens.cli.reproduce.results import check_figures, print_document, save_figures
from handlens.cli.text import print_table, say
from handlens.support.words import counted, percent


def ortho(
    data: options.Data,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    figures: options.Figures = None,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Orthodontic views: Riri et al. (2020)."""
    from handlens.cli.scores import print_confusion

    check_figures(figures, data)
    result = handlens.reproduce_ortho(
        data,
        pretrained=not no_pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    save_figures(result, figures)
    if as_json:
        print_document(result)
        return
    rows = [
        [
            "method",
            "published",
            "here",
            "95% interval",
            "kappa",
            "sensitivity",
            "specificity",
            "precision",
            "F1",
        ]
    ]
    for method in result.methods:
        score, published = method.score, method.published_accuracy
        here = percent(score.accuracy), " to ".join(map(percent, score.interval))
        means = score.balanced_accuracy, method.macro_specificity, score.macro_precision
        theirs = f"{published:.2%}" if published else "-"
        rows.append(
            [method.name, theirs, *here, *map(percent, (score.kappa, *means, score.macro_f1))]
        )
    print_table(rows)
    say(
        "",
        f"Measured on {counted(score.n, 'photo')}: {score.method}. The published figures are for "
        "private photos.",
    )
    for method in result.methods:
        say("", method.name)
        print_confusion(method.score)
