"""Guessing the class of every photo in a pool, quickly enough to follow each new label."""

from dataclasses import dataclass

import numpy as np

from handlens.learning.calibration import calibrate, softmax
from handlens.learning.ridge import fit_dual
from handlens.support.typed import Floats, Integers, Mask

#: The ridge's penalty, and the constant in its kernel, which serves as an intercept.
PENALTY, CONSTANT = 0.05, 100.0
#: More labels no longer help once the latest quarter of them changed this share of the guesses.
_SETTLED, _FEWEST_LATEST = 0.015, 12


@dataclass(frozen=True, eq=False)
class Guesses:
    """`scores` and `probabilities` have a row for each photo of the pool.

    `right` tells for each labelled photo whether a fit without it names it rightly. The guesses
    have `settled` if the latest labels hardly changed them.
    """

    scores: Floats
    probabilities: Floats
    right: Mask
    settled: bool


def guess(
    points: Floats, rows: Integers, labels: Integers, groups: Integers, classes: int
) -> Guesses:
    """Fit a ridge to the `labels` of these `rows`, which are in the order they were given."""
    targets, sizes = (
        np.eye(classes)[labels],
        np.maximum(np.bincount(labels, minlength=classes), 1.0),
    )
    kernel = (points @ points[rows].T).astype(float) + CONSTANT
    duals, left_out = fit_dual(kernel[rows], targets, groups, PENALTY)
    scores, usable = kernel @ duals, sizes[labels] > 1
    sharpness = 1.0
    if usable.any():
        calibration = calibrate(left_out[usable], labels[usable], sizes, int(usable.sum()))
        sharpness = calibration.inverse_temperature
    earlier, settled = len(rows) - max(len(rows) // 4, _FEWEST_LATEST), False
    if earlier >= _FEWEST_LATEST and len(rows) < len(points):
        gram = kernel[rows[:earlier], :earlier] + PENALTY * np.eye(earlier)
        before = kernel[:, :earlier] @ np.linalg.solve(gram, targets[:earlier])
        # The latest photos themselves count too: a label that corrected its guess has helped.
        changed = np.delete(before.argmax(axis=1) != scores.argmax(axis=1), rows[:earlier])
        settled = bool(changed.mean() <= _SETTLED)
    return Guesses(scores, softmax(sharpness * scores), left_out.argmax(axis=1) == labels, settled)
