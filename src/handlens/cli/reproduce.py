"""handlens reproduce"""

import statistics
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import UsageError
from handlens.support.words import counted, percent

if TYPE_CHECKING:
    from handlens.grain.cnn_study import Run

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
    cnn: Annotated[bool, Option("--cnn", help="Also train the three CNNs, which is slow.")] = False,
    epochs: options.Epochs = None,
    figures: options.Figures = None,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Rice grain variety: Shadaksharappa et al. (2025)."""
    from handlens.cli.results import Outputs
    from handlens.evaluation.comparison import compare_recipes
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.grain.cnn_study import study_cnns
    from handlens.grain.paper import CLASSIFIERS, PUBLISHED, gamma_recipes, table_recipes
    from handlens.model.presets import checked_epochs, preset_recipe
    from handlens.report.figures import write_figures

    default = {
        name: preset_recipe(name, pretrained=not no_pretrained) for name in ("general", "grain")
    }
    plan, reading = Plan(repeats=repeats, seed=seed), Reading(jobs, not no_cache)
    if not cnn and (epochs is not None or figures):
        raise UsageError("--epochs and --figures are for the CNNs: add --cnn")
    outputs = Outputs(figures=figures)
    outputs.check([data])
    runs = study_cnns(data, groups, checked_epochs(epochs), seed, reading) if cnn else []
    if figures:
        write_figures(figures, {name: own for run in runs for name, own in run.figures().items()})
        outputs.announce()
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
        print_json(
            {
                "methods": methods,
                "cnn": [*map(asdict, runs)],
                "skipped": [*map(asdict, result.data.skipped)],
            }
        )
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
    say()
    for name in default:
        ours = scores[name]
        say(
            f"The {name} preset: {percent(ours.accuracy)} "
            f"({' to '.join(map(percent, ours.interval))})."
        )
    say(f"Measured on {counted(ours.n, 'photo')}: {ours.method}.")
    if runs:
        _print_cnns(runs)


def _print_cnns(runs: "list[Run]") -> None:
    from handlens.cli.scores import print_classes
    from handlens.grain.cnn_study import checkpoints

    marks = checkpoints(len(runs[0].training_loss))
    say(
        "",
        "CNN, training / validation accuracy in % (the paper: 97.13 / 87.5 for 32-64-64 after 500)",
    )
    lines = [
        [
            run.filters,
            *(
                f"{100 * run.training_accuracy[at - 1]:.1f} / "
                f"{100 * run.validation_accuracy[at - 1]:.1f}"
                for at in marks
            ),
        ]
        for run in runs
    ]
    print_table([["filters", *(counted(at, "epoch") for at in marks)], *lines])
    say("", f"{runs[-1].filters}, on {runs[-1].score.method}:")
    print_classes(runs[-1].score)


@app.command()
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
    from handlens.learning.rules import view_numbers
    from handlens.ortho.paper import AS_PUBLISHED, PUBLISHED, published_rules_score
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
