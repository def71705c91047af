"""handlens reproduce"""

from dataclasses import asdict

import typer

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import counted, percent

app = typer.Typer(
    name="reproduce",
    no_args_is_help=True,
    help="Run a paper's methods as published, beside our default.",
)


@app.command()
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


@app.command()
def grain(
    data: options.Data,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Rice grain variety: the feature-based methods of Shadaksharappa et al. (2025)."""
    from handlens.evaluation.comparison import compare_recipes
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.grain.paper import CLASSIFIERS, PUBLISHED, gamma_recipes, table_recipes
    from handlens.model.presets import preset_recipe

    default = {"general": preset_recipe("general", pretrained=not no_pretrained)}
    plan, reading = Plan(repeats=repeats, seed=seed), Reading(jobs, not no_cache)
    result = compare_recipes(
        data, default | table_recipes() | gamma_recipes(), groups, plan, reading
    )
    scores = {entry.method: entry.score for entry in result.entries}
    published = {
        f"{features} {classifier}": figure
        for features, figures in PUBLISHED.items()
        for classifier, figure in zip(CLASSIFIERS, figures, strict=True)
    }
    if as_json:
        methods = [
            {"name": name, "published_accuracy": published.get(name), **asdict(score)}
            for name, score in scores.items()
        ]
        print_json({"methods": methods, "skipped": [*map(asdict, result.data.skipped)]})
        return
    cells = {
        name: f"{100 * scores[name].accuracy:.1f} ({100 * own:.2f})"
        for name, own in published.items()
    }
    say("Accuracy in %; in brackets, the paper's on its own private photos", "")
    print_table(
        [
            ["features", *CLASSIFIERS],
            *([row, *(cells[f"{row} {name}"] for name in CLASSIFIERS)] for row in PUBLISHED),
        ]
    )
    say("", "RBF SVM on all features (the paper's best gamma was 0.8)")
    print_table([name, percent(scores[name].accuracy)] for name in gamma_recipes())
    ours = scores["general"]
    say(
        "",
        f"The general preset: {percent(ours.accuracy)} "
        f"({' to '.join(map(percent, ours.interval))}).",
        f"Measured on {counted(ours.n, 'photo')}: {ours.method}.",
    )
