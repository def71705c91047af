"""Keeping a linear head's answers steady when the light changes or a photo is saved again.

A *shift* is the difference between a changed photo's standard scores and the photo's own. Each
enters the fit as a row whose target is zero, so the head learns not to respond to it.
"""

from dataclasses import dataclass

import numpy as np

from handlens.support.typed import Floats, Integers, Mask

#: Tried in turn, until one leaves the unchanged photos about as well told apart as 0 does.
STRENGTHS = (1.0, 0.02)
#: At full strength, all the shifts together weigh this share of the photos.
_WEIGHT = 0.5
#: A few shifts do not show every direction of change, so features that shift much count less.
_DAMPING = 5
_AFFORDABLE_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Shifts:
    """`scores` has shape (shifts, features). Each shift is left out with its photo's group."""

    scores: Floats
    groups: Integers

    def weighed(self, scales: Floats, strength: float, photos: int) -> tuple[Floats, Floats]:
        """Return the columns' new scales, and the rows to fit beside this many photos."""
        if not strength:
            return scales, self.scores[:0]
        damped = scales / np.sqrt(1 + _DAMPING * strength * np.square(self.scores).mean(axis=0))
        damped *= np.linalg.norm(scales) / np.linalg.norm(damped)
        weight = _WEIGHT * strength * photos / len(self.scores)
        return damped, self.scores * damped * np.sqrt(weight)


def is_affordable(right_without: Mask, right_with: Mask) -> bool:
    """Tell whether steadying loses few unchanged photos, or no more than chance explains.

    It loses many where the classes themselves differ as the light does.
    """
    lost, differing = right_without.sum() - right_with.sum(), (right_without != right_with).sum()
    return bool(lost <= max(_AFFORDABLE_SHARE * len(right_with), 2 * np.sqrt(differing)))
