"""Statistics of the four bands of a one-level Haar transform."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features
from handlens.descriptors.inputs import CHANNELS, frozen, prepared
from handlens.support.compiling import compiled
from handlens.support.typed import Array, Pixels

BANDS = ("ll", "lh", "hl", "hh")
BAND_STATISTICS = ("mean", "magnitude", "std", "energy")


def haar_statistics(
    image: ArrayLike, mask: ArrayLike | None = None, *, space: str = "grey"
) -> Features:
    """Mean, mean absolute value, standard deviation and mean square of each Haar band.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        A 2x2 block counts only when all of it is inside.
    space : {"grey", "rgb", "hsv", "lab", "ycbcr"}

    Returns
    -------
    Features
        Sixteen values a channel, named like ``haar_rgb_red_lh_energy``.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.haar_statistics(stripes).names[0]
    'haar_grey_level_ll_mean'
    """
    pixels, inside = prepared(image, mask, space)
    pixels = _even(pixels)
    if inside.size:
        inside = _even(inside)
        inside = inside[::2] & inside[1::2]
        inside = frozen(inside[:, ::2] & inside[:, 1::2])
    blocks = np.count_nonzero(inside) if inside.size else pixels.shape[0] * pixels.shape[1] // 4
    planes = [pixels] if pixels.ndim == 2 else cv2.split(pixels)
    values = np.zeros((len(planes), len(BANDS), len(BAND_STATISTICS)))
    bands = np.empty((len(BANDS), pixels.shape[1] // 2), np.int16)
    for plane, out in zip(planes, values, strict=True):
        _band_statistics(frozen(plane), inside, max(int(blocks), 1), bands, out)
    return Features(values.ravel(), ([f"haar_{space}"], CHANNELS[space], BANDS, BAND_STATISTICS))


def _even(pixels: Pixels) -> Array:
    """Repeat the last row and column where their number is odd."""
    below, right = pixels.shape[0] % 2, pixels.shape[1] % 2
    if not below and not right:
        return pixels
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE)


@compiled
def _band_statistics(plane: Pixels, mask: Pixels, blocks: int, bands: Array, out: Array) -> None:
    """Sum twice each coefficient, which is a whole number, so that the sums are exact."""
    length = bands.shape[1]
    for row in range(len(plane) // 2):
        upper, lower = plane[2 * row], plane[2 * row + 1]
        for column in range(length):
            top_left, top_right = np.int16(upper[2 * column]), np.int16(upper[2 * column + 1])
            low_left, low_right = np.int16(lower[2 * column]), np.int16(lower[2 * column + 1])
            bands[0, column] = top_left + top_right + low_left + low_right
            bands[1, column] = top_left + top_right - low_left - low_right
            bands[2, column] = top_left - top_right + low_left - low_right
            bands[3, column] = top_left - top_right - low_left + low_right
        for index in range(4):
            band = bands[index]
            if mask.size:
                for column in range(length):
                    band[column] *= mask[row, column]
            total = magnitude = squares = np.int64(0)
            for column in range(length):
                value = np.int64(band[column])
                total += value
                magnitude += abs(value)
                squares += value * value
            out[index, 0] += total
            out[index, 1] += magnitude
            out[index, 3] += squares
    for index in range(4):
        out[index, 0] /= 2 * blocks
        out[index, 1] /= 2 * blocks
        out[index, 3] /= 4 * blocks
        out[index, 2] = np.sqrt(max(out[index, 3] - out[index, 0] * out[index, 0], 0.0))
