"""A classifier with its thresholds for abstaining."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.catching import Catcher
from handlens.learning.head import Head
from handlens.learning.novelty import Novelty
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers

_WANTED_ACCURACY = 0.95
_CUTS = np.arange(70, 96) / 100


@dataclass(frozen=True, eq=False)
class Judge:
    """Answers under `least_confidence` are unsure, and `novelty` says which are unfamiliar."""

    head: Head
    novelty: Novelty
    least_confidence: float
    catcher: Catcher | None = None

    @classmethod
    def load(cls, stored: Stored, kind: type[Head], width: int, classes: int) -> Self:
        head, novelty = kind.load(stored / "head", width, classes), Novelty.load(stored / "novelty")
        catcher = Catcher.load(stored / "catcher", classes) if "catcher/wanted" in stored else None
        judge = cls(head, novelty, stored.number("least_confidence"), catcher)
        if judge.decide(np.zeros((1, width), np.float32))[0].shape != (1, classes):
            raise ValueError("the head does not fit the classes")
        return judge

    def saved(self) -> Tree:
        return {
            "head": self.head.saved(),
            "novelty": self.novelty.saved(),
            "least_confidence": self.least_confidence,
            "catcher": self.catcher.saved() if self.catcher else None,
        }

    def decide(self, values: Floats) -> tuple[Floats, Integers]:
        """Return probabilities of shape (rows, classes), and each row's index into `STATUSES`."""
        probabilities, statuses = self.head.decide(values, self.novelty, self.least_confidence)
        if self.catcher:
            statuses = self.catcher.held_back(probabilities, statuses)
        return probabilities, statuses


def least_confidence(left_out: Floats, labels: Integers) -> float:
    """Return the lowest cut from 0.7 to 0.95 above which 95% of left-out answers are right."""
    confidence, right = left_out.max(axis=1), left_out.argmax(axis=1) == labels
    for cut in _CUTS:
        accepted = right[confidence >= cut]
        if len(accepted) and accepted.mean() >= _WANTED_ACCURACY:
            return float(cut)
    return float(_CUTS[-1])
