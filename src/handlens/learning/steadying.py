"""Keeping a linear head's answers steady when the light changes or a photo is saved again.

A *shift* is the difference between a changed photo's standard scores and the photo's own. Each
enters the fit as a row whose target is zero, so the head learns not to respond to it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handlens.learning.scaling import Scaler
from handlens.support.typed import Floats, Integers, Mask

#: Tried in turn, until one leaves the unchanged photos about as well told apart as 0 does.
STRENGTHS = (1.0, 0.1)
#: At full strength, all the shifts together weigh this share of the photos.
_WEIGHT = 0.5
#: Light moves all photos the same way, so a fraction of its shifts is enough to cancel it. That
#: leaves some weight on colour, which often helps to tell the classes apart.
_LIGHT_SHARE = 0.6
#: A few shifts do not show every direction of change, so features that shift much count less.
_DAMPING = 5


@dataclass(frozen=True, eq=False)
class Changed:
    """A row of `values` for each changed photo, and in `sources` the row of the photo itself.

    `relit` marks the changes of light. The other photos were saved again.
    """

    values: Floats
    sources: Integers
    relit: Mask

    def of_rows(self, rows: Integers) -> Self | None:
        """Keep any made from these rising `rows`, with their sources as places in `rows`."""
        if not (kept := np.isin(self.sources, rows)).any():
            return None
        places = np.searchsorted(rows, self.sources[kept])
        return type(self)(self.values[kept], places, self.relit[kept])


@dataclass(frozen=True, eq=False)
class Shifts:
    """`scores` has shape (shifts, features). Each shift is left out with its photo's group."""

    scores: Floats
    groups: Integers
    strength: float = 0.0

    @classmethod
    def of(cls, changed: Changed, before: Floats, groups: Integers, scaler: Scaler) -> Self:
        """`before` and `groups` are the values and groups of the changed photos' sources."""
        scores = scaler.apply(changed.values) - scaler.apply(before)
        return cls(scores * np.where(changed.relit, _LIGHT_SHARE, 1)[:, None], groups)

    def at(self, strength: float) -> Self:
        """Return these shifts at another strength. At 0, none is left."""
        kept = slice(None if strength else 0)
        return replace(self, scores=self.scores[kept], groups=self.groups[kept], strength=strength)

    def rows(self, photos: int) -> Floats:
        """Return the rows to fit beside this many photos."""
        weight = _WEIGHT * self.strength * photos / max(len(self.scores), 1)
        return np.asarray(self.scores * np.sqrt(weight))

    def damping(self, families: Integers) -> Floats:
        """Return a factor for each feature. Each family keeps its total weight."""
        restless = np.square(self.scores).sum(axis=0) / max(len(self.scores), 1)
        kept = 1 / (1 + _DAMPING * self.strength * restless)
        usual = np.bincount(families, kept)[families] / np.bincount(families)[families]
        return np.asarray(np.sqrt(kept / usual))


def is_affordable(plain_loss: float, steadied_loss: float) -> bool:
    """Tell from their left-out log losses whether steadying costs the unchanged photos little.

    It costs them much where the classes themselves differ as the light does.
    """
    return steadied_loss <= 1.25 * plain_loss + 0.02
