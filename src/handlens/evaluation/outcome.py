"""A score with all that a reader needs to check it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from handlens.evaluation.audit import Audit
from handlens.evaluation.labelled import Labelled
from handlens.evaluation.validation import Answers
from handlens.learning.head import STATUSES
from handlens.learning.linear import LinearHead
from handlens.model.model import Model
from handlens.model.recipe import families_of
from handlens.model.score import Score
from handlens.photos.source import Skipped
from handlens.support.typed import Integers


@dataclass(frozen=True, eq=False)
class Outcome:
    """The rows `scored` of `data` got `answers`, in `folds` of shape (repeats, scored).

    `seen` lists photos that were given for testing, though the model was trained on them, on their
    copies or on their group. They are left out of `score`, unless there is no other way to score
    the model: then `independent` is false.
    """

    score: Score
    seen: list[str]
    independent: bool
    model: Model = field(repr=False)
    audit: Audit = field(repr=False)
    data: Labelled = field(repr=False)
    scored: Integers = field(repr=False)
    folds: Integers = field(repr=False)
    answers: Answers = field(repr=False)

    @property
    def skipped(self) -> list[Skipped]:
        return self.data.skipped

    def family_shares(self) -> dict[str, float]:
        """Return each family's mean share of the margin between the best two classes.

        Only a linear head has such shares.
        """
        head, table = self.model.judge.head, self.data.table
        if not isinstance(head, LinearHead):
            return {}
        values = table.values[self.scored[:: 1 + len(self.scored) // 1000]]
        order = np.argsort(-head.scores(values), axis=1)
        parts = head.parts(values, order[:, 0], order[:, 1]).mean(axis=0)
        totals = np.maximum(np.bincount(families_of(self.model.recipe, table.columns), parts), 0)
        return dict(
            zip(self.model.recipe.families, (totals / (totals.sum() or 1)).tolist(), strict=True)
        )


def answer_rows(
    data: Labelled, scored: Integers, folds: Integers, answers: dict[str, Answers]
) -> Iterator[list[object]]:
    """Yield a header, then a row for each method, repeat and photo."""
    leading = ["method", "repeat", "fold", "path", "group", "label", "predicted", "status"]
    yield [*leading, *(f"p({name})" for name in data.classes)]
    for method, own in answers.items():
        predicted = own.predicted
        for (repeat, index), fold in np.ndenumerate(folds):
            sample, at = data.samples[scored[index]], (repeat, index)
            yield [
                *(method, repeat + 1, fold + 1, sample.photo.path),
                *(data.grouping.groups[scored[index]] + 1, sample.label),
                *(data.classes[predicted[at]], STATUSES[own.statuses[at]]),
                *own.probabilities[at].tolist(),
            ]
