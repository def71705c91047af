"""A face crop at the resolution that it really has. Saved galleries depend on these steps."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from handlens.descriptors.descriptor import PIXELS, Descriptor
from handlens.descriptors.features import Features, numbered
from handlens.descriptors.gabor import gabor_magnitudes
from handlens.descriptors.inputs import prepared
from handlens.support.typed import Array, Floats, Pixels

#: The (rows, columns) at which faces are compared. The last is that of a gallery's crops.
LEVELS = ((5, 4), (7, 5), (10, 8), (14, 11), (21, 15), (35, 28), (80, 64))
FULL = LEVELS[-1]
#: An enlarged small picture is explained by that size to within this share of its contrast.
_ENLARGED = 0.015
_FILTERS = (
    Image.Resampling.BICUBIC,
    Image.Resampling.BILINEAR,
    Image.Resampling.LANCZOS,
    Image.Resampling.NEAREST,
)
#: A picture is enlarged by no more than this to reach a level.
_STRETCH = 1.15
_SCALES, _STEP = 4, 8
GABOR_WIDTH = _SCALES * 8 * (FULL[0] // _STEP) * (FULL[1] // _STEP)


def face_pixels(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """Which of seven resolutions a face has, from 0 for 4x5 to 6 for 64x80, and its pixels.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
        A face crop. One that was enlarged counts at the size that it came from.
    mask : array of shape (rows, columns), optional
        Pixels outside are black.

    Returns
    -------
    Features
        ``face_level``, then 5,120 grey levels by row; a small picture fills only the first.

    Examples
    --------
    >>> stripes = np.tile(np.uint8([0, 0, 200, 200]), (32, 8))
    >>> handlens.descriptors.face_pixels(stripes[:10, :8])["face_level"]
    2.0
    """
    grey, inside = prepared(image, mask)
    grey = grey * (inside > 0) if inside.size else grey
    level, pixels = _at_level(grey.astype(np.float32))
    if level >= len(LEVELS) - 2 and (across := _shrinking(pixels)) is not None:
        down = _shrinking(pixels.T)
        if down is not None:
            level, pixels = _at_level(
                np.einsum("ar,rb->ab", down, np.einsum("rc,bc->rb", pixels, across))
            )
    values = np.zeros(1 + FULL[0] * FULL[1], np.float32)
    values[0], values[1 : 1 + pixels.size] = level, np.clip(pixels, 0, 255).ravel()
    return Features(values, (["face"], _names()))


def face_of(row: Floats) -> Floats:
    """Return the picture in a row that starts with `face_pixels`."""
    rows, columns = LEVELS[int(row[0])]
    return row[1 : 1 + rows * columns].reshape(rows, columns)


def resized(picture: Array, shape: tuple[int, int]) -> Array:
    grows = 1.7 * shape[0] * shape[1] > picture.size  # or nearly: averaging would then blur it
    return np.asarray(
        cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_CUBIC if grows else cv2.INTER_AREA)
    )


def face_gabor(face: Floats) -> Floats:
    """Return Gabor magnitudes from which the light's strength, overall and local, is taken out."""
    large = np.maximum(resized(face, FULL), 0)
    logged = np.log(large + np.float32(0.1 * large.mean() + 0.5))
    grey: Pixels = np.rint((logged - logged.min()) * (255 / (np.ptp(logged) + 1e-6))).astype(
        np.uint8
    )
    maps = gabor_magnitudes(grey, scales=_SCALES, step=_STEP).values.reshape(_SCALES, 8, -1)
    local = maps.mean(axis=1, keepdims=True)
    values = np.sqrt(maps / (local + 0.3 * local.mean(axis=2, keepdims=True) + 1e-3)).ravel()
    return np.asarray(values / (np.sqrt(np.square(values).sum()) + 1e-9), np.float32)


def _at_level(grey: Floats) -> tuple[int, Floats]:
    level = max(0, int((np.array(LEVELS) <= _STRETCH * np.array(grey.shape)).all(axis=1).sum()) - 1)
    return level, resized(grey, LEVELS[level])


def _shrinking(pixels: Floats) -> Floats | None:
    """Return the matrix that undoes an enlargement of the rows, if a usual one explains them."""
    inverses, projectors = _enlargements(pixels.shape[1])
    centred = pixels - pixels.mean()
    products = np.einsum("ra,rb->ab", centred, centred)
    lost = np.einsum("sfab,ab->sf", projectors, products) / (np.trace(products) + 1e-6)
    fitting = np.flatnonzero(lost.min(axis=1) < _ENLARGED**2)
    return inverses[fitting[0]][lost[fitting[0]].argmin()] if len(fitting) else None


@cache
def _enlargements(side: int) -> tuple[list[Floats], Floats]:
    """For each smaller side and filter: the inverse, and the projector on what it cannot make."""
    inverses, projectors = [], []
    for small in range(3, int(0.4 * side)):
        unit, size = np.eye(small, dtype=np.float32), (small, 8 * side)
        fine = [np.asarray(Image.fromarray(unit).resize(size, method)) for method in _FILTERS]
        fine.append(cv2.resize(unit, size, interpolation=cv2.INTER_CUBIC))
        ups = np.reshape(fine, (-1, side, 8, small)).mean(axis=2, dtype=float)
        inverses.append(np.linalg.pinv(ups).astype(np.float32))
        projectors.append(np.eye(side) - ups @ np.linalg.pinv(ups))
    return inverses, np.array(projectors, np.float32)


@cache
def _names() -> list[str]:
    return ["level", *numbered("pixel", FULL[0] * FULL[1])]


FACE_PIXELS = Descriptor(
    (face_pixels,), "FacePixels", PIXELS, "its pixels and Gabor magnitudes at its own resolution"
)
