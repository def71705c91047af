"""Leaf and lesion by the fixed thresholds of Azim et al. (2021)."""

import cv2
import numpy as np

from handlens.support.typed import Mask, Pixels


def azim_lesion(picture: Pixels) -> Mask:
    """Return the pixels with saturation above 71 and hue at or under 22, on OpenCV's scales."""
    hue, saturation, _ = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV))
    return np.asarray((saturation > 71) & (hue <= 22))
