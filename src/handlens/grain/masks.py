"""A tray's mask, and how much of each grain a taught outliner finds damaged."""

import cv2
import numpy as np

from handlens.grain.pieces import FOREIGN
from handlens.grain.tray import Tray
from handlens.outlines.greys import SOUND
from handlens.photos.marks import png_of
from handlens.regions.marker_sheet import mask_in_photo
from handlens.support.typed import Floats, Pixels


def damaged_percents(tray: Tray) -> Floats | None:
    """Return a figure for each piece, or None if damage was not taught."""
    if tray.damage is None:
        return None
    labels, count = tray.pieces.labels.ravel(), len(tray.pieces.kinds) + 1
    damaged = np.bincount(labels, _greys(tray).ravel() != SOUND, count)
    return np.asarray(100 * damaged / np.maximum(np.bincount(labels, None, count), 1))[1:]


def mask_png(tray: Tray) -> bytes:
    """Return a mask of the photo's size, in which foreign things are background."""
    is_grain = np.append(False, tray.pieces.kinds != FOREIGN)[tray.pieces.labels]
    return png_of(mask_in_photo(_greys(tray) * is_grain, tray.shape, tray.field))


def _greys(tray: Tray) -> Pixels:
    shape = tray.pieces.labels.shape
    if tray.damage is None:
        return np.full(shape, SOUND, np.uint8)
    return np.asarray(cv2.resize(tray.damage, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT))
