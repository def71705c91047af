"""handlens reproduce leaf"""

import handlens
from handlens.cli import options
from handlens.cli.reproduce.results import print_document
from handlens.cli.text import print_table, say
from handlens.support.words import counted, percent


def leaf(
    data: options.Data,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    repeats: options.Repeats = 10,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Rice leaf disease: Azim et al. (2021)."""
    result = handlens.reproduce_leaf(
        data,
        pretrained=not no_pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    if as_json:
        print_document(result)
        return
    rows = [
        [
            method.name,
            f"{method.published_accuracy:.2%}" if method.published_accuracy else "-",
            percent(method.score.accuracy),
            " to ".join(map(percent, method.score.interval)),
            str(method.published_f1 or "-"),
            f"{method.weighted_f1:.2f}",
        ]
        for method in result.methods
    ]
    print_table([["method", "published", "here", "95% interval", "published F1", "F1 here"], *rows])
    first = result.methods[0].score
    by_class = [
        [name, *(percent(method.score.per_class[name].recall) for method in result.methods)]
        for name in first.classes
    ]
    say()
    print_table([["accuracy by class", *(method.name for method in result.methods)], *by_class])
    say(
        "",
        f"Measured on {counted(first.n, 'photo')}: {first.method}.",
        "The published figures are for the UCI rice leaf photos. F1 is weighted by class size.",
    )
