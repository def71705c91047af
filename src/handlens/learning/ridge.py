"""Ridge regression together with its exact leave-one-group-out predictions.

With hat matrix H, the residuals of a group g that was left out of the fit are
inverse((I - H)[g, g]) @ residuals[g]. So one fit gives the cross-validation of all groups.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack, solve_triangular

from handlens.support.typed import Array, Floats, Integers


def fit_ridge(
    design: Floats, targets: Floats, groups: Integers, penalty: float
) -> tuple[Floats, Floats]:
    """Minimise ||design @ coefficients - targets||^2 + penalty * ||coefficients||^2.

    Returns the coefficients, of shape (features, outputs), and each row's prediction by the fit
    without its group, of shape (rows, outputs). Solves in rows or features, whichever are fewer.
    """
    if len(design) <= design.shape[1]:
        duals, left_out = fit_dual(design @ design.T, targets, groups, penalty)
        return design.T @ duals, left_out
    factor = _cholesky(design.T @ design, penalty)
    coefficients = cho_solve((factor, True), design.T @ targets, check_finite=False)
    residuals = targets - design @ coefficients
    left_out = targets.copy()
    for rows in _equal_sized(groups):
        flat = solve_triangular(factor, design[rows.ravel()].T, lower=True, check_finite=False)
        whitened = flat.T.reshape(*rows.shape, -1)
        blocks = np.eye(rows.shape[1]) - whitened @ whitened.transpose(0, 2, 1)
        left_out[rows] -= np.linalg.solve(blocks, residuals[rows])
    return coefficients, left_out


def fit_dual(
    gram: Floats, targets: Floats, groups: Integers, penalty: float
) -> tuple[Floats, Floats]:
    """As `fit_ridge`, from the rows' inner products, which it overwrites. Returns dual weights."""
    factor = _cholesky(gram, penalty)
    duals = cho_solve((factor, True), targets, check_finite=False)
    inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)  # its lower triangle only
    left_out = targets.copy()
    for rows in _equal_sized(groups):
        first, second = rows[:, :, None], rows[:, None, :]
        blocks = inverse[np.maximum(first, second), np.minimum(first, second)]
        left_out[rows] -= np.linalg.solve(blocks, duals[rows])
    return duals, left_out


def _cholesky(products: Floats, penalty: float) -> Array:
    products.flat[:: len(products) + 1] += penalty
    # The transpose is the same matrix in the order that LAPACK can overwrite.
    factor: Array = cho_factor(products.T, lower=True, overwrite_a=True, check_finite=False)[0]
    return factor


def _equal_sized(groups: Integers) -> Iterator[Integers]:
    """Yield row numbers of shape (groups, size), a few thousand rows at a time."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(codes, kind="stable")
    for size in np.unique(sizes):
        rows = order[sizes[codes[order]] == size].reshape(-1, size)
        yield from np.array_split(rows, min(len(rows), 1 + rows.size // 2048))
