"""Showing a score."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from handlens.cli.text import print_table, say
from handlens.model.score import Score
from handlens.photos.source import Skipped
from handlens.support.words import percent

_WIDEST_MATRIX = 20


def score_document(score: Score, skipped: Sequence[Skipped]) -> dict[str, Any]:
    return {**asdict(score), "skipped": [asdict(item) for item in skipped]}


def print_score(score: Score) -> None:
    say(*score.in_words, "")
    print_classes(score)
    say()
    if len(score.classes) <= _WIDEST_MATRIX:
        print_confusion(score)
    else:
        _print_mixups(score)


def print_classes(score: Score) -> None:
    rows = [["class", "photos", "precision", "recall", "specificity", "F1"]]
    for name, class_score in score.per_class.items():
        figures = (
            class_score.precision,
            class_score.recall,
            class_score.specificity,
            class_score.f1,
        )
        rows.append(
            [
                name,
                str(class_score.n),
                *(percent(figure) if class_score.n else "-" for figure in figures),
            ]
        )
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
