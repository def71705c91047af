"""Chalky and discoloured grains, each judged against its neighbours, which share its light."""

import cv2
import numpy as np

from handlens.grain.tray import Tray
from handlens.support.typed import Floats, Mask

_NEIGHBOURS = 15
#: Chalk is this much lighter than translucent rice, and covers at least half of a chalky grain.
_CHALK, _CHALKY = 1.1, 0.5
#: A stain is this dark, or this far in CIELAB's a and b, and covers at least this much.
_DARK, _TINT, STAINED = 0.7, 18, 0.2
_BURNT_OUT = 255 / _CHALK - 4


def find_blemishes(tray: Tray) -> tuple[Mask | None, Mask]:
    """Tell for each piece whether it is chalky, and whether it is discoloured.

    Chalk shows only in pale, unhusked grains that are well exposed on a darker background.
    """
    pieces, picture = tray.pieces, tray.scatter.picture
    inner = cv2.erode((pieces.labels > 0).view(np.uint8), np.ones((5, 5), np.uint8))[::2, ::2] > 0
    owners = pieces.labels[::2, ::2][inner].astype(int) - 1
    if not len(owners):
        return None, np.zeros(len(pieces.kinds), bool)
    colours = cv2.cvtColor(picture[::2, ::2][inner][None], cv2.COLOR_RGB2LAB)[0].astype(np.float32)
    sizes = np.maximum(np.bincount(owners, minlength=len(pieces.kinds)), 1)

    def means(values: Floats | Mask) -> Floats:
        return np.bincount(owners, values, len(sizes)) / sizes

    grain_colours = np.column_stack([means(channel) for channel in colours.T])
    usual = _among_neighbours(grain_colours, pieces.centres, pieces.graded)
    lightness = colours[:, 0] / (usual[owners, 0] + 1)
    tinted = np.hypot(*(colours - usual[owners])[:, 1:].T) > _TINT
    discoloured = pieces.graded & (means((lightness < _DARK) | tinted) > STAINED)
    level, *tint = np.median(usual, axis=0)
    backdrop = tray.scatter.backdrop
    darker = np.median(backdrop.background.mean(axis=2) / (backdrop.things.mean(axis=2) + 1)) < 0.75
    if not darker or level > _BURNT_OUT or np.hypot(*np.subtract(tint, 128)) > 25:
        return None, discoloured
    return pieces.graded & ~discoloured & (means(lightness > _CHALK) >= _CHALKY), discoloured


def _among_neighbours(colours: Floats, centres: Floats, graded: Mask) -> Floats:
    places, known = centres @ np.array([1, 1j]), colours[graded]
    count = min(_NEIGHBOURS, len(known))
    nearest = np.concatenate(
        [
            np.argpartition(np.abs(part[:, None] - places[graded]), count - 1)[:, :count]
            for part in np.array_split(places, 1 + len(places) // 256)
        ]
    )
    return np.asarray(np.median(known[nearest], axis=1))
