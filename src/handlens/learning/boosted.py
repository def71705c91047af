"""Gradient-boosted trees, in XGBoost."""

import json
import sys
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.stored import Stored, Tree
from handlens.support.errors import ComputerError
from handlens.support.faults import library
from handlens.support.typed import Array, Floats, Integers

_OPENMP_REMEDIES = {
    "darwin": "run `brew install libomp`",
    "win32": "install Microsoft's Visual C++ Redistributable",
}


@dataclass(frozen=True, eq=False)
class BoostedHead(ClassicalHead):
    """Boosted trees: `trees` holds the bytes of XGBoost's own JSON."""

    trees: Array

    description = (
        "The features entered gradient-boosted trees (XGBoost), calibrated on four inner folds."
    )
    settings = MappingProxyType({"rounds": 100, "eta": 0.3, "max_depth": 6, "min_child_weight": 1})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        xgboost, rounds = load_xgboost(), settings.pop("rounds")
        fixed = {"objective": "multi:softprob", "num_class": int(labels.max()) + 1, "nthread": 1}
        booster = xgboost.train(
            settings | fixed, xgboost.DMatrix(values, labels, nthread=1), rounds
        )
        return cls(np.frombuffer(booster.save_raw("json"), np.uint8))

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(_checked_trees(stored.array("trees", "u1", None), width, classes))

    def parameters(self) -> Tree:
        return {"trees": self.trees}

    def raw_scores(self, values: Floats) -> Floats:
        return np.asarray(self._booster.inplace_predict(values, predict_type="margin"), np.float64)

    @cached_property
    def _booster(self) -> Any:
        return load_xgboost().Booster(
            {"nthread": 1, "verbosity": 0}, model_file=bytearray(self.trees.data)
        )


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


def _checked_trees(trees: Array, width: int, classes: int) -> Array:
    """XGBoost trusts the indices in its JSON, and a wrong one would crash the process."""
    learner = json.loads(trees.tobytes())["learner"]
    model, sizes = learner["gradient_booster"]["model"], learner["learner_model_param"]
    sound = (int(sizes["num_feature"]), int(sizes["num_class"])) == (width, classes)
    sound &= model["tree_info"] == [number % classes for number in range(len(model["trees"]))]
    for number, tree in enumerate(model["trees"]):
        names = "left_children", "right_children", "split_indices", "split_type", "parents"
        left, right, features, kinds, parents = np.array([tree[name] for name in names], int)
        nodes = np.arange(int(tree["tree_param"]["num_nodes"]))
        inner = (left > nodes) & (right == left + 1) & (right < len(nodes))
        sound &= tree["id"] == number and bool((inner | ((left == -1) & (right == -1))).all())
        sound &= 0 <= features.min() <= features.max() < width and not kinds.any()
        sound &= bool(((parents >= 0) & (parents < nodes))[1:].all())
    if not sound:
        raise ValueError("the trees point outside themselves")
    return trees
