"""The Gabor bank of Liu and Wechsler.

A round Gaussian times a plane wave is a column filter times a row filter, so each response is two
1-D passes, taken only at the rows and columns that are kept.
"""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import frozen, prepared, whole
from handlens.support.compiling import compiled_sums
from handlens.support.typed import Array, Pixels

_SIGMA = 2 * np.pi


def gabor_magnitudes(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    scales: int = 5,
    orientations: int = 8,
    step: int = 4,
    standardised: bool = False,
) -> Features:
    """The magnitude of each filter's response, at every `step`-th row and column.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Pixels outside take the mean of those inside, and the magnitudes there are zero.
    scales, orientations, step : int
    standardised : bool
        Bring each filter's magnitudes to mean 0 and variance 1, as Liu and Wechsler do.

    Returns
    -------
    Features
        float32, named like ``gabor_scale0_angle0_row0_column0``. Their number grows with the
        picture.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> len(handlens.descriptors.gabor_magnitudes(stripes, scales=1, orientations=2, step=16))
    8
    """
    maps = np.stack(list(_responses(*prepared(image, mask), scales, orientations, step)))
    if standardised:
        maps = (maps - maps.mean((2, 3), keepdims=True)) / (maps.std((2, 3), keepdims=True) + 1e-6)
    labels = zip(("scale", "angle", "row", "column"), maps.shape, strict=True)
    return Features(maps.ravel(), (["gabor"], *(numbered(*label) for label in labels)))


def gabor_statistics(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    scales: int = 5,
    orientations: int = 8,
    step: int = 4,
) -> Features:
    """The mean and standard deviation of each of `gabor_magnitudes`' maps, inside the mask.

    Parameters
    ----------
    image, mask, scales, orientations, step
        As for `gabor_magnitudes`.

    Returns
    -------
    Features
        Two values a filter, named like ``gabor_scale0_angle0_mean``.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.gabor_statistics(stripes).names[0]
    'gabor_scale0_angle0_mean'
    """
    grey, inside = prepared(image, mask)
    values = []
    for maps in _responses(grey, inside, scales, orientations, step):
        kept = maps[:, inside[::step, ::step] > 0] if inside.size else maps.reshape(len(maps), -1)
        kept = kept if kept.size else np.zeros((len(maps), 1))
        values.append(np.stack([kept.mean(axis=1, dtype=float), kept.std(axis=1, dtype=float)], 1))
    axes = (["gabor"], numbered("scale", scales), numbered("angle", orientations), ["mean", "std"])
    return Features(np.ravel(values), axes)


def gabor_kernels(*, scales: int = 5, orientations: int = 8) -> list[Array]:
    """Return the bank's complex 2-D kernels, scale by scale and within a scale by angle.

    Parameters
    ----------
    scales, orientations
        As for `gabor_magnitudes`.

    Returns
    -------
    list of complex arrays

    Examples
    --------
    >>> len(handlens.descriptors.gabor_kernels(scales=2, orientations=4))
    8
    """
    kernels = []
    for scale in range(whole("scales", scales, 1, 10)):
        down, across, leak = _taps(scale, whole("orientations", orientations, 1, 64))
        waves = [
            np.outer(column[0] + 1j * column[1], row[0] + 1j * row[1])
            for column, row in zip(down, across, strict=True)
        ]
        kernels += [
            wave - share * waves[0] for wave, share in zip(waves[1:], leak[1:], strict=True)
        ]
    return kernels


def _responses(
    grey: Pixels, mask: Pixels, scales: int, orientations: int, step: int
) -> Iterator[Array]:
    """Yield one array of shape (orientations, kept rows, kept columns) a scale."""
    scales, orientations = (
        whole("scales", scales, 1, 10),
        whole("orientations", orientations, 1, 64),
    )
    step = whole("step", step, 1, 2**16)
    # The filters ignore the mean. Taking it away first saves float32's digits for the rest.
    plane = grey - np.float32(cv2.mean(grey, mask if mask.size else None)[0])
    if mask.size:
        plane *= mask
    rows, columns = plane[::step, ::step].shape
    for scale in range(scales):
        down, across, leak = _taps(scale, orientations)
        reach = down.shape[2] // 2
        padded = cv2.copyMakeBorder(plane, reach, reach, reach, reach, cv2.BORDER_REFLECT)
        maps = np.empty((orientations, rows, columns), np.float32)
        lines = np.empty((3, padded.shape[1]), np.float32)
        _filter(padded, down, across, leak, step, lines, maps)
        yield maps * mask[::step, ::step] if mask.size else maps


@lru_cache(maxsize=32)
def _taps(scale: int, orientations: int) -> tuple[Array, Array, Array]:
    """Return the column and row filters, as (filter, real or imaginary, tap), and their leaks.

    Filter 0 is the plain Gaussian. A filter's leak is the share of that Gaussian which has to be
    taken away for it to sum to zero.
    """
    frequency = np.pi / 2 / np.sqrt(2) ** scale
    width = _SIGMA / frequency
    reach = int(np.ceil(3 * width - 1e-9))
    offsets = np.arange(-reach, reach + 1)
    envelope = np.exp(-0.5 * (offsets / width) ** 2) / width
    angles = np.pi * np.arange(orientations) / orientations
    down, across = (
        envelope * np.exp(1j * frequency * np.outer([0, *part], offsets))
        for part in (np.sin(angles), np.cos(angles))
    )
    leak = (down.sum(axis=1) * across.sum(axis=1)).real / envelope.sum() ** 2
    down, across = (np.stack([taps.real, taps.imag], axis=1) for taps in (down, across))
    return frozen(down.astype("f4")), frozen(across.astype("f4")), frozen(leak.astype("f4"))


@compiled_sums
def _filter(
    padded: Array, down: Array, across: Array, leak: Array, step: int, lines: Array, maps: Array
) -> None:
    taps, width = down.shape[2], padded.shape[1]
    reach = taps // 2
    real, imaginary, smooth = lines[0], lines[1], lines[2]
    for row in range(maps.shape[1]):
        middle = row * step + reach
        for index in range(len(down)):
            centre, weight = padded[middle], down[index, 0, reach]
            for column in range(width):
                real[column] = weight * centre[column]
                imaginary[column] = 0
            for away in range(1, reach + 1):
                even, odd = down[index, 0, reach + away], down[index, 1, reach + away]
                above, below = padded[middle - away], padded[middle + away]
                for column in range(width):
                    real[column] += even * (below[column] + above[column])
                    imaginary[column] += odd * (below[column] - above[column])
            cosines, sines = across[index, 0], across[index, 1]
            for column in range(maps.shape[2]):
                along = sideways = np.float32(0)
                for tap in range(taps):
                    at = np.uint64(column * step + tap)
                    along += cosines[tap] * real[at] - sines[tap] * imaginary[at]
                    sideways += cosines[tap] * imaginary[at] + sines[tap] * real[at]
                if index == 0:
                    smooth[column] = along
                else:
                    along -= leak[index] * smooth[column]
                    maps[index - 1, row, column] = np.sqrt(along * along + sideways * sideways)
