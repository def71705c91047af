"""The fitted linear head. Predicting needs NumPy only."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.calibration import softmax
from handlens.learning.rows import Rows, in_parts
from handlens.support.typed import Floats, Integers, Mask

#: Standard scores are cut here, so that no single odd measurement can decide.
_LIMIT = 4


@dataclass(frozen=True, eq=False)
class Scaler:
    """Standard scores, of the signed square roots in the `rooted` columns."""

    rooted: Mask
    centre: Floats
    inverse_spread: Floats

    @classmethod
    def fit(cls, values: Floats | Rows, rooted: Mask) -> Self:
        parts, (centre, squares) = in_parts(len(values)), np.zeros((2, len(rooted)))
        for part in parts:
            centre += _evened(values[part], rooted).sum(axis=0) / len(values)
        for part in parts:
            squares += np.einsum("rc,rc->c", away := _evened(values[part], rooted) - centre, away)
        spread = np.sqrt(squares / len(values))
        return cls(rooted, centre, 1 / np.where(spread > 1e-9, spread, np.inf))

    def apply(self, values: Floats, limit: float = _LIMIT) -> Floats:
        scaled = _evened(values, self.rooted)
        scaled -= self.centre
        scaled *= self.inverse_spread
        return np.clip(scaled, -limit, limit, out=scaled)


@dataclass(frozen=True, eq=False)
class LinearHead:
    """Calibrated scores = scaled features @ `coefficients` (features, classes) + `intercepts`."""

    scaler: Scaler
    coefficients: Floats
    intercepts: Floats

    def scores(self, values: Floats) -> Floats:
        # Row by row: a matrix product's last digits would depend on the batch.
        parts = (self.scaler.apply(values[own]) for own in in_parts(len(values)))
        weighted = np.concatenate([np.einsum("rf,fc->rc", own, self.coefficients) for own in parts])
        return np.asarray(weighted + self.intercepts)

    def parts(self, values: Floats, first: Integers, second: Integers) -> Floats:
        """Return each feature's part of each row's margin of class `first` over `second`."""
        return self.scaler.apply(values) * (
            self.coefficients.T[first] - self.coefficients.T[second]
        )

    def probabilities(self, values: Floats) -> Floats:
        """Return an array of shape (rows, classes), for classes that are equally common."""
        return softmax(self.scores(values))


def _evened(values: Floats, rooted: Mask) -> Floats:
    evened = values.astype(np.float64)
    np.sqrt(np.abs(evened, out=evened, where=rooted), out=evened, where=rooted)
    return np.copysign(evened, values, out=evened, where=rooted)
