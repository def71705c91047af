"""Holding back every photo that might be of a class which must not be missed."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.head import OK, UNSURE
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers, Mask

USUAL_RECALL = 0.99
#: The chance that a recall which the photos support is nevertheless not reached.
_RISK = 0.05


def examples_needed(recall: float) -> int:
    """Return how many independent examples, none of them missed, it takes to vouch for a recall."""
    return math.ceil(math.log(_RISK) / math.log(recall))


@dataclass(frozen=True, eq=False)
class Catcher:
    """No photo passes as another class if the `wanted` ones reach `least_suspicion` together."""

    wanted: Mask
    least_suspicion: float

    @classmethod
    def fit(
        cls, left_out: Floats, labels: Integers, groups: Integers, wanted: Mask, recall: float
    ) -> Self:
        """Set the threshold from the left-out probabilities of the wanted classes' photos.

        With enough groups it is a distribution-free tolerance limit. With fewer it lies under all
        of them, and under the limit that the lower half of their log odds would have if normal.
        """
        from scipy.special import bdtr, expit, logit, stdtrit

        rows = np.flatnonzero(wanted[labels] & np.isfinite(left_out[:, 0]))
        suspicions = left_out[rows][:, wanted].sum(axis=1)
        codes = np.unique(groups[rows], return_inverse=True)[1]
        if len(rows) == 0 or (count := int(codes.max()) + 1) < 3:
            return cls(wanted, 0.0)
        lowest = np.ones(count)
        np.minimum.at(lowest, codes, suspicions)
        lowest.sort()
        if allowed := np.count_nonzero(bdtr(np.arange(count), count, 1 - recall) <= _RISK):
            return cls(wanted, float(lowest[allowed - 1]))
        odds = logit(np.clip(lowest, 1e-12, 1 - 1e-12))
        middle = np.median(odds)
        spread = np.sqrt(2 * np.square(np.minimum(odds - middle, 0)).mean())
        limit = middle - stdtrit(count - 1, recall) * spread * math.sqrt(1 + 1 / count)
        return cls(wanted, float(min(lowest[0], expit(limit))))

    @classmethod
    def load(cls, stored: Stored, classes: int) -> Self:
        return cls(stored.array("wanted", "b1", classes), stored.number("least_suspicion"))

    def saved(self) -> Tree:
        return {"wanted": self.wanted, "least_suspicion": self.least_suspicion}

    def suspects(self, probabilities: Floats) -> Mask:
        """Mark the rows that are named as another class, and yet might be a wanted one."""
        suspected = probabilities[:, self.wanted].sum(axis=1) >= self.least_suspicion
        return np.asarray(suspected & ~self.wanted[probabilities.argmax(axis=1)])

    def held_back(self, probabilities: Floats, statuses: Integers) -> Integers:
        return np.where(self.suspects(probabilities) & (statuses == OK), UNSURE, statuses)
