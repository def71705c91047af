"""The grain paper's CNN. Predicting needs NumPy only."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handlens.grain.pixels import unpacked
from handlens.learning.calibration import softmax
from handlens.learning.head import Choices, Head, TrainingSet
from handlens.learning.stored import Stored, Tree
from handlens.support.errors import UsageError
from handlens.support.typed import Floats

SIDE = 224
#: The side of what is left after three convolutions without padding, each with its pooling.
POOLED_SIDE = 26
_LAYERS = ("first", "second", "third", "dense")


@dataclass(frozen=True, eq=False)
class Layer:
    """`weights` has shape (inputs, outputs); a convolution's inputs run (row, column, channel)."""

    weights: Floats
    biases: Floats


@dataclass(frozen=True, eq=False)
class CnnHead(Head):
    """A feature row starts with a picture's packed pixels."""

    first: Layer
    second: Layer
    third: Layer
    dense: Layer
    inverse_temperature: float = 1.0

    description = (
        "The pixels entered a network of three convolutions, trained on four fifths of the "
        "training images and calibrated on the rest."
    )
    needs_every_step = True

    @classmethod
    def prepared(cls, choices: Choices, epochs: int | None) -> Choices:
        from handlens.grain.cnn_fit import require_torch

        require_torch()
        if epochs is not None and epochs < 1:
            raise UsageError(f"epochs must be at least 1, not {epochs}")
        return choices if epochs is None else {**choices, "epochs": [epochs]}

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple[CnnHead, Floats]:
        from handlens.grain.cnn_fit import fit_cnn

        (filters,), (epochs,) = training.choices["filters"], training.choices["epochs"]
        values, labels, groups = training.values[:], training.labels, training.groups
        return fit_cnn(values, labels, groups, filters=filters, epochs=epochs)

    @classmethod
    def load(cls, stored: Stored, width: int, classes: int) -> Self:
        first, second, third, dense = (
            Layer(
                stored.array(f"{name}/weights", "f4", None, None),
                stored.array(f"{name}/biases", "f4", None),
            )
            for name in _LAYERS
        )
        return cls(first, second, third, dense, stored.number("sharpness"))

    def saved(self) -> Tree:
        layers = zip(_LAYERS, (self.first, self.second, self.third, self.dense), strict=True)
        arrays = {
            name: {"weights": layer.weights, "biases": layer.biases} for name, layer in layers
        }
        return {**arrays, "sharpness": self.inverse_temperature}

    def raw_scores(self, values: Floats) -> Floats:
        return np.array([self._scores(row) for row in values], np.float64)

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.raw_scores(values) * self.inverse_temperature)

    def _scores(self, row: Floats) -> Floats:
        maps = unpacked(row[None, : SIDE * SIDE])[0] / np.float32(255)
        for layer in (self.first, self.second, self.third):
            half = (len(maps) - 2) // 2
            windows = sliding_window_view(maps, (3, 3, maps.shape[2]))[: 2 * half, : 2 * half]
            maps = windows.reshape(4 * half * half, -1) @ layer.weights
            maps = maps.reshape(half, 2, half, 2, -1).max(axis=1).max(axis=2)
            maps = np.maximum(maps + layer.biases, 0)
        return np.asarray(maps.ravel() @ self.dense.weights + self.dense.biases)
