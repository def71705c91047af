"""handlens reproduce leaf"""

from dataclasses import asdict

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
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
    from handlens.leaf.paper import PUBLISHED

    result = handlens.compare(
        data,
        [*PUBLISHED, "leaf"],
        pretrained=not no_pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    methods, rows = [], [["method", "published", "here", "95% interval", "published F1", "F1 here"]]
    for entry in result.entries:
        score, (accuracy, f1) = entry.score, PUBLISHED.get(entry.method, (None, None))
        weighted = sum(own.f1 * own.n for own in score.per_class.values()) / score.n
        published = {"published_accuracy": accuracy, "published_f1": f1}
        methods.append(
            {"name": entry.method, **published, "weighted_f1": weighted, **asdict(score)}
        )
        here = percent(score.accuracy), " to ".join(map(percent, score.interval))
        rows.append(
            [
                entry.method,
                f"{accuracy:.2%}" if accuracy else "-",
                *here,
                str(f1 or "-"),
                f"{weighted:.2f}",
            ]
        )
    if as_json:
        print_json({"methods": methods, "skipped": [*map(asdict, result.data.skipped)]})
        return
    print_table(rows)
    first = result.entries[0].score
    by_class = [
        [name, *(percent(entry.score.per_class[name].recall) for entry in result.entries)]
        for name in first.classes
    ]
    say()
    print_table([["accuracy by class", *(entry.method for entry in result.entries)], *by_class])
    say(
        "",
        f"Measured on {counted(first.n, 'photo')}: {first.method}.",
        "The published figures are for the UCI rice leaf photos. F1 is weighted by class size.",
    )
