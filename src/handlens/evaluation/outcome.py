"""A score with all that a reader needs to check it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from handlens.evaluation.audit import Audit
from handlens.evaluation.held_out import HeldOutAnswers, answers_at, worst_places
from handlens.evaluation.labelled import Labelled
from handlens.evaluation.validation import Answers
from handlens.learning.linear import LinearHead
from handlens.model.model import Model
from handlens.model.recipe import families_of
from handlens.model.score import Score
from handlens.photos.source import Skipped
from handlens.photos.tabular import Tabular
from handlens.support.typed import Integers


@dataclass(frozen=True, eq=False)
class Outcome(Tabular):
    """A score, with all that a reader needs to check it. Its table is that of the score.

    Attributes
    ----------
    score : Score
    seen : list of str
        Photos that were given for testing, though the model was trained on them, on their copies
        or on their group. They are left out of the score.
    independent : bool
        False if all photos were `seen`, and were scored for want of others.
    audit : Audit
    """

    score: Score
    seen: list[str]
    independent: bool
    model: Model = field(repr=False)
    audit: Audit = field(repr=False)
    data: Labelled = field(repr=False)
    #: These rows of `data` got the `answers`, in `folds` of shape (repeats, scored).
    scored: Integers = field(repr=False)
    folds: Integers = field(repr=False)
    answers: Answers = field(repr=False)

    @property
    def skipped(self) -> list[Skipped]:
        """The photos that could not be used."""
        return self.data.skipped

    @property
    def held_out(self) -> HeldOutAnswers:
        """The answer for each scored photo, in each repeat."""
        return self._answers_at(np.ndindex(self.folds.shape))

    @property
    def mistakes(self) -> HeldOutAnswers:
        """One answer for each photo that was ever wrong, the most confident first."""
        return self._answers_at(worst_places(self.answers, self.data.labels[self.scored]))

    def _answers_at(self, places: Iterable[Sequence[int]]) -> HeldOutAnswers:
        method = self.model.recipe.name
        return HeldOutAnswers(
            answers_at(places, method, self.answers, self.data, self.scored, self.folds)
        )

    def _summary(self) -> list[str]:
        return [*self.score.in_words, *(finding.fact for finding in self.audit.findings[:3])]

    def _table(self) -> Iterator[Sequence[object]]:
        return self.score._table()

    @property
    def family_shares(self) -> dict[str, float]:
        """Each family's mean share of the margin between the best two classes.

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
