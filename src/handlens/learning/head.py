"""A head: the classifier that turns a photo's measurements into a class."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from handlens.learning.novelty import Novelty
from handlens.learning.rows import Rows
from handlens.learning.steadying import Changed
from handlens.learning.stored import Stored, Tree
from handlens.support.errors import UsageError
from handlens.support.typed import Floats, Integers, Mask

STATUSES = ("ok", "unsure", "unfamiliar")
OK, UNSURE, UNFAMILIAR = range(3)
type Choices = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """All that a head may learn from.

    Attributes
    ----------
    values, labels, groups
        One row for each photo. Every number of `classes` occurs in `labels`.
    choices, weights
        The recipe's, with one weight for each family.
    families, measured
        For each column: its index into `weights`, and whether it is a measurement.
    changed
        Some of the photos in other light, or saved again.
    asked
        If the head will not be kept, the tables of all rows that it will be asked about.
    stepped
        The columns of which it matters only whether they pass some level.
    """

    values: Floats | Rows
    labels: Integers
    groups: Integers
    classes: Sequence[str]
    choices: Choices
    weights: Sequence[float]
    families: Integers
    measured: Mask
    changed: Changed | None = None
    asked: Sequence[Floats] | None = None
    stepped: Mask | None = None


class Head(ABC):
    """Each kind of head fits, decides, saves and describes itself. The catalog lists them."""

    #: One or two sentences for a report's paragraph on the method.
    description: ClassVar[str]
    learns_from_changes: ClassVar[bool] = False
    #: True if it finds its inputs by their position, so that no family may be left out.
    needs_every_step: ClassVar[bool] = False
    follows_rules: ClassVar[bool] = False

    @classmethod
    def prepared(cls, choices: Choices, epochs: int | None) -> Choices:
        """Return the choices to fit with. Refuse now what would fail once the photos are read."""
        if epochs is not None:
            raise UsageError("only the CNN methods have epochs: leave out --epochs")
        return choices

    @classmethod
    @abstractmethod
    def fit(cls, training: TrainingSet) -> tuple[Head, Floats]:
        """Return a head, and each row's probabilities from a fit without its group, or NaN."""

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats:
        """Return an array of shape (rows, classes), for classes that are equally common."""

    def decide(
        self, values: Floats, novelty: Novelty, least_confidence: float
    ) -> tuple[Floats, Integers]:
        """Return the probabilities, and each row's index into `STATUSES`."""
        probabilities = self.probabilities(values)
        return probabilities, statuses_of(
            probabilities, novelty.unfamiliar(values), least_confidence
        )

    def rules(self, row: Floats) -> list[str]:
        """If it `follows_rules`, return in words each one that was tried on a photo."""
        return []

    @abstractmethod
    def saved(self) -> Tree:
        """Return what `load` needs. Released names and shapes must stay readable."""

    @classmethod
    @abstractmethod
    def load(cls, stored: Stored, width: int, classes: int) -> Self:
        """Rebuild a head for rows of this `width`, checking every array."""


def statuses_of(probabilities: Floats, unfamiliar: Mask, least_confidence: float) -> Integers:
    """Return each row's index into `STATUSES`."""
    unsure = probabilities.max(axis=1) < least_confidence
    return np.where(unfamiliar, UNFAMILIAR, np.where(unsure, UNSURE, OK))
