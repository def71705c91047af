"""Bringing features to one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.rows import Rows, in_parts
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers, Mask

#: Standard scores are cut here, so that no single odd measurement can decide.
LIMIT = 4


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

    @classmethod
    def to_range(cls, values: Floats) -> Self:
        """Return the scaler that brings each of these columns to the range from 0 to 1."""
        lowest, spread = values.min(axis=0).astype(float), np.ptp(values, axis=0).astype(float)
        return cls(np.zeros(len(lowest), bool), lowest, 1 / np.where(spread > 0, spread, np.inf))

    @classmethod
    def load(cls, stored: Stored, width: int) -> Self:
        return cls(
            stored.array("rooted", "b1", width),
            stored.array("centre", "f8", width),
            stored.array("inverse_spread", "f8", width),
        )

    def stepped(self, values: Floats | Rows, labels: Integers, columns: Mask) -> Self:
        """Return a scaler under which these columns are soft steps, where the classes part best.

        A faint defect and a glaring one then count alike.
        """
        centre, inverse_spread = self.centre.copy(), self.inverse_spread.copy()
        table = np.concatenate([values[part][:, columns] for part in in_parts(len(values))])
        shares = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
        near = max(1, int(np.bincount(labels).min()) // 8)
        for column, cells in zip(
            np.flatnonzero(columns), _evened(table, self.rooted[columns]).T, strict=True
        ):
            order = np.argsort(cells, kind="stable")
            below, rising = np.cumsum(shares[order], axis=0)[:-1], cells[order]
            purity = sum(
                np.square(side).sum(axis=1) / side.sum(axis=1) for side in (below, 1 - below)
            )
            cut = int(np.argmax(purity * (np.diff(rising) > 0)))
            width = rising[min(cut + 1 + near, len(rising) - 1)] - rising[max(cut - near, 0)]
            centre[column] = rising[cut : cut + 2].mean()
            inverse_spread[column] = 2 * LIMIT / (width or np.inf)
        return type(self)(self.rooted, centre, inverse_spread)

    def saved(self) -> Tree:
        return {"rooted": self.rooted, "centre": self.centre, "inverse_spread": self.inverse_spread}

    def apply(self, values: Floats, limit: float = LIMIT) -> Floats:
        scaled = _evened(values, self.rooted)
        scaled -= self.centre
        scaled *= self.inverse_spread
        return np.clip(scaled, -limit, limit, out=scaled)


def _evened(values: Floats, rooted: Mask) -> Floats:
    evened = values.astype(np.float64)
    np.sqrt(np.abs(evened, out=evened, where=rooted), out=evened, where=rooted)
    return np.copysign(evened, values, out=evened, where=rooted)
