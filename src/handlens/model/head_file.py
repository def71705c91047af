"""A judge as plain arrays, and back. Shapes are checked, so a damaged file cannot give answers."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from handlens.learning.classical import BoostedHead, SvmHead
from handlens.learning.judge import Head, Judge
from handlens.learning.linear import LinearHead, Scaler
from handlens.learning.novelty import Novelty
from handlens.support.typed import Array


def arrays_of(holder: Any, folder: str) -> dict[str, Array]:
    """Return the arrays and numbers in a dataclass, and in those inside it, by their path."""
    found: dict[str, Array] = {}
    for item in fields(holder):
        value, name = getattr(holder, item.name), f"{folder}/{item.name}"
        if is_dataclass(value):
            found |= arrays_of(value, name)
        elif value is not None:
            found[name] = np.atleast_1d(value)
    return found


class Stored:
    """The arrays of a file. A side given as None may have any length but 0."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    def array(self, name: str, kind: str, *shape: int | None) -> Array:
        array = self.arrays[name]
        sides = zip(array.shape, shape, strict=True)
        if array.dtype.str[1:] != kind or not all(
            has if want is None else has == want for has, want in sides
        ):
            raise ValueError(f"{name} has the wrong type or shape")
        return array

    def number(self, name: str) -> float:
        return float(self.array(name, "f8", 1)[0])

    def scaler(self, folder: str, width: int) -> Scaler:
        kinds = {"rooted": "b1", "centre": "f8", "inverse_spread": "f8"}
        return Scaler(
            *(self.array(f"{folder}/scaler/{name}", kind, width) for name, kind in kinds.items())
        )


def judge_from(stored: Stored, kind: str, width: int, classes: int) -> Judge:
    columns = stored.array("judge/novelty/columns", "i8", None)
    measured = "judge/novelty/scaler/centre" in stored.arrays
    novelty = Novelty(
        columns,
        stored.scaler("judge/novelty", len(columns)) if measured else None,
        stored.array("judge/novelty/references", "f2", None, len(columns)),
        stored.number("judge/novelty/reach"),
    )
    judge = Judge(
        _head(stored, kind, width, classes), novelty, stored.number("judge/least_confidence")
    )
    if judge.decide(np.zeros((1, width), np.float32))[0].shape != (1, classes):
        raise ValueError("the head does not fit the classes")
    return judge


def _head(stored: Stored, kind: str, width: int, classes: int) -> Head:
    if kind == "linear":
        return LinearHead(
            stored.scaler("judge/head", width),
            stored.array("judge/head/coefficients", "f8", width, classes),
            stored.array("judge/head/intercepts", "f8", classes),
        )
    sharpness = stored.number("judge/head/sharpness")
    if kind == "xgboost":
        return BoostedHead(stored.array("judge/head/trees", "u1", None), sharpness)
    vectors, pairs = (
        stored.array("judge/head/vectors", "f8", None, width),
        classes * (classes - 1) // 2,
    )
    return SvmHead(
        stored.scaler("judge/head", width),
        vectors,
        stored.array("judge/head/duals", "f8", len(vectors), pairs),
        stored.array("judge/head/intercepts", "f8", pairs),
        stored.number("judge/head/gamma"),
        sharpness,
    )
