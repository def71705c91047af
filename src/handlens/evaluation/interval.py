"""A 95% interval for an accuracy measured on photos that come in groups."""

import numpy as np
from scipy.special import stdtrit

from handlens.support.proportions import Z95, wilson
from handlens.support.typed import Floats, Integers


def accuracy_interval(right: Floats, groups: Integers) -> tuple[float, float]:
    """Return Wilson's interval, for as many independent photos as the groups are worth.

    `right` is each photo's share of right answers over the repeats.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes, hits = np.bincount(groups), np.bincount(groups, right)
    photos, count, accuracy = len(right), len(sizes), float(right.mean())
    # The design effect runs from 1 (independent photos) to `worst` (a group errs as one).
    worst = float(sizes @ sizes) / photos
    effect = worst
    if 0 < accuracy < 1 and count > 1:
        between = ((hits - accuracy * sizes) ** 2).sum() * count / (count - 1)
        measured = min(max(between / (photos * accuracy * (1 - accuracy)), 1), worst)
        # A few errors cannot show that errors are independent: one group's say goes to the worst.
        witnesses = min(np.count_nonzero(hits < sizes), np.count_nonzero(hits))
        effect = (witnesses * measured + worst) / (witnesses + 1)
    if 1 < count < photos:  # the effect is itself an estimate, from few groups
        effect = min(effect * (stdtrit(count - 1, 0.975) / Z95) ** 2, worst)
    return wilson(accuracy, float(photos / effect))


def difference_interval(differences: Floats, groups: Integers) -> tuple[float, float]:
    """Return a 95% interval for the mean of each photo's difference between two methods.

    Half a group is added for each side (Agresti and Min), so that two methods which agree on a
    small set are not declared equal.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes, sums = np.bincount(groups), np.bincount(groups, differences)
    count, mean = max(len(sizes), 2), float(differences.mean())
    scatter = ((sums - mean * sizes) ** 2).sum() * count / (count - 1) + sizes.mean() ** 2
    half = float(stdtrit(count - 1, 0.975) * np.sqrt(scatter) / len(differences))
    return max(mean - half, -1.0), min(mean + half, 1.0)
