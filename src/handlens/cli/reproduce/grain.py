"""handlens reproduce grain"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import UsageError
from handlens.support.words import counted, percent

if TYPE_CHECKING:
    from handlens.grain.cnn_study import Run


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
    from handlens.model.presets import preset_recipe
    from handlens.report.figures import write_figures

    default = {
        name: preset_recipe(name, pretrained=not no_pretrained) for name in ("general", "grain")
    }
    plan, reading = Plan(repeats=repeats, seed=seed), Reading(jobs, not no_cache)
    if not cnn and (epochs is not None or figures):
        raise UsageError("--epochs and --figures are for the CNNs: add --cnn")
    outputs = Outputs(figures=figures)
    outputs.check([data])
    runs = study_cnns(data, groups, epochs, seed, reading) if cnn else []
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
