"""Would more photos help? The score when trained on fewer."""

from functools import partial

import numpy as np

from handlens.evaluation.interval import accuracy_interval
from handlens.evaluation.validation import Answers, Design, held_out_answers
from handlens.model.fitting import Problem
from handlens.model.score import CurvePoint
from handlens.support.typed import Integers

_SHARES = (0.125, 0.25, 0.5)
#: Small sets are drawn several times, until about this many answers back each point.
_ENOUGH_ANSWERS = 400


def curve_of(problem: Problem, design: Design, full: Answers) -> list[CurvePoint]:
    """Score the same folds after training on ever larger shares of each class's groups."""
    labels, groups = problem.labels, problem.groups
    random, sizes = np.random.default_rng(0), []
    draws = min(4, -(-_ENOUGH_ANSWERS // design.folds.size))

    def point(predicted: Integers, photos: float) -> CurvePoint:
        right = (predicted == labels[design.scored]).mean(axis=0)
        return CurvePoint(
            round(photos), float(right.mean()), accuracy_interval(right, groups[design.scored])
        )

    def thin(share: float, rows: Integers) -> Integers:
        order = random.permutation(groups.max() + 1)[groups[rows]]
        kept = np.zeros(len(rows), bool)
        for label in np.unique(labels[rows]):
            in_class = labels[rows] == label
            ranked = np.unique(order[in_class])
            kept |= in_class & np.isin(order, ranked[: max(2, round(share * len(ranked)))])
        sizes.append(np.count_nonzero(kept))
        return rows[kept]

    whole = len(design.fitted) * (1 if design.given else 1 - 1 / (design.folds.max() + 1))
    points = [point(full.predicted, whole)]
    for share in reversed(_SHARES):
        sizes.clear()
        answers = [
            held_out_answers(problem, design, thin=partial(thin, share)) for _ in range(draws)
        ]
        if np.mean(sizes) < 0.9 * points[0].photos:
            points.insert(
                0,
                point(
                    np.concatenate([answered.predicted for answered in answers]),
                    float(np.mean(sizes)),
                ),
            )
    return points
