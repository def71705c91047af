"""Choosing the photos whose labels would teach most.

A ridge is a Gaussian process, so what one more label would do to every other guess has a closed
form. Each pick takes the greatest sum of two gains, and is then treated as known.
"""

import numpy as np

from handlens.labelling.guessing import CONSTANT, PENALTY
from handlens.learning.calibration import softmax
from handlens.support.typed import Floats, Integers

#: The gains are worked out among this many unlabelled photos at most.
_MOST_CONSIDERED = 800
#: Until there are this many labels, the picks only spread over the pool.
FEWEST_LABELS = 12
#: The weight of less uncertainty, against that of coming closer to the consensus.
_CERTAINTY_WEIGHT = 0.6
_CONSENSUS_PENALTY, _CONSENSUS_ROUNDS, _CONSENSUS_SHARPNESS = 0.3, 6, 3


def most_instructive(
    points: Floats, known: Integers, scores: Floats | None, open_rows: Integers, count: int
) -> list[int]:
    """Return `count` of the `open_rows`, which must be in a random order.

    `known` are the rows that have or will get a label, and `scores` the guesses so far, if any.
    """
    margins: Floats = np.zeros(len(points))
    if len(known) < FEWEST_LABELS:
        scores = None
    if scores is not None:
        margins = np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0]
    most = max(_MOST_CONSIDERED, 2 * count)
    if len(open_rows) > most:  # the closest calls, and a sample of the rest
        closest = np.argsort(margins[open_rows], kind="stable")[: most // 2]
        open_rows = np.append(open_rows[closest], np.delete(open_rows, closest)[: most // 2])
    size, rows = len(open_rows), np.append(open_rows, known[-_MOST_CONSIDERED:])
    considered = points[rows]
    kernel = (considered @ considered.T).astype(float) + CONSTANT
    across, among = kernel[size:, :size], kernel[size:, size:]
    explained = across.T @ np.linalg.solve(among + PENALTY * np.eye(len(among)), across)
    covariance = (kernel[:size, :size] - explained).astype(np.float32)
    closeness, shortfall = np.ones(size, np.float32), np.zeros((size, 1), np.float32)
    if scores is not None:
        closeness = np.exp(-2 * margins[open_rows].argsort().argsort() / size, dtype=np.float32)
        shortfall = (_consensus(kernel, scores[rows], size) - scores[open_rows]).astype(np.float32)
    return [
        int(open_rows[at]) for at in _greedily(covariance, shortfall, closeness, min(count, size))
    ]


def _consensus(kernel: Floats, scores: Floats, unlabelled: int) -> Floats:
    """Return what all the other photos' guesses imply for each of the first, `unlabelled`, rows.

    Unlabelled photos show where the classes' clouds lie, so this is often better than the guess.
    """
    inverse = np.linalg.inv(kernel + _CONSENSUS_PENALTY * np.eye(len(kernel)))
    given = np.eye(scores.shape[1])[scores[unlabelled:].argmax(axis=1)]
    for _ in range(_CONSENSUS_ROUNDS):
        centred = scores - scores.mean(axis=0)
        shares = softmax(_CONSENSUS_SHARPNESS * centred / (centred.std() + 1e-12))
        shares[unlabelled:] = given
        scores = shares - inverse @ shares / inverse.diagonal()[:, None]
    return shares[:unlabelled]


def _greedily(covariance: Floats, shortfall: Floats, closeness: Floats, count: int) -> list[int]:
    """`closeness` weighs each photo by how close its call is."""
    picks: list[int] = []
    for _ in range(count):
        variance, squares = np.abs(covariance.diagonal()) + PENALTY, np.square(covariance)
        certainty = closeness**2 * (closeness**2 @ squares) / variance
        pull = (shortfall * (covariance @ (closeness[:, None] * shortfall))).sum(axis=1)
        overshoot = np.square(shortfall).sum(axis=1) * (closeness @ squares) / variance
        agreement = (2 * pull - overshoot) / variance
        gains = agreement / max(agreement.max(), 1e-12)
        gains += _CERTAINTY_WEIGHT * certainty / max(certainty.max(), 1e-12)
        gains[picks] = -np.inf
        picks.append(pick := int(gains.argmax()))
        reach = covariance[pick] / variance[pick]
        shortfall = shortfall - np.outer(reach, shortfall[pick])
        covariance = covariance - np.outer(reach, covariance[pick])
    return picks
