"""A decision tree. Predicting needs NumPy only."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class TreeHead(ClassicalHead):
    """Each node sends a row to `children[node, 1]` if its `feature` is above the `threshold`.

    Children come after their parent; a leaf's are -1.
    """

    children: Integers
    feature: Integers
    threshold: Floats
    shares: Floats

    description = "The features entered a decision tree, tuned on four inner folds."
    #: `leaf` is the fewest rows that a leaf may have.
    settings = MappingProxyType({"criterion": "gini", "leaf": 1})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        grown = DecisionTreeClassifier(
            criterion=settings["criterion"], min_samples_leaf=settings["leaf"], random_state=0
        )
        tree = grown.fit(values, labels).tree_
        children = np.column_stack([tree.children_left, tree.children_right])
        return cls(
            children, np.maximum(tree.feature, 0), tree.threshold.copy(), tree.value[:, 0].copy()
        )

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        children = stored.array("children", "i8", None, 2)
        feature = stored.array("feature", "i8", len(children))
        if children.max() >= len(children) or not 0 <= feature.min() <= feature.max() < width:
            raise ValueError("the tree points outside itself")
        threshold = stored.array("threshold", "f8", len(children))
        return cls(
            children, feature, threshold, stored.array("shares", "f8", len(children), classes)
        )

    def parameters(self) -> Tree:
        return {
            "children": self.children,
            "feature": self.feature,
            "threshold": self.threshold,
            "shares": self.shares,
        }

    def raw_scores(self, values: Floats) -> Floats:
        nodes, rows = np.zeros(len(values), int), np.arange(len(values))
        while True:
            above = values[rows, self.feature[nodes]] > self.threshold[nodes]
            onward = np.maximum(nodes, self.children[nodes, above.astype(int)])
            if (onward == nodes).all():
                return self.shares[nodes]
            nodes = onward
