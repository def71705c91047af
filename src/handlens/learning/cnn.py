"""The grain paper's CNN, as fitted. Predicting needs NumPy only."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handlens.descriptors.pixels import unpacked
from handlens.learning.classical import ClassicalHead
from handlens.support.typed import Floats

SIDE = 224
#: The side of what is left after three convolutions without padding, each with its pooling.
POOLED_SIDE = 26


@dataclass(frozen=True, eq=False)
class Layer:
    """`weights` has shape (inputs, outputs); a convolution's inputs run (row, column, channel)."""

    weights: Floats
    biases: Floats


@dataclass(frozen=True, eq=False)
class CnnHead(ClassicalHead):
    """A feature row starts with a picture's packed pixels."""

    first: Layer
    second: Layer
    third: Layer
    dense: Layer

    def own_scores(self, values: Floats) -> Floats:
        return np.array([self._scores(row) for row in values], np.float64)

    def _scores(self, row: Floats) -> Floats:
        maps = unpacked(row[None, : SIDE * SIDE])[0] / np.float32(255)
        for layer in (self.first, self.second, self.third):
            half = (len(maps) - 2) // 2
            windows = sliding_window_view(maps, (3, 3, maps.shape[2]))[: 2 * half, : 2 * half]
            maps = windows.reshape(4 * half * half, -1) @ layer.weights
            maps = maps.reshape(half, 2, half, 2, -1).max(axis=1).max(axis=2)
            maps = np.maximum(maps + layer.biases, 0)
        return np.asarray(maps.ravel() @ self.dense.weights + self.dense.biases)
