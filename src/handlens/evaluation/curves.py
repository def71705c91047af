"""ROC and calibration curves."""

from dataclasses import dataclass

import numpy as np

from handlens.support.typed import Floats, Integers, Mask

_BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each tenth of confidence that has answers: their count, mean confidence and accuracy."""

    counts: Integers
    confidence: Floats
    accuracy: Floats

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.confidence - self.accuracy), weights=self.counts))


def reliability(probabilities: Floats, labels: Integers) -> Reliability:
    """`probabilities` has shape (repeats, photos, classes)."""
    confidence = probabilities.max(axis=2).ravel()
    right = (probabilities.argmax(axis=2) == labels).ravel()
    tenths = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    _, bins, counts = np.unique(tenths, return_inverse=True, return_counts=True)
    return Reliability(
        counts, np.bincount(bins, confidence) / counts, np.bincount(bins, right) / counts
    )


def roc_curve(scores: Floats, positive: Mask) -> tuple[Floats, Floats] | None:
    """Return false and true positive rates, or None without both kinds of photo.

    `scores` has shape (repeats, photos); the repeats are pooled.
    """
    if positive.all() or not positive.any():
        return None
    _, ranks = np.unique(-scores.ravel(), return_inverse=True)
    truth = np.tile(positive, len(scores))
    false, true = (
        np.cumsum([0, *np.bincount(ranks, side)]) / side.sum() for side in (~truth, truth)
    )
    return false, true


def roc_auc(scores: Floats, positive: Mask) -> float | None:
    curve = roc_curve(scores, positive)
    return None if curve is None else min(float(np.trapezoid(curve[1], curve[0])), 1.0)
