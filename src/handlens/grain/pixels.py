"""The pixels themselves, for methods that learn their own features."""

import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.descriptor import PIXELS, Descriptor
from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import prepared
from handlens.support.typed import Floats, Pixels


def packed_pixels(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """Each pixel as red + 256 green + 65,536 blue (exact in float32), and 0 outside `mask`.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional

    Returns
    -------
    Features
        One value a pixel, named like ``pixel_row0_column0``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.packed_pixels(picture)["pixel_row0_column0"]
    25800.0
    """
    pixels, inside = prepared(image, mask, "rgb")
    values = np.einsum("rcb,b->rc", pixels, np.array([1, 2**8, 2**16], np.float32))
    values = values * inside if inside.size else values
    places = numbered("row", len(values)), numbered("column", values.shape[1])
    return Features(values.ravel(), (["pixel"], *places))


def unpacked(values: Floats) -> Pixels:
    """Undo `packed_pixels` for rows of square pictures: (pictures, side, side, 3)."""
    side = round(values.shape[1] ** 0.5)
    return values.astype("<u4", order="C").view(np.uint8).reshape(-1, side, side, 4)[..., :3]


PACKED_PIXELS = Descriptor((packed_pixels,), "PackedPixels", PIXELS, "the pixels themselves")
