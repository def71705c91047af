"""The report of a training or an evaluation."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from handlens.evaluation.audit.finding import by_title
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.training import TrainedModel, outcome_of
from handlens.extraction.workers import Reading, in_order
from handlens.photos.preview import data_uri
from handlens.photos.source import picture_of
from handlens.photos.view import View
from handlens.report.figures import outcome_figures
from handlens.report.pages import rendered, write_text
from handlens.report.prose import method_paragraph, more_photos
from handlens.support.errors import UnreadablePhotoError
from handlens.support.public import public
from handlens.support.typed import PathLike

#: The most pictures on a page, and the most characters in each: under 7 MB in all.
_MOST_PICTURES, _PICTURE_CHARACTERS = 560, 12_000
_IN_A_CELL, _MISTAKES, _IN_A_FINDING, _INSTANCES = 12, 12, 6, 4
_MOST_CELLS = 200
_WIDEST_MATRIX = 40


@dataclass(frozen=True)
class _Cell:
    """Rows of the data whose class `true` was called `said`, most confident first."""

    true: int
    said: int
    count: float
    rows: list[int]


@public
def write_report(
    result: TrainedModel | Outcome,
    path: PathLike,
    *,
    title: str | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> None:
    """Write one page with the score, the worst mistakes, the audit and the method.

    Parameters
    ----------
    result : TrainedModel or Outcome
        From `train` or `evaluate`.
    path : path
        The HTML file. It loads nothing, and holds small copies of photos.
    title : str, optional
        The heading; by default, the file's name.

    Returns
    -------
    None

    Examples
    --------
    >>> model = handlens.train("photos", pretrained=False, learning_curve=True)
    >>> handlens.write_report(model, "report.html", title="Seeds")
    """
    outcome, reading = outcome_of(result), Reading(jobs, progress=progress)
    data, score, answers = outcome.data, outcome.score, outcome.answers
    predicted, confidence = answers.predicted, answers.probabilities.max(axis=2)
    found: dict[tuple[int, int], dict[int, float]] = {}
    for flat in np.argsort(-confidence, axis=None, kind="stable"):
        at = np.unravel_index(flat, confidence.shape)
        row = int(outcome.scored[at[1]])
        cell = found.setdefault((int(data.labels[row]), int(predicted[at])), {})
        cell.setdefault(row, float(confidence[at]))
    row_of = {sample.photo.path: row for row, sample in enumerate(data.samples)}
    mistakes = [(row_of[answer.path], answer) for answer in outcome.mistakes[:_MISTAKES]]
    problems = [
        (
            instances,
            [
                [row_of[path] for path in _spread(one.paths, _IN_A_FINDING)]
                for one in instances[:_INSTANCES]
            ],
        )
        for instances in by_title(outcome.audit.findings + outcome.audit.suggestions)
    ]
    elsewhere = [row for row, _ in mistakes] + [
        row for _, shown in problems for instance in shown for row in instance
    ]
    cells = _cells(found, score.confusion, _MOST_PICTURES - len(elsewhere))
    rows = list({*elsewhere, *(row for cell in cells for row in cell.rows)})
    pictures = in_order(lambda row: _thumbnail(outcome, row), rows, reading)
    page = rendered(
        "report.html",
        title=Path(path).stem if title is None else title,
        outcome=outcome,
        score=score,
        samples=data.samples,
        pictures=dict(zip(rows, pictures, strict=True)),
        cells={(cell.true, cell.said): cell for cell in cells},
        confidences=found,
        with_matrix=len(score.classes) <= _WIDEST_MATRIX,
        mistakes=mistakes,
        problems=problems,
        figures=outcome_figures(outcome),
        more_photos=more_photos(outcome.model.curve),
        method=method_paragraph(outcome),
        skipped=[(Path(item.path).name, item.reason) for item in data.skipped],
    )
    write_text(Path(path), page)


def _cells(
    found: dict[tuple[int, int], dict[int, float]], confusion: list[list[float]], pictures: int
) -> list[_Cell]:
    """Deal the pictures round the cells, the largest mix-ups first."""
    keys = sorted(found, key=lambda key: (key[0] == key[1], -confusion[key[0]][key[1]]))
    cells = [_Cell(true, said, confusion[true][said], []) for true, said in keys[:_MOST_CELLS]]
    wanted = (_spread(list(found[cell.true, cell.said]), _IN_A_CELL) for cell in cells)
    turns = [
        pair
        for rows in zip_longest(*wanted)
        for pair in zip(cells, rows, strict=True)
        if pair[1] is not None
    ]
    for cell, row in turns[:pictures]:
        cell.rows.append(row)
    return cells


def _spread[Item](items: list[Item], most: int) -> Iterable[Item]:
    """Pick evenly from first to last."""
    return [
        items[place]
        for place in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    ]


def _thumbnail(outcome: Outcome, row: int) -> str:
    for side in (240, 120, 60):
        try:
            uri = data_uri(picture_of(outcome.data.samples[row].photo, View("within", side)), 70)
        except UnreadablePhotoError:  # moved or changed since it was measured
            return "data:,"
        if len(uri) <= _PICTURE_CHARACTERS:
            break
    return uri
