"""Brush strokes, kept as lines so that they fit a picture of any size."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from handlens.support.typed import Pixels


@dataclass(frozen=True)
class Stroke:
    """`points` are shares across and down the picture; `width` is a share of its longer side."""

    grey: int
    width: float
    points: tuple[tuple[float, float], ...]


def painted(marks: Pixels, strokes: Sequence[Stroke]) -> Pixels:
    """Return a copy of the marks with the strokes painted over them."""
    marks = marks.copy()
    for stroke in strokes:
        line = np.multiply([stroke.points[0], *stroke.points], marks.shape[::-1]).astype(np.int32)
        width = max(1, round(stroke.width * max(marks.shape)))
        cv2.polylines(marks, [line], False, (stroke.grey,), width)
    return marks
