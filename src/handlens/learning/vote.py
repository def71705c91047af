"""The majority of an SVM, the nearest neighbours and a tree."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.knn import KnnHead
from handlens.learning.stored import Stored, Tree
from handlens.learning.svm import SvmHead
from handlens.learning.tree import TreeHead
from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class VoteHead(ClassicalHead):
    """The majority of three. When all differ, the SVM decides."""

    svm: SvmHead
    knn: KnnHead
    tree: TreeHead

    description = (
        "An SVM, a nearest-neighbour classifier and a decision tree voted on the features."
    )
    settings = MappingProxyType({**SvmHead.settings, **KnnHead.settings, **TreeHead.settings})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        return cls(
            SvmHead.fit_once(values, labels, **settings),
            KnnHead.fit_once(values, labels, **settings),
            TreeHead.fit_once(values, labels, **settings),
        )

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(
            SvmHead.from_parameters(stored / "svm", width, classes),
            KnnHead.from_parameters(stored / "knn", width, classes),
            TreeHead.from_parameters(stored / "tree", width, classes),
        )

    def parameters(self) -> Tree:
        return {
            "svm": self.svm.parameters(),
            "knn": self.knn.parameters(),
            "tree": self.tree.parameters(),
        }

    def raw_scores(self, values: Floats) -> Floats:
        scores = [member.raw_scores(values) for member in (self.svm, self.knn, self.tree)]
        svm, knn, tree = (np.eye(votes.shape[1])[votes.argmax(axis=1)] for votes in scores)
        return np.asarray(1.5 * svm + knn + tree)
