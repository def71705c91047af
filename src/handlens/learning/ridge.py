"""Ridge regression together with its exact leave-one-group-out predictions.

With hat matrix H, the residuals of a group g that was left out of the fit are
inverse((I - H)[g, g]) @ residuals[g]. So one fit gives the cross-validation of all groups.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack, solve_triangular

from handlens.learning.rows import in_parts
from handlens.support.typed import Array, Floats, Integers


def fit_ridge(
    design: Callable[[Integers], Floats], targets: Floats, groups: Integers, penalty: float
) -> tuple[Floats, Floats, Floats]:
    """Minimise ||design @ coefficients - targets||^2 + penalty * ||coefficients||^2.

    `design` gives the rows asked for. Returns the coefficients, of shape (features, outputs), the
    residuals, and each row's prediction by the fit without its group. Solves in rows or features,
    whichever are fewer; in features, only a few rows are in memory at once.
    """
    width, parts = design(np.arange(1)).shape[1], in_parts(len(targets))
    if len(targets) <= width:
        whole = np.empty((len(targets), width))
        for rows in parts:
            whole[rows] = design(rows)
        duals, left_out = fit_dual(whole @ whole.T, targets, groups, penalty)
        return whole.T @ duals, penalty * duals, left_out
    products, moments = np.zeros((width, width), order="F"), np.zeros((width, targets.shape[1]))
    for rows in parts:
        block = design(rows)
        products = blas.dsyrk(1, block.T, 1, products, lower=True, overwrite_c=True)
        moments += block.T @ targets[rows]
    factor = _cholesky(products.T, penalty)
    coefficients = cho_solve((factor, True), moments, check_finite=False)
    residuals, left_out = targets.copy(), targets.copy()
    for rows in _equal_sized(groups):
        block = design(rows.ravel())
        residuals[rows] -= (block @ coefficients).reshape(*rows.shape, -1)
        flat = solve_triangular(factor, block.T, lower=True, overwrite_b=True, check_finite=False)
        whitened = flat.T.reshape(*rows.shape, -1)
        left_out[rows] -= _inflated(whitened, residuals[rows])
    return coefficients, residuals, left_out


def _inflated(whitened: Floats, residuals: Floats) -> Floats:
    """Solve (I - W W') x = residuals for each group's W, by Woodbury if W is taller than wide."""
    (size, width), across = whitened.shape[1:], whitened.transpose(0, 2, 1)
    if size <= width:
        return np.linalg.solve(np.eye(size) - whitened @ across, residuals)
    inner = np.linalg.solve(np.eye(width) - across @ whitened, across @ residuals)
    return np.asarray(residuals + whitened @ inner)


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
    """Yield row numbers of shape (groups, size), about a thousand rows at a time."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(codes, kind="stable")
    for size in np.unique(sizes):
        rows = order[sizes[codes[order]] == size].reshape(-1, size)
        yield from np.array_split(rows, min(len(rows), 1 + rows.size // 1024))
