"""Showing a score."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from handlens.cli.text import print_table, say
from handlens.model.score import Score
from handlens.photos.source import Skipped
from handlens.support.words import counted, percent

_WIDEST_MATRIX = 20


def score_document(score: Score, skipped: Sequence[Skipped]) -> dict[str, Any]:
    return {**asdict(score), "skipped": [asdict(item) for item in skipped]}


def print_score(score: Score) -> None:
    low, high = map(percent, score.interval)
    grouped = f" in {score.groups:,} independent groups" if score.groups < score.n else ""
    area = "" if score.roc_auc is None else f", ROC-AUC {score.roc_auc:.3f}"
    among_ok = (
        "" if score.ok_accuracy is None else f"; {percent(score.ok_accuracy)} of those were right"
    )
    say(
        f"Accuracy {percent(score.accuracy)}  (95% interval {low} to {high})",
        f"Measured on {counted(score.n, 'photo')}{grouped}: {score.method}.",
        f"Balanced accuracy {percent(score.balanced_accuracy)}, kappa {score.kappa:.3f}{area}",
        f"It stood by {percent(score.ok_share)} of its answers (status ok){among_ok}.",
        *([score.steadiness.in_words] if score.steadiness else []),
        "",
    )
    print_classes(score)
    say()
    if len(score.classes) <= _WIDEST_MATRIX:
        print_confusion(score)
    else:
        _print_mixups(score)


def print_classes(score: Score) -> None:
    rows = [["class", "photos", "precision", "recall", "specificity", "F1"]]
    for name, own in score.per_class.items():
        figures = (own.precision, own.recall, own.specificity, own.f1)
        rows.append([name, str(own.n), *(percent(figure) if own.n else "-" for figure in figures)])
    print_table(rows)


def print_confusion(score: Score) -> None:
    say("Confusion matrix (rows: true class; columns: predicted)")
    numbers = [str(number) for number in range(1, len(score.classes) + 1)]
    rows = [
        [number, name, *(f"{round(count, 1):g}" for count in counts)]
        for number, name, counts in zip(numbers, score.classes, score.confusion, strict=True)
    ]
    print_table([["", "", *numbers], *rows], left=[1])


def _print_mixups(score: Score) -> None:
    mixups = [
        (count, true, said)
        for true, counts in zip(score.classes, score.confusion, strict=True)
        for said, count in zip(score.classes, counts, strict=True)
        if count and said != true
    ]
    say(
        "The most common mistakes (--json has the whole confusion matrix)"
        if mixups
        else "No mistakes."
    )
    if mixups:
        worst = sorted(mixups, key=lambda mixup: -mixup[0])[:10]
        rows = [[true, said, f"{round(count, 1):g}"] for count, true, said in worst]
        print_table([["true class", "predicted", "photos"], *rows], left=[0, 1])
