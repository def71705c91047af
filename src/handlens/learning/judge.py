"""A head together with its grounds for holding back."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.faces import FaceHead
from handlens.learning.linear import LinearHead
from handlens.learning.novelty import Novelty
from handlens.support.typed import Floats, Integers

Head: TypeAlias = LinearHead | ClassicalHead | FaceHead
STATUSES = ("ok", "unsure", "unfamiliar")
OK, UNSURE, UNFAMILIAR = range(3)
_WANTED_ACCURACY = 0.95
_CUTS = np.arange(70, 96) / 100


@dataclass(frozen=True, eq=False)
class Judge:
    """Answers under `least_confidence` are unsure."""

    head: Head
    novelty: Novelty
    least_confidence: float

    def decide(self, values: Floats) -> tuple[Floats, Integers]:
        """Return probabilities of shape (rows, classes), and each row's index into `STATUSES`."""
        if isinstance(self.head, FaceHead):
            probabilities, clear = map(np.array, zip(*map(self.head.match, values), strict=True))
            if min(own.bar for own in self.head.levels.values()) < 0:  # too few people to tell
                return probabilities, np.full(len(values), UNSURE)
            strange = ~clear
        else:
            probabilities, strange = (
                self.head.probabilities(values),
                self.novelty.unfamiliar(values),
            )
        statuses = np.where(probabilities.max(axis=1) < self.least_confidence, UNSURE, OK)
        return probabilities, np.where(strange, UNFAMILIAR, statuses)


def least_confidence(left_out: Floats, labels: Integers) -> float:
    """Return the lowest cut from 0.7 to 0.95 above which 95% of left-out answers are right."""
    confidence, right = left_out.max(axis=1), left_out.argmax(axis=1) == labels
    for cut in _CUTS:
        accepted = right[confidence >= cut]
        if len(accepted) and accepted.mean() >= _WANTED_ACCURACY:
            return float(cut)
    return float(_CUTS[-1])
