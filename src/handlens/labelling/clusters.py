"""A pool's photos in clusters of look-alikes."""

import warnings
from dataclasses import dataclass

import numpy as np

from handlens.labelling.pool import Pool
from handlens.learning.outliers import outliers
from handlens.model.fitting import Problem
from handlens.splits.components import members
from handlens.splits.duplicates import duplicate_groups

_MOST_CLUSTERS, _DIMENSIONS = 24, 40


@dataclass(frozen=True)
class Clusters:
    """Rows of a pool. Each of `alike` starts with its most typical photo, and has none of `odd`.

    `copies` are the same picture as an earlier row.
    """

    alike: list[list[int]]
    odd: list[int]
    copies: list[int]


def clusters_of(pool: Pool) -> Clusters:
    """Cluster by k-means, in more clusters than there are likely to be classes."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.extmath import randomized_svd

    table = pool.table
    groups = duplicate_groups(table.digests, table.sketches)
    copies = np.delete(np.arange(len(groups)), np.unique(groups, return_index=True)[1])
    problem = Problem(pool.recipe, table.columns, [], table.values, groups, groups)
    is_odd = outliers(problem.fit_novelty(table.values, groups).points(table.values), groups)
    rows = np.flatnonzero(~is_odd)
    count = int(np.clip(np.sqrt(len(rows) / 2), 1, _MOST_CLUSTERS))
    left, sizes, _ = randomized_svd(pool.points[rows], _DIMENSIONS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # all are copies
        distances = KMeans(count, n_init=3, random_state=0).fit_transform(left * sizes)
    order = np.argsort(distances.min(axis=1), kind="stable")
    nearest = np.unique(distances.argmin(axis=1)[order], return_inverse=True)[1]
    alike = sorted((rows[order[places]].tolist() for places in members(nearest)), key=len)
    return Clusters(alike[::-1], np.flatnonzero(is_odd).tolist(), copies.tolist())
