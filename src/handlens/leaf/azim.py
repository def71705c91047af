"""Leaf and lesion by the fixed thresholds of Azim et al. (2021)."""

import cv2
import numpy as np

from handlens.extraction.subject import Subject
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Mask, Pixels


def azim_lesion(picture: Pixels) -> Mask:
    """Return the pixels with saturation above 71 and hue at or under 22, on OpenCV's scales."""
    lesion = np.empty(picture.shape[:2], bool)
    rows = max(1, 2**16 // picture.shape[1])  # bands that stay in the CPU's cache
    for top in range(0, len(picture), rows):
        hue, saturation, _ = cv2.split(cv2.cvtColor(picture[top : top + rows], cv2.COLOR_RGB2HSV))
        lesion[top : top + rows] = (saturation > 71) & (hue <= 22)
    return lesion


def _cut_out(picture: Pixels) -> Cutout:
    lesion = azim_lesion(picture)
    on_black = np.asarray(cv2.copyTo(picture, lesion.view(np.uint8)), np.uint8)
    return {
        "frame": Region(picture),
        "lesion": Region(picture, lesion),
        "on-black": Region(on_black),
    }


AZIM_LESIONS = Subject(
    _cut_out,
    {"lesion": "lesions", "on-black": "lesions"},
    "Lesions were segmented by the fixed HSV thresholds of Azim et al. (2021)",
)
