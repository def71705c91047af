"""Shrinking and stretching pictures. Saved models and galleries depend on these steps."""

import cv2
import numpy as np

from handlens.support.typed import Array


def within(picture: Array, side: int) -> Array:
    """Shrink a picture, in proportion, until it fits a square."""
    return zoomed(picture, min(1, side / max(picture.shape[:2])))


def zoomed(picture: Array, zoom: float) -> Array:
    size = [max(1, round(side * zoom)) for side in picture.shape[1::-1]]
    while picture.shape[1] >= 2 * size[0] and min(picture.shape[:2]) >= 2:  # halving is quickest
        even = picture[: len(picture) & ~1, : picture.shape[1] & ~1]
        picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, size, interpolation=method))


def stretched(plane: Array, shape: tuple[int, ...]) -> Array:
    return np.asarray(cv2.resize(plane, shape[1::-1]))
