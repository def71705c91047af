"""Leaf and lesion by the fixed thresholds of Azim et al. (2021)."""

import cv2
import numpy as np

from handlens.support.typed import Mask, Pixels


def azim_lesion(picture: Pixels) -> Mask:
    """Return the pixels with saturation above 71 and hue at or under 22, on OpenCV's scales."""
    lesion = np.empty(picture.shape[:2], bool)
    rows = max(1, 2**16 // picture.shape[1])  # bands that stay in the CPU's cache
    for top in range(0, len(picture), rows):
        hue, saturation, _ = cv2.split(cv2.cvtColor(picture[top : top + rows], cv2.COLOR_RGB2HSV))
        lesion[top : top + rows] = (saturation > 71) & (hue <= 22)
    return lesion
