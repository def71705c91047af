"""From a head's raw scores to probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np

from handlens.support.typed import Floats, Integers

_LEAST_INVERSE_TEMPERATURE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """Probabilities are softmax(inverse_temperature * scores + offsets), with this log `loss`."""

    inverse_temperature: float
    offsets: Floats
    loss: float


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def calibrate(scores: Floats, labels: Integers, sizes: Floats, evidence: int) -> Calibration:
    """Fit two numbers to held-out `scores` of shape (rows, classes), every class weighing alike.

    One is the inverse temperature. The other lifts rare classes, in proportion to the logarithm of
    their `sizes`: a fit with more features than rows undervalues them whatever their weights.

    `evidence` is the number of independent rows. As in Platt's scaling, the true class is given
    (evidence + 1) / (evidence + 2), so a few faultless rows cannot justify certainty.
    """
    rows, classes = scores.shape
    rarity = np.log(sizes).mean() - np.log(sizes)
    terms = np.stack([scores, np.broadcast_to(rarity, scores.shape)])
    weights = 1 / np.bincount(labels)[labels]
    weights /= weights.sum()
    doubt = 1 / (evidence + 2)
    truth = np.full(scores.shape, doubt / (classes - 1))
    truth[np.arange(rows), labels] = 1 - doubt
    # The prior keeps the lift near zero where the classes are nearly equal or the rows few.
    prior = np.array([1e-9, 0.25 / rows])

    def loss_at(point: Floats) -> tuple[float, Floats]:
        shares = softmax(np.tensordot(point, terms, 1))
        surprise = -(truth * np.log(shares + 1e-300)).sum(axis=1)
        return float(weights @ surprise + prior @ point**2 / 2), shares

    point = np.array([1.0, 0.0])
    loss, shares = loss_at(point)
    for _ in range(50):
        gradient = ((shares - truth) * terms).sum(axis=2) @ weights + prior * point
        centred = terms - (shares * terms).sum(axis=2, keepdims=True)
        curvature = np.tensordot(centred * (shares * weights[:, None]), centred, ([1, 2], [1, 2]))
        step = np.linalg.solve(curvature + np.diag(prior), gradient)
        for length in 0.5 ** np.arange(12):
            trial = np.maximum(point - length * step, [_LEAST_INVERSE_TEMPERATURE, 0])
            trial_loss, trial_shares = loss_at(trial)
            if trial_loss < loss - 1e-9:
                point, loss, shares = trial, trial_loss, trial_shares
                break
        else:
            break
    return Calibration(float(point[0]), point[1] * rarity, loss)
