"""A network with one hidden layer, which answers several questions about each pixel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handlens.outlines.greys import UNKNOWN
from handlens.support.typed import Array, Floats

_BATCH, _RATE = 512, 0.02
#: BLAS multiplies this few rows on one thread. More threads would halt the other photos' work.
_BLOCK = 64
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class Network:
    """The weights and the biases of its two layers."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    @cached_property
    def live(self) -> Network:
        """The same network without the weights, and the hidden units, that have decayed away."""
        first, second = _flushed(self.first), _flushed(self.second)
        kept = second.any(axis=1)
        return Network(first[:, kept].copy(), self.first_bias[kept], second[kept], self.second_bias)

    def log_odds(self, rows: Floats) -> Floats:
        live = self.live
        blocks = np.pad(rows, ((0, -len(rows) % _BLOCK), (0, 0))).reshape(-1, _BLOCK, rows.shape[1])
        hidden = blocks @ live.first
        # With the bias moved into the second layer, this needs one pass over the values, not two.
        np.maximum(hidden, -live.first_bias, out=hidden)
        log_odds = (hidden @ live.second).reshape(-1, len(live.second_bias))[: len(rows)]
        return np.asarray(log_odds + (live.first_bias @ live.second + live.second_bias))


def _flushed(weights: Floats) -> Floats:
    """Intel's processors are thirty times slower with numbers that are all but zero."""
    return np.asarray(weights * (np.abs(weights) > _NEGLIGIBLE))


def fit_network(
    rows: Floats, answers: Array, weights: Floats, width: int, steps: int, decay: float
) -> Network:
    """Fit by Adam, on batches that are drawn by weight. An `UNKNOWN` answer costs nothing."""
    random = np.random.default_rng(0)
    batches = random.choice(len(rows), (steps, _BATCH), p=weights / weights.sum())
    seen = rows[batches.ravel()[:100_000]]
    mean, deviation = seen.mean(axis=0), seen.std(axis=0) + np.float32(0.02)
    rows = (rows - mean) / deviation
    layers = []
    for inputs, outputs in ((rows.shape[1], width), (width, answers.shape[1])):
        start = random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
        layers += [start, np.zeros(outputs, np.float32)]
    first, first_bias, second, second_bias = layers
    speeds, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, batch in enumerate(batches, start=1):
        given, wanted = rows[batch], answers[batch]
        hidden = np.maximum(given @ first + first_bias, 0)
        errors = (chances(hidden @ second + second_bias) - wanted) * (wanted != UNKNOWN) / _BATCH
        back = errors @ second.T * (hidden > 0)
        slopes = (
            given.T @ back + decay * first,
            back.sum(axis=0),
            hidden.T @ errors + decay * second,
            errors.sum(axis=0),
        )
        rate = _RATE * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for layer, speed, square, slope in zip(layers, speeds, squares, slopes, strict=True):
            speed += 0.1 * (slope - speed)
            square += 0.01 * (slope * slope - square)
            layer -= rate * speed / (np.sqrt(square) + 1e-8)
            if step % 10 == 0:
                layer[:], speed[:] = _flushed(layer), _flushed(speed)
    first /= deviation[:, None]
    return Network(first, first_bias - mean @ first, second, second_bias)


def chances(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds))
