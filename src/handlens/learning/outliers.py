"""Photos that are unlike all the others."""

import numpy as np

from handlens.learning.rows import in_parts
from handlens.support.typed import Floats, Integers, Mask

#: The distance to this nearest neighbour counts, so that two strays cannot vouch for each other.
_NEIGHBOUR = 3
_FEWEST_PHOTOS, _MOST_COMPARED = 12, 4000
#: An outlier lies this many interquartile ranges above the third quartile, and this many medians.
_RANGES, _MEDIANS = 3, 2.5


def outliers(points: Floats, groups: Integers) -> Mask:
    """Mark the points that lie far from all but their own group."""
    distinct = np.unique(groups, return_index=True)[1]
    if len(distinct) < _FEWEST_PHOTOS:
        return np.zeros(len(points), bool)
    compared = np.random.default_rng(0).permutation(distinct)[:_MOST_COMPARED]
    lengths, distances = np.square(points).sum(axis=1), np.empty(len(points))
    for rows in in_parts(len(points)):
        apart = lengths[rows, None] + lengths[compared] - 2 * points[rows] @ points[compared].T
        apart[groups[rows, None] == groups[compared]] = np.inf
        distances[rows] = np.partition(apart, _NEIGHBOUR - 1, axis=1)[:, _NEIGHBOUR - 1]
    low, median, high = np.quantile(distances[distinct], (0.25, 0.5, 0.75))
    return np.asarray(distances > max(high + _RANGES * (high - low), _MEDIANS * median))
