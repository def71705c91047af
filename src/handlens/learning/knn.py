"""A vote of the nearest training photos."""

from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead, squared_distances
from handlens.learning.scaling import Scaler
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Array, Floats, Integers


@dataclass(frozen=True, eq=False)
class KnnHead(ClassicalHead):
    """`members` has shape (points, classes), and is true at each point's class."""

    scaler: Scaler
    points: Floats
    members: Array
    neighbours: float

    description = "Scaled features entered a nearest-neighbour vote, tuned on four inner folds."
    settings = MappingProxyType({"neighbours": 5, "scaled": True})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        settings = {**cls.settings, **settings}
        scaler, members = Scaler.to_range(values), labels[:, None] == np.arange(labels.max() + 1)
        if not settings["scaled"]:
            scaler = replace(scaler, inverse_spread=np.ones(values.shape[1]))
        return cls(scaler, scaler.apply(values, np.inf), members, float(settings["neighbours"]))

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        points = stored.array("points", "f8", None, width)
        members = stored.array("members", "b1", len(points), classes)
        return cls(
            Scaler.load(stored / "scaler", width), points, members, stored.number("neighbours")
        )

    def parameters(self) -> Tree:
        return {
            "scaler": self.scaler.saved(),
            "points": self.points,
            "members": self.members,
            "neighbours": self.neighbours,
        }

    def raw_scores(self, values: Floats) -> Floats:
        distances = squared_distances(self.scaler.apply(values, np.inf), self.points)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : int(self.neighbours)]
        return np.asarray(self.members[nearest].mean(axis=1))
