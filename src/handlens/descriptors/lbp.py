"""Local binary patterns, in integer arithmetic: the same on every CPU."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import black_rows, eroded, one_of, prepared, whole, whole_pair
from handlens.support.compiling import compiled
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels

LBP_METHODS = ("basic", "uniform", "uniform-oriented", "rotation-invariant")
#: The bilinear weights' unit: the largest with which a weighted sum of differences fits int32.
_ONE = 2**23


def lbp_histogram(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    points: int = 8,
    radius: float = 1,
    method: str = "uniform",
    grid: Sequence[int] = (1, 1),
) -> Features:
    """The share of pixels with each local binary pattern.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        A pixel counts only when it and every pixel that its circle reads are inside.
    points : int
        Samples on the circle: up to 32 for "uniform", otherwise up to 16.
    radius : float
    method : {"uniform", "basic", "uniform-oriented", "rotation-invariant"}
    grid : (rows, columns)
        One histogram for each cell of this grid.

    Returns
    -------
    Features
        Named like ``lbp_code0``, or ``lbp_row0_column1_code0`` with a grid.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.lbp_histogram(picture)["lbp_code8"]
    1.0
    """
    grey, inside = prepared(image, mask)
    corners, weights, reach, inside = _circle_within(inside, points, radius, method)
    table, codes = _bins(int(points), method)
    grid_rows, grid_columns = whole_pair("grid", grid, 1, 256)
    counts = np.zeros((grid_rows, grid_columns, len(codes)), np.uint32)
    labels = np.empty(grey.shape[1], np.uint32)
    _count(grey, inside, black_rows(grey, inside), corners, weights, reach, table, labels, counts)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    cells = [numbered("row", grid_rows), numbered("column", grid_columns)]
    axes = (["lbp"], *(cells if grid_rows * grid_columns > 1 else []), _code_names(points, method))
    return Features(shares.ravel(), axes)


def lbp_codes(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    points: int = 8,
    radius: float = 1,
    method: str = "uniform",
) -> Array:
    """Each pixel's pattern.

    Parameters
    ----------
    image, mask, points, radius, method
        As for `lbp_histogram`.

    Returns
    -------
    int32 array of shape (rows, columns)
        -1 where the pixel does not count: its circle leaves the picture or the mask.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.lbp_codes(stripes)[1, :3].tolist()
    [-1, 8, 5]
    """
    grey, inside = prepared(image, mask)
    corners, weights, reach, inside = _circle_within(inside, points, radius, method)
    table, codes = _bins(int(points), method)
    picture = np.full(grey.shape, -1, np.int32)
    labels = np.empty(max(grey.shape[1] - 2 * reach, 0), np.uint32)
    for row in range(reach, len(grey) - reach if labels.size else 0):
        _label_row(grey, row, corners, weights, reach, table, labels)
        picture[row, reach:-reach] = codes[labels]
    if inside.size:
        picture[inside == 0] = -1
    return picture


def _circle_within(
    mask: Pixels, points: int, radius: float, method: str
) -> tuple[Array, Array, int, Pixels]:
    one_of("method", method, LBP_METHODS)
    points = whole(f"points for method '{method}'", points, 2, 32 if method == "uniform" else 16)
    if not isinstance(radius, Real) or not 0.1 <= float(radius) <= 1000:
        raise HandlensError(f"radius must be a number from 0.1 to 1000, not {radius!r}")
    corners, weights, footprint = _circle(points, float(radius))
    return corners, weights, len(footprint) // 2, eroded(mask, footprint)


@lru_cache(maxsize=64)
def _circle(points: int, radius: float) -> tuple[Array, Array, Pixels]:
    """Return each sample's (top, bottom, left, right), their four weights, and all pixels read."""
    angles = 2 * np.pi * np.arange(points) / points
    rows, columns = np.round(radius * np.array([-np.sin(angles), np.cos(angles)]), 5)
    corners = np.stack([np.floor(rows), np.ceil(rows), np.floor(columns), np.ceil(columns)], axis=1)
    down, right = rows - corners[:, 0], columns - corners[:, 2]
    shares = [(1 - down) * (1 - right), (1 - down) * right, down * (1 - right), down * right]
    weights = np.rint(np.stack(shares, axis=1) * _ONE).astype(np.int32)
    corners = corners.astype(np.int64)
    reach = int(np.abs(corners).max())
    footprint = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    footprint[reach, reach] = 1
    footprint[reach + corners[:, :2, None], reach + corners[:, None, 2:]] = 1
    return corners, weights, footprint


@lru_cache(maxsize=16)
def _bins(points: int, method: str) -> tuple[Array, Array]:
    """Return each raw pattern's bin (empty where the loop derives it) and each bin's code."""
    if method == "uniform":
        return np.empty(0, np.uint32), np.arange(points + 2)
    full = 2**points - 1
    patterns = np.arange(full + 1)

    def turned(pattern: Array, steps: int) -> Array:
        return np.asarray((pattern >> steps | pattern << points - steps) & full)

    if method == "rotation-invariant":
        patterns = np.min([turned(patterns, steps) for steps in range(points)], axis=0)
    elif method == "uniform-oriented":
        runs = 2 ** np.arange(1, points) - 1
        uniform = np.stack([turned(runs, steps) for steps in range(points)], axis=1).ravel()
        patterns = np.full(full + 1, len(uniform) + 2)
        patterns[[0, *uniform, full]] = np.arange(len(uniform) + 2)
    codes, table = np.unique(patterns, return_inverse=True)
    return table.astype(np.uint32), codes


@lru_cache(maxsize=16)
def _code_names(points: int, method: str) -> tuple[str, ...]:
    return tuple(f"code{code}" for code in _bins(int(points), method)[1])


@compiled
def _ones(bits: np.uint32) -> np.uint32:
    bits = np.uint32(bits - (bits >> 1 & 0x55555555))
    bits = np.uint32((bits & 0x33333333) + (bits >> 2 & 0x33333333))
    return np.uint32(np.uint32((bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101) >> 24)


@compiled
def _label_row(
    grey: Pixels, row: int, corners: Array, weights: Array, reach: int, table: Array, labels: Array
) -> None:
    """Put the bins of a row's pixels, from column `reach` on, into `labels`."""
    length, points = grey.shape[1] - 2 * reach, len(corners)
    centres = grey[row, reach:]
    for column in range(length):
        labels[column] = 0
    for point in range(points):
        top, bottom = row + corners[point, 0], row + corners[point, 1]
        left, right = reach + corners[point, 2], reach + corners[point, 3]
        top_left, top_right = grey[top, left:], grey[top, right:]
        bottom_left, bottom_right = grey[bottom, left:], grey[bottom, right:]
        bit = np.uint32(1 << point)
        if top == bottom and left == right:
            for column in range(length):
                labels[column] |= bit * (top_left[column] >= centres[column])
            continue
        first, second = weights[point, 0], weights[point, 1]
        third, fourth = weights[point, 2], weights[point, 3]
        total = first + second + third + fourth
        for column in range(length):
            above_centre = np.int32(
                first * top_left[column]
                + second * top_right[column]
                + third * bottom_left[column]
                + fourth * bottom_right[column]
                - total * centres[column]
            )
            labels[column] |= bit * (above_centre >= 0)
    if table.size:
        for column in range(length):
            labels[column] = table[labels[column]]
        return
    # Round a circle the changes are even in number, so the last one need not be counted.
    all_but_last = np.uint32((1 << points - 1) - 1)
    for column in range(length):
        bits = labels[column]
        changes = _ones(np.uint32((bits ^ bits >> 1) & all_but_last))
        labels[column] = _ones(bits) if changes <= 2 else points + 1


@compiled
def _count(
    grey: Pixels,
    mask: Pixels,
    black: Array,
    corners: Array,
    weights: Array,
    reach: int,
    table: Array,
    labels: Array,
    counts: Array,
) -> None:
    rows, columns = grey.shape
    grid_rows, grid_columns = counts.shape[:2]
    if columns <= 2 * reach:
        return
    flat = False
    for row in range(reach, rows - reach):
        was_flat, flat = flat, True
        for near in range(row - reach, row + reach + 1):
            flat &= black[near]
        if not (flat and was_flat):
            _label_row(grey, row, corners, weights, reach, table, labels)
        for cell in range(grid_columns):
            start = max(-(-cell * columns // grid_columns), reach)
            stop = min(-(-(cell + 1) * columns // grid_columns), columns - reach)
            histogram, part = counts[row * grid_rows // rows, cell], labels[start - reach :]
            if flat:
                histogram[labels[0]] += max(stop - start, 0)
            elif mask.size:
                inside = mask[row, start:]
                for column in range(stop - start):
                    if inside[column]:
                        histogram[part[column]] += 1
            else:
                for column in range(stop - start):
                    histogram[part[column]] += 1
