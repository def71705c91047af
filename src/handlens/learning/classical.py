"""What the papers' classifiers share: open settings are chosen on inner folds, then calibrated."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from handlens.learning.calibration import calibrate, softmax
from handlens.learning.head import Choices, Head, TrainingSet
from handlens.learning.stored import Stored, Tree
from handlens.splits.folds import assign_folds
from handlens.support.errors import UnknownNameError, UsageError
from handlens.support.typed import Floats, Integers

_INNER_FOLDS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassicalHead(Head):
    """`inverse_temperature` calibrates the method's raw scores, and changes no answer."""

    inverse_temperature: float = 1.0

    #: Each setting that a recipe may choose, with the value that it otherwise has.
    settings: ClassVar[Mapping[str, Any]] = MappingProxyType({})

    @classmethod
    def prepared(cls, choices: Choices, epochs: int | None) -> Choices:
        for name, values in choices.items():
            if name not in cls.settings:
                raise UnknownNameError("setting", name, cls.settings)
            if not isinstance(values, list | tuple) or not values:
                raise UsageError(f"the choices for '{name}' must be a list of values to try")
        return super().prepared(choices, epochs)

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple[ClassicalHead, Floats]:
        return cls.tuned(training.values[:], training.labels, training.groups, training.choices)

    @classmethod
    def tuned(
        cls, values: Floats, labels: Integers, groups: Integers, choices: Choices
    ) -> tuple[ClassicalHead, Floats]:
        """Return the head with the best `choices`, and each row's inner-fold probabilities."""
        folds, classes = assign_folds(labels, groups, _INNER_FOLDS, 0), labels.max() + 1
        candidates = [
            {**cls.settings, **dict(zip(choices, chosen, strict=True))}
            for chosen in product(*choices.values())
        ]
        tried = [(settings, np.zeros((len(labels), classes))) for settings in candidates]
        for test in (folds == fold for fold in np.unique(folds)):
            if len(np.unique(labels[~test])) == classes:
                heads = cls.fit_each(values[~test], labels[~test], candidates)
                for (_, scores), head in zip(tried, heads, strict=True):
                    scores[test] = head.scores(values[test])
        settings, scores = max(
            tried, key=lambda pair: np.count_nonzero(pair[1].argmax(axis=1) == labels)
        )
        factor = calibrate(
            scores, labels, np.ones(classes), len(np.unique(groups))
        ).inverse_temperature
        (head,) = cls.fit_each(values, labels, [settings])
        return replace(head, inverse_temperature=factor), softmax(factor * scores)

    @classmethod
    def fit_each(
        cls, values: Floats, labels: Integers, candidates: Sequence[Mapping[str, Any]]
    ) -> Iterator[ClassicalHead]:
        """Yield an uncalibrated head for each candidate's settings."""
        return (cls.fit_once(values, labels, **settings) for settings in candidates)

    @classmethod
    def load(cls, stored: Stored, width: int, classes: int) -> Self:
        head = cls.from_parameters(stored, width, classes)
        return replace(head, inverse_temperature=stored.number("sharpness"))

    def saved(self) -> Tree:
        return {**self.parameters(), "sharpness": self.inverse_temperature}

    def scores(self, values: Floats) -> Floats:
        return self.raw_scores(values) * self.inverse_temperature

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values))

    @classmethod
    @abstractmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        """Fit with one value for each of the `settings`."""

    @abstractmethod
    def raw_scores(self, values: Floats) -> Floats:
        """Return an array of shape (rows, classes)."""

    @abstractmethod
    def parameters(self) -> Tree:
        """Return what `from_parameters` needs."""

    @classmethod
    @abstractmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        """Rebuild an uncalibrated head, checking every array."""


def squared_distances(rows: Floats, points: Floats) -> Floats:
    """Return shape (rows, points). Row by row, lest the last digits depend on the batch."""
    return np.array([np.einsum("pf,pf->p", away := points - row, away) for row in rows])
