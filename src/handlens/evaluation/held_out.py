"""Each scored photo's answer from a model that had not seen it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handlens.evaluation.labelled import Labelled
from handlens.evaluation.validation import Answers
from handlens.learning.head import STATUSES
from handlens.model.prediction import table_with_probabilities
from handlens.photos.tabular import RowList
from handlens.support.typed import Integers


@dataclass(frozen=True)
class HeldOutAnswer:
    """The photo at `path` has the class `label`, and was called `predicted`.

    `repeat`, `fold` and `group` are numbered from 1.
    """

    method: str
    repeat: int
    fold: int
    path: str
    group: int
    label: str
    predicted: str
    status: str
    probabilities: dict[str, float]

    @property
    def confidence(self) -> float:
        """The probability of the predicted class."""
        return self.probabilities[self.predicted]


class HeldOutAnswers(RowList[HeldOutAnswer]):
    """A list of `HeldOutAnswer`. Its table has a column of probabilities for each class."""

    def _table(self) -> Iterator[Sequence[object]]:
        return table_with_probabilities(
            HeldOutAnswer, self, [*self[0].probabilities] if self else []
        )


def answers_at(
    places: Iterable[Sequence[int]],
    method: str,
    answers: Answers,
    data: Labelled,
    scored: Integers,
    folds: Integers,
) -> Iterator[HeldOutAnswer]:
    """Yield the answers at these (repeat, index into `scored`) places."""
    for repeat, index in places:
        sample, shares = data.samples[scored[index]], answers.probabilities[repeat, index]
        yield HeldOutAnswer(
            method,
            repeat + 1,
            int(folds[repeat, index]) + 1,
            sample.photo.path,
            int(data.grouping.groups[scored[index]]) + 1,
            sample.label,
            data.classes[shares.argmax()],
            STATUSES[answers.statuses[repeat, index]],
            dict(zip(data.classes, shares.tolist(), strict=True)),
        )


def worst_places(answers: Answers, labels: Integers) -> list[tuple[int, int]]:
    """Return the place of each photo's most confident wrong answer, the most confident first."""
    confidence = np.where(answers.predicted != labels, answers.probabilities.max(axis=2), 0)
    worst = np.argsort(-confidence.max(axis=0), kind="stable")[: confidence.any(axis=0).sum()]
    return list(zip(confidence.argmax(axis=0)[worst].tolist(), worst.tolist(), strict=True))
