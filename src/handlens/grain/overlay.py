"""A picture of what was counted: each piece outlined in the colour of its kind, and numbered."""

from collections.abc import Sequence

import cv2
import numpy as np

from handlens.grain.rows import Grain
from handlens.grain.scatter import Scatter
from handlens.photos.preview import jpeg_of

NOT_MEASURED = "not measured"
COLOURS = {
    "whole": (0, 190, 120),
    "broken": (255, 110, 0),
    "chalky": (90, 200, 255),
    "discoloured": (255, 225, 40),
    "other variety": (255, 110, 220),
    "foreign": (240, 20, 30),
    NOT_MEASURED: (160, 160, 160),
    "background": (130, 90, 220),
}
_FONT, _KEY = cv2.FONT_HERSHEY_SIMPLEX, 44


def overlay(scatter: Scatter, marks: Sequence[str]) -> bytes:
    """Return a JPEG in which each outline has the colour of its mark, with a key below."""
    picture = np.pad(scatter.picture, ((0, _KEY), (0, 0), (0, 0)), constant_values=30)
    for outline, mark in zip(scatter.outlines, marks, strict=True):
        cv2.polylines(picture, [outline], True, COLOURS[mark], 2)
    for number, outline in enumerate(scatter.outlines, 1):
        text, (column, row) = str(number), outline[:, 0].mean(axis=0)
        width, height = cv2.getTextSize(text, _FONT, 0.4, 1)[0]
        left, bottom = round(column - width / 2), round(row + height / 2)
        ink = 255 * int(scatter.picture[round(row), round(column)].mean() < 110)
        cv2.putText(picture, text, (left, bottom), _FONT, 0.4, (ink,) * 3, 1, cv2.LINE_AA)
    left, shown = 12, [mark for mark in COLOURS if mark in marks]
    full = cv2.getTextSize("    ".join(shown), _FONT, 1, 1)[0][0] + 24
    size = min(0.7, picture.shape[1] / full)
    for mark in shown:
        cv2.putText(
            picture, mark, (left, len(picture) - 14), _FONT, size, COLOURS[mark], 1, cv2.LINE_AA
        )
        left += cv2.getTextSize(f"{mark}    ", _FONT, size, 1)[0][0]
    return jpeg_of(picture, 88)


def mark_of(grain: Grain, expect: str | None = None) -> str:
    """Return the one of `COLOURS` that a thing is drawn in."""
    if grain.kind != "whole":
        return grain.kind if grain.kind in COLOURS else NOT_MEASURED
    if expect is not None and grain.variety_status and grain.variety != expect:
        return "other variety"
    return "discoloured" if grain.discoloured else "chalky" if grain.chalky else "whole"
