"""The papers' classifiers, as fitted. All but the boosted trees predict with NumPy alone."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from handlens.learning.calibration import softmax
from handlens.learning.linear import Scaler
from handlens.support.errors import ComputerError
from handlens.support.faults import library
from handlens.support.typed import Array, Floats, Integers

_OPENMP_REMEDIES = {
    "darwin": "run `brew install libomp`",
    "win32": "install Microsoft's Visual C++ Redistributable",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassicalHead(ABC):
    """`sharpness` calibrates the method's own scores, and changes no answer."""

    sharpness: float = 1.0

    @abstractmethod
    def own_scores(self, values: Floats) -> Floats:
        """Return an array of shape (rows, classes)."""

    def scores(self, values: Floats) -> Floats:
        return self.own_scores(values) * self.sharpness

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values))


@dataclass(frozen=True, eq=False)
class SvmHead(ClassicalHead):
    """A machine for each pair of classes: `duals` has shape (support vectors, pairs).

    The kernel is (gamma x.y + 1) ^ degree, or the radial one if `degree` is 0.
    """

    scaler: Scaler
    vectors: Floats
    duals: Floats
    intercepts: Floats
    gamma: float
    degree: float

    def own_scores(self, values: Floats) -> Floats:
        """Return each class's votes, with ties broken by the summed margins."""
        rows = self.scaler.apply(values, np.inf)
        if self.degree:
            kernel = (self.gamma * np.einsum("rf,vf->rv", rows, self.vectors) + 1) ** self.degree
        else:
            kernel = np.exp(-self.gamma * _squared_distances(rows, self.vectors))
        margins = np.einsum("rv,vp->pr", kernel, self.duals) + self.intercepts[:, None]
        classes = round((1 + np.sqrt(1 + 8 * len(margins))) / 2)
        votes, sums = np.zeros((2, classes, len(rows)))
        for (first, second), margin in zip(combinations(range(classes), 2), margins, strict=True):
            votes[[first, second]] += margin > 0, margin <= 0
            sums[[first, second]] += margin, -margin
        return np.asarray((votes + sums / (3 * (np.abs(sums) + 1))).T)


@dataclass(frozen=True, eq=False)
class KnnHead(ClassicalHead):
    """`members` has shape (points, classes), and is true at each point's class."""

    scaler: Scaler
    points: Floats
    members: Array
    neighbours: float

    def own_scores(self, values: Floats) -> Floats:
        distances = _squared_distances(self.scaler.apply(values, np.inf), self.points)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : int(self.neighbours)]
        return np.asarray(self.members[nearest].mean(axis=1))


@dataclass(frozen=True, eq=False)
class TreeHead(ClassicalHead):
    """Each node sends a row to `children[node, 1]` if its `feature` is above the `threshold`.

    Children come after their parent; a leaf's are -1.
    """

    children: Integers
    feature: Integers
    threshold: Floats
    shares: Floats

    def own_scores(self, values: Floats) -> Floats:
        nodes, rows = np.zeros(len(values), int), np.arange(len(values))
        while True:
            above = values[rows, self.feature[nodes]] > self.threshold[nodes]
            onward = np.maximum(nodes, self.children[nodes, above.astype(int)])
            if (onward == nodes).all():
                return self.shares[nodes]
            nodes = onward


@dataclass(frozen=True, eq=False)
class VoteHead(ClassicalHead):
    """The majority of three. When all differ, the SVM decides."""

    svm: SvmHead
    knn: KnnHead
    tree: TreeHead

    def own_scores(self, values: Floats) -> Floats:
        scores = [member.own_scores(values) for member in (self.svm, self.knn, self.tree)]
        svm, knn, tree = (np.eye(own.shape[1])[own.argmax(axis=1)] for own in scores)
        return np.asarray(1.5 * svm + knn + tree)


@dataclass(frozen=True, eq=False)
class BoostedHead(ClassicalHead):
    """Boosted trees: `trees` holds the bytes of XGBoost's own JSON."""

    trees: Array

    def own_scores(self, values: Floats) -> Floats:
        return np.asarray(self._booster.inplace_predict(values, predict_type="margin"), np.float64)

    @cached_property
    def _booster(self) -> Any:
        return load_xgboost().Booster(
            {"nthread": 1, "verbosity": 0}, model_file=bytearray(self.trees.data)
        )


@dataclass(frozen=True, eq=False)
class DiscriminantHead(ClassicalHead):
    """Linear discriminant analysis: `coefficients` has shape (features, classes)."""

    coefficients: Floats
    intercepts: Floats

    def own_scores(self, values: Floats) -> Floats:
        return np.asarray(np.einsum("rf,fc->rc", values, self.coefficients) + self.intercepts)


@dataclass(frozen=True, eq=False)
class Projection:
    """Onto principal `axes`, of shape (features, components); with `cosine`, to length 1."""

    centre: Floats
    axes: Floats
    cosine: float

    def apply(self, values: Floats) -> Floats:
        points = np.einsum("rf,fc->rc", values - self.centre, self.axes)
        lengths = np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
        return np.asarray(points / lengths if self.cosine else points)


@dataclass(frozen=True, eq=False)
class ProjectedHead(ClassicalHead):
    """Another head, on principal components."""

    projection: Projection
    inner: ClassicalHead

    def own_scores(self, values: Floats) -> Floats:
        return self.inner.own_scores(self.projection.apply(values))


def load_xgboost() -> Any:
    """Import XGBoost, whose wheels for macOS and Windows do not bring the OpenMP that it needs."""
    try:
        return library("xgboost")
    except ComputerError as error:
        if "OpenMP" not in str(error.__cause__):
            raise
        remedy = _OPENMP_REMEDIES.get(
            sys.platform, "install the system's package libgomp1 or libgomp"
        )
        raise ComputerError(
            f"XGBoost cannot start, most likely because this computer lacks OpenMP: {remedy}"
        ) from error.__cause__


def _squared_distances(rows: Floats, points: Floats) -> Floats:
    """Row by row, so that the last digits do not depend on the batch."""
    return np.array([np.einsum("pf,pf->p", away := points - row, away) for row in rows])
