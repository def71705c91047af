"""handlens reproduce ortho"""

import statistics
from dataclasses import asdict

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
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
    from handlens.cli.results import Outputs
    from handlens.cli.scores import print_confusion
    from handlens.ortho.paper import AS_PUBLISHED, PUBLISHED, published_rules_score
    from handlens.ortho.rules import view_numbers
    from handlens.photos.dataset import read_dataset
    from handlens.report.figures import confusion_figure, write_figures

    outputs = Outputs(figures=figures)
    outputs.check([data])
    view_numbers(read_dataset(data).classes)  # refuses other names before the long work
    methods = [*PUBLISHED, "ortho"]
    result = handlens.compare(
        data,
        methods,
        pretrained=not no_pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    scores = {AS_PUBLISHED: published_rules_score(result)} | {
        own.method: own.score for own in result.entries
    }
    published = PUBLISHED | {AS_PUBLISHED: PUBLISHED["riri-rules"]}
    if figures:
        names = ["riri-rules-as-published", *methods]
        write_figures(
            figures,
            {
                f"confusion-{name}": confusion_figure(own)
                for name, own in zip(names, scores.values(), strict=True)
            },
        )
        outputs.announce()
    if as_json:
        entries = [
            {"name": name, "published_accuracy": published.get(name), **asdict(own)}
            for name, own in scores.items()
        ]
        print_json({"methods": entries, "skipped": [*map(asdict, result.data.skipped)]})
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
    for name, own in scores.items():
        specificity = statistics.fmean(
            each.specificity for each in own.per_class.values() if each.n
        )
        means = own.kappa, own.balanced_accuracy, specificity, own.macro_precision, own.macro_f1
        theirs = f"{published[name]:.2%}" if name in published else "-"
        rows.append(
            [
                name,
                theirs,
                percent(own.accuracy),
                " to ".join(map(percent, own.interval)),
                *map(percent, means),
            ]
        )
    print_table(rows)
    say(
        "",
        f"Measured on {counted(own.n, 'photo')}: {own.method}. The published figures are for "
        "private photos.",
    )
    for name, own in scores.items():
        say("", name)
        print_confusion(own)
