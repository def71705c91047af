"""handlens reproduce grain"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.reproduce.results import check_figures, print_document, save_figures
from handlens.cli.text import print_table, say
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
    from handlens.grain.paper import CLASSIFIERS, PUBLISHED, gamma_recipes

    if figures and not cnn:
        raise UsageError("--figures is for the CNNs: add --cnn")
    check_figures(figures, data)
    result = handlens.reproduce_grain(
        data,
        cnn=cnn,
        epochs=epochs,
        pretrained=not no_pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=not no_cache,
    )
    save_figures(result, figures)
    if as_json:
        print_document(result, cnn=[*map(asdict, result.cnn)])
        return
    scores = {method.name: method.score for method in result.methods}
    cells = {
        method.name: f"{100 * method.score.accuracy:.1f} ({100 * method.published_accuracy:.2f})"
        for method in result.methods
        if method.published_accuracy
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
    for name in ("general", "grain"):
        ours = scores[name]
        say(
            f"The {name} preset: {percent(ours.accuracy)} "
            f"({' to '.join(map(percent, ours.interval))})."
        )
    say(f"Measured on {counted(ours.n, 'photo')}: {ours.method}.")
    if result.cnn:
        _print_cnns(result.cnn)


def _print_cnns(runs: list[Run]) -> None:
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
