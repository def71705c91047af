"""Grey-level co-occurrence matrices and Haralick's statistics of them."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features
from handlens.descriptors.inputs import black_rows, frozen, positions, prepared, whole, whole_pair
from handlens.support.compiling import compiled
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels

NEIGHBOURS = ((0, 1), (1, 1), (1, 0), (1, -1))
#: Haralick's fourteen in his order, then two more.
GLCM_STATISTICS = (
    "asm",
    "contrast",
    "correlation",
    "variance",
    "homogeneity",
    "sum_average",
    "sum_variance",
    "sum_entropy",
    "entropy",
    "difference_variance",
    "difference_entropy",
    "information_1",
    "information_2",
    "maximal_correlation",
    "dissimilarity",
    "energy",
)
_MAXIMAL = GLCM_STATISTICS.index("maximal_correlation")
#: All but the one that needs an eigendecomposition.
_QUICK_STATISTICS = GLCM_STATISTICS[:_MAXIMAL] + GLCM_STATISTICS[_MAXIMAL + 1 :]
_NEED_ENTROPY = frozenset({"entropy", "information_1", "information_2"})


def glcm_matrix(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    offsets: Sequence[Sequence[int]] = NEIGHBOURS,
    levels: int = 256,
    symmetric: bool = True,
) -> Array:
    """Count the pairs of grey levels at each offset.

    Parameters
    ----------
    image, mask, offsets, levels, symmetric
        As for `glcm_statistics`.

    Returns
    -------
    array of shape (offsets, levels, levels)
        ``[k, i, j]`` counts pixels of level i whose neighbour at offset k has level j.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.glcm_matrix(stripes, offsets=[(1, 0)], levels=2).tolist()
    [[[992, 0], [0, 992]]]
    """
    counts = np.array(_counts(image, mask, _checked(offsets), levels, symmetric))
    return counts + counts.transpose(0, 2, 1) if symmetric else counts


def glcm_statistics(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    offsets: Sequence[Sequence[int]] = NEIGHBOURS,
    levels: int = 256,
    symmetric: bool = True,
    statistics: Sequence[str] = _QUICK_STATISTICS,
    average: bool = True,
) -> Features:
    """Texture statistics of the grey-level co-occurrence matrices.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        A pair counts only when both of its pixels are inside.
    offsets : list of (rows down, columns right)
    levels : int
        Grey values 0..255 are put into this many equal ranges.
    symmetric : bool
        Count each pair in both orders.
    statistics : list of str
        From `GLCM_STATISTICS`. By default all but the slow ``maximal_correlation``.
    average : bool
        Average each statistic over the offsets that have a pair.

    Returns
    -------
    Features
        Named like ``glcm_contrast``, or ``glcm_r0c1_contrast`` if not averaged.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.glcm_statistics(stripes, offsets=[(1, 0)])["glcm_contrast"]
    0.0
    """
    chosen = positions("statistics", statistics, GLCM_STATISTICS)
    pairs = _checked(offsets)
    counts = _counts(image, mask, pairs, levels, symmetric)
    table = np.zeros((len(pairs), len(GLCM_STATISTICS)))
    with_entropy = not _NEED_ENTROPY.isdisjoint(statistics)
    for matrix, row in zip(counts, table, strict=True):
        _statistics(matrix, bool(symmetric), with_entropy, np.zeros((4, 2 * levels)), row)
        if _MAXIMAL in chosen:
            row[_MAXIMAL] = _maximal_correlation(matrix + matrix.T if symmetric else matrix)
    if not average:
        labels = [f"r{rows}c{columns}" for rows, columns in pairs]
        return Features(table[:, chosen].ravel(), (["glcm"], labels, statistics))
    with_pairs = max(int(np.count_nonzero(table[:, 0])), 1)
    return Features(table.sum(axis=0)[chosen] / with_pairs, (["glcm"], statistics))


def _checked(offsets: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    if not 1 <= len(offsets) <= 256:
        raise HandlensError("offsets must list from 1 to 256 pairs (rows, columns)")
    return [whole_pair("each offset", offset, -(2**30), 2**30) for offset in offsets]


def _counts(
    image: ArrayLike,
    mask: ArrayLike | None,
    offsets: list[tuple[int, int]],
    levels: int,
    symmetric: bool,
) -> list[Array]:
    """Return a matrix for each offset. If `symmetric`, a pair is counted with its darker first."""
    grey, inside = prepared(image, mask)
    levels = whole("levels", levels, 2, 256)
    if levels < 256:
        grey = frozen(cv2.LUT(grey, (np.arange(256) * levels // 256).astype(np.uint8)))
    # Unpadded, the matrices would lie a power of two apart and compete for the same cache lines.
    counts = np.zeros((len(offsets), levels * levels + 80), np.uint32)
    cells, lengths = np.empty((len(offsets), grey.shape[1]), np.uint16), np.empty(len(offsets), int)
    _count_pairs(
        grey,
        inside,
        black_rows(grey, inside),
        np.array(offsets, np.int64),
        levels,
        bool(symmetric),
        cells,
        lengths,
        counts,
    )
    return [pair_counts[: levels * levels].reshape(levels, levels) for pair_counts in counts]


def _maximal_correlation(counts: Array) -> float:
    """The root of the second eigenvalue of Haralick's Q, as a singular value."""
    used = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(np.float64)
    if min(used.shape) < 2:
        return 0.0
    scaled = used / np.sqrt(np.outer(used.sum(axis=1), used.sum(axis=0)))
    return float(np.linalg.svd(scaled, compute_uv=False)[1])


@compiled
def _list_cells(
    grey: Pixels,
    mask: Pixels,
    row: int,
    down: int,
    right: int,
    levels: int,
    symmetric: bool,
    cells: Array,
) -> int:
    """Put the matrix cell of each pair that starts in `row` into `cells`; return how many."""
    length, start = grey.shape[1] - abs(right), max(0, -right)
    if not 0 <= row + down < len(grey) or length <= 0:
        return 0
    first, second = grey[row, start:], grey[row + down, start + right :]
    for column in range(length):
        one, other = first[column], second[column]
        if symmetric:
            one, other = min(one, other), max(one, other)
        cells[column] = one * levels + other
    if not mask.size:
        return int(length)
    first, second = mask[row, start:], mask[row + down, start + right :]
    kept = 0
    for column in range(length):
        if first[column] & second[column]:
            cells[np.uint64(kept)] = cells[column]
            kept += 1
    return kept


@compiled
def _count_pairs(
    grey: Pixels,
    mask: Pixels,
    black: Array,
    offsets: Array,
    levels: int,
    symmetric: bool,
    cells: Array,
    lengths: Array,
    counts: Array,
) -> None:
    for row in range(len(grey)):
        shortest = grey.shape[1]
        for index in range(len(offsets)):
            down, right = offsets[index, 0], offsets[index, 1]
            if black[row] and 0 <= row + down < len(grey) and black[row + down]:
                counts[index, 0] += max(grey.shape[1] - abs(right), 0)
                lengths[index] = 0
            else:
                lengths[index] = _list_cells(
                    grey, mask, row, down, right, levels, symmetric, cells[index]
                )
            shortest = min(shortest, lengths[index])
        # Smooth photos hit one cell again and again, and each count waits for the last. Taking
        # four offsets and both halves of the row in turn keeps the processor busy.
        half, in_fours = shortest // 2, len(offsets) // 4 * 4
        for index in range(0, in_fours, 4):
            four_cells, four_counts = cells[index:], counts[index:]
            for column in range(half):
                for lane in range(4):
                    four_counts[lane, four_cells[lane, column]] += 1
                for lane in range(4):
                    four_counts[lane, four_cells[lane, np.uint64(half + column)]] += 1
        for index in range(len(offsets)):
            matrix = counts[index]
            for cell in cells[index, 2 * half if index < in_fours else 0 : lengths[index]]:
                matrix[cell] += 1


@compiled
def _summary(counts: Array, total: float) -> tuple[float, float, float]:
    """Return the mean, variance and entropy in bits of a histogram over 0, 1, 2, ..."""
    mean = variance = entropy = 0.0
    for value in range(len(counts)):
        mean += value * counts[value]
    mean /= total
    for value in range(len(counts)):
        if counts[value]:
            share = counts[value] / total
            variance += share * (value - mean) * (value - mean)
            entropy -= share * np.log2(share)
    return mean, variance, entropy


@compiled
def _statistics(
    counts: Array, symmetric: bool, with_entropy: bool, work: Array, out: Array
) -> None:
    levels = len(counts)
    firsts, seconds, sums, gaps = work[0], work[1], work[2], work[3]
    total = squares = logs = 0.0
    for first in range(levels):
        row, stop = counts[first], 0
        for second in range(levels):
            stop = max(stop, second + 1 if row[second] else 0)
        # A symmetric matrix comes as its upper triangle, where a cell stands for two.
        for second in range(first if symmetric else 0, stop):
            count = weight = float(row[second])
            if count == 0:
                continue
            if symmetric and first == second:
                count = weight = 2 * count
            elif symmetric:
                weight = 2 * count
                firsts[second] += count
                seconds[first] += count
            firsts[first] += count
            seconds[second] += count
            sums[first + second] += weight
            gaps[abs(first - second)] += weight
            total += weight
            squares += weight * count
            if with_entropy and count > 1:
                logs += weight * np.log2(count)
    if total == 0:
        return
    _, first_variance, first_entropy = _summary(firsts, total)
    _, second_variance, second_entropy = _summary(seconds, total)
    out[5], out[6], out[7] = _summary(sums, total)
    out[14], out[9], out[10] = _summary(gaps, total)
    for gap in range(levels):
        out[1] += gaps[gap] * gap * gap / total
        out[4] += gaps[gap] / (1 + gap * gap) / total
    out[0] = squares / (total * total)
    out[15] = np.sqrt(out[0])
    out[3] = first_variance
    spread = np.sqrt(first_variance * second_variance)
    out[2] = (out[6] - first_variance - second_variance) / (2 * spread) if spread > 0 else 1.0
    larger_entropy = max(first_entropy, second_entropy)
    if with_entropy and larger_entropy > 0:
        out[8] = np.log2(total) - logs / total
        # Haralick's HXY1 and HXY2 both equal HX + HY.
        shared = max(first_entropy + second_entropy - out[8], 0.0)
        out[11] = -shared / larger_entropy
        out[12] = np.sqrt(1 - np.exp(-2 * shared))
