"""The papers' classifiers, as fitted. The SVM predicts with NumPy alone."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from handlens.learning.calibration import softmax
from handlens.learning.linear import Scaler
from handlens.support.typed import Array, Floats


@dataclass(frozen=True, eq=False)
class SvmHead:
    """An RBF machine for each pair of classes: `duals` has shape (support vectors, pairs)."""

    scaler: Scaler
    vectors: Floats
    duals: Floats
    intercepts: Floats
    gamma: float
    sharpness: float = 1.0

    def scores(self, values: Floats) -> Floats:
        """Return each class's votes, with ties broken by the summed margins."""
        rows = self.scaler.apply(values, np.inf)
        kernel = np.exp([-self.gamma * np.square(self.vectors - row).sum(axis=1) for row in rows])
        margins = np.einsum("rv,vp->pr", kernel, self.duals) + self.intercepts[:, None]
        classes = round((1 + np.sqrt(1 + 8 * len(margins))) / 2)
        votes, sums = np.zeros((2, classes, len(rows)))
        for (first, second), margin in zip(combinations(range(classes), 2), margins, strict=True):
            votes[[first, second]] += margin > 0, margin <= 0
            sums[[first, second]] += margin, -margin
        return np.asarray(self.sharpness * (votes + sums / (3 * (np.abs(sums) + 1))).T)

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values))


@dataclass(frozen=True, eq=False)
class BoostedHead:
    """Boosted trees: `trees` holds the bytes of XGBoost's own JSON."""

    trees: Array
    sharpness: float = 1.0

    def scores(self, values: Floats) -> Floats:
        margins = self._booster.inplace_predict(values, predict_type="margin")
        return np.asarray(margins, np.float64) * self.sharpness

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values))

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(
            {"nthread": 1, "verbosity": 0}, model_file=bytearray(self.trees.data)
        )
