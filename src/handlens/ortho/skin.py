"""Skin, by the fixed chroma ranges of Riri et al. (2020)."""

import cv2
import numpy as np

from handlens.support.typed import Mask, Pixels

#: BT.601 at studio range: Cb and Cr from R, G, B and 1.
_CHROMA = np.array([[-37.797, -74.203, 112, 128 * 255], [112, -93.786, -18.214, 128 * 255]]) / 255


def chroma(picture: Pixels) -> tuple[Pixels, Pixels]:
    """Return Cb and Cr."""
    both = np.asarray(cv2.transform(picture, _CHROMA), np.uint8)
    return both[..., 0], both[..., 1]


def skin(picture: Pixels) -> Mask:
    blue, red = chroma(picture)
    return np.asarray((blue >= 77) & (blue <= 127) & (red >= 133) & (red <= 173))
