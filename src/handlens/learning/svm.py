"""A support vector machine. Predicting needs NumPy only."""

from dataclasses import dataclass
from itertools import combinations
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead, squared_distances
from handlens.learning.scaling import Scaler
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class SvmHead(ClassicalHead):
    """A machine for each pair of classes: `duals` has shape (support vectors, pairs).

    Similarity is (gamma x.y + 1) ^ degree, or the radial basis function if `degree` is 0.
    """

    scaler: Scaler
    vectors: Floats
    duals: Floats
    intercepts: Floats
    gamma: float
    degree: float

    description = "Scaled features entered a support vector machine, tuned on four inner folds."
    #: `scaling` is "range", for 0 to 1; or "standard", with `gamma` in units of 1 / features.
    settings = MappingProxyType({"cost": 10, "gamma": 1, "degree": 0, "scaling": "range"})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        from sklearn.svm import SVC

        settings = {**cls.settings, **settings}
        scaler, gamma, degree = Scaler.to_range(values), settings["gamma"], settings["degree"]
        if settings["scaling"] == "standard":
            scaler, gamma = Scaler.fit(values, scaler.rooted), gamma / values.shape[1]
        polynomial = {"kernel": "poly", "degree": degree, "coef0": 1} if degree else {}
        machine = SVC(C=settings["cost"], gamma=gamma, **polynomial)
        machine.fit(scaler.apply(values, np.inf), labels)
        owners = np.repeat(machine.classes_, machine.n_support_)
        duals = [
            machine.dual_coef_[second - 1] * (owners == first)
            + machine.dual_coef_[first] * (owners == second)
            for first, second in combinations(machine.classes_, 2)
        ]
        sign = -1 if len(duals) == 1 else 1  # scikit-learn turns a lone pair round
        return cls(
            scaler,
            machine.support_vectors_,
            sign * np.column_stack(duals),
            sign * machine.intercept_,
            float(gamma),
            float(degree),
        )

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        vectors, pairs = stored.array("vectors", "f8", None, width), classes * (classes - 1) // 2
        return cls(
            Scaler.load(stored / "scaler", width),
            vectors,
            stored.array("duals", "f8", len(vectors), pairs),
            stored.array("intercepts", "f8", pairs),
            stored.number("gamma"),
            stored.number("degree"),
        )

    def parameters(self) -> Tree:
        return {
            "scaler": self.scaler.saved(),
            "vectors": self.vectors,
            "duals": self.duals,
            "intercepts": self.intercepts,
            "gamma": self.gamma,
            "degree": self.degree,
        }

    def raw_scores(self, values: Floats) -> Floats:
        """Return each class's votes, with ties broken by the summed margins."""
        rows = self.scaler.apply(values, np.inf)
        if self.degree:
            similarity = (
                self.gamma * np.einsum("rf,vf->rv", rows, self.vectors) + 1
            ) ** self.degree
        else:
            similarity = np.exp(-self.gamma * squared_distances(rows, self.vectors))
        margins = np.einsum("rv,vp->pr", similarity, self.duals) + self.intercepts[:, None]
        classes = round((1 + np.sqrt(1 + 8 * len(margins))) / 2)
        votes, sums = np.zeros((2, classes, len(rows)))
        for (first, second), margin in zip(combinations(range(classes), 2), margins, strict=True):
            votes[[first, second]] += margin > 0, margin <= 0
            sums[[first, second]] += margin, -margin
        return np.asarray((votes + sums / (3 * (np.abs(sums) + 1))).T)
