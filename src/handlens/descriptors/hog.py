"""Histograms of oriented gradients (Dalal and Triggs)."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import eroded, one_of, prepared, whole, whole_pair
from handlens.support.compiling import compiled, compiled_sums
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels

HOG_NORMS = ("L2-Hys", "L2", "L1", "L1-sqrt")
_L2_HYS, _L2, _L1, _L1_SQRT = range(4)
_EPSILON = 1e-5
_CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.uint8)


def hog_blocks(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    orientations: int = 9,
    cell: Sequence[int] = (8, 8),
    block: Sequence[int] = (2, 2),
    norm: str = "L2-Hys",
) -> Features:
    """Gradient directions by cell, normalised over overlapping blocks of cells.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        A pixel votes only when it and its four neighbours are inside.
    orientations : int
        Bins from 0 to 180 degrees.
    cell : (rows, columns), in pixels
    block : (rows, columns), in cells
    norm : {"L2-Hys", "L2", "L1", "L1-sqrt"}

    Returns
    -------
    Features
        Named like ``hog_row0_column0_cell0_bin0``. Their number grows with the picture.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.hog_blocks(stripes, cell=(16, 16)).values.shape
    (36,)
    """
    grey, inside = prepared(image, mask)
    orientations = whole("orientations", orientations, 1, 180)
    cell_rows, cell_columns = whole_pair("cell", cell, 1, 2**16)
    block_rows, block_columns = whole_pair("block", block, 1, 64)
    one_of("norm", norm, HOG_NORMS)
    rows, columns = grey.shape[0] // cell_rows, grey.shape[1] // cell_columns
    if rows < block_rows or columns < block_columns:
        raise HandlensError(
            f"HOG needs a picture of at least one block, {cell_rows * block_rows} rows and "
            f"{cell_columns * block_columns} columns: use a larger picture or smaller cells"
        )
    cells = np.zeros((rows, columns * orientations))
    gradients, strengths = np.empty(grey.shape[1], np.uint32), np.empty(grey.shape[1], np.float32)
    starts = (np.arange(columns * cell_columns) // cell_columns * orientations).astype(np.uint32)
    bins = _orientation_bins(orientations)
    _vote(grey, eroded(inside, _CROSS), bins, cell_rows, starts, gradients, strengths, cells)
    cells /= cell_rows * cell_columns
    block_cells = block_rows * block_columns
    shape = (rows - block_rows + 1, columns - block_columns + 1, block_cells * orientations)
    blocks = np.empty(shape)
    _normalise(cells, block_rows, orientations, HOG_NORMS.index(norm), blocks)
    sizes = {"row": shape[0], "column": shape[1], "cell": block_cells, "bin": orientations}
    return Features(blocks.ravel(), (["hog"], *(numbered(*size) for size in sizes.items())))


@lru_cache(maxsize=8)
def _orientation_bins(orientations: int) -> Pixels:
    """Return the bin of every possible 8-bit gradient, at (down + 255) * 512 + right + 255."""
    down, right = np.ogrid[-255:256, -255:257]
    # The nudge puts a direction that lies exactly on an edge into the upper bin on every CPU.
    bins = np.floor(np.arctan2(down, right) / np.pi * orientations + 1e-9) % orientations
    return np.asarray(bins, np.uint8).ravel()


@compiled
def _vote(
    grey: Pixels,
    mask: Pixels,
    bins: Pixels,
    cell_rows: int,
    starts: Array,
    gradients: Array,
    strengths: Array,
    cells: Array,
) -> None:
    rows, columns = grey.shape
    for row in range(len(cells) * cell_rows):
        step = 1 if 0 < row < rows - 1 else 0
        above, here, below = grey[row - step], grey[row], grey[row + step]
        for column in range(columns - 2):
            down = np.int32(below[column + 1]) - np.int32(above[column + 1])
            right = np.int32(here[column + 2]) - np.int32(here[column])
            gradients[column + 1] = (down + 255) * 512 + right + 255
            strengths[column + 1] = np.sqrt(np.float32(np.int32(down * down + right * right)))
        for column in range(0, columns, max(columns - 1, 1)):
            down = np.int32(below[column]) - np.int32(above[column])
            gradients[column] = (down + 255) * 512 + 255
            strengths[column] = abs(down)
        if mask.size:
            for column in range(columns):
                strengths[column] *= mask[row, column]
        votes = cells[row // cell_rows]
        for column in range(len(starts)):
            votes[starts[column] + bins[gradients[column]]] += strengths[column]


@compiled_sums
def _normalise(cells: Array, block_rows: int, orientations: int, norm: int, blocks: Array) -> None:
    size = blocks.shape[2]
    run = size // block_rows
    for row in range(blocks.shape[0]):
        for column in range(blocks.shape[1]):
            block = blocks[row, column]
            total = squares = 0.0
            for part in range(block_rows):
                for index in range(run):
                    value = cells[row + part, np.uint64(column * orientations + index)]
                    block[np.uint64(part * run + index)] = value
                    total += value
                    squares += value * value
            scale = 1 / (total + _EPSILON if norm >= _L1 else np.sqrt(squares + _EPSILON**2))
            if norm == _L2_HYS:
                squares = 0.0
                for index in range(size):
                    block[index] = min(block[index] * scale, 0.2)
                    squares += block[index] * block[index]
                scale = 1 / np.sqrt(squares + _EPSILON**2)
            for index in range(size):
                block[index] *= scale
            if norm == _L1_SQRT:
                for index in range(size):
                    block[index] = np.sqrt(block[index])
