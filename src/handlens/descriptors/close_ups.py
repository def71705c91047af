"""The pretrained network's view of the few tiles in which something stands out."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.embedding import SIDE, dinov2_embedding
from handlens.descriptors.features import Features
from handlens.descriptors.inputs import prepared
from handlens.descriptors.marks import CELL, spottiness
from handlens.support.typed import Pixels

#: The side of a close-up in pixels, and the least distance between two in cells.
_SIDE, _APART = 84, 12
type Window = tuple[slice, slice]


def dinov2_close_ups(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """The embedding of one picture made of four close-ups, of the spots that stand out most.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
        At a size that still shows the spots. A close-up spans 84 of its pixels.
    mask : array of shape (rows, columns), optional
        Pixels outside are blanked to grey.

    Returns
    -------
    Features
        2,688 values, named like ``close_ups_class_0``.

    Examples
    --------
    >>> picture = np.full((300, 300, 3), (200, 100, 0), np.uint8)
    >>> len(handlens.descriptors.dinov2_close_ups(picture))
    2688
    """
    pixels, inside = prepared(image, mask, "rgb")
    if inside.size:
        pixels = np.where(inside[:, :, None], pixels, np.uint8(128))
    embedding = dinov2_embedding(close_ups_of(pixels)[0])
    return Features(embedding.values, (["close_ups"], *embedding.axes[1:]))


def close_ups_of(picture: Pixels) -> tuple[Pixels, list[Window]]:
    """Return the picture of 2 x 2 close-ups, and the window of each, row by row."""
    strength, windows = spottiness(picture), []
    for _ in range(4):
        cell = np.unravel_index(strength.argmax(), strength.shape)
        strength[tuple(slice(max(at - _APART, 0), at + _APART + 1) for at in cell)] = -1
        top, left = (
            max(0, min(int(at) * CELL + (CELL - _SIDE) // 2, side - _SIDE))
            for at, side in zip(cell, picture.shape, strict=False)
        )
        windows.append((slice(top, top + _SIDE), slice(left, left + _SIDE)))
    size = SIDE // 2, SIDE // 2
    parts = [cv2.resize(picture[at], size, interpolation=cv2.INTER_CUBIC) for at in windows]
    return np.vstack([np.hstack(parts[:2]), np.hstack(parts[2:])]), windows
