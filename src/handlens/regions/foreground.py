"""What stands out from the background at the frame's edge."""

import cv2
import numpy as np

from handlens.support.typed import Mask, Pixels

#: Colours nearer than this to the background's, in 8-bit levels, are never foreground.
_LEAST_CONTRAST = 8


def foreground(picture: Pixels) -> Mask:
    """Return the pixels of an RGB picture whose colour is far from the median of its edge.

    Otsu's threshold says how far. A picture of one colour has no foreground.
    """
    edge = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    background = np.sort(edge, axis=0)[len(edge) // 2]
    smooth = cv2.GaussianBlur(picture, (5, 5), 0)
    red, green, blue = (
        cv2.absdiff(channel, np.full_like(channel, level))
        for channel, level in zip(cv2.split(smooth), background, strict=True)
    )
    distance = np.maximum(np.maximum(red, green), blue)
    threshold, _ = cv2.threshold(distance, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    return np.asarray(distance > max(int(threshold), _LEAST_CONTRAST))
