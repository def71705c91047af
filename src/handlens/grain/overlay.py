"""A picture of what was counted: each piece outlined in the colour of its kind, and numbered."""

from collections.abc import Sequence

import cv2
import numpy as np

from handlens.grain.rows import Grain
from handlens.grain.scatter import Scatter
from handlens.support.typed import Pixels

COLOURS = {
    "whole": (0, 190, 120),
    "broken": (255, 110, 0),
    "chalky": (90, 200, 255),
    "discoloured": (255, 225, 40),
    "other variety": (255, 110, 220),
    "foreign": (240, 20, 30),
    "not measured": (160, 160, 160),
}
_FONT, _KEY = cv2.FONT_HERSHEY_SIMPLEX, 44


def overlay(scatter: Scatter, grains: Sequence[Grain], expect: str | None) -> Pixels:
    picture = np.pad(scatter.picture, ((0, _KEY), (0, 0), (0, 0)), constant_values=30)
    marks = [_mark(grain, expect) for grain in grains]
    for outline, mark in zip(scatter.outlines, marks, strict=True):
        cv2.polylines(picture, [outline], True, COLOURS[mark], 2)
    for outline, grain in zip(scatter.outlines, grains, strict=True):
        text, (column, row) = str(grain.number), outline[:, 0].mean(axis=0)
        width, height = cv2.getTextSize(text, _FONT, 0.4, 1)[0]
        left, bottom = round(column - width / 2), round(row + height / 2)
        ink = 255 * int(scatter.picture[round(row), round(column)].mean() < 110)
        cv2.putText(picture, text, (left, bottom), _FONT, 0.4, (ink,) * 3, 1, cv2.LINE_AA)
    left = 12
    for mark in (colour for colour in COLOURS if colour in marks):
        cv2.putText(
            picture, mark, (left, len(picture) - 14), _FONT, 0.7, COLOURS[mark], 1, cv2.LINE_AA
        )
        left += cv2.getTextSize(mark, _FONT, 0.7, 1)[0][0] + 28
    return picture


def _mark(grain: Grain, expect: str | None) -> str:
    if grain.kind != "whole":
        return grain.kind if grain.kind in COLOURS else "not measured"
    if expect is not None and grain.variety_status and grain.variety != expect:
        return "other variety"
    return "discoloured" if grain.discoloured else "chalky" if grain.chalky else "whole"
