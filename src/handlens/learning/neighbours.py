"""Nearest neighbours, in memory that grows only linearly with the rows."""

import numpy as np

from handlens.support.typed import Floats, Integers

_BLOCK_CELLS = 2**22


def nearest(
    queries: Floats, references: Floats, groups: tuple[Integers, Integers] | None = None
) -> tuple[Integers, Floats]:
    """Return each query's nearest reference and the squared distance to it.

    `groups` has those of the queries and of the references. A query's own is infinitely far away.
    """
    indices, distances = np.empty(len(queries), int), np.empty(len(queries))
    lengths = np.einsum("rf,rf->r", references, references)
    rows_at_once = max(1, _BLOCK_CELLS // len(references))
    for start in range(0, len(queries), rows_at_once):
        part = slice(start, start + rows_at_once)
        apart = lengths - 2 * queries[part] @ references.T
        if groups is not None:
            apart[groups[0][part, None] == groups[1]] = np.inf
        indices[part] = apart.argmin(axis=1)
        # Measured again directly, since a matrix product's last digits depend on the batch.
        exact = np.square(references[indices[part]] - queries[part]).sum(axis=1)
        distances[part] = np.where(np.isinf(apart.min(axis=1)), np.inf, exact)
    return indices, distances
